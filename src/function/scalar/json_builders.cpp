// Functions that make JSON, or a changed copy of it.
#include <algorithm>

#include "base/error.h"
#include "function/cast.h"
#include "function/families.h"
#include "function/json/columns.h"
#include "function/json/path.h"
#include "function/json/text.h"

namespace tarn::functions {
namespace {

/// Of invalid text, in an error.
constexpr size_t kMostQuotedBytes = 80;

/// Any argument as JSON, where NULL is JSON's null.
class JsonOperand {
 public:
  explicit JsonOperand(const ColumnPtr& column) : values_(json::writeColumn(column)) {}

  Text operator[](size_t row) const { return values_.isNull(row) ? "null" : values_[row].view(); }

 private:
  Operand<StringView> values_;
};

/// A function that takes values as they are, except for the strings that `isText` places.
template <typename IsText>
MaybeBinding bindValues(Call call, IsText isText, const ScalarKernel& kernel, bool canFail) {
  ScalarBinding binding = bindAllAs(TypeKind::String, call, TypeKind::Json, kernel,
                                    {.canFail = canFail, .propagatesNull = false});
  for (size_t i = 0; i < call.size(); ++i) {
    if (!canCast(call[i].type, TypeKind::Json)) {
      return std::nullopt;
    }
    binding.parameters[i] = isText(i) ? TypeKind::String : call[i].type;
  }
  return binding;
}

ColumnPtr makeArray(Arguments arguments, size_t rows) {
  const std::vector<JsonOperand> values(arguments.begin(), arguments.end());
  std::string out;
  return generateRows<StringView>(TypeKind::Json, rows, {}, [&](size_t row) -> Text {
    out = '[';
    for (const JsonOperand& value : values) {
      out.append(out.size() == 1 ? 0 : 1, ',').append(value[row]);
    }
    return out += ']';
  });
}

/// Gives `object`'s member `key` the value, and adds the member if it is new.
void setMember(std::string& object, Text key, Text value) {
  for (json::Children member(object); member.next();) {
    if (member.key() == key) {
      object.replace(member.value().data() - object.data(), member.value().size(), value);
      return;
    }
  }
  object.pop_back();
  object.append(object.size() == 1 ? 0 : 1, ',').append(key).append(":").append(value) += '}';
}

ColumnPtr makeObject(Arguments arguments, size_t rows) {
  const std::vector<JsonOperand> parts(arguments.begin(), arguments.end());
  std::string out;
  return generateRows<StringView>(TypeKind::Json, rows, {}, [&](size_t row) -> Text {
    out = "{}";
    for (size_t i = 0; i < parts.size(); i += 2) {
      if (arguments[i]->isNull(row)) {
        throwUser(ErrorCode::WrongArguments, "A key of json_object() cannot be NULL");
      }
      setMember(out, parts[i][row], parts[i + 1][row]);
    }
    return out;
  });
}

struct Edit {
  bool replaces = false;
  bool inserts = false;

  void apply(std::string& document, const json::Path& path, Text value) const {
    if (path.selectsMany()) {
      throwUser(ErrorCode::WrongArguments, "A path that changes JSON cannot have a *");
    }
    const auto overwrite = [&](Text part, Text with) {
      document.replace(part.data() - document.data(), part.size(), with);
    };
    const std::span steps = path.steps();
    if (const std::optional<Text> present = json::follow(document, steps)) {
      return replaces ? overwrite(*present, value) : void();
    }
    const std::optional<Text> parent = json::follow(document, steps.first(steps.size() - 1));
    if (!inserts || !parent) {
      return;
    }
    if (steps.back().kind == json::Path::Step::Kind::Element) {
      // A value that is no array becomes the first element of one.
      const Text elements =
          json::isArray(*parent) ? parent->substr(1, parent->size() - 2) : *parent;
      const Text comma = elements.empty() ? "" : ",";
      const bool atStart = steps.back().index < 0;
      overwrite(*parent, fmt::format("[{}{}{}]", atStart ? value : elements, comma,
                                     atStart ? elements : value));
    } else if (json::isObject(*parent)) {
      std::string object(*parent);
      setMember(object, steps.back().key, value);
      overwrite(*parent, object);
    }
  }

