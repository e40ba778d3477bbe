#include "connector/es/date_format.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <string>

namespace tarn::es {
namespace {

constexpr auto kNamedDays =
    std::to_array<std::string_view>({"basic_date", "date", "year", "year_month", "year_month_day"});

/// The letters of a pattern that the format amounts to.
std::string lettersOf(std::string_view format) {
  if (format.starts_with("strict_")) {
    format.remove_prefix(format.find('_') + 1);
  }
  if (std::ranges::contains(kNamedDays, format)) {
    return "yMd";
  }
  if (format.starts_with("date_hour")) {
    return "yMdHmsS";
  }
  // Other names are taken for all that a date can be, and so is a pattern that looks like one.
  if (format.contains('_') || format == "time" || format == "hour" || format == "weekyear" ||
      format == "iso8601" || format.contains("Time")) {
    return "yMdHmsSX";
  }
  std::string letters;
  bool isQuoted = false;
  for (const unsigned char character : format) {
    isQuoted ^= character == '\'';
    if (!isQuoted && std::isalpha(character) != 0) {
      letters += static_cast<char>(character);
    }
  }
  return letters;
}

bool hasOnly(std::string_view letters, std::string_view allowed) {
  return letters.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace

DateForm formOfDates(std::string_view formats, bool hasNanos) {
  if (formats == "epoch_millis" && !hasNanos) {
    return {.type = TypeKind::BigInt, .isInstant = false};
  }
  std::string letters;
  for (const auto format : std::views::split(formats, std::string_view("||"))) {
    letters += lettersOf(std::string_view(format));
  }
  const bool isInstant =
      lettersOf(formats.substr(0, formats.find("||"))).find_first_of("OVXZvxz") !=
      std::string::npos;
  if (hasOnly(letters, "yuMdE")) {
    return {.type = TypeKind::Date, .isInstant = false};
  }
  const int finest = hasNanos ? Type::kMaxDateTimeScale : kMillisScale;
  return {.type = Type::dateTime(hasOnly(letters, "yuMdEaHhmsOVXZvxz") ? 0 : finest),
          .isInstant = isInstant};
}

}  // namespace tarn::es
