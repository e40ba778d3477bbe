#include "connector/numbers/numbers.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/serialization.h"
#include "connector/property_reader.h"

namespace tarn {
namespace {

constexpr int64_t kSplitRows = int64_t{1} << 20;

/// The state of the table, and of each of its splits.
struct Numbers {
  int64_t begin = 0;
  int64_t end = 0;
  std::optional<int64_t> constant;

  /// Removes up to `count` rows from the front, and returns them.
  Numbers take(int64_t count) {
    Numbers front = *this;
    front.end = begin += std::min(count, end - begin);
    return front;
  }
};

class NumbersTable final : public Table {
 public:
  explicit NumbersTable(Numbers numbers)
      : numbers_(numbers),
        reference_{.source = std::string(kNumbersSource),
                   .name = "numbers",
                   .version = numbers.constant
                                  ? fmt::format("{} times {}", numbers.end, *numbers.constant)
                                  : fmt::format("below {}", numbers.end),
                   .schema = {{"number", TypeKind::BigInt}},
                   .state = serialize(numbers)} {}

  const TableReference& reference() const override { return reference_; }
  Pushdown offer(const Expr& /*predicate*/) const override { return Pushdown::Unacceptable; }
  double estimatedRows() const override { return static_cast<double>(numbers_.end); }

  ColumnStatistics statistics(ColumnId /*column*/) const override {
    const int64_t last = std::max<int64_t>(numbers_.end - 1, 0);
    return {.bounds = {.min = Value::bigInt(numbers_.constant.value_or(0)),
                       .max = Value::bigInt(numbers_.constant.value_or(last)),
                       .mayHaveNulls = false},
            .estimate = {.distinctValues = numbers_.constant ? 1 : estimatedRows()}};
  }

 private:
  Numbers numbers_;
  TableReference reference_;
};

class NumbersFunction final : public TableFunction {
 public:
  TablePtr open(const Properties& arguments, const Settings& /*settings*/) const override {
    const PropertyReader properties(arguments, "numbers()", {"number", "const_value"});
    properties.requiredText("number");
    const std::optional<int64_t> count = properties.integer("number");
    if (!count || *count < 0) {
      properties.reject("number", "zero or more");
    }
    return std::make_shared<NumbersTable>(
        Numbers{.end = *count, .constant = properties.integer("const_value")});
  }
};

class NumbersScanner final : public Scanner {
 public:
  NumbersScanner(Numbers numbers, size_t columns, uint64_t batchSize)
      : left_(numbers), columns_(columns), batchSize_(static_cast<int64_t>(batchSize)) {}

  ScanStep next() override {
    const Numbers numbers = left_.take(batchSize_);
    const size_t rows = numbers.end - numbers.begin;
    if (rows == 0) {
      return ScanEnd{};
    }
    return Batch{.columns = std::vector(columns_, columns_ == 0 ? nullptr : columnOf(numbers)),
                 .rows = rows};
  }

 private:
  static ColumnPtr columnOf(const Numbers& numbers) {
    const size_t rows = numbers.end - numbers.begin;
    if (numbers.constant) {
      return Column::constant(Value::bigInt(*numbers.constant), rows);
    }
    const Buffer values = Buffer::allocate<int64_t>(rows);
    std::ranges::iota(std::span(values.as<int64_t>(), rows), numbers.begin);
    return Column::flat(TypeKind::BigInt, rows, values);
  }

  Numbers left_;
  size_t columns_;
  int64_t batchSize_;
};

class NumbersSplits final : public SplitSource {
 public:
  explicit NumbersSplits(Numbers numbers) : left_(numbers) {}

  std::optional<Split> next() override {
    if (left_.begin == left_.end) {
      return std::nullopt;
    }
    return Split{serialize(left_.take(kSplitRows))};
  }

 private:
  Numbers left_;
};

class NumbersScan final : public TableScan {
 public:
  explicit NumbersScan(const TableHandle& handle)
      : numbers_(deserialize<Numbers>(handle.table.state)), columns_(handle.columns.size()) {
    if (handle.limit && std::cmp_less(*handle.limit, numbers_.end)) {
      numbers_.end = static_cast<int64_t>(*handle.limit);
    }
  }

  ScanTraits traits() const override { return {}; }

  std::unique_ptr<SplitSource> listSplits() override {
    return std::make_unique<NumbersSplits>(numbers_);
  }

  std::unique_ptr<Scanner> open(const Split& split, const ScanEnvironment& environment) override {
    return std::make_unique<NumbersScanner>(deserialize<Numbers>(split.state), columns_,
                                            environment.settings.batchSize);
  }

 private:
  Numbers numbers_;
  size_t columns_;
};

class NumbersSource final : public ScanSource {
 public:
  std::unique_ptr<TableScan> scan(const TableHandle& handle) const override {
    return std::make_unique<NumbersScan>(handle);
  }
};

}  // namespace

std::shared_ptr<const TableFunction> makeNumbersFunction() {
  return std::make_shared<NumbersFunction>();
}

std::shared_ptr<const ScanSource> makeNumbersSource() {
  return std::make_shared<NumbersSource>();
}

}  // namespace tarn
