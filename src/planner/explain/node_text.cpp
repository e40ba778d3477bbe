#include "planner/explain/node_text.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "expr/expression_text.h"

namespace tarn::planner {
namespace {

std::string_view nameOf(JoinKind kind) {
  switch (kind) {
    case JoinKind::Inner:
      return "Inner";
    case JoinKind::Left:
      return "Left";
    case JoinKind::Right:
      return "Right";
    case JoinKind::Full:
      return "Full";
    case JoinKind::LeftSemi:
      return "LeftSemi";
    case JoinKind::LeftAnti:
      return "LeftAnti";
    case JoinKind::RightSemi:
      return "RightSemi";
    case JoinKind::RightAnti:
      return "RightAnti";
    case JoinKind::Mark:
      return "Mark";
    case JoinKind::Single:
      return "Single";
  }
  throwInternal("a join has an unknown kind");
}

std::vector<std::string> keyTexts(std::span<const SortKey> keys, const ColumnNames& names) {
  std::vector<std::string> texts;
  for (const SortKey& key : keys) {
    texts.push_back(names(key.column) + (key.descending ? " DESC" : ""));
    if (key.nullsFirst == key.descending) {
      texts.back() += key.nullsFirst ? " NULLS FIRST" : " NULLS LAST";
    }
  }
  return texts;
}

std::string boundText(const physical::FrameBound& bound, const ColumnNames& names) {
  using enum physical::FrameBound::Kind;
  switch (bound.kind) {
    case Unbounded:
      return "unbounded";
    case Rows:
      return fmt::format("row {:+}", bound.offset);
    case Peers:
      return "peers";
    case Value:
      return names(bound.columns.back());
    case OncePerPartition:
      return "unbounded, once";
  }
  throwInternal("a frame has an unknown kind of bound");
}

std::string callText(const physical::WindowCall& call, const ColumnNames& names) {
  std::vector<std::string> arguments = columnTexts(call.arguments, names);
  if (call.number != 0) {
    arguments.push_back(std::to_string(call.number));
  }
  std::string text = fmt::format("{}({}){}", call.function, fmt::join(arguments, ", "),
                                 call.ignoresNulls ? " ignoring NULLs" : "");
  if (call.start != physical::FrameBound() || call.end != physical::FrameBound()) {
    text += fmt::format(" from {} to {}", boundText(call.start, names), boundText(call.end, names));
  }
  return text;
}

}  // namespace

void NodeText::add(std::string_view label, const std::vector<std::string>& items) {
  if (!items.empty()) {
    details.push_back(fmt::format("{}: {}", label, fmt::join(items, ", ")));
  }
}

void NodeText::write(size_t depth, std::vector<std::string>& lines) const {
  const std::string indent(2 * depth, ' ');
  lines.push_back(indent + title);
  for (const std::string& detail : details) {
    lines.push_back(fmt::format("{}  | {}", indent, detail));
  }
}

std::vector<std::string> columnTexts(std::span<const ColumnId> columns, const ColumnNames& names) {
  return std::ranges::to<std::vector>(columns | std::views::transform(names));
}

std::vector<std::string> expressionTexts(std::span<const ExprPtr> expressions,
                                         const ColumnNames& names) {
  std::vector<std::string> texts;
  for (const ExprPtr& expr : expressions) {
    if (expr) {
      texts.push_back(expressionText(*expr, names));
    }
  }
  return texts;
}

NodeText joinText(JoinKind kind, bool nullAware, std::span<const physical::JoinKey> keys,
                  const ColumnNames& left, const ColumnNames& right) {
  NodeText text{.title = fmt::format("{}{}Join", nullAware ? "NullAware" : "", nameOf(kind))};
  for (const physical::JoinKey& key : keys) {
    text.title += fmt::format("{} {} {} {}", &key == keys.data() ? "" : ",", left(key.left),
                              key.nullsEqual ? "<=>" : "=", right(key.right));
    if (key.runtimeFilter) {
      text.title += fmt::format(" -> RF{}", *key.runtimeFilter);
    }
  }
  return text;
}

std::vector<std::string> runtimeFilterTexts(std::span<const physical::RuntimeFilterUse> filters,
                                            const ColumnNames& names) {
  std::vector<std::string> texts;
  for (const auto& [filter, column] : filters) {
    texts.push_back(fmt::format("RF{} on {}", filter, names(column)));
  }
  return texts;
}

NodeText sortText(const physical::Sort& sort, const ColumnNames& names) {
  const std::string kind = sort.limit ? fmt::format("TopN {}", *sort.limit) : "Sort";
  return {.title = fmt::format("{} by {}", kind, fmt::join(keyTexts(sort.keys, names), ", "))};
}

NodeText windowText(const physical::Window& window, const ColumnNames& names) {
  NodeText text{.title = "Window"};
  text.add("partition by", columnTexts(window.partitionBy, names));
  text.add("order by", keyTexts(window.orderBy, names));
  if (window.rankLimit) {
    text.add("ranks up to", {std::to_string(*window.rankLimit)});
  }
  for (const physical::WindowCall& call : window.calls) {
    text.add("call", {callText(call, names)});
  }
  return text;
}

NodeText unnestText(std::span<const ColumnId> collections, bool outer, const ColumnNames& names) {
  return {.title = fmt::format("{}Unnest {}", outer ? "Outer" : "",
                               fmt::join(columnTexts(collections, names), ", "))};
}

NodeText recursionText(const physical::Recursion& recursion) {
  return {.title = fmt::format("{}Recursion {}", recursion.distinct ? "Distinct" : "",
                               recursion.sharedId)};
}

NodeText limitText(const physical::Limit& limit) {
  NodeText text{.title = limit.count ? fmt::format("Limit {}", *limit.count) : "Limit all"};
  if (limit.offset > 0) {
    text.title += fmt::format(" offset {}", limit.offset);
  }
  return text;
}

}  // namespace tarn::planner
