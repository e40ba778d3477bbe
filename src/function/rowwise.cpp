#include "function/rowwise.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "function/cast.h"

namespace tarn::functions {
namespace {

Type fullType(TypeKind kind) {
  if (kind == TypeKind::DateTime) {
    return Type::dateTime(Type::kMaxDateTimeScale);
  }
  return kind == TypeKind::Time ? Type::time(Type::kMaxDateTimeScale) : kind;
}

}  // namespace

Overload::Overload(std::vector<Type> parameters, Type result, Loop loop)
    : parameters_(std::move(parameters)), result_(std::move(result)), loop_(std::move(loop)) {}

Overload::Overload(std::initializer_list<TypeKind> parameters, TypeKind result, Loop loop)
    : parameters_(parameters.size()), result_(fullType(result)), loop_(std::move(loop)) {
  std::ranges::transform(parameters, parameters_.begin(), fullType);
}

Overload::Overload(const Overload&) = default;
Overload::~Overload() = default;

Overload& Overload::taking(size_t position, const Type& type) {
  parameters_[position] = type;
  return *this;
}

Overload& Overload::returning(const Type& type) {
  check(type.physical() == result_.physical(), "a result is held as its function's is");
  result_ = type;
  return *this;
}

Overload& Overload::with(FunctionTraits traits) {
  traits_ = traits;
  return *this;
}

Overload& Overload::defaulting(std::initializer_list<Value> values) {
  defaults_ = values;
  return *this;
}

ScalarBinding Overload::bind(size_t argumentCount) const {
  std::vector<ColumnPtr> omitted;
  for (size_t i = argumentCount; i < parameters_.size(); ++i) {
    const Value value = castValue(defaults_[i - fewestArguments()], parameters_[i]);
    omitted.push_back(Column::constant(value, 1)->base());
  }
  const auto kernel = [loop = loop_, result = result_, omitted](Arguments given, size_t rows) {
    if (omitted.empty()) {
      return loop(result, given, rows);
    }
    std::vector<ColumnPtr> all(given.begin(), given.end());
    for (const ColumnPtr& value : omitted) {
      all.push_back(Column::constant(value, rows));
    }
    return loop(result, all, rows);
  };
  return {.parameters = {parameters_.data(), parameters_.data() + argumentCount},
          .result = result_,
          .traits = traits_,
          .kernel = kernel};
}

}  // namespace tarn::functions
