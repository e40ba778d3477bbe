#include "vector/value.h"

#include <algorithm>
#include <cmath>

#include "base/serialization.h"
#include "vector/column.h"
#include "vector/ordering.h"
#include "vector/value_text.h"

namespace tarn {

std::string Value::toString() const {
  std::string text;
  appendText(*Column::fromValues(type_, {this, 1}), 0, text);
  return text;
}

bool Value::operator==(const Value& other) const {
  return type_ == other.type_ && std::is_eq(*this <=> other);
}

std::weak_ordering Value::operator<=>(const Value& other) const {
  if (data_.index() != other.data_.index() || isNull()) {
    return data_.index() <=> other.data_.index();
  }
  if (type_.isNested()) {
    return std::get<std::vector<Value>>(data_) <=> std::get<std::vector<Value>>(other.data_);
  }
  if (type_.isBytes()) {
    return asBytes() <=> other.asBytes();
  }
  if (type_.isFloating()) {
    return sqlCompare(asFloating(), other.asFloating());
  }
  return asInteger() <=> other.asInteger();
}

void Value::encode(Encoder& encoder) const {
  encoder.write(type_);
  encoder.write(data_);
}

Value Value::decode(Decoder& decoder) {
  Type type = decoder.read<Type>();
  return {std::move(type), decoder.read<Data>()};
}

}  // namespace tarn
