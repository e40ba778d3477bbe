#include "exec/aggregate/table_policy.h"

#include <algorithm>

namespace tarn {
namespace {

/// With their slots, tables of these sizes stay in the second- and third-level cache.
constexpr size_t kSmallGroups = 6000;
constexpr size_t kMiddleGroups = 120'000;
/// What looking a row up costs, where handing a group over and merging it costs 1.
constexpr double kSmallCost = 0.15;
constexpr double kMiddleCost = 0.3;
/// A larger table must expect this many rows for each group.
constexpr double kFewestRowsPerGroup = 3;
/// A trial's verdict holds for this many times its rows.
constexpr size_t kRowsPerTrialRow = 16;

}  // namespace

TablePolicy::TablePolicy(size_t mostGroups, double expectedRows, bool adapts)
    : mostGroups_(mostGroups),
      expectedRows_(expectedRows),
      adapts_(adapts),
      limit_(std::min(mostGroups, kMiddleGroups)) {}

bool TablePolicy::isFullAfter(size_t rows, size_t groups) {
  rows_ += rows;
  if (mode_ != Mode::Trial) {
    if (rows_ < limit_) {
      return bypasses() || groups >= std::min(kSmallGroups, mostGroups_);
    }
    *this = {mostGroups_, expectedRows_, adapts_};
    return true;
  }
  const Tally all{.rows = static_cast<double>(rows_), .groups = static_cast<double>(groups)};
  if (groups < limit_) {
    small_ = small_.groups < kSmallGroups ? all : small_;
    half_ = groups <= limit_ / 2 ? all : half_;
    return false;
  }
  if (adapts_ && 2 * limit_ <= mostGroups_ && growsOn(all)) {
    limit_ *= 2;
    half_ = all;
    return false;
  }
  endTrial(all);
  return true;
}

bool TablePolicy::growsOn(const Tally& all) const {
  // Were keys drawn evenly, the share of them already in the table would be the share by which new
  // groups have become rarer than they were at first.
  const Tally recent{.rows = all.rows - half_.rows, .groups = all.groups - half_.groups};
  const double seenShare = 1 - (recent.groupsPerRow() / small_.groupsPerRow());
  const double keys = (all.groups + half_.groups) / 2 / seenShare;
  return seenShare > 0 && keys <= static_cast<double>(mostGroups_) &&
         keys * kFewestRowsPerGroup <= expectedRows_ * small_.groupsPerRow();
}

void TablePolicy::endTrial(const Tally& all) {
  const double middleCost = kMiddleCost + all.groupsPerRow();
  const double smallCost = small_.rows > 0 ? kSmallCost + small_.groupsPerRow() : middleCost;
  const size_t rows = rows_;
  *this = {mostGroups_, expectedRows_, adapts_};
  if (adapts_ && std::min(smallCost, 1.0) < middleCost) {
    mode_ = smallCost < 1 ? Mode::Small : Mode::Bypass;
    limit_ = rows * kRowsPerTrialRow;
  }
}

}  // namespace tarn
