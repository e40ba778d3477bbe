#include "planner/fragment/place_join.h"

#include <algorithm>
#include <utility>

#include "vector/reshape.h"

namespace tarn::planner {
namespace {

using Side = ColumnId physical::JoinKey::*;
constexpr Side kLeft = &physical::JoinKey::left;
constexpr Side kRight = &physical::JoinKey::right;

/// What handling a row costs, beside its values, in bytes of equal cost.
constexpr double kBytesPerRow = 16;
/// For a string's or a nested value's contents.
constexpr double kVariableBytes = 24;
/// Every backend holds all of a broadcast.
constexpr double kMostBroadcastBytes = 1 << 30;
/// With no more on its right, a join stays on the frontend that has its left rows.
constexpr double kMostGatheredBytes = 16 << 20;
/// An aggregation relies on a join's shuffle only if no key has more of an even share of the rows.
constexpr double kMostSkewForGrouping = 0.1;

double rowBytesOf(const PhysicalNode& node) {
  double bytes = kBytesPerRow;
  for (const Field& field : node.schema) {
    const Physical physical = field.type.physical();
    bytes += physical >= Physical::String ? kVariableBytes : static_cast<double>(widthOf(physical));
  }
  return bytes;
}

/// Whether it gives right rows for what all the left ones together have, or lack.
bool tracksRightRows(JoinKind kind) {
  return kind == JoinKind::Right || kind == JoinKind::Full || kind == JoinKind::RightSemi ||
         kind == JoinKind::RightAnti;
}

class JoinPlacer {
 public:
  JoinPlacer(const PhysicalNode& node, Placed left, Placed right, const GroupingAbove& grouping,
             FragmentBuilder& builder)
      : node_(node),
        join_(*node.as<physical::Join>()),
        left_(std::move(left)),
        right_(std::move(right)),
        grouping_(grouping),
        builder_(builder),
        choices_(builder.context().choices) {}

  Placed place() && {
    const JoinStrategy strategy = bringTogether();
    PhysicalNode node = node_;
    std::get<physical::Join>(node.operation).strategy = strategy;
    return {FragmentBuilder::withInputs(std::move(node), {left_.plan, right_.plan}),
            joinedRows(strategy)};
  }

 private:
  /// Some of the join's keys, one for each key of a distribution.
  using Keys = std::vector<physical::JoinKey>;

  JoinStrategy hint() const {
    if (join_.strategy != JoinStrategy::Any || choices_.joinDistribution == "auto") {
      return join_.strategy;
    }
    return choices_.joinDistribution == "shuffle" ? JoinStrategy::Shuffle : JoinStrategy::Broadcast;
  }

  /// NOT IN must know of a NULL among any of the right keys.
  bool canShuffle() const { return !join_.keys.empty() && !join_.nullAware; }
  bool canBroadcast() const { return left_.rows.isSpread() && !tracksRightRows(join_.kind); }
  double rightBytes() const { return right_.plan->estimatedRows * rowBytesOf(*right_.plan); }

  JoinStrategy bringTogether() {
    if (left_.rows.isSpread() && right_.rows.isSpread() && builder_.backends() == 1) {
      return JoinStrategy::Any;
    }
    const bool staysOnFrontend =
        !left_.rows.isSpread() && (!right_.rows.isSpread() || (hint() != JoinStrategy::Shuffle &&
                                                               rightBytes() <= kMostGatheredBytes));
    if (staysOnFrontend || (!canShuffle() && !canBroadcast())) {
      left_ = builder_.gather(left_);
      right_ = builder_.gather(right_);
      return JoinStrategy::Any;
    }
    if (canBroadcast() && (!canShuffle() || hint() == JoinStrategy::Broadcast)) {
      return broadcast();
    }
    const std::optional<Keys> byLeft = usableKeys(left_.rows, kLeft);
    const std::optional<Keys> byRight = usableKeys(right_.rows, kRight);
    if (areAligned()) {
      builder_.relyOn(left_.rows);
      builder_.relyOn(right_.rows);
      return left_.rows.buckets ? JoinStrategy::Colocate : JoinStrategy::Shuffle;
    }
    if (byLeft) {
      return moveTo(left_.rows, *byLeft, right_, kRight);
    }
    if (canBroadcast() && hint() != JoinStrategy::Shuffle &&
        isBroadcastCheaper(byRight.has_value())) {
      return broadcast();
    }
    if (byRight) {
      return moveTo(right_.rows, *byRight, left_, kLeft);
    }
    left_ = builder_.partition(left_, columnsOf(join_.keys, kLeft));
    right_ = builder_.partition(right_, columnsOf(join_.keys, kRight));
    return JoinStrategy::Shuffle;
  }

  JoinStrategy broadcast() {
    right_ = builder_.broadcast(right_);
    return JoinStrategy::Broadcast;
  }

  /// Sends one side's rows to where the other's lie.
  JoinStrategy moveTo(const Distribution& resting, const Keys& keys, Placed& moving, Side side) {
    builder_.relyOn(resting);
    moving = builder_.partition(moving, columnsOf(keys, side), resting.buckets);
    return resting.buckets ? JoinStrategy::BucketShuffle : JoinStrategy::Shuffle;
  }

