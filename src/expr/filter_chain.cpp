#include "expr/filter_chain.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "expr/key_filter.h"
#include "expr/scan_filter.h"
#include "expr/traversal.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr uint64_t kWindowsBetweenReorders = 8;
/// A filter's column of this many batches still fits in the second-level cache.
constexpr size_t kMostBatchesInWindow = 8;

}  // namespace

class FilterChain::State {
 public:
  State(std::span<const ExprPtr> predicates, std::vector<RuntimeFilterProbe> runtimeFilters,
        const Settings& settings)
      : lateMaterialization_(settings.enableLateMaterialization) {
    // Tests of the same columns make one filter, so that BETWEEN is one pass.
    std::map<std::vector<ColumnId>, std::vector<ExprPtr>> byColumns;
    for (const ExprPtr& predicate : predicates) {
      byColumns[columnsOf(*predicate)].push_back(predicate);
      noteRequiredValues(*predicate);
    }
    for (auto& [columns, group] : byColumns) {
      filters_.emplace_back(makeAnd(std::move(group)), settings.enableDictionaryExecution);
    }
    for (RuntimeFilterProbe& probe : runtimeFilters) {
      filters_.emplace_back(std::move(probe));
    }
    for (ScanFilter& filter : filters_) {
      order_.push_back(&filter);
      columns_.append_range(filter.columns());
    }
    std::ranges::sort(columns_);
    columns_.erase(std::ranges::unique(columns_).begin(), columns_.end());
  }

  std::span<const ColumnId> columns() const { return columns_; }
  std::span<ScanFilter> filters() { return filters_; }

  std::span<const Value> requiredValues(ColumnId column) const {
    const auto found = requiredValues_.find(column);
    return found == requiredValues_.end() ? std::span<const Value>() : found->second;
  }

  /// The rows of the last window for each that passed.
  size_t lastThinning() const { return lastWindowRows_ / (alive_.size() + 1); }

  Batch read(ColumnLoader& loader, size_t windowRows, std::span<const ColumnId> output) {
    beginWindow(windowRows, output);
    if (!lateMaterialization_) {
      load(loader, output, false);
    }
    for (ScanFilter* filter : active_) {
      load(loader, filter->columns(), true);
      const size_t passed = filter->select(loaded_, selected_.as<uint32_t>());
      release(filter->columns());
      if (passed == 0) {
        std::ranges::fill(loaded_.columns, nullptr);
        alive_ = {};
        return {};
      }
      keep({selected_.as<uint32_t>(), passed});
    }
    load(loader, output, false);
    Batch result = pick(loaded_, output);
    release(output);
    return result;
  }

 private:
  void noteRequiredValues(const Expr& predicate) {
    const auto note = [this](ColumnId column, std::vector<Value> values) {
      std::erase_if(values, std::mem_fn(&Value::isNull));
      requiredValues_.emplace(column, std::move(values));
    };
    if (const auto test = asColumnComparison(predicate); test && test->comparison == op::kEqual) {
      note(test->column, {test->value});
    } else if (predicate.is(ExprKind::In) && predicate.children[0]->is(ExprKind::Column)) {
      note(predicate.children[0]->column, predicate.list);
    }
  }

  void beginWindow(size_t rows, std::span<const ColumnId> output) {
    if (++windows_ % kWindowsBetweenReorders == 0) {
      std::ranges::stable_sort(order_, {}, &ScanFilter::rank);
    }
    if (rows > allRows_.size()) {
      allRows_ = sequence(0, rows);
      survivors_.resize(rows);
      selected_ = Buffer::allocate<uint32_t>(rows);
    }
    alive_ = Rows(allRows_).first(rows);
    loaded_.rows = lastWindowRows_ = rows;

    std::ranges::fill(uses_, 0);
    retain(output);
    active_.clear();
    for (ScanFilter* filter : order_) {
      if (filter->takesTurn()) {
        active_.push_back(filter);
        retain(filter->columns());
      }
    }
  }

  void retain(std::span<const ColumnId> columns) {
    for (const ColumnId column : columns) {
      if (column >= uses_.size()) {
        uses_.resize(column + 1);
        loaded_.columns.resize(column + 1);
      }
      ++uses_[column];
    }
  }

  void release(std::span<const ColumnId> columns) {
    for (const ColumnId column : columns) {
      if (--uses_[column] == 0) {
        loaded_.columns[column] = nullptr;
      }
    }
  }

