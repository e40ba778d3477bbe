#include "planner/analyze/types.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "base/names.h"

namespace tarn::planner {
namespace {

constexpr int kDefaultDecimalScale = 9;

struct TypeSpelling {
  std::string_view name;
  TypeKind kind;
};

constexpr auto kTypeSpellings = std::to_array<TypeSpelling>({
    {"array", TypeKind::Array},
    {"bigint", TypeKind::BigInt},
    {"binary", TypeKind::Binary},
    {"bitmap", TypeKind::Bitmap},
    {"bool", TypeKind::Boolean},
    {"boolean", TypeKind::Boolean},
    {"char", TypeKind::String},
    {"character", TypeKind::String},
    {"date", TypeKind::Date},
    {"datetime", TypeKind::DateTime},
    {"datetimev2", TypeKind::DateTime},
    {"datev2", TypeKind::Date},
    {"decimal", TypeKind::Decimal},
    {"decimalv3", TypeKind::Decimal},
    {"double", TypeKind::Double},
    {"float", TypeKind::Float},
    {"hll", TypeKind::Hll},
    {"int", TypeKind::Int},
    {"integer", TypeKind::Int},
    {"json", TypeKind::Json},
    {"jsonb", TypeKind::Json},
    {"largeint", TypeKind::LargeInt},
    {"map", TypeKind::Map},
    {"signed", TypeKind::BigInt},
    {"smallint", TypeKind::SmallInt},
    {"string", TypeKind::String},
    {"struct", TypeKind::Struct},
    {"text", TypeKind::String},
    {"time", TypeKind::Time},
    {"tinyint", TypeKind::TinyInt},
    {"unsigned", TypeKind::LargeInt},
    {"varbinary", TypeKind::Binary},
    {"varchar", TypeKind::String},
});

size_t mostParameters(const Type& type) {
  if (type.is(TypeKind::Decimal)) {
    return 2;
  }
  // That of an integer is MySQL's display width, which limits nothing.
  const bool takesOne = type.isInteger() || type.is(TypeKind::Float) || type.isString() ||
                        type.is(TypeKind::DateTime) || type.is(TypeKind::Time);
  return takesOne ? 1 : 0;
}

Type structType(const ast::TypeName& type) {
  std::vector<Field> fields;
  for (size_t i = 0; i < type.children.size(); ++i) {
    const std::string name = toLowerAscii(type.fieldNames[i]);
    if (std::ranges::contains(fields, name, &Field::name)) {
      throwUser(ErrorCode::DuplicateColumn, "A STRUCT has two fields named '{}'", name);
    }
    fields.emplace_back(name, resolveType(type.children[i]));
  }
  return Type::structOf(std::move(fields));
}

}  // namespace

Type resolveType(const ast::TypeName& type) {
  const auto* spelling = std::ranges::find(kTypeSpellings, type.name, &TypeSpelling::name);
  if (spelling == kTypeSpellings.end()) {
    throwUser(ErrorCode::NotSupported, "Tarn does not support the type {}",
              toUpperAscii(type.name));
  }
  const std::vector<int>& parameters = type.parameters;
  if (parameters.size() > mostParameters(spelling->kind)) {
    throwUser(ErrorCode::WrongArguments, "The type {} does not take such parameters",
              toUpperAscii(type.name));
  }
  switch (spelling->kind) {
    case TypeKind::Decimal:
      return parameters.empty()
                 ? Type::decimal(Type::kMaxPrecision, kDefaultDecimalScale)
                 : Type::decimal(parameters[0], parameters.size() == 2 ? parameters[1] : 0);
    case TypeKind::Float:
      // In MySQL's FLOAT(p), which pandas sends, p counts the bits of the mantissa.
      return !parameters.empty() && parameters[0] > std::numeric_limits<float>::digits
                 ? TypeKind::Double
                 : TypeKind::Float;
    case TypeKind::DateTime:
      return Type::dateTime(parameters.empty() ? 0 : parameters[0]);
    case TypeKind::Time:
      return Type::time(parameters.empty() ? 0 : parameters[0]);
    case TypeKind::Array:
      return Type::array(resolveType(type.children[0]));
    case TypeKind::Map:
      return Type::map(resolveType(type.children[0]), resolveType(type.children[1]));
    case TypeKind::Struct:
      return structType(type);
    default:
      return spelling->kind;
  }
}

ExprPtr bindCast(const ExprPtr& operand, const ast::TypeName& type) {
  ExprPtr cast = makeCast(operand, resolveType(type));
  if (type.parameters.empty() || !cast->type.is(TypeKind::String)) {
    return cast;
  }
  return makeCall("substring", {cast, makeLiteral(Value::integer(TypeKind::Int, 1)),
                                makeLiteral(Value::integer(TypeKind::Int, type.parameters[0]))});
}

}  // namespace tarn::planner
