// Sort and TopN.
#include "exec/generator_source.h"
#include "exec/plan_compiler.h"
#include "exec/sort/sorter.h"

namespace tarn {
namespace {

std::generator<Batch> sortedRows(std::shared_ptr<Sorter> sorter, size_t batchRows) {
  RunMerger merger = sorter->merge();
  while (std::optional<Batch> batch = merger.next(batchRows)) {
    co_yield *std::move(batch);
  }
}

}  // namespace

void compileNode(const physical::Sort& sort, const NodeSite& site) {
  const auto sorter = std::make_shared<Sorter>(
      site.context(), site.node.id, site.node.inputs[0]->schema, sort.keys,
      sort.limit.value_or(UINT64_MAX),
      sort.runtimeFilter ? site.compiler.runtimeFilter(*sort.runtimeFilter) : nullptr);
  site.collect(0, [sorter] { return sorter->makeSink(); });
  site.produce(
      [sorter, batchRows = site.context().settings().batchSize] {
        return std::make_unique<GeneratorSource>(sortedRows(sorter, batchRows));
      },
      /*serial=*/true);
}

}  // namespace tarn
