#include "exec/join/join_table.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "vector/reshape.h"

namespace tarn {
namespace {

/// Text from a table of up to this many rows stays a dictionary, so later operators work per entry.
constexpr size_t kMostDictionaryRows = 4096;

}  // namespace

JoinTable::JoinTable(const PhysicalNode& node, QueryContext& context)
    : plan_(std::get<physical::Join>(node.operation)),
      schema_(node.inputs[1]->schema),
      context_(context),
      collected_(std::make_shared<RowStore>(MemoryReservation(context.memory(), "a join's rows"))),
      memory_(context.memory(), "a join's index") {}

void JoinTable::addBuildStages(const std::shared_ptr<JoinTable>& table, const NodeSite& site) {
  for (const physical::JoinKey& key : table->plan_.keys) {
    if (key.runtimeFilter) {
      table->filters_.emplace_back(key.right, site.compiler.runtimeFilter(*key.runtimeFilter),
                                   MemoryReservation(site.context().memory(), "a runtime filter"));
    }
  }
  const auto addJobs = [&](std::function<size_t()> count, std::function<void(size_t)> job) {
    site.compiler.addStage(
        parallelStage(site.context(), site.node.id, std::move(count), std::move(job)));
  };
  site.collect(1, factoryOf<RowStoreSink>(table->collected_));
  addJobs([table] { return table->beginAssembly(); },
          [table](size_t column) { table->assembleColumn(column); });
  addJobs(
      [table] { return table->beginIndex(); },
      [table](size_t job) { job == 0 ? table->prepareIndex() : table->publishFilter(job - 1); });
  addJobs([table] { return table->index_->jobCount(); },
          [table](size_t job) { table->index_->runJob(job); });
}

size_t JoinTable::beginAssembly() {
  if (collected_->rows >= JoinIndex::kNoRow) {
    throwError(ErrorKind::Resource, ErrorCode::OutOfMemory,
               "The smaller side of a join has {} rows; the most is {}", collected_->rows,
               JoinIndex::kNoRow - 1);
  }
  rows_ = {.columns = std::vector<ColumnPtr>(schema_.size()), .rows = collected_->rows};
  return schema_.size();
}

void JoinTable::assembleColumn(size_t column) {
  // The whole column takes over the reservation of its parts; for a moment both exist.
  MemoryReservation copy(context_.memory(), "a join's rows");
  copy.resize(size() * widthOf(schema_[column].type.physical()));
  std::vector<ColumnPtr> parts;
  parts.reserve(collected_->batches.size());
  for (Batch& batch : collected_->batches) {
    parts.push_back(std::move(batch.columns[column]));
  }
  rows_.columns[column] = concatenate(schema_[column].type, parts);
}

size_t JoinTable::beginIndex() {
  collected_->batches.clear();
  return 1 + filters_.size();
}

void JoinTable::prepareIndex() {
  Batch keys{.rows = size()};
  std::vector<bool> nullsEqual;
  for (const physical::JoinKey& key : plan_.keys) {
    keys.columns.push_back(rows_.columns[key.right]);
    nullsEqual.push_back(key.nullsEqual);
  }
  coder_ = std::make_unique<KeyCoder>(keys.columns, std::move(nullsEqual));
  memory_.grow(size() * (sizeof(uint64_t) + (keepsMarks() ? sizeof(bool) : 0)));
  const Buffer codes = Buffer::allocate<uint64_t>(size());
  coder_->encode(keys, codes.as<uint64_t>());
  index_ = JoinIndex::make(
      codes, context_.settings().enableDenseKeys ? coder_->packedCodes() : std::nullopt, memory_);

  if (plan_.nullAware) {
    hasNullKey_ =
        std::ranges::contains(std::span(codes.as<uint64_t>(), size()), KeyCoder::kNoMatch);
  }
  if (keepsMarks()) {
    marks_ = Buffer::zeroed<bool>(size());
  }
}

void JoinTable::publishFilter(size_t filter) {
  PlannedFilter& planned = filters_[filter];
  planned.slot->publish(std::make_unique<KeyFilter>(rows_.columns[planned.key], planned.memory));
}

ColumnPtr JoinTable::gather(ColumnId column, Rows rows) const {
  const ColumnPtr& whole = rows_.columns[column];
  if (size() == 1) {
    return Column::constant(whole, rows.size());
  }
  if (whole->physical() == Physical::String && size() > 0 && size() <= kMostDictionaryRows &&
      context_.settings().enableDictionaryExecution) {
    const Buffer indices = Buffer::allocate<uint32_t>(rows.size());
    std::ranges::copy(rows, indices.as<uint32_t>());
    return Column::dictionary(whole, rows.size(), indices);
  }
  return take(whole, rows);
}

bool JoinTable::keepsMarks() const {
  return plan_.kind == JoinKind::Right || plan_.kind == JoinKind::Full ||
         plan_.kind == JoinKind::RightSemi || plan_.kind == JoinKind::RightAnti;
}

}  // namespace tarn
