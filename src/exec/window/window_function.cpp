// The window functions that only look at where rows are: the ranks, and nth_value.
#include "exec/window/window_function.h"

#include <algorithm>
#include <utility>

#include "exec/window/frames.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// A row's place, counted from the start of its partition.
struct Place {
  int64_t row;
  int64_t rows;
  int64_t firstPeer;
  int64_t afterPeers;
  int64_t peerGroup;
};

template <typename Formula>
class Ranking final : public WindowFunction {
 public:
  Ranking(const ArrangedRows& rows, Formula formula) : rows_(rows), formula_(formula) {}

  ColumnPtr compute(RowSpan range) override {
    using Result = std::invoke_result_t<Formula, Place>;
    const Buffer values = Buffer::allocate<Result>(range.size());
    for (uint32_t row = range.begin; row < range.end; ++row) {
      const RowSpan partition = rows_.partitions.around(row);
      const RowSpan peers = rows_.peers.around(row);
      values.as<Result>()[row - range.begin] = formula_(
          Place{.row = row - partition.begin,
                .rows = partition.size(),
                .firstPeer = peers.begin - partition.begin,
                .afterPeers = peers.end - partition.begin,
                .peerGroup = rows_.peers.numberAt(row) - rows_.peers.numberAt(partition.begin)});
    }
    return Column::flat(std::floating_point<Result> ? TypeKind::Double : TypeKind::BigInt,
                        range.size(), values);
  }

 private:
  const ArrangedRows& rows_;
  Formula formula_;
};

/// The rows that are left over go to the first tiles, one to each.
int64_t tileOf(const Place& place, int64_t tiles) {
  const int64_t small = place.rows / tiles;
  const int64_t largeTiles = place.rows % tiles;
  const bool isInLarge = place.row < largeTiles * (small + 1);
  return 1 + (isInLarge ? place.row / (small + 1) : (place.row - largeTiles) / small);
}

double shareOf(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
}

class NthValue final : public WindowFunction {
 public:
  explicit NthValue(const WindowSite& site)
      : site_(site),
        values_(site.rows.rows.columns[site.call.arguments.front()]),
        skipsRows_(site.call.ignoresNulls && values_->mayHaveNulls()) {
    if (skipsRows_) {
      listCountedRows();
    }
  }

  ColumnPtr compute(RowSpan range) override {
    const int64_t number = site_.call.number;
    std::vector<uint32_t> picks;
    picks.reserve(range.size());
    const auto* counted = counted_.as<uint32_t>();
    const auto* countedBefore = countedBefore_.as<uint32_t>();
    for (RowSpan frame : framesOf(site_.call, site_.window, site_.rows, range)) {
      if (skipsRows_) {
        frame = {countedBefore[frame.begin], countedBefore[frame.end]};
      }
      if (std::abs(number) > frame.size()) {
        picks.push_back(kNoRow);
        continue;
      }
      const uint32_t pick = number > 0 ? frame.begin + number - 1 : frame.end + number;
      picks.push_back(skipsRows_ ? counted[pick] : pick);
    }
    return takeOrNull(values_, picks);
  }

 private:
  void listCountedRows() {
    counted_ = site_.space.zeroed(values_->size() * sizeof(uint32_t));
    countedBefore_ = site_.space.zeroed((values_->size() + 1) * sizeof(uint32_t));
    for (uint32_t row = 0, count = 0; row < values_->size(); ++row) {
      counted_.as<uint32_t>()[count] = row;
      count += values_->isNull(row) ? 0 : 1;
      countedBefore_.as<uint32_t>()[row + 1] = count;
      if (row % kMaxBatchRows == 0) {
        site_.space.rest();
      }
    }
  }

  WindowSite site_;
  ColumnPtr values_;
  bool skipsRows_;
  /// With `skipsRows_`: the rows that are not NULL, and for each row how many of them precede it.
  Buffer counted_;
  Buffer countedBefore_;
};

}  // namespace

std::unique_ptr<WindowFunction> makeWindowFunction(const WindowSite& site) {
  const std::string& name = site.call.function;
  const auto ranking = [&]<typename Formula>(Formula formula) {
    return std::make_unique<Ranking<Formula>>(site.rows, formula);
  };
  if (name == "row_number") {
    return ranking([](const Place& place) { return place.row + 1; });
  }
  if (name == "rank") {
    return ranking([](const Place& place) { return place.firstPeer + 1; });
  }
  if (name == "dense_rank") {
    return ranking([](const Place& place) { return place.peerGroup + 1; });
  }
  if (name == "percent_rank") {
    return ranking([](const Place& place) { return shareOf(place.firstPeer, place.rows - 1); });
  }
  if (name == "cume_dist") {
    return ranking([](const Place& place) { return shareOf(place.afterPeers, place.rows); });
  }
  if (name == "ntile") {
    return ranking([tiles = site.call.number](const Place& place) { return tileOf(place, tiles); });
  }
  return name == "nth_value" ? std::make_unique<NthValue>(site) : makeWindowAggregate(site);
}

}  // namespace tarn
