// Where each shared subplan of a query runs, and which columns it keeps.
//
// Most run once, before all the rest. One that reads the rounds of a recursion runs in each of
// them, at the top of that recursion's second input.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "planner/workspace.h"

namespace tarn::planner {

/// Follows one walk down the plan. `workspace` must outlive it.
class SharedSubplans {
 public:
  SharedSubplans(const LogicalPlan& root, const Workspace& workspace);

  /// What its readers take from a subplan.
  const std::vector<ColumnId>& columns(uint32_t sharedId) { return columns_[sharedId].list(); }

  /// The subplans that must run just before `plan`, each after those that it reads.
  std::vector<uint32_t> open(const LogicalPlan& plan);
  /// The walk enters the second input of this recursion.
  void openRounds(uint32_t sharedId) { open_.insert(sharedId); }
  /// The walk leaves the part of the plan in which these can be read.
  void close(const std::vector<uint32_t>& sharedIds);

 private:
  /// Notes the columns that `plan` reads, and gives the recursions around it whose rounds it reads.
  std::set<uint32_t> survey(const LogicalPlan& plan);

  const Workspace& workspace_;
  std::map<uint32_t, ColumnSet> columns_;
  std::map<uint32_t, std::set<uint32_t>> roundsRead_;
  std::set<uint32_t> open_;
};

}  // namespace tarn::planner
