// The operators that stream left rows through a join's table. Each kind of join is one way of using
// the matching pairs: giving them, judging each left row by them, or marking the right rows in
// them.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "exec/join/pair_finder.h"
#include "exec/operator.h"

namespace tarn {

/// What a null-aware join must know of its whole right input.
struct RightFacts {
  bool hasRows = false;
  bool hasNullKey = false;
};

/// What the operators on one table share.
struct JoinSite {
  const PhysicalNode& node;
  const Settings& settings;
  std::shared_ptr<const JoinTable> table;
  RightFacts right;

  const physical::Join& plan() const { return std::get<physical::Join>(node.operation); }
  size_t leftWidth() const { return node.inputs[0]->schema.size(); }
};

/// What is known of a left row. The order is that of a three-valued OR.
enum class Verdict : uint8_t { NoMatch, Unknown, Match };

class Probe : public Transform {
 public:
  static std::unique_ptr<Probe> make(const JoinSite& site);

  void push(Batch input) final;
  /// For left rows that meet several tables in turn. `carried` has a verdict for each row: what
  /// the earlier tables found. What depends on all the tables is given at the last.
  void pushPart(Batch input, std::span<Verdict> carried, bool isLastTable);

  bool isSatisfied() const final;

 protected:
  explicit Probe(const JoinSite& site)
      : site(site), finder(site.node, *site.table, site.settings) {}

  /// The left rows with one verdict, beside NULLs.
  Batch leftRows(Verdict wanted) const;

  const JoinSite site;
  PairFinder finder;
  std::span<Verdict> verdicts;
  /// The rows that go by their verdicts are still to be given.
  bool owesVerdicts = false;

 private:
  std::vector<Verdict> ownVerdicts_;
};

/// Gives the right rows that matched, for a semi join, or else those that did not. The sources that
/// share `next` share the rows.
std::unique_ptr<Source> makeMarkedRowSource(JoinSite site,
                                            std::shared_ptr<std::atomic<size_t>> next);

}  // namespace tarn
