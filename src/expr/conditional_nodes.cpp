// AND, OR, CASE and COALESCE. Each child sees only the rows that those before it left open, which
// saves work and keeps a guarded function from failing on rows that its guard excludes.
#include <algorithm>
#include <utility>

#include "expr/eval_node.h"
#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {
namespace {

/// The rows of a frame that have no result yet.
class OpenRows {
 public:
  explicit OpenRows(const Frame& frame) : frame_(frame), rows_(sequence(0, frame.size())) {}

  bool empty() const { return rows_.empty(); }
  Rows rows() const { return rows_; }
  Frame frame() const { return {frame_, rows_}; }

  /// Calls `settle(i, row)` for the i-th open row, and closes those for which it returns true.
  template <typename Settle>
  void close(Settle settle) {
    size_t index = 0;
    rows_.resize(
        keepRows(rows_.size(), rows_.data(), [&](uint32_t row) { return !settle(index++, row); }));
  }

  /// Closes the rows for which a condition is TRUE, and returns them.
  std::vector<uint32_t> closeWhere(EvalNode& condition) {
    Frame open = frame();
    const Buffer selected = Buffer::allocate<uint32_t>(rows_.size());
    std::vector<uint32_t> closed(condition.select(open, selected.as<uint32_t>()));
    if (closed.empty()) {
      return closed;
    }
    constexpr uint32_t kClosed = UINT32_MAX;
    std::ranges::transform(Rows(selected.as<uint32_t>(), closed.size()), closed.begin(),
                           [&](uint32_t i) { return std::exchange(rows_[i], kClosed); });
    close([](size_t /*index*/, uint32_t row) { return row == kClosed; });
    return closed;
  }

 private:
  const Frame& frame_;
  std::vector<uint32_t> rows_;
};

/// Puts a result together from parts, each for some of the rows. A later part overrides an earlier.
class Patchwork {
 public:
  explicit Patchwork(size_t size) : sources_(size) {}

  void add(Rows rows, ColumnPtr part) {
    for (const uint32_t row : rows) {
      sources_[row] = next_++;
    }
    parts_.push_back(std::move(part));
  }

  ColumnPtr finish(const Type& type) const {
    return parts_.size() == 1 ? parts_.front() : take(concatenate(type, parts_), sources_);
  }

 private:
  std::vector<ColumnPtr> parts_;
  std::vector<uint32_t> sources_;
  uint32_t next_ = 0;
};

class ConnectiveNode final : public EvalNode {
 public:
  ConnectiveNode(bool isAnd, EvalNodes operands) : isAnd_(isAnd), operands_(std::move(operands)) {}

  ColumnPtr compute(Frame& frame) override {
    const bool decisive = !isAnd_;
    const Buffer truths = Buffer::allocate<bool>(frame.size());
    std::fill_n(truths.as<bool>(), frame.size(), !decisive);
    Buffer validity;
    OpenRows open(frame);
    for (size_t i = 0; i < operands_.size() && !open.empty(); ++i) {
      const ColumnPtr operand = decode(open.frame().evaluate(*operands_[i]));
      if (operand->mayHaveNulls() && !validity) {
        validity = bits::allSet(frame.size());
      }
      open.close([&](size_t index, uint32_t row) {
        if (operand->isNull(index)) {
          bits::clear(validity.as<uint64_t>(), row);
          return false;
        }
        const bool truth = operand->values<int8_t>()[index] != 0;
        truths.as<bool>()[row] = truth;
        if (validity && truth == decisive) {
          bits::set(validity.as<uint64_t>(), row);
        }
        return truth == decisive;
      });
    }
    return Column::flat(TypeKind::Boolean, frame.size(), truths, validity);
  }

  size_t select(Frame& frame, uint32_t* selected) override {
    return isAnd_ ? selectAll(frame, selected) : selectAny(frame, selected);
  }

 private:
  size_t selectAll(Frame& frame, uint32_t* selected) {
    size_t count = operands_.front()->select(frame, selected);
    const Buffer passed = Buffer::allocate<uint32_t>(count);
    for (size_t i = 1; i < operands_.size() && count > 0; ++i) {
      Frame open(frame, {selected, count});
      count = operands_[i]->select(open, passed.as<uint32_t>());
      for (size_t k = 0; k < count; ++k) {
        selected[k] = selected[passed.as<uint32_t>()[k]];
      }
    }
    return count;
  }

  size_t selectAny(const Frame& frame, uint32_t* selected) {
    const Buffer truths = Buffer::zeroed<bool>(frame.size());
    OpenRows open(frame);
    for (size_t i = 0; i < operands_.size() && !open.empty(); ++i) {
      for (const uint32_t row : open.closeWhere(*operands_[i])) {
        truths.as<bool>()[row] = true;
      }
    }
    return selectTrue(Column::flat(TypeKind::Boolean, frame.size(), truths), selected);
  }

  bool isAnd_;
  EvalNodes operands_;
};

class CaseNode final : public EvalNode {
 public:
  CaseNode(Type type, EvalNodes children)
      : type_(std::move(type)), children_(std::move(children)) {}

  ColumnPtr compute(Frame& frame) override {
    Patchwork result(frame.size());
    OpenRows open(frame);
    for (size_t i = 0; i + 1 < children_.size() && !open.empty(); i += 2) {
      const std::vector<uint32_t> chosen = open.closeWhere(*children_[i]);
      if (!chosen.empty()) {
        result.add(chosen, Frame(frame, chosen).evaluate(*children_[i + 1]));
      }
    }
    if (!open.empty()) {
      result.add(open.rows(), open.frame().evaluate(*children_.back()));
    }
    return result.finish(type_);
  }

 private:
  Type type_;
  EvalNodes children_;
};

class CoalesceNode final : public EvalNode {
 public:
  CoalesceNode(Type type, EvalNodes operands)
      : type_(std::move(type)), operands_(std::move(operands)) {}

  ColumnPtr compute(Frame& frame) override {
    Patchwork result(frame.size());
    OpenRows open(frame);
    for (size_t i = 0; i < operands_.size() && !open.empty(); ++i) {
      const ColumnPtr operand = open.frame().evaluate(*operands_[i]);
      result.add(open.rows(), operand);
      open.close([&](size_t index, uint32_t /*row*/) { return !operand->isNull(index); });
    }
    return result.finish(type_);
  }

 private:
  Type type_;
  EvalNodes operands_;
};

}  // namespace

EvalNodePtr makeConnectiveNode(bool isAnd, EvalNodes operands) {
  return std::make_unique<ConnectiveNode>(isAnd, std::move(operands));
}

EvalNodePtr makeCaseNode(Type type, EvalNodes children) {
  return std::make_unique<CaseNode>(std::move(type), std::move(children));
}

EvalNodePtr makeCoalesceNode(Type type, EvalNodes operands) {
  return std::make_unique<CoalesceNode>(std::move(type), std::move(operands));
}

}  // namespace tarn
