#include "connector/es/term_queries.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <vector>

#include <fmt/ranges.h>

#include "connector/pushed_values.h"
#include "format/text/text_block.h"
#include "function/decimal.h"
#include "function/time_zone.h"
#include "vector/calendar.h"

namespace tarn::es {
namespace {

/// It turns ranges and patterns into automata, and refuses large ones. Each _ after a % can double
/// their size.
constexpr size_t kLongestPattern = 128;
constexpr int kMostLooseCharacters = 4;
/// The end of date_nanos, in 2262.
constexpr int64_t kLastNanosDate = INT64_MAX / kNanosPerMicro;
/// Far past any field's values, and far from overflow.
constexpr Int128 kFarthest = Int128{1} << 80;

std::string_view keyOf(Side side, bool isInclusive) {
  if (side == Side::Below) {
    return isInclusive ? "lte" : "lt";
  }
  return isInclusive ? "gte" : "gt";
}

/// A step outwards covers the other sign of zero, and a server that rounds the document's digits
/// the other way.
template <typename T>
T widened(double bound, Side side) {
  constexpr double kLargest = std::numeric_limits<T>::max();
  const auto outwards = static_cast<T>(side == Side::Below ? kLargest : -kLargest);
  return std::nextafter(static_cast<T>(std::clamp(bound, -kLargest, kLargest)), outwards);
}

Int128 microsOf(const Value& value) {
  const Int128 stored = std::clamp(value.asInteger(), -kFarthest, kFarthest);
  if (value.type().is(TypeKind::DateTime)) {
    return stored;
  }
  return stored * (value.type().is(TypeKind::Date) ? kMicrosPerDay : kMicrosPerMilli);
}

std::string dateText(int64_t micros) {
  std::string text = Value::integer(Type::dateTime(Type::kMaxDateTimeScale), micros).toString();
  std::ranges::replace(text, ' ', 'T');
  return text;
}

}  // namespace

Query existsQuery(std::string_view field) {
  return Query(fmt::format(R"({{"exists":{{"field":{}}}}})", jsonString(field)));
}

Query TermQueries::any() const {
  return field_.origin == Origin::Id ? Query::everything() : existsQuery(terms_.field);
}

bool TermQueries::suits(const Value& value) const {
  const Type& own = field_.type;
  const Type& other = value.type();
  if (own.is(TypeKind::String)) {
    return other.is(TypeKind::String) && text::isUtf8(value.asBytes());
  }
  if (own.isFloating()) {
    return other.isFloating() && !std::isnan(value.asFloating());
  }
  return own.isTemporal() ? other.isTemporal() : other.isInteger() || other.is(TypeKind::Boolean);
}

Query TermQueries::among(std::span<const Value> values) const {
  if (values.size() > terms_.mostInList ||
      !std::ranges::all_of(values, [&](const Value& value) { return suits(value); })) {
    return Query::unknown();
  }
  if (!field_.date && !field_.type.isFloating()) {
    return listed(values);
  }
  return Query::anyOf({std::from_range, values | std::views::transform([&](const Value& value) {
                                          return equalTo(value);
                                        })});
}

Query TermQueries::equalTo(const Value& value) const {
  return Query::allOf({beyond(Side::Above, value, true), beyond(Side::Below, value, true)});
}

Query TermQueries::listed(std::span<const Value> values) const {
  const bool isId = field_.origin == Origin::Id;
  std::vector<std::string> texts;
  // A value that the field cannot hold is left out, as the server would refuse it.
  for (const Value& value : values) {
    if (field_.type.is(TypeKind::String)) {
      if (!isId || !value.asBytes().empty()) {
        texts.push_back(jsonString(value.asBytes()));
      }
    } else if (const Int128 number = value.asInteger(); field_.type.is(TypeKind::Boolean)) {
      if (number == 0 || number == 1) {
        texts.push_back(fmt::to_string(number == 1));
      }
    } else if (ExactRange(field_.type).holds(number)) {
      texts.push_back(fmt::to_string(static_cast<int64_t>(number)));
    }
  }
  if (texts.empty()) {
    return Query::nothing();
  }
  return Query(
      fmt::format(R"({{"terms":{{{}:[{}]}}}})", jsonString(terms_.field), fmt::join(texts, ",")));
}

Query TermQueries::range(std::string_view bounds) const {
  return Query(fmt::format(R"({{"range":{{{}:{{{}}}}}}})", jsonString(terms_.field), bounds));
}

Query TermQueries::beyond(Side side, const Value& bound, bool isInclusive) const {
  if (!suits(bound) || field_.origin == Origin::Id || field_.type.is(TypeKind::Boolean)) {
    return Query::unknown();
  }
  if (field_.date) {
    return datesBeyond(side, bound, isInclusive);
  }
  if (field_.type.isFloating()) {
    return floatsBeyond(side, bound.asFloating());
  }
  if (field_.type.isInteger()) {
    const int step = side == Side::Below ? -1 : 1;
    return integersBeyond(
        side, std::clamp(bound.asInteger(), -kFarthest, kFarthest) + (isInclusive ? 0 : step));
  }
  if (bound.asBytes().size() > kLongestPattern) {
    return Query::unknown();
  }
  return range(fmt::format(R"("{}":{})", keyOf(side, isInclusive), jsonString(bound.asBytes())));
}

Query TermQueries::integersBeyond(Side side, Int128 bound) const {
  if (!ExactRange(field_.type).holds(bound)) {
    return (bound < 0) == (side == Side::Above) ? any() : Query::nothing();
  }
  return range(fmt::format(R"("{}":{})", keyOf(side, true), static_cast<int64_t>(bound)));
}

Query TermQueries::floatsBeyond(Side side, double bound) const {
  const double wide =
      field_.type.is(TypeKind::Float) ? widened<float>(bound, side) : widened<double>(bound, side);
  return range(fmt::format(R"("{}":{})", keyOf(side, true), wide)).loosened();
}

/// It cuts time in two, and asks with gte or lt. The server rounds the bounds of gt and lte up.
Query TermQueries::datesBeyond(Side side, const Value& bound, bool isInclusive) const {
  const Int128 local = microsOf(bound) + (isInclusive == (side == Side::Below) ? 1 : 0);
  if (local < kMinDateTime + (2 * kMicrosPerDay) || local > kMaxDateTime - (2 * kMicrosPerDay)) {
    return Query::unknown();
  }
  const DateMapping date = field_.date.value_or(DateMapping());
  auto cut = static_cast<int64_t>(local);
  LocalClock clock(timeZone_);
  const std::optional<int64_t> offset =
      date.isInstant && field_.type.isTemporal() ? steadyOffset(clock, cut) : 0;
  cut -= offset.value_or(side == Side::Below ? -kMicrosPerDay : kMicrosPerDay);
  if (!date.hasNanos) {
    cut = -floorDivide(-cut, kMicrosPerMilli) * kMicrosPerMilli;
  }
  Query found = Query::nothing();
  if (!date.hasNanos || (cut > 0 && cut <= kLastNanosDate)) {
    found = range(fmt::format(R"("{}":"{}","format":"{}")", keyOf(side, side == Side::Above),
                              dateText(cut), kDateFormat));
  } else if ((cut <= 0) == (side == Side::Above)) {
    found = any();
  }
  return offset ? found : found.loosened();
}

Query TermQueries::like(std::string_view pattern, std::string_view escape) const {
  if (field_.origin == Origin::Id || pattern.size() > kLongestPattern || !text::isUtf8(pattern) ||
      escape.size() > 1) {
    return Query::unknown();
  }
  std::string wildcard;
  bool followsRun = false;
  int looseCharacters = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool isEscaped = escape.contains(pattern[i]) && i + 1 < pattern.size();
    const char character = pattern[isEscaped ? ++i : i];
    if (!isEscaped && character == '%') {
      wildcard += '*';
      followsRun = true;
    } else if (!isEscaped && character == '_') {
      wildcard += '?';
      looseCharacters += followsRun ? 1 : 0;
    } else {
      wildcard += std::string_view("*?\\").contains(character) ? "\\" : "";
      wildcard += character;
    }
  }
  if (looseCharacters > kMostLooseCharacters) {
    return Query::unknown();
  }
  if (wildcard.empty()) {
    return listed({{Value::string("")}});
  }
  return Query(
      fmt::format(R"({{"wildcard":{{{}:{}}}}})", jsonString(terms_.field), jsonString(wildcard)));
}

}  // namespace tarn::es
