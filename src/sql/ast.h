// The syntax tree of a query: plain, immutable values that say what was written, not what it means.
//
// Names keep the case in which they were written and have lost their backticks. Parentheses leave
// no node. No tree is taller than kMaxNesting (see parser.h), so it is safe to recurse over one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/properties.h"
#include "sql/position.h"

namespace tarn::ast {

struct Expr;
struct TableRef;
struct Query;
using ExprPtr = std::shared_ptr<const Expr>;
using TableRefPtr = std::shared_ptr<const TableRef>;
using QueryPtr = std::shared_ptr<const Query>;

/// The parts of a dotted name, outermost first.
using Name = std::vector<std::string>;

// Expressions

enum class LiteralKind : uint8_t {
  Null,
  Boolean,    ///< "true" or "false".
  Integer,    ///< Any number of digits. A minus sign just before a number belongs to its text.
  Decimal,    ///< Digits with a point: "1.50", ".5", "5.".
  Double,     ///< Digits with an exponent: "1.5e0".
  String,     ///< With its escapes resolved.
  Binary,     ///< The digits of X'4142', which are unchecked.
  Date,       ///< DATE 'text'; the text is unchecked.
  Timestamp,  ///< TIMESTAMP 'text'; the text is unchecked.
};

struct Literal {
  LiteralKind kind = LiteralKind::Null;
  std::string text;
};

/// Has at least one part.
struct ColumnRef {
  Name name;
};

/// @@name, @@session.name or @@global.name. The name is in lower case.
struct SystemVariable {
  std::string name;
  bool global = false;
};

/// @name. The name is in lower case.
struct UserVariable {
  std::string name;
};

enum class UnaryOp : uint8_t { Not, Negate, Plus, BitNot };

struct Unary {
  UnaryOp op = UnaryOp::Not;
  ExprPtr operand;
};

enum class BinaryOp : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  IntegerDivide,
  Modulo,
  BitAnd,
  BitOr,
  BitXor,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  NullSafeEqual,
  Xor,
};

struct Binary {
  BinaryOp op = BinaryOp::Add;
  ExprPtr left;
  ExprPtr right;
};

enum class LogicalOp : uint8_t { And, Or };

/// A whole chain, with two or more operands.
struct Logical {
  LogicalOp op = LogicalOp::And;
  std::vector<ExprPtr> operands;
};

enum class IsTest : uint8_t { Null, True, False };

struct Is {
  ExprPtr operand;
  IsTest test = IsTest::Null;
  bool negated = false;
};

struct Between {
  ExprPtr operand;
  ExprPtr low;
  ExprPtr high;
  bool negated = false;
};

struct Like {
  ExprPtr operand;
  ExprPtr pattern;
  /// May be null.
  ExprPtr escape;
  bool negated = false;
};

struct InList {
  ExprPtr operand;
  /// Not empty.
  std::vector<ExprPtr> items;
  bool negated = false;
};

struct InSubquery {
  ExprPtr operand;
  QueryPtr query;
  bool negated = false;
};

/// `operand op ANY (query)` or `operand op ALL (query)`, where `op` is a comparison.
struct Quantified {
  BinaryOp op = BinaryOp::Equal;
  ExprPtr operand;
  QueryPtr query;
  bool all = false;
};

/// NOT EXISTS is a Unary over this.
struct Exists {
  QueryPtr query;
};

struct ScalarSubquery {
  QueryPtr query;
};

struct When {
  ExprPtr condition;
  ExprPtr result;
};

struct Case {
  /// If not null, each `condition` is a value to compare it with.
  ExprPtr operand;
  std::vector<When> branches;
  /// May be null.
  ExprPtr otherwise;
};

/// Whether it exists, and takes such parameters, is unchecked.
struct TypeName {
  /// One word in lower case. SIGNED [INTEGER] is "signed", UNSIGNED [INTEGER] is "unsigned", and
  /// DOUBLE PRECISION is "double".
  std::string name;
  /// The numbers in parentheses, as in DECIMAL(15, 2); at most two.
  std::vector<int> parameters;
  /// The types in angle brackets: one for an ARRAY, two for a MAP, and a STRUCT's fields.
  std::vector<TypeName> children;
  /// A STRUCT has one for each child.
  std::vector<std::string> fieldNames;
};

