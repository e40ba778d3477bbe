#include "exec/join/join_table.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/work_scope.h"
#include "vector/reshape.h"

namespace tarn {

JoinTable::JoinTable(const PhysicalNode& node, QueryContext& context, std::vector<Batch> batches,
                     MemoryReservation memory)
    : plan_(std::get<physical::Join>(node.operation)),
      schema_(node.inputs[1]->schema),
      context_(context),
      memory_(std::move(memory)),
      parts_(std::move(batches)),
      rows_{.columns = std::vector<ColumnPtr>(schema_.size())} {
  for (const Batch& part : parts_) {
    rows_.rows += part.rows;
  }
}

void JoinTable::assembleColumn(size_t column) {
  // The whole column takes over the reservation of its parts; for a moment both exist.
  MemoryReservation copy(context_.memory(), "a join's rows");
  copy.resize(size() * widthOf(schema_[column].type.physical()));
  std::vector<ColumnPtr> parts;
  parts.reserve(parts_.size());
  for (Batch& batch : parts_) {
    parts.push_back(std::move(batch.columns[column]));
  }
  rows_.columns[column] = concatenate(schema_[column].type, parts);
}

void JoinTable::prepareIndex() {
  parts_.clear();
  std::vector<ColumnPtr> keys;
  std::vector<bool> nullsEqual;
  for (const physical::JoinKey& key : plan_.keys) {
    keys.push_back(rows_.columns[key.right]);
    nullsEqual.push_back(key.nullsEqual);
  }
  coder_ = std::make_unique<KeyCoder>(keys, std::move(nullsEqual));
  memory_.grow(size() * (sizeof(uint64_t) + (keepsMarks(plan_.kind) ? sizeof(bool) : 0)));
  codes_ = Buffer::allocate<uint64_t>(size());
  index_ = JoinIndex::make(
      codes_, context_.settings().enableDenseKeys ? coder_->packedCodes() : std::nullopt, memory_);
  if (keepsMarks(plan_.kind)) {
    marks_ = Buffer::zeroed<bool>(size());
  }
}

size_t JoinTable::stretchCount() const {
  return (size() / kStretchRows) + 1;
}

void JoinTable::encodeStretch(size_t stretch) {
  index_->clear(stretch, stretchCount());
  const size_t begin = stretch * kStretchRows;
  Batch keys{.rows = std::min(kStretchRows, size() - begin)};
  for (const physical::JoinKey& key : plan_.keys) {
    keys.columns.push_back(stretchOf(rows_.columns[key.right], begin, begin + keys.rows));
  }
  coder_->encode(keys, codes_.as<uint64_t>() + begin);
}

ColumnPtr JoinTable::gather(ColumnId column, Rows rows) const {
  const ColumnPtr& whole = rows_.columns[column];
  if (size() == 1) {
    return Column::constant(whole, rows.size());
  }
  // Text stays in the table, so later operators move less, and can work once for each of its rows.
  if (whole->physical() == Physical::String && size() > 0 &&
      context_.settings().enableDictionaryExecution) {
    const Buffer indices = Buffer::allocate<uint32_t>(rows.size());
    std::ranges::copy(rows, indices.as<uint32_t>());
    return Column::dictionary(whole, rows.size(), indices);
  }
  return take(whole, rows);
}

bool keepsMarks(JoinKind kind) {
  return kind == JoinKind::Right || kind == JoinKind::Full || kind == JoinKind::RightSemi ||
         kind == JoinKind::RightAnti;
}

}  // namespace tarn