  ColumnPtr operator()(Arguments arguments, size_t rows) const {
    const Operand<StringView> documents(arguments[0]);
    Buffer validity = arguments[0]->validity();
    std::vector<Operand<StringView>> texts;
    std::vector<JsonOperand> values;
    for (size_t i = 1; i < arguments.size(); i += 2) {
      validity = bits::intersect(validity, arguments[i]->validity(), rows);
      texts.emplace_back(arguments[i]);
      values.emplace_back(arguments[i + 1]);
    }
    std::vector<json::Path> paths(texts.size());
    std::string document;
    return generateRows<StringView>(TypeKind::Json, rows, validity, [&](size_t row) -> Text {
      document = documents[row].view();
      for (size_t i = 0; i < paths.size(); ++i) {
        apply(document, paths[i].assign(texts[i][row].view()), values[i][row]);
      }
      return document;
    });
  }
};

Binder editor(Edit edit) {
  return [edit](Call call) {
    const auto isPath = [](size_t position) { return position % 2 == 1; };
    MaybeBinding binding =
        call.size() % 2 == 1 ? bindValues(call, isPath, edit, true) : std::nullopt;
    if (binding) {
      binding->parameters.front() = TypeKind::Json;
    }
    return binding;
  };
}

void addConversions(Registry& registry) {
  registry.add({"json_parse jsonb_parse", "(text) -> JSON",
                "Reads JSON. Text that is not valid is an error, where a cast gives NULL.",
                R"(json_parse('{ "a" : [1, 2] }'))", R"({"a":[1,2]})"},
               rowwise([parser = json::Parser()](std::string& out, Text text) mutable {
                 if (!parser.normalize(text, out)) {
                   throwUser(ErrorCode::WrongValue, "Invalid JSON: '{:.{}}'", text,
                             kMostQuotedBytes);
                 }
               })
                   .returning(TypeKind::Json)
                   .failing());
  registry.add({"json_parse_error_to_null jsonb_parse_error_to_null", "(text) -> JSON",
                "Reads JSON, or gives NULL.", "json_parse_error_to_null('{')", "NULL"},
               {1, 1}, [](Call call) {
                 return bindAllAs(TypeKind::Json, call, TypeKind::Json, firstArgument);
               });
  registry.add(
      {"to_json", "(x) -> JSON", "Any value as JSON. Text becomes a string, and is not parsed.",
       "to_json(named_struct('a', array(1, 2)))", R"({"a":[1,2]})"},
      {1, 1}, [](Call call) {
        return bindValues(
            call, [](size_t) { return false; },
            [](Arguments values, size_t) { return json::writeColumn(values[0]); }, false);
      });
  registry.add({"json_quote", "(text) -> STRING", "The text as a JSON string.",
                R"(json_quote('a "b"'))", R"("a \"b\"")"},
               rowwise([](std::string& out, Text text) { json::appendQuoted(text, out); }));
  registry.add({"json_unquote", "(text) -> STRING",
                "The characters of a JSON string. Other text stays as it is.",
                R"(json_unquote('"doris"'))", "doris"},
               rowwise([parser = json::Parser()](Text text) mutable {
                 return parser.unquote(text).value_or(text);
               }));
}

}  // namespace

void addJsonBuilders(Registry& registry) {
  addConversions(registry);
  registry.add({"json_array jsonb_array", "(value, ...) -> JSON", "An array of the values.",
                "json_array(1, 'a', NULL, TRUE)", R"([1,"a",null,true])"},
               {0}, [](Call call) {
                 return bindValues(call, [](size_t) { return false; }, makeArray, false);
               });
  registry.add(
      {"json_object jsonb_object", "(key, value, ...) -> JSON", "An object of the keys and values.",
       "json_object('id', 87, 'name', 'carrot')", R"({"id":87,"name":"carrot"})"},
      {0}, [](Call call) {
        const auto isKey = [](size_t position) { return position % 2 == 0; };
        return call.size() % 2 == 0 ? bindValues(call, isKey, makeObject, true) : std::nullopt;
      });
  registry.add(
      {"json_set jsonb_set", "(json, path, value, ...) -> JSON",
       "Puts each value at its path, in place of what is there or as a new member or element.",
       R"(json_set('{"k": 1}', '$.k', 2, '$.j', 3))", R"({"k":2,"j":3})"},
      {3}, editor({.replaces = true, .inserts = true}));
  registry.add({"json_insert jsonb_insert", "(json, path, value, ...) -> JSON",
                "As json_set, but only where nothing is.",
                R"(json_insert('{"k": 1}', '$.k', 2, '$.j', 3))", R"({"k":1,"j":3})"},
               {3}, editor({.inserts = true}));
  registry.add({"json_replace jsonb_replace", "(json, path, value, ...) -> JSON",
                "As json_set, but only where something is.",
                R"(json_replace('{"k": 1}', '$.k', 2, '$.j', 3))", R"({"k":2})"},
               {3}, editor({.replaces = true}));
}

}  // namespace tarn::functions