  void load(ColumnLoader& loader, std::span<const ColumnId> columns, bool forFilter) {
    for (const ColumnId column : columns) {
      if (loaded_.columns[column] == nullptr) {
        loaded_.columns[column] =
            loader.load({.column = column, .rows = alive_, .forFilter = forFilter});
      }
    }
  }

  /// Narrows the window to some of the rows that are alive.
  void keep(Rows passed) {
    if (passed.size() == alive_.size()) {
      return;
    }
    for (ColumnPtr& column : loaded_.columns) {
      column = column ? take(column, passed) : nullptr;
    }
    if (alive_.data() == allRows_.data()) {
      std::ranges::copy(passed, survivors_.begin());
    } else {
      std::ranges::transform(passed, survivors_.begin(),
                             [this](uint32_t i) { return survivors_[i]; });
    }
    alive_ = Rows(survivors_).first(passed.size());
    loaded_.rows = passed.size();
  }

  bool lateMaterialization_;
  std::vector<ScanFilter> filters_;
  std::vector<ColumnId> columns_;
  std::map<ColumnId, std::vector<Value>> requiredValues_;
  std::vector<ScanFilter*> order_;
  uint64_t windows_ = 0;

  // The current window. `loaded_` and `uses_` are indexed by column id.
  std::vector<ScanFilter*> active_;
  Batch loaded_;
  std::vector<uint32_t> uses_;
  size_t lastWindowRows_ = 0;
  Rows alive_;
  std::vector<uint32_t> allRows_;
  std::vector<uint32_t> survivors_;
  Buffer selected_;
};

FilterChain::FilterChain(std::span<const ExprPtr> predicates,
                         std::vector<RuntimeFilterProbe> runtimeFilters, const Settings& settings)
    : state_(std::make_unique<State>(predicates, std::move(runtimeFilters), settings)) {}

FilterChain::~FilterChain() = default;

std::span<const ColumnId> FilterChain::columns() const {
  return state_->columns();
}

bool FilterChain::enter(std::span<const ColumnBounds> bounds) {
  bool possible = true;
  for (ScanFilter& filter : state_->filters()) {
    possible = filter.enter(bounds) && possible;
  }
  return possible;
}

bool FilterChain::mayMatchDictionary(ColumnId column, const ColumnPtr& entries) {
  const Buffer selected = Buffer::allocate<uint32_t>(entries->size() + 1);
  const auto anyPasses = [&](const ColumnPtr& values) {
    Batch batch{.columns = std::vector<ColumnPtr>(column + 1), .rows = values->size()};
    batch.columns[column] = values;
    for (ScanFilter& filter : state_->filters()) {
      if (batch.rows > 0 && std::ranges::equal(filter.columns(), std::array{column})) {
        batch.rows = filter.test(batch, selected.as<uint32_t>());
        batch.columns[column] = take(batch.columns[column], {selected.as<uint32_t>(), batch.rows});
      }
    }
    return batch.rows > 0;
  };
  return anyPasses(entries) || anyPasses(Column::constant(Value::null(entries->type()), 1));
}

std::span<const Value> FilterChain::requiredValues(ColumnId column) const {
  return state_->requiredValues(column);
}

std::vector<ExprPtr> FilterChain::arrivedFilters(const Schema& schema) const {
  std::vector<ExprPtr> predicates;
  for (const ScanFilter& filter : state_->filters()) {
    if (const KeyFilter* keys = filter.keys()) {
      const ColumnId column = filter.columns().front();
      predicates.append_range(keys->predicatesOn(makeColumn(column, schema[column].type)));
    }
  }
  return predicates;
}

size_t FilterChain::windowFor(size_t batchRows) const {
  // Half a batch is the aim, which leaves room for the next rows to pass more often.
  return batchRows * std::clamp<size_t>(state_->lastThinning() / 2, 1, kMostBatchesInWindow);
}

Batch FilterChain::read(ColumnLoader& loader, size_t windowRows, std::span<const ColumnId> output) {
  return windowRows == 0 ? Batch() : state_->read(loader, windowRows, output);
}

void FilterChain::report(Counters& counters) const {
  for (const ScanFilter& filter : state_->filters()) {
    counters.add(filter.isRuntimeFilter() ? "rows rejected by runtime filters"
                                          : "rows rejected by predicates",
                 filter.rejectedRows());
  }
}

}  // namespace tarn
