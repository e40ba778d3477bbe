#include "exec/window/range_aggregator.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "vector/reshape.h"

namespace tarn {
namespace {

/// How many rows or nodes one call of the function takes.
constexpr uint32_t kNodesPerStep = 2048;

}  // namespace

StateArray::StateArray(const AggregateFunction& function, size_t count, MemoryBudget& budget,
                       ArraySpace* space)
    : stride_(function.stateSize()),
      ownBytes_(space == nullptr ? count * stride_ : 0),
      memory_(budget, "a window") {
  account();
  bytes_ = space == nullptr ? Buffer::zeroed(ownBytes_) : space->zeroed(count * stride_);
}

void RangeAggregator::climb(size_t level, std::span<const StateRange> ranges, StateArray& target) {
  // Each range is the nodes before its first whole parent, the parents, and the nodes after them.
  std::vector<StateRange> heads;
  std::vector<StateRange> parents;
  std::vector<StateRange> tails;
  for (const auto& [nodes, state] : ranges) {
    if (nodes.size() < 2 * kFanout) {
      heads.emplace_back(nodes, state);
      continue;
    }
    const RowSpan whole{(nodes.begin + kFanout - 1) / kFanout, nodes.end / kFanout};
    heads.push_back({{nodes.begin, whole.begin * kFanout}, state});
    parents.push_back({whole, state});
    tails.push_back({{whole.end * kFanout, nodes.end}, state});
  }
  add(level, heads, target);
  if (!parents.empty()) {
    if (levels_.size() == level) {
      buildLevel();
    }
    climb(level + 1, parents, target);
  }
  add(level, tails, target);
}

void RangeAggregator::buildLevel() {
  uint32_t count = arguments_.rows / kFanout;
  for (size_t level = 0; level < levels_.size(); ++level) {
    count /= kFanout;
  }
  StateArray nodes(function_, count, context_.memory(), &space_);
  std::vector<StateRange> children;
  for (uint32_t node = 0; node < count; ++node) {
    children.push_back({{node * kFanout, (node + 1) * kFanout}, node});
    if (children.size() == kNodesPerStep || node + 1 == count) {
      add(levels_.size(), std::exchange(children, {}), nodes);
    }
  }
  levels_.push_back(std::move(nodes));
}

void RangeAggregator::add(size_t level, std::span<const StateRange> ranges, StateArray& target) {
  std::array<uint32_t, kNodesPerStep> nodes;
  std::array<uint32_t, kNodesPerStep> states;
  size_t count = 0;
  const auto flush = [&] {
    addNodes(level, {nodes.data(), count}, {states.data(), count}, target);
    count = 0;
  };
  for (const auto& [range, state] : ranges) {
    for (uint32_t node = range.begin; node < range.end; ++node) {
      nodes[count] = node;
      states[count] = state;
      if (++count == kNodesPerStep) {
        flush();
      }
    }
  }
  if (count > 0) {
    flush();
  }
}

void RangeAggregator::addNodes(size_t level, Rows nodes, Rows states, StateArray& target) {
  context_.cancellation().throwIfCancelled();
  if (level == 0) {
    function_.update(target.states(), states.data(), take(arguments_, nodes), target.arena());
  } else {
    // Merging reads its states side by side, and leaves them unchanged.
    const States tree = levels_[level - 1].states();
    const size_t words = tree.stride / sizeof(uint64_t);
    const Buffer copies = Buffer::allocate<uint64_t>(nodes.size() * words);
    for (size_t word = 0; word < words; ++word) {
      for (size_t i = 0; i < nodes.size(); ++i) {
        std::memcpy(copies.as<uint64_t>() + (i * words) + word,
                    tree.first + (nodes[i] * tree.stride) + (word * sizeof(uint64_t)),
                    sizeof(uint64_t));
      }
    }
    function_.merge(target.states(), states, {.first = copies.as(), .stride = tree.stride},
                    target.arena());
  }
  target.account();
  space_.rest();
}

}  // namespace tarn
