// Compiles expressions into a graph of nodes. Equal subtrees become one node, comparisons of one
// integer column with constants become one range test, and each largest subtree over a single
// column is computed on that column's dictionary when it has one.
#include "expr/evaluator.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "expr/dictionary_cache.h"
#include "expr/eval_node.h"
#include "expr/traversal.h"
#include "function/cast.h"
#include "vector/dispatch.h"
#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {
namespace {

template <typename Compute>
EvalNodePtr makeNode(Compute function) {
  struct Node final : EvalNode {
    explicit Node(Compute body) : body(std::move(body)) {}
    ColumnPtr compute(Frame& frame) override { return body(frame); }
    Compute body;
  };
  return std::make_unique<Node>(std::move(function));
}

/// A deterministic kernel with only constant arguments computes one row, and gives a constant.
EvalNodePtr makeKernelNode(ScalarKernel kernel, EvalNodes children, bool deterministic) {
  return makeNode([=](Frame& frame) {
    std::vector<ColumnPtr> arguments;
    arguments.reserve(children.size());
    for (EvalNode* child : children) {
      arguments.push_back(frame.evaluate(*child));
    }
    if (!deterministic || frame.size() <= 1 ||
        !std::ranges::all_of(arguments, &Column::isConstant)) {
      return kernel(arguments, frame.size());
    }
    for (ColumnPtr& argument : arguments) {
      argument = Column::constant(argument->base(), 1);
    }
    return Column::constant(decode(kernel(arguments, 1)), frame.size());
  });
}

/// Computes a subtree over one column once for each dictionary entry. The subtree cannot fail, so
/// entries that no row uses do no harm.
class DictionaryNode final : public EvalNode {
 public:
  DictionaryNode(EvalNode* input, ColumnId column, EvalNode* subtree)
      : input_(input), column_(column), subtree_(subtree) {}

  ColumnPtr compute(Frame& frame) override {
    ColumnPtr result = tryDictionary(frame);
    return result ? result : frame.evaluate(*subtree_);
  }

  size_t select(Frame& frame, uint32_t* selected) override {
    const ColumnPtr result = tryDictionary(frame);
    return result ? selectTrue(result, selected) : subtree_->select(frame, selected);
  }

 private:
  ColumnPtr tryDictionary(Frame& frame) {
    const ColumnPtr input = frame.evaluate(*input_);
    if (!input->isDictionary() || (input->mayHaveNulls() && !nullGivesNull(input->type()))) {
      return nullptr;
    }
    return cache_.apply(*input, [this](const ColumnPtr& entries) { return computeOn(entries); });
  }

  bool nullGivesNull(const Type& type) {
    if (!nullGivesNull_) {
      nullGivesNull_ = computeOn(Column::constant(Value::null(type), 1))->isNull(0);
    }
    return *nullGivesNull_;
  }

  ColumnPtr computeOn(const ColumnPtr& values) {
    Batch batch{.columns = std::vector<ColumnPtr>(column_ + 1), .rows = values->size()};
    batch.columns[column_] = values;
    return decode(Frame(batch).evaluate(*subtree_));
  }

  EvalNode* input_;
  ColumnId column_;
  EvalNode* subtree_;
  DictionaryCache cache_;
  std::optional<bool> nullGivesNull_;
};

struct IntegerRange {
  ExprPtr column;
  Int128 low = kInt128Min;
  Int128 high = kInt128Max;

  static std::optional<IntegerRange> of(const Expr& expr) {
    const auto test = asColumnComparison(expr);
    if (!test || test->value.isNull() || !isInteger(test->value.type().physical()) ||
        test->comparison == op::kNotEqual || magnitude(test->value.asInteger()) >= kInt128Max) {
      return std::nullopt;
    }
    const int margin = test->comparison.ends_with('=') ? 0 : 1;
    return IntegerRange{
        .column = makeColumn(test->column, test->value.type()),
        .low = test->comparison.starts_with('<') ? kInt128Min : test->value.asInteger() + margin,
        .high = test->comparison.starts_with('>') ? kInt128Max : test->value.asInteger() - margin};
  }

  /// Narrows the range by another test of the same column, if `expr` is one.
  bool absorb(const Expr& expr) {
    const std::optional<IntegerRange> other = of(expr);
    if (!other || other->column->column != column->column) {
      return false;
    }
    low = std::max(low, other->low);
    high = std::min(high, other->high);
    return true;
  }
};

/// The one column that a tree reads: null if it reads none, and nothing if several.
std::optional<ExprPtr> onlyColumn(const ExprPtr& expr) {
  ExprPtr only = expr->is(ExprKind::Column) ? expr : nullptr;
  for (const ExprPtr& child : expr->children) {
    const std::optional<ExprPtr> inner = onlyColumn(child);
    if (!inner || (*inner && only && (*inner)->column != only->column)) {
      return std::nullopt;
    }
    only = only ? only : *inner;
  }
  return only;
}

/// The position of a deterministic call's only argument that is no literal, if that is a string.
std::optional<size_t> onlyVaryingString(const Expr& call) {
  const auto varies = [](const ExprPtr& child) { return !child->is(ExprKind::Literal); };
  const auto found = std::ranges::find_if(call.children, varies);
  if (!call.traits.deterministic || std::ranges::count_if(call.children, varies) != 1 ||
      !(*found)->type.isBytes()) {
    return std::nullopt;
  }
  return found - call.children.begin();
}

}  // namespace

