#include "session/result.h"

#include <algorithm>

#include <simdutf.h>

namespace tarn {

Result Result::ofRows(Schema schema, const std::vector<Row>& rows) {
  if (rows.empty()) {
    return {std::move(schema), nullptr};
  }
  std::optional<Batch> batch = Batch{.rows = rows.size()};
  for (size_t column = 0; column < schema.size(); ++column) {
    std::vector<Value> values;
    values.reserve(rows.size());
    for (const Row& row : rows) {
      values.push_back(row.at(column));
    }
    batch->columns.push_back(Column::fromValues(schema[column].type, values));
  }
  return {std::move(schema),
          [batch = std::move(batch)]() mutable { return std::exchange(batch, std::nullopt); }};
}

std::optional<Batch> Result::next() {
  std::optional<Batch> batch = source_ ? source_() : std::nullopt;
  for (size_t i = 0; batch && i < batch->columns.size(); ++i) {
    if (const Type type = batch->columns[i]->type(); type.isOpaque()) {
      batch->columns[i] = Column::constant(Value::null(type), batch->rows);
    }
  }
  return batch;
}

Schema textColumns(const std::vector<std::string>& labels) {
  Schema schema;
  for (const std::string& label : labels) {
    schema.push_back({label, TypeKind::String});
  }
  return schema;
}

std::string asText(std::string message) {
  if (!simdutf::validate_utf8(message.data(), message.size())) {
    std::ranges::replace_if(message, [](uint8_t byte) { return byte > INT8_MAX; }, '?');
  }
  return message;
}

}  // namespace tarn