/// CAST(x AS type), TRY_CAST(x AS type) or CONVERT(x, type).
struct Cast {
  ExprPtr operand;
  TypeName type;
};

enum class TimeUnit : uint8_t {
  Year,
  Quarter,
  Month,
  Week,
  Day,
  Hour,
  Minute,
  Second,
  Microsecond
};

/// INTERVAL amount unit. It parses wherever an expression does, though few places can use one.
struct Interval {
  ExprPtr amount;
  TimeUnit unit = TimeUnit::Day;
};

/// `x -> body` or `(x, y) -> body`. It parses only as a function's argument.
struct Lambda {
  std::vector<std::string> parameters;
  ExprPtr body;
};

struct OrderItem {
  ExprPtr expr;
  bool descending = false;
  /// As written, or else Doris's default: first when ascending, last when descending.
  bool nullsFirst = true;
};

/// In the order in which they lie around a row.
enum class BoundKind : uint8_t {
  UnboundedPreceding,
  Preceding,
  CurrentRow,
  Following,
  UnboundedFollowing,
};

struct FrameBound {
  BoundKind kind = BoundKind::CurrentRow;
  /// For Preceding and Following.
  ExprPtr distance;
};

/// The kind of `start` does not come after that of `end`.
struct Frame {
  /// ROWS, or else RANGE.
  bool countsRows = false;
  FrameBound start;
  FrameBound end;
};

/// What follows OVER.
struct Window {
  std::vector<ExprPtr> partitionBy;
  std::vector<OrderItem> orderBy;
  std::optional<Frame> frame;
};

/// A function of any kind. Forms with a syntax of their own arrive as plain calls:
///
///   EXTRACT(YEAR FROM x)        year(x)              x REGEXP p         regexp(x, p)
///   SUBSTRING(x FROM a FOR b)   substring(x, a, b)   POSITION(a IN x)   locate(a, x)
///   TIMESTAMPADD(DAY, n, x)     days_add(x, n)       CURRENT_DATE       current_date()
///   TIMESTAMPDIFF(DAY, a, b)    days_diff(b, a)      [a, b]             array(a, b)
///   TRIM(LEADING a FROM x)      ltrim(x, a)          {k: v}             map(k, v)
///   f(x SEPARATOR s)            f(x, s)              {a, b}             struct(a, b)
///   f(x).name      struct_element(f(x), 'name')      x[i]               element_at(x, i)
///   x[i:n]                      array_slice(x, i, n)
struct Call {
  /// In lower case.
  std::string name;
  std::vector<ExprPtr> arguments;
  bool distinct = false;
  /// count(*), which has no arguments. Other functions do not parse with a star.
  bool star = false;
  bool ignoresNulls = false;
  /// As in group_concat(x ORDER BY y).
  std::vector<OrderItem> orderBy;
  /// Null without OVER.
  std::shared_ptr<const Window> over;
};

struct Expr {
  using Node = std::variant<Literal, ColumnRef, SystemVariable, UserVariable, Unary, Binary,
                            Logical, Is, Between, Like, InList, InSubquery, Quantified, Exists,
                            ScalarSubquery, Case, Cast, Interval, Lambda, Call>;

  Node node;
  /// Where it begins.
  SourcePosition position;
};

// FROM

/// What follows a table to choose among its versions.
struct AsOf {
  enum class Kind : uint8_t {
    Time,       ///< FOR TIME AS OF 'text'
    Version,    ///< FOR VERSION AS OF version
    Reference,  ///< FOR VERSION AS OF 'text'
    Branch,     ///< @branch(text)
    Tag,        ///< @tag(text)
    Changes,    ///< @incr(range)
  };

  Kind kind = Kind::Time;
  uint64_t version = 0;
  std::string text;
  Properties range;
};

struct NamedTable {
  /// One to three parts. A name of one part may be that of a CommonTable.
  Name name;
  std::optional<AsOf> asOf;
  /// If there are any, only these.
  std::vector<std::string> partitions;
};

/// FROM 'path'.
struct PathTable {
  std::string path;
  std::optional<AsOf> asOf;
};

struct FunctionTable {
  /// In lower case.
  std::string name;
  Properties arguments;
};

struct DerivedTable {
  QueryPtr query;
};