class ExprProgram {
 public:
  ExprProgram(std::span<const ExprPtr> expressions, bool useDictionaries)
      : findsRepeats_(useDictionaries), roots_(compileAll(expressions, useDictionaries)) {}

  const EvalNodes& roots() const { return roots_; }

 private:
  EvalNodes compileAll(std::span<const ExprPtr> expressions, bool useDictionaries) {
    EvalNodes compiled;
    for (const ExprPtr& expr : expressions) {
      compiled.push_back(compile(expr, useDictionaries));
    }
    return compiled;
  }

  EvalNode* compile(const ExprPtr& expr, bool useDictionaries) {
    if (const auto found = known_.find(expr); found != known_.end()) {
      found->second->shared = !expr->is(ExprKind::Literal);
      return found->second;
    }
    const bool eligible = useDictionaries && !expr->children.empty() && !expr->traits.canFail &&
                          expr->traits.deterministic;
    const ExprPtr column = eligible ? onlyColumn(expr).value_or(nullptr) : nullptr;
    EvalNode* node = own(translate(*expr, useDictionaries && column == nullptr));
    if (column) {
      node = own(std::make_unique<DictionaryNode>(compile(column, false), column->column, node));
    }
    if (expr->traits.deterministic) {
      known_.emplace(expr, node);
    }
    return node;
  }

  EvalNodePtr translate(const Expr& expr, bool useDictionaries) {
    if (const auto range = IntegerRange::of(expr)) {
      return makeRangeNode(compile(range->column, false), range->low, range->high);
    }
    if (expr.is(ExprKind::And)) {
      return makeConnectiveNode(true, compileConjuncts(expr.children, useDictionaries));
    }
    EvalNodes children = compileAll(expr.children, useDictionaries);
    switch (expr.kind) {
      case ExprKind::Column:
        return makeNode([column = expr.column](Frame& frame) { return frame.column(column); });
      case ExprKind::Literal:
        return makeNode([value = Column::constant(expr.value, 1)->base()](Frame& frame) {
          return Column::constant(value, frame.size());
        });
      case ExprKind::Call:
        if (const auto varying = onlyVaryingString(expr); varying && findsRepeats_) {
          return makeDistinctCallNode(bindCall(expr).kernel, std::move(children), *varying);
        }
        return makeKernelNode(bindCall(expr).kernel, children, expr.traits.deterministic);
      case ExprKind::Cast: {
        const auto cast = [type = expr.type](std::span<const ColumnPtr> input, size_t /*rows*/) {
          return castColumn(input[0], type);
        };
        return makeKernelNode(cast, children, true);
      }
      case ExprKind::Case:
        return makeCaseNode(expr.type, std::move(children));
      case ExprKind::Coalesce:
        return makeCoalesceNode(expr.type, std::move(children));
      case ExprKind::In:
        return makeInNode(children[0], expr.children[0]->type, expr.list);
      case ExprKind::Lambda:
        return makeLambdaNode(expr, std::move(children));
      default:
        return makeConnectiveNode(false, std::move(children));
    }
  }

  /// Neighbouring tests of one integer column, as BETWEEN gives, become one node.
  EvalNodes compileConjuncts(std::span<const ExprPtr> conjuncts, bool useDictionaries) {
    EvalNodes compiled;
    for (size_t next = 0; next < conjuncts.size();) {
      const size_t first = next++;
      std::optional<IntegerRange> range = IntegerRange::of(*conjuncts[first]);
      while (range && next < conjuncts.size() && range->absorb(*conjuncts[next])) {
        ++next;
      }
      compiled.push_back(
          range && next > first + 1
              ? own(makeRangeNode(compile(range->column, false), range->low, range->high))
              : compile(conjuncts[first], useDictionaries));
    }
    return compiled;
  }

  EvalNode* own(EvalNodePtr node) { return nodes_.emplace_back(std::move(node)).get(); }

  bool findsRepeats_;
  std::vector<EvalNodePtr> nodes_;
  std::unordered_map<ExprPtr, EvalNode*, ExprHash, ExprEqual> known_;
  EvalNodes roots_;
};

Evaluator::Evaluator(std::span<const ExprPtr> expressions, bool useDictionaries)
    : program_(std::make_unique<ExprProgram>(expressions, useDictionaries)) {}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

Batch Evaluator::evaluate(const Batch& input) {
  Frame frame(input);
  Batch result{.rows = input.rows};
  result.columns.reserve(program_->roots().size());
  for (EvalNode* root : program_->roots()) {
    result.columns.push_back(frame.evaluate(*root));
  }
  return result;
}

size_t Evaluator::select(const Batch& input, uint32_t* selected) {
  Frame frame(input);
  return program_->roots().front()->select(frame, selected);
}

}  // namespace tarn
