// Bound expressions: typed, immutable trees that plans share freely.
//
// Build them only with the make functions, which apply Doris's type rules, insert the casts, and
// throw a user error for operands that do not fit.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "function/scalar_function.h"
#include "vector/value.h"

namespace tarn {

/// In a logical plan, unique within the query. In a physical plan, a position in the operator's
/// input. In a table handle, a position in the table's schema.
using ColumnId = uint32_t;

enum class ExprKind : uint8_t {
  Column,
  Literal,
  Call,  ///< `function` of the children. Operators are calls; see namespace `op`.
  Cast,  ///< The child as `type`; NULL where it does not convert.
  And,   ///< Two or more children. One that can fail sees only rows that those before left open.
  Or,
  Case,      ///< Conditions and results in turn, then the ELSE result.
  Coalesce,  ///< The first child that is not NULL.
  In,        ///< Whether the one child is among `list`, whose values have its type or are NULL.
  /// The array of `body` at each position of the first `column` children, which are arrays. Column
  /// i of the body is child i's element, or for a later child, its value. With a `function`, the
  /// result is that function of the first child and this array. See lambda.h.
  Lambda,
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Expr {
  ExprKind kind = ExprKind::Literal;
  Type type;
  std::vector<ExprPtr> children;
  ColumnId column = 0;
  Value value;
  std::string function;
  std::vector<Value> list;
  ExprPtr body;

  /// canFail and deterministic hold for the whole tree. propagatesNull says that the result is NULL
  /// whenever any column that the tree reads is.
  FunctionTraits traits;
  /// Of the structure: equal trees have equal hashes.
  uint64_t hash = 0;

  bool is(ExprKind other) const { return kind == other; }
  bool isCall(std::string_view name) const { return kind == ExprKind::Call && function == name; }
};

/// The functions behind SQL's operators.
namespace op {
inline constexpr std::string_view kAdd = "+";
inline constexpr std::string_view kSubtract = "-";
inline constexpr std::string_view kMultiply = "*";
inline constexpr std::string_view kDivide = "/";
inline constexpr std::string_view kIntegerDivide = "div";
inline constexpr std::string_view kModulo = "%";
inline constexpr std::string_view kNegate = "negative";
inline constexpr std::string_view kBitAnd = "&";
inline constexpr std::string_view kBitOr = "|";
inline constexpr std::string_view kBitXor = "^";
inline constexpr std::string_view kBitNot = "~";
inline constexpr std::string_view kEqual = "=";
inline constexpr std::string_view kNotEqual = "!=";
inline constexpr std::string_view kLess = "<";
inline constexpr std::string_view kLessOrEqual = "<=";
inline constexpr std::string_view kGreater = ">";
inline constexpr std::string_view kGreaterOrEqual = ">=";
inline constexpr std::string_view kNullSafeEqual = "<=>";
inline constexpr std::string_view kNot = "not";
inline constexpr std::string_view kXor = "xor";
inline constexpr std::string_view kIsNull = "is_null";
inline constexpr std::string_view kIsNotNull = "is_not_null";
/// Text, pattern and optionally the escape character.
inline constexpr std::string_view kLike = "like";
/// AVG's last step: of a SUM and a COUNT, it gives what AVG of the summed values gives.
inline constexpr std::string_view kAverageOf = "$average_of";
}  // namespace op

ExprPtr makeColumn(ColumnId column, Type type);
ExprPtr makeLiteral(Value value);
/// Any scalar function by any of its names, including if, ifnull, nvl, nullif and coalesce.
ExprPtr makeCall(std::string_view name, std::vector<ExprPtr> arguments);
/// Gives `input` itself if it has the type, and a literal for a literal.
ExprPtr makeCast(ExprPtr input, const Type& type);
/// These two flatten nested operands of their own kind. With none they give TRUE and FALSE.
ExprPtr makeAnd(std::vector<ExprPtr> operands);
ExprPtr makeOr(std::vector<ExprPtr> operands);
/// `branches` holds conditions and results in turn. `otherwise` may be null.
ExprPtr makeCase(std::vector<ExprPtr> branches, ExprPtr otherwise);
ExprPtr makeCoalesce(std::vector<ExprPtr> operands);
/// Constant items form an In node; the others become equalities joined by OR.
ExprPtr makeIn(ExprPtr needle, std::vector<ExprPtr> items);
/// A Lambda node. makeLambdaCall() is the way to one from SQL.
ExprPtr makeLambda(std::vector<ExprPtr> children, size_t arrayCount, ExprPtr body,
                   std::string_view function);
/// What a Lambda gives, of its first child as column 0 and the array of its body as column 1.
ExprPtr lambdaResult(const Expr& lambda);

/// The same node over other children of the same types.
ExprPtr withChildren(const Expr& expr, std::vector<ExprPtr> children);

/// The kernel and own traits of a Call.
ScalarBinding bindCall(const Expr& call);

bool sameExpr(const Expr& left, const Expr& right);

/// For unordered containers keyed by an expression's structure.
struct ExprHash {
  size_t operator()(const ExprPtr& expr) const { return expr->hash; }
};
struct ExprEqual {
  bool operator()(const ExprPtr& left, const ExprPtr& right) const {
    return sameExpr(*left, *right);
  }
};

}  // namespace tarn
