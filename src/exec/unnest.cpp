// Turns the elements of arrays and maps into rows, a batch at a time however long one of them is.
#include <algorithm>

#include "exec/plan_compiler.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

uint32_t lengthAt(const Column& collection, uint32_t row) {
  return collection.isNull(row) ? 0 : collection.offsets()[row + 1] - collection.offsets()[row];
}

class UnnestOperator final : public Transform {
 public:
  UnnestOperator(const physical::Unnest* plan, size_t batchSize)
      : plan_(*plan), batchSize_(batchSize) {}

  void push(Batch input) override {
    input_ = std::move(input);
    collections_.clear();
    for (const ColumnId collection : plan_.collections) {
      collections_.push_back(flatten(input_.columns[collection]));
    }
    row_ = 0;
  }

  std::optional<Batch> pull() override {
    if (row_ == input_.rows) {
      return std::nullopt;
    }
    advance();
    const std::vector<ColumnPtr> added = addedColumns();
    Batch output{.rows = rows_.size()};
    for (const ColumnId column : plan_.output) {
      const size_t inputs = input_.columns.size();
      output.columns.push_back(column < inputs ? take(input_.columns[column], rows_)
                                               : added[column - inputs]);
    }
    return output;
  }

 private:
  /// Lists the elements of the next batch.
  void advance() {
    rows_.clear();
    positions_.clear();
    while (row_ < input_.rows && rows_.size() < batchSize_) {
      uint32_t length = 0;
      for (const ColumnPtr& collection : collections_) {
        length = std::max(length, lengthAt(*collection, row_));
      }
      if (length == 0 && plan_.outer) {
        rows_.push_back(row_);
        positions_.push_back(kNoRow);
      }
      for (; position_ < length && rows_.size() < batchSize_; ++position_) {
        rows_.push_back(row_);
        positions_.push_back(position_);
      }
      if (position_ == length) {
        ++row_;
        position_ = 0;
      }
    }
  }

  std::vector<ColumnPtr> addedColumns() const {
    const size_t count = rows_.size();
    const Buffer positions = Buffer::allocate<uint32_t>(count);
    std::ranges::copy(positions_, positions.as<uint32_t>());
    const auto isElement = [&](size_t i) { return positions_[i] != kNoRow; };
    std::vector<ColumnPtr> added = {
        Column::flat(TypeKind::Int, count, positions,
                     plan_.outer ? bits::generate(count, isElement) : Buffer())};

    std::vector<uint32_t> elements(count);
    for (const ColumnPtr& collection : collections_) {
      for (size_t i = 0; i < count; ++i) {
        const bool exists = positions_[i] < lengthAt(*collection, rows_[i]);
        elements[i] = exists ? collection->offsets()[rows_[i]] + positions_[i] : kNoRow;
      }
      for (const ColumnPtr& child : collection->children()) {
        added.push_back(takeOrNull(child, elements));
      }
    }
    return added;
  }

  const physical::Unnest& plan_;
  size_t batchSize_;
  Batch input_;
  std::vector<ColumnPtr> collections_;
  /// The next element to give.
  uint32_t row_ = 0;
  uint32_t position_ = 0;
  /// For each row of the batch in the making, its input row and its position there.
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> positions_;
};

}  // namespace

void compileNode(const physical::Unnest& unnest, const NodeSite& site) {
  site.stream(0, factoryOf<UnnestOperator>(&unnest, site.context().settings().batchSize));
}

}  // namespace tarn
