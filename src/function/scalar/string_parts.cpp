// Measuring, searching and cutting text. Positions count characters from 1.
#include <algorithm>

#include "function/collections.h"
#include "function/families.h"
#include "function/utf8.h"

namespace tarn::functions {
namespace {

constexpr size_t kNotFound = Text::npos;

/// A negative position counts from the end. One outside the text gives the empty string.
Text substring(Text text, int64_t position, int64_t length) {
  if (position < 0) {
    position += static_cast<int64_t>(utf8::countCharacters(text)) + 1;
  }
  if (position <= 0 || length <= 0) {
    return {};
  }
  return utf8::prefix(text.substr(utf8::advance(text, 0, position - 1)), length);
}

Text right(Text text, int64_t length) {
  const auto size = static_cast<int64_t>(utf8::countCharacters(text));
  const int64_t skipped = length < 0 ? -(length + 1) : std::max<int64_t>(size - length, 0);
  return text.substr(utf8::advance(text, 0, skipped));
}

/// Where the count-th separator starts, from the end if `count` is negative.
size_t findSeparator(Text text, Text separator, int64_t count) {
  size_t found = kNotFound;
  for (size_t from = 0; count > 0; --count, from = found + separator.size()) {
    found = text.find(separator, from);
    if (found == kNotFound) {
      return kNotFound;
    }
  }
  for (; count < 0; ++count, text = text.substr(0, found)) {
    found = text.rfind(separator);
    if (found == kNotFound) {
      return kNotFound;
    }
  }
  return found;
}

Text substringIndex(Text text, Text separator, int64_t count) {
  if (count == 0 || separator.empty()) {
    return {};
  }
  const size_t found = findSeparator(text, separator, count);
  return count > 0 || found == kNotFound ? text.substr(0, found)
                                         : text.substr(found + separator.size());
}

std::optional<Text> splitPart(Text text, Text separator, int64_t part) {
  if (part == 0 || separator.empty()) {
    return onlyIf(part != 0, Text());
  }
  // As in Doris, text without the separator has no parts at all.
  const int64_t step = part > 0 ? 1 : -1;
  const size_t before = findSeparator(text, separator, part == step ? step : part - step);
  if (before == kNotFound) {
    return std::nullopt;
  }
  if (part != step) {
    text = part > 0 ? text.substr(before + separator.size()) : text.substr(0, before);
  }
  return substringIndex(text, separator, step);
}

ColumnPtr split(const Type& result, Arguments arguments, size_t rows) {
  const Operand<StringView> texts(arguments[0]);
  const Operand<StringView> separators(arguments[1]);
  const Buffer validity = jointValidity(arguments, rows);
  const Buffer offsets = Buffer::zeroed<uint32_t>(rows + 1);
  StringsBuilder pieces;
  for (size_t row = 0; row < rows; ++row) {
    Text rest = texts[row].view();
    const Text separator = separators[row].view();
    for (bool more = isValid(validity, row); more;) {
      const size_t end = separator.empty() ? utf8::advance(rest, 0, 1) : rest.find(separator);
      pieces.add(rest.substr(0, end));
      more = end < rest.size();
      rest.remove_prefix(more ? end + separator.size() : 0);
    }
    offsets.as<uint32_t>()[row + 1] = pieces.size();
  }
  return Column::nested(result, rows, offsets, {pieces.finish(TypeKind::String)}, validity);
}

Text trimLeft(Text text, Text unwanted) {
  while (!unwanted.empty() && text.starts_with(unwanted)) {
    text.remove_prefix(unwanted.size());
  }
  return text;
}

Text trimRight(Text text, Text unwanted) {
  while (!unwanted.empty() && text.ends_with(unwanted)) {
    text.remove_suffix(unwanted.size());
  }
  return text;
}

int32_t locate(Text part, Text text, int64_t from) {
  if (from < 1 || (from > 1 && static_cast<size_t>(from - 1) > utf8::countCharacters(text))) {
    return 0;
  }
  const size_t offset = text.find(part, utf8::advance(text, 0, from - 1));
  return offset == kNotFound ? 0 : utf8::countCharacters(text.substr(0, offset)) + 1;
}

int32_t findInSet(Text wanted, Text list) {
  for (int32_t position = 1;; ++position) {
    const size_t comma = list.find(',');
    if (list.substr(0, comma) == wanted) {
      return position;
    }
    if (comma == kNotFound) {
      return 0;
    }
    list.remove_prefix(comma + 1);
  }
}

void addMeasures(Registry& registry) {
  registry.add(
      {"length octet_length", "(text) -> INT", "The number of bytes.", "length('né')", "3"},
      rowwise([](Text text) -> int32_t { return text.size(); }));
  registry.add({"bit_length", "(text) -> BIGINT", "The number of bits.", "bit_length('abc')", "24"},
               rowwise([](Text text) -> int64_t { return text.size() * 8; }));
  registry.add({"char_length character_length", "(text) -> INT", "The number of characters.",
                "char_length('né')", "2"},
               rowwise([](Text text) -> int32_t { return utf8::countCharacters(text); }));
  registry.add({"ascii", "(text) -> INT", "The first byte, or 0.", "ascii('A')", "65"},
               rowwise([](Text text) -> int32_t {
                 return text.empty() ? 0 : static_cast<uint8_t>(text.front());
               }));
  registry.add({"strcmp", "(a, b) -> TINYINT",
                "-1, 0 or 1, as `a` sorts before, with or after `b`.", "strcmp('a', 'b')", "-1"},
               rowwise([](Text left, Text other) -> int8_t {
                 return std::clamp(left.compare(other), -1, 1);
               }));
}

void addSearches(Registry& registry) {
  registry.add({"starts_with", "(text, prefix) -> BOOLEAN", "Whether the text starts so.",
                "starts_with('lake', 'la')", "1"},
               rowwise([](Text text, Text part) { return text.starts_with(part); }));
  registry.add({"ends_with", "(text, suffix) -> BOOLEAN", "Whether the text ends so.",
                "ends_with('lake', 'la')", "0"},
               rowwise([](Text text, Text part) { return text.ends_with(part); }));
  registry.add({"instr", "(text, part) -> INT", "Where the part first occurs, or 0.",
                "instr('foobar', 'bar')", "4"},
               rowwise([](Text text, Text part) { return locate(part, text, 1); }));
  registry.add(
      {"locate position", "(part, text[, from]) -> INT",
       "Where the part first occurs, at or after a position, or 0. Also `POSITION(part IN text)`.",
       "locate('bar', 'foobarbar', 5)", "7"},
      rowwise([](Text part, Text text, int64_t from) {
        return locate(part, text, from);
      }).defaulting({Value::bigInt(1)}));
  registry.add({"find_in_set", "(text, list) -> INT",
                "The text's place in a list with commas, or 0.", "find_in_set('b', 'a,b,c')", "2"},
               rowwise(findInSet));
}

void addTrims(Registry& registry) {
  const Value space = Value::string(" ");
  registry.add({"trim", "(text[, unwanted]) -> STRING",
                "Drops spaces, or repeats of another string, from both ends.",
                "trim('ababccab', 'ab')", "cc"},
               rowwise([](Text text, Text unwanted) {
                 return trimRight(trimLeft(text, unwanted), unwanted);
               }).defaulting({space}));
  registry.add({"ltrim", "(text[, unwanted]) -> STRING", "As trim, from the start.",
                "ltrim('  a b')", "a b"},
               rowwise([](Text text, Text unwanted) {
                 return trimLeft(text, unwanted);
               }).defaulting({space}));
  registry.add({"rtrim", "(text[, unwanted]) -> STRING", "As trim, from the end.",
                "rtrim('1.500', '0')", "1.5"},
               rowwise([](Text text, Text unwanted) {
                 return trimRight(text, unwanted);
               }).defaulting({space}));
}

}  // namespace

void addStringParts(Registry& registry) {
  addMeasures(registry);
  addSearches(registry);
  registry.add({"substring substr mid", "(text, position[, length]) -> STRING",
                "The characters from a position, which counts from the end if negative.",
                "substring('Sakila', -5, 3)", "aki"},
               rowwise([](Text text, int64_t position, int64_t length) {
                 return substring(text, position, length);
               }).defaulting({Value::bigInt(INT64_MAX)}));
  registry.add({"left strleft", "(text, length) -> STRING", "The first characters.",
                "left('foobar', 2)", "fo"},
               rowwise([](Text text, int64_t length) { return substring(text, 1, length); }));
  registry.add({"right strright", "(text, length) -> STRING",
                "The last characters. With a length of `-n`, those from position `n`.",
                "right('foobar', 2)", "ar"},
               rowwise(right));
  registry.add(
      {"substring_index", "(text, separator, n) -> STRING",
       "All before the nth separator, or if `n` is negative, all after the nth from the end.",
       "substring_index('a.b.c', '.', -2)", "b.c"},
      rowwise(substringIndex));
  registry.add({"split_part", "(text, separator, n) -> STRING",
                "The nth part, from the end if negative. NULL if there is none, or the separator "
                "never occurs.",
                "split_part('2019/7/8', '/', 2)", "7"},
               rowwise(splitPart));
  registry.add(
      {"split_by_string split", "(text, separator) -> ARRAY<STRING>",
       "All the parts. An empty separator gives the characters.", "split_by_string('hello', 'l')",
       R"(["he", "", "o"])"},
      Overload(std::vector<Type>(2, TypeKind::String), Type::array(TypeKind::String), split));
  addTrims(registry);
}

}  // namespace tarn::functions
