// Functions that make new text.
#include <algorithm>
#include <cmath>
#include <random>

#include <simdutf.h>
#include <utf8proc.h>

#include "function/cast.h"
#include "function/coercion.h"
#include "function/collections.h"
#include "function/families.h"
#include "function/utf8.h"

namespace tarn::functions {
namespace {

using CodePoint = utf8proc_int32_t;

constexpr CodePoint kFirstNonAscii = 0x80;

/// Appends `map` of each character. Bytes that are not UTF-8 pass unchanged.
template <typename Map>
void mapCharacters(std::string& out, Text text, Map map) {
  const auto* next = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (const auto* end = next + text.size(); next < end;) {
    CodePoint character = 0;
    std::array<utf8proc_uint8_t, 4> encoded = {*next};
    const auto taken = utf8proc_iterate(next, end - next, &character);
    const auto size = taken > 0 ? utf8proc_encode_char(map(character), encoded.data()) : 1;
    out.append(reinterpret_cast<const char*>(encoded.data()), size);
    next += std::max<utf8proc_ssize_t>(taken, 1);
  }
}

template <bool kUpper>
void changeCase(std::string& out, Text text) {
  constexpr char kFirst = kUpper ? 'a' : 'A';
  uint8_t seen = 0;
  out = text;
  for (char& letter : out) {
    seen |= letter;
    letter ^= letter >= kFirst && letter <= kFirst + ('z' - 'a') ? 'a' - 'A' : 0;
  }
  if (seen >= kFirstNonAscii) {
    out.clear();
    mapCharacters(out, text, kUpper ? utf8proc_toupper : utf8proc_tolower);
  }
}

void capitalize(std::string& out, Text text) {
  mapCharacters(out, text, [inWord = false](CodePoint character) mutable {
    // Letters, then marks, then numbers.
    const utf8proc_category_t category = utf8proc_category(character);
    const bool joins = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
    return std::exchange(inWord, joins) ? utf8proc_tolower(character) : utf8proc_toupper(character);
  });
}

ColumnPtr concat(Arguments arguments, size_t rows) {
  const std::vector<Operand<StringView>> parts(arguments.begin(), arguments.end());
  std::string out;
  return generateRows<StringView>(TypeKind::String, rows, jointValidity(arguments, rows),
                                  [&](size_t row) -> Text {
                                    out.clear();
                                    for (const Operand<StringView>& part : parts) {
                                      out += part[row].view();
                                    }
                                    return out;
                                  });
}

/// Of a separator, and arrays of text.
ColumnPtr joinArrays(Arguments arguments, size_t rows) {
  const Operand<StringView> separators(arguments[0]);
  const std::vector<Collections> arrays(arguments.begin() + 1, arguments.end());
  std::vector<Operand<StringView>> elements;
  for (const Collections& array : arrays) {
    elements.emplace_back(array.elements());
  }
  std::string out;
  return generateRows<StringView>(
      TypeKind::String, rows, arguments[0]->validity(), [&](size_t row) -> Text {
        out.clear();
        Text separator;
        for (size_t i = 0; i < arrays.size(); ++i) {
          for (const uint32_t item : arrays[i].isNull(row) ? Items() : arrays[i][row]) {
            if (!elements[i].isNull(item)) {
              out.append(std::exchange(separator, separators[row].view()))
                  .append(elements[i][item].view());
              requireGeneratedBytes(out.size(), "concat_ws");
            }
          }
        }
        return out;
      });
}

MaybeBinding bindConcatWithSeparator(Call call) {
  const Type text = TypeKind::String;
  const auto isArray = [](const Argument& argument) { return argument.type.is(TypeKind::Array); };
  const bool ofArrays = std::ranges::any_of(call, isArray);
  const auto joinTexts = [text](Arguments arguments, size_t rows) {
    return joinArrays(std::array{arguments[0], interleave(text, arguments.subspan(1), rows)}, rows);
  };
  ScalarBinding binding =
      bindAllAs(ofArrays ? Type::array(text) : text, call, text,
                ofArrays ? ScalarKernel(joinArrays) : joinTexts, {.propagatesNull = false});
  binding.parameters.front() = text;
  return binding;
}

void repeat(std::string& out, Text text, int64_t count) {
  const size_t times = text.empty() ? 0 : std::max<int64_t>(count, 0);
  requireGeneratedBytes(UInt128{times} * text.size(), "repeat");
  for (size_t i = 0; i < times; ++i) {
    out += text;
  }
}

template <bool kOnLeft>
bool pad(std::string& out, Text text, int64_t length, Text padding) {
  const auto missing = length - std::min<int64_t>(utf8::countCharacters(text), length);
  const auto padLength = static_cast<int64_t>(utf8::countCharacters(padding));
  if (length < 0 || (missing > 0 && padLength == 0)) {
    return length >= 0;
  }
  if (missing > 0) {
    requireGeneratedBytes(UInt128{padding.size()} * (missing / padLength),
                          kOnLeft ? "lpad" : "rpad");
    repeat(out, padding, missing / padLength);
    out += utf8::prefix(padding, missing % padLength);
  }
  out.insert(kOnLeft ? out.size() : 0, utf8::prefix(text, length));
  return true;
}

void replace(std::string& out, Text text, Text from, Text to) {
  const size_t original = text.size();
  for (size_t found = text.find(from); !from.empty() && found != Text::npos;
       found = text.find(from)) {
    out.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
    requireGeneratedBytes(out.size() - std::min(original, out.size()), "replace");
  }
  out += text;
}

MaybeBinding bindReverse(Call call) {
  if (call[0].type.is(TypeKind::Array)) {
    return bindScalarFunction("array_reverse", call);
  }
  return rowwise([](std::string& out, Text text) {
           out.resize(text.size());
           while (!text.empty()) {
             const Text character = utf8::prefix(text, 1);
             text.remove_prefix(character.size());
             character.copy(out.data() + text.size(), character.size());
           }
         })
      .bind();
}

/// Each number gives its bytes, the highest first, and NULL gives none.
ColumnPtr fromCodes(Arguments arguments, size_t rows) {
  const std::vector<Operand<int64_t>> codes(arguments.begin(), arguments.end());
  std::string out;
  return generateRows<StringView>(TypeKind::String, rows, {}, [&](size_t row) {
    out.clear();
    for (const Operand<int64_t>& code : codes) {
      const auto number = static_cast<uint32_t>(code[row]);
      for (int shift = (std::bit_width(number | 1) - 1) / 8 * 8; shift >= 0 && !code.isNull(row);
           shift -= 8) {
        out += static_cast<char>(number >> shift);
      }
    }
    return onlyIf(simdutf::validate_utf8(out.data(), out.size()), Text(out));
  });
}

void mask(std::string& out, Text text, Text upper, Text lower, Text digit) {
  for (const char letter : text) {
    Text replacement;
    if (letter >= 'A' && letter <= 'Z') {
      replacement = upper;
    } else if (letter >= 'a' && letter <= 'z') {
      replacement = lower;
    } else if (letter >= '0' && letter <= '9') {
      replacement = digit;
    }
    out += replacement.empty() ? Text(&letter, 1) : utf8::prefix(replacement, 1);
  }
}

MaybeBinding bindMoneyFormat(Call call) {
  const Type cents = Type::decimal(Type::kMaxPrecision, 2);
  const auto format = [](std::string& out, Int128 stored) {
    out = fmt::format("{}.{:02}", magnitude(stored) / 100, magnitude(stored) % 100);
    for (auto comma = std::ssize(out) - 6; comma > 0; comma -= 3) {
      out.insert(comma, 1, ',');
    }
    out.insert(0, stored < 0 ? 1 : 0, '-');
  };
  return numericType(call[0].type) ? MaybeBinding(rowwise(format).taking(0, cents).bind())
                                   : std::nullopt;
}

ColumnPtr makeUuids(const Type& result, Arguments /*arguments*/, size_t rows) {
  std::random_device entropy;
  std::seed_seq seed{entropy(), entropy(), entropy(), entropy()};
  std::mt19937_64 random(seed);
  std::string out;
  return generateRows<StringView>(result, rows, {}, [&](size_t /*row*/) -> Text {
    const uint64_t high = random();
    const uint64_t low = random();
    out.clear();
    // Version 4, and the variant whose first two bits are 10.
    fmt::format_to(std::back_inserter(out), "{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32,
                   (high >> 16) & 0xffff, high & 0xfff, 0x8000 | (low >> 50),
                   low & 0xffff'ffff'ffff);
    return out;
  });
}

void addJoins(Registry& registry) {
  registry.add(
      {"concat", "(text, ...) -> STRING", "Joins texts. NULL if any is.", "concat('a', 1, 'b')",
       "a1b"},
      {1}, [](Call call) { return bindAllAs(TypeKind::String, call, TypeKind::String, concat); });
  registry.add(
      {"concat_ws", "(separator, text or array, ...) -> STRING",
       "Joins texts with a separator, and skips NULLs.", "concat_ws('-', 'a', NULL, 'b')", "a-b"},
      {2}, bindConcatWithSeparator);
  registry.add(
      {"repeat", "(text, n) -> STRING", "The text `n` times.", "repeat('ab', 3)", "ababab"},
      rowwise(repeat).failing());
  registry.add({"space", "(n) -> STRING", "`n` spaces.", "concat('a', space(1), 'b')", "a b"},
               rowwise([](std::string& out, int64_t count) {
                 requireGeneratedBytes(std::max<int64_t>(count, 0), "space");
                 out.assign(std::max<int64_t>(count, 0), ' ');
               }).failing());
  registry.add(
      {"lpad", "(text, length, padding) -> STRING",
       "Pads on the left, or cuts, to a length in characters.", "lpad('hi', 5, 'xy')", "xyxhi"},
      rowwise(pad<true>).failing());
  registry.add(
      {"rpad", "(text, length, padding) -> STRING",
       "Pads on the right, or cuts, to a length in characters.", "rpad('hi', 5, 'xy')", "hixyx"},
      rowwise(pad<false>).failing());
}

}  // namespace

void addStringBuilders(Registry& registry) {
  addJoins(registry);
  registry.add({"lower lcase", "(text) -> STRING", "In lower case.", "lower('ÉTÉ')", "été"},
               rowwise(changeCase<false>));
  registry.add({"upper ucase", "(text) -> STRING", "In upper case.", "upper('été')", "ÉTÉ"},
               rowwise(changeCase<true>));
  registry.add(
      {"initcap", "(text) -> STRING", "Each word with a capital, and the rest in lower case.",
       "initcap('hello wORLD')", "Hello World"},
      rowwise(capitalize));
  registry.add({"replace", "(text, from, to) -> STRING", "Replaces every occurrence.",
                "replace('a.b.c', '.', '::')", "a::b::c"},
               rowwise(replace));
  registry.add({"reverse", "(text or array) -> the same type",
                "The characters or elements backwards.", "reverse('été!')", "!été"},
               {1, 1}, bindReverse);
  registry.add(
      {"char", "(code, ...) -> STRING", "The text with these bytes. NULL if they are not UTF-8.",
       "char(68, 111, 114, 105, 115)", "Doris"},
      {1}, [](Call call) {
        return bindAllAs(TypeKind::BigInt, call, TypeKind::String, fromCodes,
                         {.propagatesNull = false});
      });
  registry.add(
      {"mask", "(text[, upper[, lower[, digit]]]) -> STRING",
       "Hides ASCII letters and digits, by default behind X, x and n.", "mask('abCD-12')",
       "xxXX-nn"},
      rowwise(mask).defaulting({Value::string("X"), Value::string("x"), Value::string("n")}));
  registry.add(
      {"money_format", "(x) -> STRING", "With two decimal places, and commas between thousands.",
       "money_format(1123.456)", "1,123.46"},
      {1, 1}, bindMoneyFormat);
  registry.add({"uuid", "() -> STRING", "A random UUID.", "length(uuid())", "36"},
               Overload({}, TypeKind::String, makeUuids).with({.deterministic = false}));
}

}  // namespace tarn::functions
