#include "exec/test_source.h"

#include <algorithm>
#include <numeric>

#include "base/serialization.h"

namespace tarn {
namespace {

constexpr const char* kName = "test_source";

class TestTable final : public Table {
 public:
  explicit TestTable(const TestSource& source)
      : source_(source), reference_(source.handle().table) {}

  const TableReference& reference() const override { return reference_; }
  Pushdown offer(const Expr& /*predicate*/) const override { return source_.answer; }
  double estimatedRows() const override { return static_cast<double>(source_.rows); }

 private:
  const TestSource& source_;
  TableReference reference_;
};

class TestScanner final : public Scanner, private ColumnLoader {
 public:
  TestScanner(TestSource& source, int64_t first, std::vector<ColumnId> columns,
              const ScanEnvironment& environment)
      : source_(source),
        next_(first),
        end_(std::min(first + source.splitRows, source.rows)),
        filters_(source.filtersSplit(first)),
        columns_(std::move(columns)),
        environment_(environment),
        noFilters_({}, {}, environment.settings) {
    ++source_.liveScanners;
  }

  ~TestScanner() override { --source_.liveScanners; }

  ScanStep next() override {
    if (next_ == end_) {
      return ScanEnd{};
    }
    source_.beforeBatch(next_, environment_);
    const auto window = std::min<int64_t>(end_ - next_, environment_.settings.batchSize);
    Batch batch = (filters_ ? environment_.filters : noFilters_).read(*this, window, columns_);
    next_ += window;
    source_.rowsGiven += batch.rows;
    return batch;
  }

 private:
  ColumnPtr load(const ColumnRequest& request) override {
    const Buffer values = Buffer::allocate<int64_t>(request.rows.size());
    std::ranges::transform(request.rows, values.as<int64_t>(),
                           [this](uint32_t row) { return next_ + row; });
    return Column::flat(TypeKind::BigInt, request.rows.size(), values);
  }

  TestSource& source_;
  int64_t next_;
  int64_t end_;
  bool filters_;
  std::vector<ColumnId> columns_;
  ScanEnvironment environment_;
  FilterChain noFilters_;
};

class TestSplits final : public SplitSource {
 public:
  explicit TestSplits(const TestSource& source) : source_(source) {}

  std::optional<Split> next() override {
    if (next_ >= source_.rows) {
      return std::nullopt;
    }
    return Split{serialize(std::exchange(next_, next_ + source_.splitRows))};
  }

 private:
  const TestSource& source_;
  int64_t next_ = 0;
};

class TestScan final : public TableScan {
 public:
  TestScan(TestSource& source, const TableHandle& handle)
      : source_(source), columns_(handle.columns) {
    source.predicatesReceived += handle.predicates.size();
  }

  ScanTraits traits() const override { return source_.traits; }

  std::unique_ptr<SplitSource> listSplits() override {
    return std::make_unique<TestSplits>(source_);
  }

  std::unique_ptr<Scanner> open(const Split& split, const ScanEnvironment& environment) override {
    return std::make_unique<TestScanner>(source_, deserialize<int64_t>(split.state), columns_,
                                         environment);
  }

 private:
  TestSource& source_;
  std::vector<ColumnId> columns_;
};

class TestConnector final : public TableFunction, public ScanSource {
 public:
  explicit TestConnector(TestSource& source) : source_(source) {}

  TablePtr open(const Properties& /*arguments*/, const Settings& /*settings*/) const override {
    return std::make_shared<TestTable>(source_);
  }

  std::unique_ptr<TableScan> scan(const TableHandle& handle) const override {
    return std::make_unique<TestScan>(source_, handle);
  }

 private:
  TestSource& source_;
};

}  // namespace

Extensions TestSource::extensions() {
  const auto connector = std::make_shared<TestConnector>(*this);
  return {.tableFunctions = {{kName, connector}}, .scanSources = {{kName, connector}}};
}

TableHandle TestSource::handle() const {
  return {.table = {.source = kName, .name = kName, .schema = {{"n", TypeKind::BigInt}}},
          .columns = {0}};
}

}  // namespace tarn
