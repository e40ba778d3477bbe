// The source of rows that are written in the query.
#include <algorithm>

#include "exec/plan_compiler.h"
#include "expr/constant_folding.h"

namespace tarn {
namespace {

class ValuesSource final : public Source {
 public:
  ValuesSource(const physical::Values* plan, const Schema* schema, size_t batchSize)
      : rest_(plan->rows), schema_(*schema), batchSize_(batchSize) {}

  SourceStep next() override {
    if (rest_.empty()) {
      return EndOfRows();
    }
    Batch batch{.rows = std::min(rest_.size(), batchSize_)};
    std::vector<Value> values(batch.rows);
    for (size_t column = 0; column < schema_.size(); ++column) {
      for (size_t row = 0; row < batch.rows; ++row) {
        values[row] = evaluateConstant(rest_[row][column]);
      }
      batch.columns.push_back(Column::fromValues(schema_[column].type, values));
    }
    rest_ = rest_.subspan(batch.rows);
    return batch;
  }

 private:
  std::span<const std::vector<ExprPtr>> rest_;
  const Schema& schema_;
  size_t batchSize_;
};

}  // namespace

void compileNode(const physical::Values& values, const NodeSite& site) {
  site.produce(
      factoryOf<ValuesSource>(&values, &site.node.schema, site.context().settings().batchSize),
      /*serial=*/true);
}

}  // namespace tarn
