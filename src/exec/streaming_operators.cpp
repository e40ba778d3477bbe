// The operators that keep no rows: filter, project, expand, limit and union all.
#include <algorithm>
#include <atomic>

#include "exec/plan_compiler.h"
#include "exec/row_filter.h"

namespace tarn {
namespace {

class FilterOperator final : public MappingTransform {
 public:
  FilterOperator(const physical::Filter* plan, const QueryContext* context)
      : output_(plan->output), filter_(plan->predicate, context->settings()) {}

 private:
  Batch apply(const Batch& input) override { return filter_.apply(input, output_); }

  std::span<const ColumnId> output_;
  RowFilter filter_;
};

/// Gives one batch for each of its lists of expressions.
class ProjectOperator final : public Transform {
 public:
  ProjectOperator(std::span<const std::vector<ExprPtr>> projections, const QueryContext* context)
      : next_(projections.size()) {
    for (const std::vector<ExprPtr>& expressions : projections) {
      evaluators_.emplace_back(expressions, context->settings().enableDictionaryExecution);
    }
  }

  void push(Batch input) override {
    input_ = std::move(input);
    next_ = 0;
  }

  std::optional<Batch> pull() override {
    if (next_ == evaluators_.size()) {
      input_ = {};
      return std::nullopt;
    }
    return evaluators_[next_++].evaluate(input_);
  }

 private:
  std::vector<Evaluator> evaluators_;
  Batch input_;
  size_t next_;
};

class LimitOperator final : public MappingTransform {
 public:
  /// `seen` numbers the rows of all tasks.
  LimitOperator(const physical::Limit* plan, std::shared_ptr<std::atomic<uint64_t>> seen)
      : begin_(plan->offset),
        end_(begin_ + std::min(plan->count.value_or(UINT64_MAX), UINT64_MAX - begin_)),
        seen_(std::move(seen)) {}

  bool isSatisfied() const override { return begin_ == end_ || *seen_ >= end_; }

 private:
  Batch apply(const Batch& input) override {
    const uint64_t first = seen_->fetch_add(input.rows);
    const uint64_t from = std::max(first, begin_);
    const uint64_t to = std::min(first + input.rows, end_);
    return from < to ? slice(input, from - first, to - from) : Batch();
  }

  uint64_t begin_;
  uint64_t end_;
  std::shared_ptr<std::atomic<uint64_t>> seen_;
};

}  // namespace

void compileNode(const physical::Filter& filter, const NodeSite& site) {
  site.stream(0, factoryOf<FilterOperator>(&filter, &site.context()));
}

void compileNode(const physical::Project& project, const NodeSite& site) {
  site.stream(0, factoryOf<ProjectOperator>(std::span(&project.expressions, 1), &site.context()));
}

void compileNode(const physical::Expand& expand, const NodeSite& site) {
  site.stream(0, factoryOf<ProjectOperator>(std::span(expand.projections), &site.context()));
}

void compileNode(const physical::Limit& limit, const NodeSite& site) {
  site.stream(0, factoryOf<LimitOperator>(&limit, std::make_shared<std::atomic<uint64_t>>()));
}

void compileNode(const physical::UnionAll& /*unionAll*/, const NodeSite& site) {
  for (size_t input = 0; input < site.node.inputs.size(); ++input) {
    site.stream(input, factoryOf<PassThrough>());
  }
}

}  // namespace tarn
