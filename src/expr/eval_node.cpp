#include "expr/eval_node.h"

#include <algorithm>

#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {

Frame::Frame(const Frame& parent, Rows rows)
    : input_(parent.input_), size_(rows.size()), rows_(parent.rows_) {
  if (size_ == parent.size_) {
    results_ = parent.results_;
    return;
  }
  rows_ = Buffer::allocate<uint32_t>(size_);
  if (const uint32_t* outer = parent.rows_.as<uint32_t>()) {
    std::ranges::transform(rows, rows_.as<uint32_t>(),
                           [outer](uint32_t row) { return outer[row]; });
  } else {
    std::ranges::copy(rows, rows_.as<uint32_t>());
  }
}

ColumnPtr Frame::evaluate(EvalNode& node) {
  if (!node.shared) {
    return node.compute(*this);
  }
  for (const auto& [computed, result] : results_) {
    if (computed == &node) {
      return result;
    }
  }
  ColumnPtr result = node.compute(*this);
  results_.emplace_back(&node, result);
  return result;
}

ColumnPtr Frame::column(ColumnId column) const {
  const ColumnPtr& whole = input_.columns[column];
  return rows_ ? take(whole, {rows_.as<uint32_t>(), size_}) : whole;
}

size_t EvalNode::select(Frame& frame, uint32_t* selected) {
  return selectTrue(frame.evaluate(*this), selected);
}

}  // namespace tarn
