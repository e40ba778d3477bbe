// The source at a plan's leaves. It takes batches from a scan's context, and applies whatever the
// table's source did not: runtime filters, and the predicates that were partial or unacceptable.
#include "exec/scan/scan_node.h"

#include <algorithm>
#include <utility>

#include "exec/exchange/fragments.h"
#include "exec/plan_compiler.h"
#include "exec/row_filter.h"
#include "exec/scan/scanner_context.h"

namespace tarn {
namespace {

/// Lets a filter chain read a batch that is already decoded.
class BatchLoader final : public ColumnLoader {
 public:
  explicit BatchLoader(const Batch& batch) : batch_(batch) {}

  ColumnPtr load(const ColumnRequest& request) override {
    const ColumnPtr& column = batch_.columns[request.column];
    return request.rows.size() == batch_.rows ? column : take(column, request.rows);
  }

 private:
  const Batch& batch_;
};

/// What one scan's tasks share. When their stage ends, it stops any scanner that still runs.
struct ScanInProgress {
  ~ScanInProgress() { scanners->stop(); }

  std::shared_ptr<ScannerContext> scanners;
  /// The runtime filters that are left to the node, on positions in the handle's columns.
  std::vector<RuntimeFilterProbe> runtimeFilters;
};

class ScanNode final : public ScanReader {
 public:
  ScanNode(const PhysicalNode* node, const std::shared_ptr<ScanInProgress>& shared,
           QueryContext* query)
      : node_(node->id),
        plan_(std::get<physical::Scan>(node->operation)),
        query_(*query),
        reader_(shared->scanners->openReader()),
        allColumns_(sequence(0, plan_.handle.columns.size())) {
    if (!shared->runtimeFilters.empty()) {
      runtimeFilters_.emplace(std::span<const ExprPtr>(), shared->runtimeFilters,
                              query_.settings());
    }
    if (plan_.residual) {
      residual_.emplace(plan_.residual, query_.settings());
    }
  }

  ~ScanNode() override {
    if (runtimeFilters_) {
      NodeProfile profile;
      runtimeFilters_->report(profile.counters);
      query_.record(node_, profile);
    }
  }

  SourceStep next() override {
    SourceStep step = reader_->next();
    auto* batch = std::get_if<Batch>(&step);
    if (batch == nullptr) {
      return step;
    }
    if (runtimeFilters_) {
      BatchLoader loader(*batch);
      *batch = runtimeFilters_->read(loader, batch->rows, allColumns_);
    }
    if (batch->rows == 0) {
      return step;
    }
    return residual_ ? residual_->apply(*batch, plan_.output) : pick(*batch, plan_.output);
  }

  uint64_t unit() const override { return reader_->unit(); }

 private:
  uint32_t node_;
  const physical::Scan& plan_;
  QueryContext& query_;
  std::unique_ptr<ScanReader> reader_;
  std::vector<ColumnId> allColumns_;
  std::optional<FilterChain> runtimeFilters_;
  std::optional<RowFilter> residual_;
};

}  // namespace

Factory<ScanReader> readParts(const PhysicalNode& node, std::span<const ScanPart> parts,
                              const NodeServices& services) {
  const TableHandle& handle = node.as<physical::Scan>()->handle;
  const auto shared = std::make_shared<ScanInProgress>(std::make_shared<ScannerContext>(
      services.context, services.scanners,
      services.extensions.scanSources.at(handle.table.source)->scanParts(handle, parts),
      ScanDescription{.node = node.id, .handle = &handle}));
  return factoryOf<ScanNode>(&node, shared, services.context.get());
}

void compileNode(const physical::Scan& scan, const NodeSite& site) {
  const NodeServices& services = site.compiler.services();
  const auto source = services.extensions.scanSources.find(scan.handle.table.source);
  check(source != services.extensions.scanSources.end(), "a table's source is not registered");
  std::unique_ptr<TableScan> tableScan =
      scan.shares.empty()
          ? source->second->scan(scan.handle)
          : source->second->scanParts(scan.handle, scan.shares.at(site.context().seat().number()));

  ScanDescription description{.node = site.node.id, .handle = &scan.handle};
  std::vector<RuntimeFilterProbe> leftToNode;
  for (const physical::RuntimeFilterUse& use : scan.runtimeFilters) {
    const auto slot = site.compiler.runtimeFilter(use.filter);
    description.runtimeFilters.push_back({use.column, slot});
    if (!tableScan->traits().usesFilterChain) {
      const auto position = std::ranges::find(scan.handle.columns, use.column);
      check(position != scan.handle.columns.end(),
            "a runtime filter tests a column that is not read");
      leftToNode.push_back({static_cast<ColumnId>(position - scan.handle.columns.begin()), slot});
    }
  }
  const bool helpsOthers = scan.helpsOthers && tableScan->traits().hasPortableSplits;
  if (helpsOthers) {
    description.borrow = [fragments = services.fragments, id = site.node.id](auto take) {
      fragments->borrowSplits(id, std::move(take));
    };
  }
  const auto shared = std::make_shared<ScanInProgress>(
      std::make_shared<ScannerContext>(services.context, services.scanners, std::move(tableScan),
                                       std::move(description)),
      std::move(leftToNode));
  if (helpsOthers) {
    services.fragments->offerSplits(site.node.id, shared->scanners);
  }
  site.produce(factoryOf<ScanNode>(&site.node, shared, &site.context()));
}

}  // namespace tarn