enum class JoinType : uint8_t {
  Inner,
  Cross,  ///< Also a comma, which binds less tightly than JOIN.
  Left,
  Right,
  Full,
  LeftSemi,
  LeftAnti,
  RightSemi,
  RightAnti,
};

/// JOIN [broadcast] or JOIN [shuffle].
enum class JoinHint : uint8_t { None, Broadcast, Shuffle };

/// It has `condition` or `usingColumns`, never both. Only Inner and Cross may have neither, and
/// Cross always has neither.
struct Join {
  JoinType type = JoinType::Inner;
  TableRefPtr left;
  TableRefPtr right;
  ExprPtr condition;
  std::vector<std::string> usingColumns;
  JoinHint hint = JoinHint::None;
};

/// input LATERAL VIEW [OUTER] function(arguments) name AS columns
struct LateralView {
  TableRefPtr input;
  bool outer = false;
  /// In lower case.
  std::string function;
  std::vector<ExprPtr> arguments;
  std::string name;
  std::vector<std::string> columns;
};

struct TableRef {
  using Node = std::variant<NamedTable, PathTable, FunctionTable, DerivedTable, Join, LateralView>;

  Node node;
  /// Empty if none was written. A Join or a LateralView has none.
  std::string alias;
  /// The names in `alias (a, b)`.
  std::vector<std::string> columnAliases;
};

// Queries

struct SelectExpr {
  ExprPtr expr;
  std::optional<std::string> alias;
  /// The expression as it was written, from which the default label comes.
  std::string text;
};

/// `*` or `t.*`, and then perhaps `EXCEPT (a, b)` and `REPLACE (c + 1 AS c)`.
struct Star {
  /// The parts before the star; empty for a bare one.
  Name qualifier;
  std::vector<Name> except;
  /// Each has an alias.
  std::vector<SelectExpr> replace;
};

using SelectItem = std::variant<SelectExpr, Star>;

enum class GroupingKind : uint8_t { Key, Rollup, Cube, Sets };

/// One item of GROUP BY. `a, b WITH ROLLUP` arrives as ROLLUP (a, b).
struct Grouping {
  GroupingKind kind = GroupingKind::Key;
  /// The sets of GROUPING SETS. The other kinds have one list.
  std::vector<std::vector<ExprPtr>> lists;
};

/// The tables of a LEADING hint: one name, or else parts to be joined from left to right.
struct JoinOrder {
  std::string table;
  std::vector<JoinOrder> parts;
};

/// SET_VAR(variable = value). It holds for the whole statement, so no query's tree keeps it.
struct VariableHint {
  /// In lower case.
  std::string variable;
  std::string value;
};

/// `from`, `where`, `having` and `qualify` may be null. FROM DUAL is the same as no FROM.
struct Select {
  /// Set by a LEADING hint. ORDERED gives one without parts.
  std::optional<JoinOrder> joinOrder;
  bool distinct = false;
  std::vector<SelectItem> items;
  TableRefPtr from;
  ExprPtr where;
  std::vector<Grouping> groupBy;
  ExprPtr having;
  ExprPtr qualify;
};

/// VALUES (..), (..). There is at least one row, and all rows have the same length.
struct Values {
  std::vector<std::vector<ExprPtr>> rows;
};

enum class SetOp : uint8_t { UnionAll, UnionDistinct, Intersect, IntersectAll, Except, ExceptAll };

/// A whole chain of one operator, applied from left to right to two or more arms.
struct SetOperation {
  SetOp op = SetOp::UnionAll;
  std::vector<QueryPtr> arms;
};

/// A query in parentheses that has clauses both inside and outside them, as in
/// `(SELECT .. LIMIT 5) ORDER BY 1`.
struct NestedQuery {
  QueryPtr query;
};

struct CommonTable {
  std::string name;
  std::vector<std::string> columnAliases;
  QueryPtr query;
};

struct Outfile {
  std::string path;
  /// In lower case; "csv" if none was written.
  std::string format;
  Properties properties;
};

struct Query {
  using Body = std::variant<Select, Values, SetOperation, NestedQuery>;

  std::vector<CommonTable> with;
  /// WITH RECURSIVE: each of those tables may read itself.
  bool recursive = false;
  Body body;
  /// After a set operation, these three apply to the whole of it.
  std::vector<OrderItem> orderBy;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;
  /// Only on a statement's outermost query.
  std::optional<Outfile> outfile;
};

}  // namespace tarn::ast
