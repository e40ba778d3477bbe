// Reading values from text, as CAST does. Each ignores surrounding white space, and gives nothing
// for text that is not wholly such a value.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/int128.h"

namespace tarn {

/// Digits with an optional sign; a fraction is dropped, and an exponent is not taken.
std::optional<Int128> parseInteger(std::string_view text);

/// The number times 10^scale, rounded half away from zero. It may have an exponent.
std::optional<Int128> parseDecimal(std::string_view text, int scale);

std::optional<double> parseDouble(std::string_view text);

/// 1, t, true, yes or on, and their opposites, in any case.
std::optional<bool> parseBoolean(std::string_view text);

struct WrittenTime {
  int32_t days = 0;
  /// Since 1970. Rounding may carry it into the next day, and past the calendar's end.
  int64_t micros = 0;
  /// The digits after the seconds' point, or nothing for a date alone.
  std::optional<size_t> places;
  /// What follows the time, such as "Z", "+08" or "Europe/Paris". It is not checked.
  std::string_view zone;
};

/// Year-month-day with any punctuation and an optional time after a space or T, or the same digits
/// run together. Two-digit years mean 1970 to 2069.
std::optional<WrittenTime> parseWrittenTime(std::string_view text);

/// The microseconds of such a text that names no zone.
std::optional<int64_t> parseDateTime(std::string_view text);

/// Microseconds, from [-]hours:minutes[:seconds][.fraction], from the same digits run together, or
/// from a date with a time.
std::optional<int64_t> parseTime(std::string_view text);

}  // namespace tarn
