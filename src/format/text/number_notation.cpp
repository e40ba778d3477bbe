#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/names.h"
#include "format/text/notation.h"
#include "function/text_parsing.h"

namespace tarn::text {
namespace {

constexpr int kGroupDigits = 3;

bool takeStart(std::string_view& rest, std::string_view start) {
  const bool found = rest.starts_with(start);
  rest.remove_prefix(found ? start.size() : 0);
  return found;
}

/// A plain space is left out: 555 123 456 is more often a telephone's number.
bool takeGroupMark(std::string_view& rest, char decimalMark) {
  return takeStart(rest, decimalMark == '.' ? "," : ".") || takeStart(rest, "\u00a0") ||
         takeStart(rest, "\u202f") || (rest.contains(decimalMark) && takeStart(rest, " "));
}

}  // namespace

std::optional<Numeral> Numeral::read(std::string_view text, const Notation& notation) {
  if (text.size() > kLongest) {
    return std::nullopt;
  }
  Numeral numeral;
  const bool hasPlus = takeStart(text, "+");
  if (!hasPlus && (takeStart(text, "-") || takeStart(text, "\u2212"))) {
    numeral.add('-');
  }
  if (!numeral.takeWhole(text, notation)) {
    return std::nullopt;
  }
  if (takeStart(text, {&notation.decimalMark, 1})) {
    numeral.add('.');
    numeral.places_ = numeral.takeDigits(text);
    if (numeral.places_ == 0 && !notation.declared) {
      return std::nullopt;
    }
  }
  numeral.hasExponent_ = takeStart(text, "e") || takeStart(text, "E");
  if (numeral.hasExponent_) {
    numeral.add('e');
    if (!takeStart(text, "+") && takeStart(text, "-")) {
      numeral.add('-');
    }
    if (numeral.takeDigits(text) == 0) {
      return std::nullopt;
    }
  }
  numeral.isCode_ = numeral.isCode_ || (hasPlus && numeral.isInteger());
  return text.empty() && numeral.wholeDigits_ + numeral.places_ > 0 ? std::optional(numeral)
                                                                    : std::nullopt;
}

bool Numeral::takeWhole(std::string_view& rest, const Notation& notation) {
  const bool beginsWithZero = rest.starts_with('0');
  wholeDigits_ = takeDigits(rest);
  if (notation.grouped && !beginsWithZero && wholeDigits_ > 0 && wholeDigits_ <= kGroupDigits) {
    while (takeGroupMark(rest, notation.decimalMark)) {
      if (takeDigits(rest) != kGroupDigits) {
        return false;
      }
      wholeDigits_ += kGroupDigits;
      isGrouped_ = true;
    }
  }
  isCode_ = beginsWithZero && wholeDigits_ > 1;
  return true;
}

int Numeral::takeDigits(std::string_view& rest) {
  const size_t before = size_;
  for (; !rest.empty() && rest.front() >= '0' && rest.front() <= '9'; rest.remove_prefix(1)) {
    add(rest.front());
  }
  return static_cast<int>(size_ - before);
}

std::optional<double> Numeral::toDouble() const {
  const std::optional<double> value = parseDouble(text());
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<double> Numeral::toFaithfulDouble() const {
  using Limits = std::numeric_limits<double>;
  // Programs print a DOUBLE in up to 17 digits. Below this many whole ones, the last are no cents.
  constexpr int kLargeAmountDigits = 12;

  const std::optional<double> value = toDouble();
  if (!value || hasExponent_ || wholeDigits_ + places_ <= Limits::digits10) {
    return value;
  }
  const std::string_view significant =
      text().substr(std::min(size_, text().find_first_not_of("-0.")));
  const auto digits = std::ssize(significant) - (significant.contains('.') ? 1 : 0);
  const bool faithful = (digits <= Limits::max_digits10 && wholeDigits_ < kLargeAmountDigits) ||
                        fmt::format("{:.{}f}", *value, places_).ends_with(significant);
  return faithful ? value : std::nullopt;
}

std::optional<double> readSpecialDouble(std::string_view text) {
  const double sign = !takeStart(text, "+") && takeStart(text, "-") ? -1 : 1;
  if (equalsIgnoreCase(text, "inf") || equalsIgnoreCase(text, "infinity")) {
    return sign * std::numeric_limits<double>::infinity();
  }
  return equalsIgnoreCase(text, "nan") ? std::optional(std::numeric_limits<double>::quiet_NaN())
                                       : std::nullopt;
}

std::optional<bool> readTruth(std::string_view text) {
  const bool isTrue = equalsIgnoreCase(text, "true");
  return isTrue || equalsIgnoreCase(text, "false") ? std::optional(isTrue) : std::nullopt;
}

}  // namespace tarn::text
