// The window of a window function: its partitions, their order, and the frame.
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::FrameBound bound(TokenCursor& in) {
  using enum ast::BoundKind;
  if (in.accept("CURRENT")) {
    in.expect("ROW");
    return {.kind = CurrentRow};
  }
  const ast::ExprPtr distance = in.accept("UNBOUNDED") ? nullptr : operand(in, Precedence::Sum);
  if (in.accept("PRECEDING")) {
    return {.kind = distance ? Preceding : UnboundedPreceding, .distance = distance};
  }
  if (!in.accept("FOLLOWING")) {
    in.fail("PRECEDING or FOLLOWING");
  }
  return {.kind = distance ? Following : UnboundedFollowing, .distance = distance};
}

ast::Frame frame(TokenCursor& in) {
  ast::Frame result{.countsRows = in.take().key == "ROWS"};
  const bool hasEnd = in.accept("BETWEEN");
  result.start = bound(in);
  if (hasEnd) {
    in.expect("AND");
    result.end = bound(in);
  }
  if (result.start.kind > result.end.kind ||
      result.start.kind == ast::BoundKind::UnboundedFollowing ||
      result.end.kind == ast::BoundKind::UnboundedPreceding) {
    in.fail("the frame before this to start no later than it ends");
  }
  in.refuseIfAt("EXCLUDE", "EXCLUDE in a frame");
  return result;
}

}  // namespace

ast::Window window(TokenCursor& in) {
  if (in.atName()) {
    in.refuse("named windows");
  }
  in.expect("(");
  ast::Window result;
  if (in.accept("PARTITION")) {
    in.expect("BY");
    result.partitionBy = in.list(expression);
  }
  result.orderBy = orderBy(in);
  in.refuseIfAt("GROUPS", "GROUPS frames");
  if (in.atAny({"ROWS", "RANGE"})) {
    result.frame = frame(in);
  }
  in.expect(")");
  return result;
}

}  // namespace tarn::grammar
