// Finds subtrees that are the same but for the ids of their columns, and for which columns their
// scans read. If they take much work and give few rows, they become readers of one shared subplan.
#include <algorithm>
#include <map>

#include "base/serialization.h"
#include "planner/optimize/costs.h"
#include "planner/optimize/rules.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

/// Readers lose the runtime filters from above them, so sharing must save much: making the rows
/// must cost this many times what keeping them does.
constexpr double kRequiredSharingGain = 4;

/// A name for a subtree that does not depend on its column ids.
struct Canonical {
  /// Equal for equal subtrees.
  uint32_t shape = 0;
  /// Numbers the columns by where the subtree defines them.
  Renaming numbers;
  /// All numbers are below this.
  ColumnId width = 0;
};

class SubplanSharer {
 public:
  SubplanSharer(Workspace& workspace, Estimator& estimator)
      : workspace_(workspace), estimator_(estimator) {}

  LogicalPlan run(const LogicalPlan& plan) {
    describe(plan);
    return replace(plan);
  }

 private:
  /// Whether a limit may stop an input early, which it could not do to a shared one.
  static bool stopsEarly(const LogicalNode& node, const LogicalPlan& input, bool nodeStopsEarly) {
    const bool streams = node.as<logical::Aggregate>() == nullptr &&
                         node.as<logical::Sort>() == nullptr &&
                         node.as<logical::Window>() == nullptr &&
                         (node.as<logical::Join>() == nullptr || input == node.left());
    const auto* limit = node.as<logical::Limit>();
    return (limit != nullptr && limit->count) || (nodeStopsEarly && streams);
  }

  Canonical describe(const LogicalPlan& plan, bool isLimited = false) {
    Canonical canonical;
    std::vector<uint32_t> inputShapes;
    for (const LogicalPlan& input : plan->inputs) {
      const Canonical below = describe(input, stopsEarly(*plan, input, isLimited));
      inputShapes.push_back(below.shape);
      for (const ColumnId column : input->output) {
        canonical.numbers.emplace(column, canonical.width + below.numbers.at(column));
      }
      canonical.width += below.width;
    }
    const std::string operation = describeOperator(*plan, canonical);
    canonical.shape = shapes_.try_emplace({inputShapes, operation}, shapes_.size()).first->second;
    if ((plan->as<logical::Join>() != nullptr && !isLimited) ||
        plan->as<logical::Aggregate>() != nullptr) {
      occurrences_[canonical.shape].push_back(plan);
      candidates_.emplace(plan, canonical);
    }
    return canonical;
  }

  /// Numbers the columns that the node defines, and gives its operator in terms of the numbers.
  std::string describeOperator(const LogicalNode& node, Canonical& canonical) const {
    if (const auto* scan = node.as<logical::Scan>()) {
      for (const auto& [column, position] : scan->columns) {
        canonical.numbers.emplace(column, position);
      }
      canonical.width = workspace_.table(scan->table).reference().schema.size();
      return serialize(logical::Operator(logical::Scan{.table = scan->table}));
    }
    return serialize(renameColumns(node.operation, [&](ColumnId column) {
      const auto [entry, isNew] = canonical.numbers.try_emplace(column, canonical.width);
      canonical.width += isNew ? 1 : 0;
      return entry->second;
    }));
  }

  bool isWorthSharing(const LogicalPlan& plan, uint32_t shape) {
    return occurrences_[shape].size() > 1 && isRepeatable(plan) &&
           estimator_.work(plan) > estimator_.rows(plan) * cost::kBuildRow * kRequiredSharingGain;
  }

  LogicalPlan replace(const LogicalPlan& plan) {
    const auto candidate = candidates_.find(plan);
    if (candidate == candidates_.end() || !isWorthSharing(plan, candidate->second.shape)) {
      return mapInputs(plan, [&](const LogicalPlan& input) { return replace(input); });
    }
    const Canonical& canonical = candidate->second;
    auto found = shared_.find(canonical.shape);
    if (found == shared_.end()) {
      found = shared_.emplace(canonical.shape, share(occurrences_[canonical.shape])).first;
    }
    const auto& [sharedId, columnsByNumber] = found->second;
    logical::SharedScan scan{.sharedId = sharedId};
    for (const ColumnId column : plan->output) {
      scan.columns.emplace_back(column, columnsByNumber.at(canonical.numbers.at(column)));
    }
    return makeNode(std::move(scan));
  }

  /// The first of some equal subtrees, with its scans reading what any of theirs do.
  LogicalPlan widen(const std::vector<LogicalPlan>& equals) {
    const LogicalPlan& first = equals.front();
    if (const auto* scan = first->as<logical::Scan>()) {
      logical::Scan wide = *scan;
      for (const LogicalPlan& other : equals) {
        for (const auto& [column, position] : std::get<logical::Scan>(other->operation).columns) {
          if (!std::ranges::contains(wide.columns, position, &logical::ColumnSource::source)) {
            wide.columns.emplace_back(column, position);
          }
        }
      }
      return makeNode(std::move(wide));
    }
    std::vector<LogicalPlan> inputs;
    for (size_t i = 0; i < first->inputs.size(); ++i) {
      const auto input = [&](const LogicalPlan& plan) { return plan->inputs[i]; };
      inputs.push_back(widen(std::ranges::to<std::vector>(equals | std::views::transform(input))));
    }
    return withInputs(first, std::move(inputs));
  }

  /// The id of a new shared subplan, and its columns by their numbers.
  std::pair<uint32_t, Renaming> share(const std::vector<LogicalPlan>& equals) {
    const LogicalPlan wide = widen(equals);
    const LogicalPlan reader = sharePlan(wide, workspace_);
    const auto& scan = std::get<logical::SharedScan>(reader->operation);
    const Renaming numbers = SubplanSharer(workspace_, estimator_).describe(wide).numbers;
    Renaming columnsByNumber;
    for (const auto& [column, source] : scan.columns) {
      columnsByNumber.emplace(numbers.at(column), source);
    }
    return {scan.sharedId, std::move(columnsByNumber)};
  }

  Workspace& workspace_;
  Estimator& estimator_;
  std::map<std::pair<std::vector<uint32_t>, std::string>, uint32_t> shapes_;
  std::unordered_map<LogicalPlan, Canonical> candidates_;
  /// These two are by shape.
  std::map<uint32_t, std::vector<LogicalPlan>> occurrences_;
  std::map<uint32_t, std::pair<uint32_t, Renaming>> shared_;
};

/// Gives the highest count for any table.
size_t countScans(const LogicalPlan& plan, std::map<uint32_t, size_t>& byTable) {
  const auto* scan = plan->as<logical::Scan>();
  size_t most = scan == nullptr ? 0 : ++byTable[scan->table];
  for (const LogicalPlan& input : plan->inputs) {
    most = std::max(most, countScans(input, byTable));
  }
  return most;
}

}  // namespace

LogicalPlan shareEqualSubplans(const LogicalPlan& plan, Workspace& workspace,
                               Estimator& estimator) {
  std::map<uint32_t, size_t> scansByTable;
  const bool scansTableTwice = countScans(plan, scansByTable) > 1;
  return scansTableTwice ? SubplanSharer(workspace, estimator).run(plan) : plan;
}

}  // namespace tarn::planner
