// Functions that look into JSON. They also take text, and text that is not valid JSON gives NULL.
#include <algorithm>

#include "function/cast.h"
#include "function/collections.h"
#include "function/families.h"
#include "function/json/path.h"
#include "function/json/text.h"
#include "function/text_parsing.h"

namespace tarn::functions {
namespace {

/// What the paths select: one value as it is, or an array if they could select several.
ColumnPtr extractPaths(Arguments arguments, size_t rows) {
  const Operand<StringView> documents(arguments[0]);
  const std::vector<Operand<StringView>> texts(arguments.begin() + 1, arguments.end());
  std::vector<json::Path> paths(texts.size());
  std::vector<Text> found;
  std::string out;
  const auto compute = [&](size_t row) -> std::optional<Text> {
    found.clear();
    for (size_t i = 0; i < paths.size(); ++i) {
      paths[i].assign(texts[i][row].view()).select(documents[row].view(), found);
    }
    if (found.empty()) {
      return std::nullopt;
    }
    if (paths.size() == 1 && !paths.front().selectsMany()) {
      return found.front();
    }
    out.clear();
    for (const Text value : found) {
      out.append(out.empty() ? "[" : ",").append(value);
    }
    return out += ']';
  };
  return generateRows<StringView>(TypeKind::Json, rows, jointValidity(arguments, rows), compute);
}

/// The same for text and a literal path without a *, with no need to make JSON of all the text.
ColumnPtr extractFromText(const ColumnPtr& texts, const json::Path& path) {
  json::Parser parser;
  std::string out;
  return mapRows<StringView, StringView>(
      TypeKind::Json, {&texts, 1}, texts->size(), [&](const StringView& text) {
        out.clear();
        const bool found = parser.extract(text.view(), path.steps(), out);
        return onlyIf(found, Text(out));
      });
}

/// Binds a function of some JSON values and then some paths. With no path it has the whole value.
/// `answer` gets the JSON values, with the selected part in place of the first.
Binder onSelected(size_t values, const Type& result, const ScalarKernel& answer) {
  return [=](Call call) {
    bool pathsVary = false;
    json::Path last;
    for (const Argument& path : call.subspan(values)) {
      pathsVary |= !path.constant;
      last.assign(literalText(path).value_or("$"));
    }
    const bool readsText = call[0].type.is(TypeKind::String) && call.size() == values + 1 &&
                           literalText(call.back()) && !last.selectsMany();
    const auto kernel = [=](Arguments arguments, size_t rows) {
      auto own = std::ranges::to<std::vector>(arguments.first(values));
      if (readsText) {
        own.front() = extractFromText(own.front(), last);
      } else if (arguments.size() > values) {
        std::vector<ColumnPtr> search = {own.front()};
        search.append_range(arguments.subspan(values));
        own.front() = extractPaths(search, rows);
      }
      return answer(own, rows);
    };
    ScalarBinding binding =
        bindAllAs(TypeKind::String, call, result, kernel, {.canFail = pathsVary});
    std::fill_n(binding.parameters.begin(), values, TypeKind::Json);
    binding.parameters.front() = readsText ? TypeKind::String : TypeKind::Json;
    return binding;
  };
}

Binder onSelected(const Overload& answer) {
  const ScalarBinding binding = answer.bind();
  return onSelected(binding.parameters.size(), binding.result, binding.kernel);
}

Binder extractAs(const Type& type) {
  return onSelected(1, type,
                    [type](Arguments found, size_t) { return castColumn(found[0], type); });
}

Text typeName(Json json) {
  const Text value = json.value;
  if (json::isObject(value) || json::isArray(value)) {
    return json::isObject(value) ? "object" : "array";
  }
  if (value.starts_with('"') || value == "null") {
    return value == "null" ? value : "string";
  }
  if (value == "true" || value == "false") {
    return "bool";
  }
  const std::optional<Int128> whole = value.contains('.') ? std::nullopt : parseInteger(value);
  if (!whole) {
    return "double";
  }
  if (*whole == static_cast<int32_t>(*whole)) {
    return "int";
  }
  return *whole == static_cast<int64_t>(*whole) ? "bigint" : "largeint";
}

template <typename Test>
bool anyChild(Text value, Test test) {
  for (json::Children child(value); child.next();) {
    if (test(child)) {
      return true;
    }
  }
  return false;
}

/// MySQL's rules: an array holds what any element holds, and an object a subset of its members.
bool containsJson(Text target, Text candidate) {
  if (json::isArray(target)) {
    const auto isHeld = [&](Text part) {
      return anyChild(target,
                      [&](const json::Children& own) { return containsJson(own.value(), part); });
    };
    return json::isArray(candidate)
               ? !anyChild(candidate,
                           [&](const json::Children& part) { return !isHeld(part.value()); })
               : isHeld(candidate);
  }
  if (json::isObject(target) && json::isObject(candidate)) {
    return !anyChild(candidate, [&](const json::Children& part) {
      return !anyChild(target, [&](const json::Children& own) {
        return own.key() == part.key() && containsJson(own.value(), part.value());
      });
    });
  }
  const std::optional<double> number = parseDouble(target);
  const bool eitherIsDouble = typeName({target}) == "double" || typeName({candidate}) == "double";
  return target == candidate || (eitherIsDouble && number && number == parseDouble(candidate));
}

ColumnPtr keys(Arguments arguments, size_t rows) {
  const Type members = Type::map(TypeKind::String, TypeKind::Json);
  const ColumnPtr maps = castColumn(arguments[0], members);
  return Column::nested(Type::array(TypeKind::String), rows, maps->data(), {maps->children()[0]},
                        maps->validity());
}

MaybeBinding bindExistsPath(Call call) {
  MaybeBinding binding = extractAs(TypeKind::Json)(call);
  binding->parameters.front() = TypeKind::Json;
  binding->result = TypeKind::Boolean;
  binding->kernel = [](Arguments arguments, size_t rows) {
    const ColumnPtr found = extractPaths(arguments, rows);
    return generateRows<int8_t>(TypeKind::Boolean, rows, jointValidity(arguments, rows),
                                [&](size_t row) { return !found->isNull(row); });
  };
  return binding;
}

}  // namespace

void addJsonQueries(Registry& registry) {
  registry.add({"json_extract jsonb_extract", "(json, path, ...) -> JSON",
                "The part at a path, or NULL. Several paths, or one with `*`, give an array of "
                "what they find.",
                R"(json_extract('{"a": [1, {"b": 2}]}', '$.a[last]'))", R"({"b":2})"},
               {2}, extractAs(TypeKind::Json));
  registry.add({"json_extract_string jsonb_extract_string get_json_string",
                "(json, path) -> STRING", "The part at a path as text; a string loses its quotes.",
                R"(get_json_string('{"name": "doris"}', '$.name'))", "doris"},
               {2, 2}, extractAs(TypeKind::String));
  registry.add(
      {"json_extract_int jsonb_extract_int get_json_int", "(json, path) -> INT",
       "The part at a path as an INT, or NULL.", R"(get_json_int('{"id": 123}', '$.id'))", "123"},
      {2, 2}, extractAs(TypeKind::Int));
  registry.add({"json_extract_bigint jsonb_extract_bigint get_json_bigint",
                "(json, path) -> BIGINT", "The part at a path as a BIGINT, or NULL.",
                "get_json_bigint('[9007199254740993]', '$[0]')", "9007199254740993"},
               {2, 2}, extractAs(TypeKind::BigInt));
  registry.add(
      {"json_extract_largeint jsonb_extract_largeint", "(json, path) -> LARGEINT",
       "The part at a path as a LARGEINT, or NULL.",
       "json_extract_largeint('[123456789012345678901]', '$[0]')", "123456789012345678901"},
      {2, 2}, extractAs(TypeKind::LargeInt));
  registry.add({"json_extract_double jsonb_extract_double get_json_double",
                "(json, path) -> DOUBLE", "The part at a path as a DOUBLE, or NULL.",
                R"(get_json_double('{"k": 1.3}', '$.k'))", "1.3"},
               {2, 2}, extractAs(TypeKind::Double));
  registry.add(
      {"json_extract_bool jsonb_extract_bool", "(json, path) -> BOOLEAN",
       "The part at a path as a BOOLEAN, or NULL.", "json_extract_bool('[true]', '$[0]')", "1"},
      {2, 2}, extractAs(TypeKind::Boolean));
  registry.add(
      {"json_extract_isnull jsonb_extract_isnull", "(json, path) -> BOOLEAN",
       "Whether the part at a path is JSON's null.", "json_extract_isnull('[null]', '$[0]')", "1"},
      {2, 2}, onSelected(rowwise([](Json json) { return json.value == "null"; })));
  registry.add({"json_exists_path jsonb_exists_path", "(json, path) -> BOOLEAN",
                "Whether anything is at a path.", R"(json_exists_path('{"a": 1}', '$.b'))", "0"},
               {2, 2}, bindExistsPath);
  registry.add({"json_type jsonb_type", "(json[, path]) -> STRING",
                "One of object, array, string, int, bigint, largeint, double, bool and null.",
                R"(json_type('{"age": 30}', '$.age'))", "int"},
               {1, 2}, onSelected(rowwise(typeName)));
  registry.add(
      {"json_length", "(json[, path]) -> INT", "The number of elements or members; 1 for a scalar.",
       "json_length('[1, [2, 3]]')", "2"},
      {1, 2}, onSelected(rowwise([](Json json) -> int32_t {
        return json::isObject(json.value) || json::isArray(json.value)
                   ? json::countChildren(json.value)
                   : 1;
      })));
  registry.add({"json_keys", "(json[, path]) -> ARRAY<STRING>", "The keys of an object, or NULL.",
                R"(json_keys('{"a": 1, "b": 2}'))", R"(["a", "b"])"},
               {1, 2}, onSelected(1, Type::array(TypeKind::String), keys));
  registry.add({"json_contains", "(json, candidate[, path]) -> BOOLEAN",
                "Whether it holds the candidate's elements, members or value.",
                "json_contains('[1, 2, 3]', '[3, 1]')", "1"},
               {2, 3}, onSelected(rowwise([](Json target, Json candidate) {
                 return containsJson(target.value, candidate.value);
               })));
  registry.add({"json_valid jsonb_valid", "(text) -> BOOLEAN", "Whether the text is JSON.",
                "json_valid('{1}')", "0"},
               {1, 1}, [](Call call) {
                 const auto kernel = [](Arguments arguments, size_t rows) {
                   const ColumnPtr parsed = castColumn(arguments[0], TypeKind::Json);
                   return generateRows<int8_t>(TypeKind::Boolean, rows, arguments[0]->validity(),
                                               [&](size_t row) { return !parsed->isNull(row); });
                 };
                 return bindAllAs(
                     call[0].type.is(TypeKind::Json) ? TypeKind::Json : TypeKind::String, call,
                     TypeKind::Boolean, kernel);
               });
}

}  // namespace tarn::functions
