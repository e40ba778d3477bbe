// The compiled form of an expression, private to the evaluator.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "expr/expression.h"
#include "vector/column.h"

namespace tarn {

class EvalNode;

/// The rows being computed on: a whole batch, or those of its rows that reach some branch.
class Frame {
 public:
  /// `input` must outlive the frame.
  explicit Frame(const Batch& input) : input_(input), size_(input.rows) {}
  /// Some rows of another frame, ascending.
  Frame(const Frame& parent, Rows rows);

  size_t size() const { return size_; }

  /// A node's result for these rows. That of a node with several users is computed once.
  ColumnPtr evaluate(EvalNode& node);
  /// An input column at these rows.
  ColumnPtr column(ColumnId column) const;

 private:
  const Batch& input_;
  size_t size_;
  /// Rows of the input; absent for all of them.
  Buffer rows_;
  std::vector<std::pair<const EvalNode*, ColumnPtr>> results_;
};

class EvalNode {
 public:
  virtual ~EvalNode() = default;

  /// Call it through Frame::evaluate().
  virtual ColumnPtr compute(Frame& frame) = 0;
  /// As Evaluator::select(), for a BOOLEAN node.
  virtual size_t select(Frame& frame, uint32_t* selected);

  /// Whether more than one node uses this one.
  bool shared = false;
};

using EvalNodePtr = std::unique_ptr<EvalNode>;
/// Nodes refer to each other by plain pointers; the program owns them all.
using EvalNodes = std::vector<EvalNode*>;

// Nodes that compute some children on only some rows, in conditional_nodes.cpp.
EvalNodePtr makeConnectiveNode(bool isAnd, EvalNodes operands);
EvalNodePtr makeCaseNode(Type type, EvalNodes children);
EvalNodePtr makeCoalesceNode(Type type, EvalNodes operands);

/// A deterministic call whose arguments are all constants but one, a string.
EvalNodePtr makeDistinctCallNode(ScalarKernel kernel, EvalNodes arguments, size_t varying);

// Nodes that test one input against constants, in membership_nodes.cpp.
EvalNodePtr makeInNode(EvalNode* input, const Type& type, std::span<const Value> list);
/// For an input that is held as an integer. Both ends are included.
EvalNodePtr makeRangeNode(EvalNode* input, Int128 low, Int128 high);

// In lambda_node.cpp.
EvalNodePtr makeLambdaNode(const Expr& lambda, EvalNodes children);

}  // namespace tarn
