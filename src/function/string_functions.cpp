// Functions on text. Positions count characters from 1; only length() counts bytes.
#include <string>
#include <vector>

#include <utf8proc.h>

#include "function/registry.h"
#include "function/utf8.h"

namespace tarn {
namespace {

using Text = const StringView&;

/// A negative position counts from the end. One outside the text gives the empty string.
std::string_view substring(std::string_view text, int64_t position, int64_t length) {
  if (position < 0) {
    position += static_cast<int64_t>(utf8::countCharacters(text)) + 1;
  }
  if (position <= 0 || length <= 0) {
    return {};
  }
  const size_t begin = utf8::advance(text, 0, position - 1);
  return text.substr(begin, utf8::advance(text, begin, length) - begin);
}

std::optional<ScalarBinding> bindSubstring(std::span<const Argument> arguments) {
  const Type text = TypeKind::String;
  if (arguments.size() == 2) {
    return ScalarBinding{.parameters = {text, TypeKind::BigInt},
                         .result = text,
                         .kernel = FunctionRegistry::rowwise<StringView, StringView, int64_t>(
                             text, [](Text whole, int64_t position) {
                               return substring(whole.view(), position, INT64_MAX);
                             })};
  }
  return ScalarBinding{
      .parameters = {text, TypeKind::BigInt, TypeKind::BigInt},
      .result = text,
      .kernel = FunctionRegistry::rowwise<StringView, StringView, int64_t, int64_t>(
          text, [](Text whole, int64_t position, int64_t length) {
            return substring(whole.view(), position, length);
          })};
}

ColumnPtr concat(Arguments arguments, size_t rows) {
  const std::vector<Operand<StringView>> parts(arguments.begin(), arguments.end());
  ResultBuilder<StringView> result(rows, jointValidity(arguments, rows));
  std::string joined;
  for (size_t row = 0; row < rows; ++row) {
    if (result.isInheritedNull(row)) {
      result.setNull(row);
      continue;
    }
    joined.clear();
    for (const Operand<StringView>& part : parts) {
      joined += part[row].view();
    }
    result.set(row, joined);
  }
  return result.finish(TypeKind::String);
}

/// Maps each character of a text. Bytes that are not UTF-8 pass unchanged.
template <utf8proc_int32_t (*kMap)(utf8proc_int32_t)>
ColumnPtr mapCharacters(Arguments arguments, size_t rows) {
  std::string mapped;
  return mapRows<StringView, StringView>(TypeKind::String, arguments, rows, [&](Text text) {
    mapped.clear();
    const auto* next = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    for (const auto* end = next + text.size(); next < end;) {
      utf8proc_int32_t character = 0;
      std::array<utf8proc_uint8_t, 4> encoded = {*next};
      const auto taken = utf8proc_iterate(next, end - next, &character);
      const auto size = taken > 0 ? utf8proc_encode_char(kMap(character), encoded.data()) : 1;
      mapped.append(reinterpret_cast<const char*>(encoded.data()), size);
      next += std::max<utf8proc_ssize_t>(taken, 1);
    }
    return std::string_view(mapped);
  });
}

std::string_view trimLeft(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

std::string_view trimRight(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

void registerParts(FunctionRegistry& registry) {
  const Type text = TypeKind::String;
  registry.add({"substring", "substr"}, 2, 3, bindSubstring);
  registry.addRowwise<StringView, StringView, int64_t>(
      {"left"}, {text, TypeKind::BigInt}, text,
      [](Text whole, int64_t length) { return substring(whole.view(), 1, length); });
  registry.addRowwise<StringView, StringView>({"ltrim"}, {text}, text,
                                              [](Text whole) { return trimLeft(whole.view()); });
  registry.addRowwise<StringView, StringView>({"rtrim"}, {text}, text,
                                              [](Text whole) { return trimRight(whole.view()); });
  registry.addRowwise<StringView, StringView>(
      {"trim"}, {text}, text, [](Text whole) { return trimLeft(trimRight(whole.view())); });
}

void registerSearches(FunctionRegistry& registry) {
  const Type text = TypeKind::String;
  registry.addRowwise<int8_t, StringView, StringView>(
      {"starts_with"}, {text, text}, TypeKind::Boolean,
      [](Text whole, Text part) { return whole.view().starts_with(part.view()); });
  registry.addRowwise<int8_t, StringView, StringView>(
      {"ends_with"}, {text, text}, TypeKind::Boolean,
      [](Text whole, Text part) { return whole.view().ends_with(part.view()); });
  registry.addRowwise<int32_t, StringView, StringView>(
      {"instr"}, {text, text}, TypeKind::Int, [](Text whole, Text part) {
        const size_t offset = whole.view().find(part.view());
        return offset == std::string_view::npos
                   ? 0
                   : utf8::countCharacters(whole.view().substr(0, offset)) + 1;
      });
}

}  // namespace

void registerStringFunctions(FunctionRegistry& registry) {
  const Type text = TypeKind::String;
  registerParts(registry);
  registerSearches(registry);
  registry.addRowwise<int32_t, StringView>({"length"}, {text}, TypeKind::Int,
                                           [](Text whole) { return whole.size(); });
  registry.addRowwise<int32_t, StringView>(
      {"char_length", "character_length"}, {text}, TypeKind::Int,
      [](Text whole) { return utf8::countCharacters(whole.view()); });
  registry.add({"lower", "lcase"},
               {.parameters = {text}, .result = text, .kernel = mapCharacters<utf8proc_tolower>});
  registry.add({"upper", "ucase"},
               {.parameters = {text}, .result = text, .kernel = mapCharacters<utf8proc_toupper>});
  registry.add({"concat"}, 1, SIZE_MAX, [text](std::span<const Argument> arguments) {
    return ScalarBinding{
        .parameters = std::vector(arguments.size(), text), .result = text, .kernel = concat};
  });
}

}  // namespace tarn
