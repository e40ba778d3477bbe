#include <chrono>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include "expr/eval_node.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr size_t kRows = 1000;

class InputNode final : public EvalNode {
 public:
  ColumnPtr compute(Frame& frame) override { return frame.column(0); }
};

/// A flat column in which `different` long texts take turns.
ColumnPtr texts(size_t different) {
  std::vector<Value> values;
  for (size_t row = 0; row < kRows; ++row) {
    values.push_back(Value::string("too long to be inline: " + std::to_string(row % different)));
  }
  return Column::fromValues(TypeKind::String, values);
}

/// Rows of a dictionary, in which its first `different` entries take turns.
ColumnPtr rowsOf(const ColumnPtr& entries, size_t different, Buffer validity = {}) {
  const Buffer indices = Buffer::allocate<uint32_t>(kRows);
  for (size_t row = 0; row < kRows; ++row) {
    indices.as<uint32_t>()[row] = row % different;
  }
  return Column::dictionary(entries, kRows, indices, std::move(validity));
}

/// The function gives its argument. A sleep is never short, so it is slow on any machine.
class DistinctCallNodeTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(rowsComputedFor(texts(1)), kRows); }

  size_t rowsComputedFor(const ColumnPtr& column) {
    const Batch batch{.columns = {column}, .rows = kRows};
    const ColumnPtr result = Frame(batch).evaluate(*node_);
    for (size_t row = 0; row < kRows; ++row) {
      EXPECT_EQ(result->valueAt(row), column->valueAt(row));
    }
    return computed_;
  }

 private:
  size_t computed_ = 0;
  InputNode input_;
  EvalNodePtr node_ = makeDistinctCallNode(
      [this](std::span<const ColumnPtr> arguments, size_t rows) {
        std::this_thread::sleep_for(std::chrono::microseconds(rows));
        computed_ = rows;
        return arguments.front();
      },
      {&input_}, 0);
};

TEST_F(DistinctCallNodeTest, ComputesEachTextOfABatchOnce) {
  EXPECT_EQ(rowsComputedFor(texts(70)), 70);
}

TEST_F(DistinctCallNodeTest, AllNullsAreOneValueWhateverTheirSlotsHold) {
  const Buffer firstTen = bits::generate(kRows, [](size_t row) { return row < 10; });
  EXPECT_EQ(rowsComputedFor(rowsOf(texts(kRows), kRows, firstTen)), 11);
}

TEST_F(DistinctCallNodeTest, StopsLookingAfterABatchWithoutRepeats) {
  EXPECT_EQ(rowsComputedFor(texts(kRows)), kRows);
  EXPECT_EQ(rowsComputedFor(texts(70)), kRows);
}

TEST_F(DistinctCallNodeTest, ADictionarysEntriesDoNotStopTheSearchInItsRows) {
  const ColumnPtr entries = texts(kRows);
  EXPECT_EQ(rowsComputedFor(entries), kRows);
  EXPECT_EQ(rowsComputedFor(rowsOf(entries, 70)), 70);
}

}  // namespace
}  // namespace tarn
