#include "connector/es/hit_values.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "format/text/text_block.h"
#include "function/cast.h"
#include "function/json/text.h"
#include "function/text_parsing.h"
#include "vector/calendar.h"
#include "vector/dispatch.h"
#include "vector/reshape.h"
#include "vector/string_arena.h"

namespace tarn::es {
namespace {

using Text = std::string_view;

bool isJsonNull(Text text) {
  return text.data() == nullptr;
}

bool isArrayMark(Text text) {
  return text.data() == HitValues::kArrayMark.data();
}

/// The server drops a fraction, and takes an exponent.
std::optional<Int128> readInteger(Text text) {
  if (const std::optional<Int128> number = parseInteger(text)) {
    return number;
  }
  const std::optional<double> number = parseDouble(text);
  constexpr double kPastLongs = 0x1p64;
  return number && std::abs(*number) < kPastLongs ? std::optional(static_cast<Int128>(*number))
                                                  : std::nullopt;
}

std::optional<int8_t> readTruth(Text text) {
  return text == "true" || text == "false" || text.empty() ? std::optional(text == "true")
                                                           : std::nullopt;
}

class ColumnBuilder {
 public:
  ColumnBuilder(const SearchColumn& column, LocalClock& clock)
      : field_(column.field), type_(column.type), clock_(clock) {}

  ColumnPtr build(const HitValues& values, const HitValues* presence) {
    const bool isArray = type_.is(TypeKind::Array);
    std::vector<uint8_t> isPresent;
    for (size_t hit = 0; hit < values.hits(); ++hit) {
      std::span<const Text> texts = values.of(hit);
      if (presence != nullptr && std::ranges::all_of(presence->of(hit), isBlank)) {
        texts = {};
      }
      isPresent.push_back(texts.empty() ? 0 : 1);
      starts_.push_back(cells_.size());
      if (field_.type.is(TypeKind::Json) && !texts.empty()) {
        addJson(hit, texts, isArray);
      } else if (isArray) {
        std::ranges::remove_copy_if(texts, std::back_inserter(cells_), isArrayMark);
      } else {
        cells_.push_back(onlyValue(hit, texts));
      }
    }
    const ColumnPtr column = convert();
    if (!isArray) {
      return castColumn(column, type_);
    }
    const Buffer offsets = Buffer::allocate<uint32_t>(values.hits() + 1);
    *std::ranges::copy(starts_, offsets.as<uint32_t>()).out = cells_.size();
    return Column::nested(
        type_, values.hits(), offsets, {flatten(castColumn(column, type_.children()[0].type))},
        bits::generate(values.hits(), [&](size_t hit) { return isPresent[hit] != 0; }));
  }

 private:
  static bool isBlank(Text text) { return isJsonNull(text) || isArrayMark(text); }

  /// Repeats count once, as they do among a keyword's doc values.
  Text onlyValue(size_t hit, std::span<const Text> texts) const {
    Text only;
    for (const Text text : texts) {
      if (isBlank(text)) {
        continue;
      }
      if (!isJsonNull(only) && text != only) {
        throw HitFault{hit, fmt::format("has several values in '{}'. To read them as an ARRAY, "
                                        "list it in the mapping's _meta.doris.array_fields",
                                        field_.name)};
      }
      only = text;
    }
    return only;
  }

  /// Several texts are objects, from keys with dots, and together make one.
  void addJson(size_t hit, std::span<const Text> texts, bool isArray) {
    std::string whole;
    for (const Text text : texts) {
      std::string part;
      if (!parser_.normalize(text, part) || (texts.size() > 1 && !json::isObject(part))) {
        throw HitFault{hit, fmt::format("has no one JSON value in '{}'", field_.name)};
      }
      if (whole.empty() || whole == "{}") {
        whole = std::move(part);
      } else if (part != "{}") {
        whole.back() = ',';
        whole += Text(part).substr(1);
      }
    }
    const Text kept = kept_.emplace_back(std::move(whole));
    if (!isArray || !json::isArray(kept)) {
      cells_.push_back(kept);
      return;
    }
    for (json::Children elements(kept); elements.next();) {
      cells_.push_back(elements.value() == "null" ? Text() : elements.value());
    }
  }

  ColumnPtr convert() {
    const Type& type = field_.type;
    if (type.isBytes()) {
      StringArena arena;
      const ColumnPtr column =
          fill<StringView>([&](Text text) { return std::optional(arena.store(text)); });
      return Column::flat(type, column->size(), column->data(), column->validity(), arena.owners());
    }
    if (type.is(TypeKind::Boolean)) {
      return fill<int8_t>(readTruth);
    }
    return dispatchNumber(type.physical(), [&]<typename T> {
      return fill<T>([&](Text text) { return readNumber<T>(text); });
    });
  }

  template <typename T>
  std::optional<T> readNumber(Text text) {
    if constexpr (std::is_floating_point_v<T>) {
      const std::optional<double> number = parseDouble(text);
      return number && std::isfinite(static_cast<T>(*number)) ? std::optional<T>(*number)
                                                              : std::nullopt;
    } else if (field_.date) {
      return readDate(text, field_.date->isInstant);
    } else {
      const std::optional<Int128> number = readInteger(text);
      return number && static_cast<T>(*number) == *number ? std::optional<T>(*number)
                                                          : std::nullopt;
    }
  }

  /// From kDateFormat, in which a year outside the calendar has a sign.
  std::optional<int64_t> readDate(Text text, bool isInstant) {
    const std::optional<int64_t> utc = parseDateTime(text);
    if (!utc || !field_.type.is(TypeKind::DateTime)) {
      const int64_t unit = field_.type.is(TypeKind::Date) ? kMicrosPerDay : kMicrosPerMilli;
      return utc.transform([&](int64_t micros) { return floorDivide(micros, unit); });
    }
    const int64_t local = isInstant ? clock_.toLocal(*utc) : *utc;
    return local >= kMinDateTime && local <= kMaxDateTime ? std::optional(local) : std::nullopt;
  }

  template <typename T>
  ColumnPtr fill(auto read) {
    // To the server, empty text is no number at all.
    const auto hasValue = [&, isNumber = field_.type.isNumeric()](size_t cell) {
      return isNumber ? !cells_[cell].empty() : !isJsonNull(cells_[cell]);
    };
    const Buffer buffer = Buffer::zeroed<T>(cells_.size());
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      if (hasValue(cell)) {
        const std::optional<T> value = read(cells_[cell]);
        if (!value) {
          refuse(cell);
        }
        buffer.as<T>()[cell] = *value;
      }
    }
    return Column::flat(field_.type, cells_.size(), buffer,
                        bits::generate(cells_.size(), hasValue));
  }

  [[noreturn]] void refuse(size_t cell) const {
    const size_t hit = std::ranges::upper_bound(starts_, cell) - starts_.begin() - 1;
    throw HitFault{hit, fmt::format("has {} in '{}', which is no {}", text::excerpt(cells_[cell]),
                                    field_.name, field_.type.toString())};
  }

  const FieldMapping& field_;
  const Type& type_;
  LocalClock& clock_;
  /// One for each row, or for each element of an ARRAY, and where each hit's begin.
  std::vector<Text> cells_;
  std::vector<uint32_t> starts_;
  json::Parser parser_;
  std::deque<std::string> kept_;
};

}  // namespace

ColumnPtr buildColumn(const SearchColumn& column, const HitValues& values,
                      const HitValues* presence, LocalClock& clock) {
  return ColumnBuilder(column, clock).build(values, presence);
}

}  // namespace tarn::es
