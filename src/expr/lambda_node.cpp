// Computes a lambda's body once over all the elements of a batch's arrays.
#include <array>
#include <utility>

#include "base/error.h"
#include "expr/eval_node.h"
#include "expr/evaluator.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

class LambdaNode final : public EvalNode {
 public:
  LambdaNode(const Expr& lambda, EvalNodes children)
      : mappedType_(Type::array(lambda.body->type)),
        arrayCount_(lambda.column),
        children_(std::move(children)),
        body_({&lambda.body, 1}),
        result_(std::array{lambdaResult(lambda)}) {}

  ColumnPtr compute(Frame& frame) override {
    std::vector<ColumnPtr> arrays;
    Buffer validity;
    for (size_t i = 0; i < arrayCount_; ++i) {
      arrays.push_back(decode(frame.evaluate(*children_[i])));
      validity = bits::intersect(validity, arrays.back()->validity(), frame.size());
    }

    // For each element: its place in each array's child, and the row that it belongs to.
    std::vector<std::vector<uint32_t>> items(arrayCount_);
    std::vector<uint32_t> owners;
    const Buffer offsets = Buffer::zeroed<uint32_t>(frame.size() + 1);
    for (uint32_t row = 0; row < frame.size(); ++row) {
      if (!validity || bits::test(validity.as<uint64_t>(), row)) {
        addElements(arrays, row, items);
        owners.resize(items.front().size(), row);
      }
      offsets.as<uint32_t>()[row + 1] = owners.size();
    }

    Batch elements{.rows = owners.size()};
    for (size_t i = 0; i < children_.size(); ++i) {
      elements.columns.push_back(i < arrayCount_ ? take(arrays[i]->children()[0], items[i])
                                                 : take(frame.evaluate(*children_[i]), owners));
    }
    ColumnPtr results = owners.empty() ? Column::fromValues(mappedType_.children()[0].type, {})
                                       : body_.evaluate(elements).columns[0];
    const ColumnPtr mapped =
        Column::nested(mappedType_, frame.size(), offsets, {flatten(results)}, validity);
    return result_.evaluate({.columns = {arrays.front(), mapped}, .rows = frame.size()}).columns[0];
  }

 private:
  static void addElements(std::span<const ColumnPtr> arrays, uint32_t row,
                          std::span<std::vector<uint32_t>> items) {
    const auto length = [&](size_t i) {
      return arrays[i]->offsets()[row + 1] - arrays[i]->offsets()[row];
    };
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (length(i) != length(0)) {
        throwUser(ErrorCode::WrongArguments,
                  "A lambda's arrays must have one length, but they have {} and {} elements",
                  length(0), length(i));
      }
      items[i].append_range(
          std::views::iota(arrays[i]->offsets()[row], arrays[i]->offsets()[row + 1]));
    }
  }

  Type mappedType_;
  size_t arrayCount_;
  EvalNodes children_;
  Evaluator body_;
  Evaluator result_;
};

}  // namespace

EvalNodePtr makeLambdaNode(const Expr& lambda, EvalNodes children) {
  return std::make_unique<LambdaNode>(lambda, std::move(children));
}

}  // namespace tarn