  static std::vector<ColumnId> columnsOf(const Keys& keys, Side side) {
    return std::ranges::to<std::vector>(keys | std::views::transform(side));
  }

  /// Those by which one side's rows lie already, if the other's may follow them.
  std::optional<Keys> usableKeys(const Distribution& rows, Side side) const {
    if (rows.keys.empty() || !builder_.isBalanced(rows) ||
        (rows.buckets && (!choices_.enableBucketShuffleJoin || hint() == JoinStrategy::Shuffle))) {
      return std::nullopt;
    }
    Keys keys;
    for (const ColumnSet& equal : rows.keys) {
      const auto key = std::ranges::find_if(
          join_.keys, [&](const physical::JoinKey& own) { return equal.contains(own.*side); });
      if (key == join_.keys.end()) {
        return std::nullopt;
      }
      keys.push_back(*key);
    }
    return keys;
  }

  /// Whether rows that match are on one backend already.
  bool areAligned() const {
    const Distribution& left = left_.rows;
    const Distribution& right = right_.rows;
    if (left.keys.empty() || left.buckets != right.buckets ||
        (left.buckets && (choices_.disableColocatePlan || hint() == JoinStrategy::Shuffle))) {
      return false;
    }
    return std::ranges::equal(left.keys, right.keys, [&](const auto& ofLeft, const auto& ofRight) {
      return std::ranges::any_of(join_.keys, [&](const physical::JoinKey& key) {
        return ofLeft.contains(key.left) && ofRight.contains(key.right);
      });
    });
  }

  /// Sending a row and building on it cost about the same.
  bool isBroadcastCheaper(bool rightWouldRest) const {
    // A runtime filter leaves little more than the rows that match.
    const bool isFiltered = std::ranges::any_of(
        join_.keys, [](const physical::JoinKey& key) { return key.runtimeFilter.has_value(); });
    const double leftRows = isFiltered ? std::min(left_.plan->estimatedRows, node_.estimatedRows)
                                       : left_.plan->estimatedRows;
    // One backend gets all the rows of a key, and the others wait for it.
    const double imbalance = std::max(1.0, join_.leftSkew * builder_.backends());
    const double shuffle = (leftRows * imbalance * rowBytesOf(*left_.plan)) +
                           (rightBytes() * (rightWouldRest ? 1 : 2));
    const double broadcast = 2 * ((rightBytes() * builder_.backends()) + bytesGroupedTwice());
    return rightBytes() <= kMostBroadcastBytes && broadcast <= shuffle;
  }

  /// Of the groups that an aggregation would send on after a broadcast, and not after a shuffle.
  double bytesGroupedTwice() const {
    const Distribution shuffled = Distribution::byHashOf(columnsOf(join_.keys, kLeft));
    const auto spares = [&](const Distribution& left) {
      return builder_.isBalanced(left) && followingLeft(left).keepsTogether(grouping_.keys);
    };
    if (!spares(shuffled) || spares(left_.rows) ||
        join_.leftSkew * builder_.backends() > kMostSkewForGrouping) {
      return 0;
    }
    const PhysicalNode& aggregate = *grouping_.aggregate;
    return std::min(node_.estimatedRows, aggregate.estimatedRows * builder_.backends()) *
           rowBytesOf(aggregate);
  }

  /// Where the join's rows lie. NULLs that pad a side lie anywhere.
  Distribution joinedRows(JoinStrategy strategy) const {
    if (strategy == JoinStrategy::Any || join_.kind == JoinKind::Full) {
      return {.site = left_.rows.site};
    }
    if (!tracksRightRows(join_.kind)) {
      return followingLeft(left_.rows);
    }
    std::vector<std::optional<ColumnId>> sources(left_.plan->schema.size());
    sources.append_range(sequence(0, right_.plan->schema.size()));
    return right_.rows.through(sources).through(join_.output);
  }

  /// The same if each stays with its left row, and those lie as `rows` says.
  Distribution followingLeft(Distribution rows) const {
    const auto leftColumns = static_cast<ColumnId>(left_.plan->schema.size());
    for (const auto& [equal, key] : std::views::cartesian_product(rows.keys, join_.keys)) {
      if (join_.kind == JoinKind::Inner && equal.contains(key.left)) {
        equal.insert(leftColumns + key.right);
      }
    }
    return rows.through(join_.output);
  }

  const PhysicalNode& node_;
  const physical::Join& join_;
  Placed left_;
  Placed right_;
  const GroupingAbove& grouping_;
  FragmentBuilder& builder_;
  const FragmentSettings& choices_;
};

}  // namespace

Placed placeJoin(const PhysicalNode& join, Placed left, Placed right, const GroupingAbove& grouping,
                 FragmentBuilder& builder) {
  return JoinPlacer(join, std::move(left), std::move(right), grouping, builder).place();
}

}  // namespace tarn::planner
