#include "exec/join/pair_finder.h"

#include <algorithm>
#include <utility>

#include "expr/traversal.h"

namespace tarn {
namespace {

std::vector<ExprPtr> pairConditions(const PhysicalNode& node, bool keysAreHashed) {
  const auto& plan = std::get<physical::Join>(node.operation);
  const Schema& left = node.inputs[0]->schema;
  std::vector<ExprPtr> conditions;
  for (size_t i = 0; keysAreHashed && i < plan.keys.size(); ++i) {
    const physical::JoinKey& key = plan.keys[i];
    const Type& type = left[key.left].type;
    conditions.push_back(
        makeCall(key.nullsEqual ? op::kNullSafeEqual : op::kEqual,
                 {makeColumn(key.left, type), makeColumn(left.size() + key.right, type)}));
  }
  conditions.append_range(conjunctsOf(plan.residual));
  return conditions;
}

}  // namespace

PairFinder::PairFinder(const PhysicalNode& node, const JoinTable& table, const Settings& settings)
    : table_(table),
      leftWidth_(node.inputs[0]->schema.size()),
      width_(leftWidth_ + node.inputs[1]->schema.size()),
      batchSize_(settings.batchSize),
      standIns_(sequence(0, width_)) {
  for (const physical::JoinKey& key : std::get<physical::Join>(node.operation).keys) {
    keys_.push_back(key.left);
    // Packed keys are integers, and match only where they are the same.
    if (table.coder().packedCodes() &&
        node.inputs[0]->schema[key.left].type == node.inputs[1]->schema[key.right].type) {
      standIns_[leftWidth_ + key.right] = key.left;
    }
  }
  std::vector<ExprPtr> conditions = pairConditions(node, !table.coder().packedCodes());
  if (!conditions.empty()) {
    const ExprPtr all = makeAnd(std::move(conditions));
    condition_.emplace(all, settings);
    conditionColumns_ = columnsOf(*all);
  }
}

void PairFinder::start(Batch left) {
  left_ = std::move(left);
  const size_t rows = left_.rows;
  if (rows > codes_.size()) {
    codes_.resize(rows);
    chainRows_.resize(rows);
    chainLinks_.resize(rows);
    pairLeft_.resize(std::max(rows, batchSize_));
    pairRight_.resize(pairLeft_.size());
  }
  table_.coder().encode(pick(left_, keys_), codes_.data());
  table_.index().find({codes_.data(), rows}, chainLinks_.data());
  std::iota(chainRows_.data(), chainRows_.data() + rows, 0);
  chainCount_ = rows;
  if (std::ranges::contains(std::span(chainLinks_).first(rows), kNoRow)) {
    advance([](uint32_t /*row*/, uint32_t link) { return link; });
  }
}

Pairs PairFinder::takeChains() {
  const size_t count = std::exchange(chainCount_, 0);
  return {.left = {chainRows_.data(), count},
          .right = {chainLinks_.data(), count},
          .wholeBatch = count == left_.rows};
}

Pairs PairFinder::candidates() {
  if (table_.index().isUnique()) {
    return takeChains();
  }
  const uint32_t* links = table_.index().links();
  const bool startsWhole = chainCount_ == left_.rows;
  size_t count = 0;
  while (chainCount_ > 0 && count + chainCount_ <= pairLeft_.size()) {
    std::copy_n(chainRows_.data(), chainCount_, &pairLeft_[count]);
    std::copy_n(chainLinks_.data(), chainCount_, &pairRight_[count]);
    count += chainCount_;
    advance([links](uint32_t /*row*/, uint32_t link) { return links[link]; });
  }
  return {.left = {pairLeft_.data(), count},
          .right = {pairRight_.data(), count},
          .wholeBatch = startsWhole && count == left_.rows};
}

std::optional<Pairs> PairFinder::next() {
  if (chainCount_ == 0) {
    return std::nullopt;
  }
  const Pairs pairs = candidates();
  if (!condition_) {
    return pairs;
  }
  const Rows passed = condition_->select(gatherSparse(conditionColumns_, pairs));
  for (size_t i = 0; i < passed.size(); ++i) {
    pairLeft_[i] = pairs.left[passed[i]];
    pairRight_[i] = pairs.right[passed[i]];
  }
  return Pairs{.left = {pairLeft_.data(), passed.size()},
               .right = {pairRight_.data(), passed.size()},
               .wholeBatch = pairs.wholeBatch && passed.size() == pairs.left.size()};
}

ColumnPtr PairFinder::gather(ColumnId column, const Pairs& pairs) const {
  column = standIns_[column];
  if (column >= leftWidth_) {
    return table_.gather(column - leftWidth_, pairs.right);
  }
  return pairs.wholeBatch ? left_.columns[column] : take(left_.columns[column], pairs.left);
}

Batch PairFinder::gatherSparse(std::span<const ColumnId> columns, const Pairs& pairs) const {
  Batch batch{.columns = std::vector<ColumnPtr>(width_), .rows = pairs.left.size()};
  for (const ColumnId column : columns) {
    batch.columns[column] = gather(column, pairs);
  }
  return batch;
}

}  // namespace tarn
