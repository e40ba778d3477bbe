// Tests of one input against constants: IN lists, and ranges of integers.
#include <algorithm>
#include <bit>

#include "expr/eval_node.h"
#include "vector/dispatch.h"
#include "vector/hash.h"
#include "vector/ordered_bytes.h"
#include "vector/ordering.h"
#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {
namespace {

class InNode final : public EvalNode {
 public:
  InNode(EvalNode* input, const Type& type, std::span<const Value> list) : input_(input) {
    std::vector<Value> distinct(list.begin(), list.end());
    hasNull_ = std::erase_if(distinct, [](const Value& item) { return item.isNull(); }) > 0;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    items_ = flatten(asScalar(Column::fromValues(type, distinct)));

    // A sparse table, so that most misses end at an empty slot.
    constexpr size_t kSlotsPerItem = 8;
    slots_.assign(std::bit_ceil((distinct.size() + 1) * kSlotsPerItem), kEmpty);
    std::vector<uint64_t> hashes(distinct.size());
    hashColumn(items_, hashes.data());
    for (uint32_t item = 0; item < hashes.size(); ++item) {
      slots_[findSlot(hashes[item], [](uint32_t) { return false; })] = item;
    }
  }

  ColumnPtr compute(Frame& frame) override {
    const ColumnPtr input = flatten(asScalar(frame.evaluate(*input_)));
    const size_t size = frame.size();
    const Buffer hashes = Buffer::allocate<uint64_t>(size);
    hashColumn(input, hashes.as<uint64_t>());
    const Buffer truths = Buffer::allocate<bool>(size);
    bool* found = truths.as<bool>();
    dispatchScalar(input->physical(), [&]<typename T> {
      for (size_t row = 0; row < size; ++row) {
        const auto equals = [&](uint32_t item) {
          return sqlEqual(items_->values<T>()[item], input->values<T>()[row]);
        };
        found[row] = slots_[findSlot(hashes.as<uint64_t>()[row], equals)] != kEmpty;
      }
    });
    // With a NULL in the list, a value that is not found might be that one.
    const Buffer known =
        hasNull_ ? bits::generate(size, [&](size_t row) { return found[row]; }) : Buffer();
    return Column::flat(TypeKind::Boolean, size, truths,
                        bits::intersect(input->validity(), known, size));
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  template <typename Equals>
  size_t findSlot(uint64_t hash, Equals equals) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = hash & mask;
    while (slots_[slot] != kEmpty && !equals(slots_[slot])) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  EvalNode* input_;
  ColumnPtr items_;
  bool hasNull_;
  std::vector<uint32_t> slots_;
};

class RangeNode final : public EvalNode {
 public:
  RangeNode(EvalNode* input, Int128 low, Int128 high) : input_(input), low_(low), high_(high) {}

  ColumnPtr compute(Frame& frame) override {
    const ColumnPtr input = decode(frame.evaluate(*input_));
    const Buffer selected = Buffer::allocate<uint32_t>(frame.size());
    const size_t count = selectRange(*input, low_, high_, selected.as<uint32_t>());
    const Buffer truths = Buffer::zeroed<bool>(frame.size());
    for (const uint32_t row : Rows(selected.as<uint32_t>(), count)) {
      truths.as<bool>()[row] = true;
    }
    return Column::flat(TypeKind::Boolean, frame.size(), truths, input->validity());
  }

  size_t select(Frame& frame, uint32_t* selected) override {
    return selectRange(*decode(frame.evaluate(*input_)), low_, high_, selected);
  }

 private:
  EvalNode* input_;
  Int128 low_;
  Int128 high_;
};

}  // namespace

EvalNodePtr makeInNode(EvalNode* input, const Type& type, std::span<const Value> list) {
  return std::make_unique<InNode>(input, type, list);
}

EvalNodePtr makeRangeNode(EvalNode* input, Int128 low, Int128 high) {
  return std::make_unique<RangeNode>(input, low, high);
}

}  // namespace tarn
