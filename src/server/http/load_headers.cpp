#include "server/http/load_headers.h"

#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "session/property_taker.h"
#include "sql/parser.h"

namespace tarn::http {
namespace {

/// A write may stay open for a day, and Flink keeps one open from checkpoint to checkpoint.
constexpr uint64_t kDefaultTimeoutSeconds = uint64_t{24} * 60 * 60;

/// An empty header is as none, but for the text of NULL.
Properties filledHeaders(const Request& request) {
  Properties headers = request.headers;
  for (const char* name : {"column_separator", "line_delimiter"}) {
    if (headers.contains(name) && request.header(name).empty()) {
      throwUser(ErrorCode::WrongArguments,
                R"(The header '{}' is empty. HTTP drops white space, so write a space as \x20)",
                name);
    }
  }
  std::erase_if(headers, [](const auto& header) {
    return header.second.empty() && header.first != "null_format";
  });
  return headers;
}

/// What is empty of its kind, if the header is absent.
template <typename T>
T parsed(PropertyTaker& headers, std::string_view name, T (*parse)(std::string_view)) {
  try {
    return headers.take(name).transform(parse).value_or(T());
  } catch (const Error& error) {
    throw error.within(fmt::format("The header '{}'", name));
  }
}

ast::ExprPtr condition(std::string_view text) {
  return parseExpression(text);
}

std::vector<std::string> parseNames(std::string_view text) {
  ast::LoadColumns list = parseLoadColumns(text);
  if (!list.mappings.empty()) {
    throwUser(ErrorCode::Syntax, "It takes only names, with commas between them");
  }
  return std::move(list.fields);
}

ast::MergeType takeMergeType(PropertyTaker& headers) {
  using enum ast::MergeType;
  const std::string name = headers.take("merge_type").value_or("append");
  for (const auto& [word, type] :
       {std::pair{"append", Append}, {"delete", Delete}, {"merge", Merge}}) {
    if (equalsIgnoreCase(name, word)) {
      return type;
    }
  }
  headers.reject("merge_type", "APPEND, DELETE or MERGE", name);
}

ast::LoadRows takeRows(PropertyTaker& headers, ast::Name table) {
  ast::LoadRows rows{.table = std::move(table),
                     .partitions = parsed(headers, "partitions", parseNames),
                     .columns = parsed(headers, "columns", parseLoadColumns),
                     .hiddenFields = parsed(headers, "hidden_columns", parseNames),
                     .where = parsed(headers, "where", condition),
                     .merge = takeMergeType(headers),
                     .deleteOn = parsed(headers, "delete", condition),
                     .sequenceColumn = headers.take("function_column.sequence_col").value_or("")};
  for (const std::string_view name : kReadingOptions) {
    if (std::optional<std::string> value = headers.take(name)) {
      rows.options.emplace(name, *std::move(value));
    }
  }
  return rows;
}

}  // namespace

ImmediateLoad loadOf(const Request& request, ast::Name table) {
  if (toLowerAscii(request.header("content-type")).starts_with("multipart/")) {
    throwUser(ErrorCode::WrongArguments,
              "The body is a form. Send the file by itself, as with curl -T FILE");
  }
  if (request.header("content-length").empty() && request.header("transfer-encoding").empty()) {
    throwUser(ErrorCode::WrongArguments,
              "The request has no body. It needs a Content-Length, or to be sent in chunks");
  }
  Properties properties = filledHeaders(request);
  PropertyTaker headers(properties, kLoadOwner);
  ImmediateLoad load{.kind = "Stream Load",
                     .rows = takeRows(headers, std::move(table)),
                     .options = LoadOptions::takeFrom(properties),
                     .label = headers.take("label").value_or(""),
                     .isTwoPhase = headers.takeFlag("two_phase_commit")};
  load.options.timeoutSeconds = load.options.timeoutSeconds.value_or(kDefaultTimeoutSeconds);
  return load;
}

Settlement settlementOf(const Request& request, std::string database) {
  Properties properties = filledHeaders(request);
  PropertyTaker headers(properties, kLoadOwner);
  const std::string operation = headers.take("txn_operation").value_or("");
  if (operation != "commit" && operation != "abort") {
    headers.reject("txn_operation", "commit or abort", operation);
  }
  const std::optional<uint64_t> transaction = headers.takeNumber("txn_id", INT64_MAX);
  const std::optional<std::string> label = headers.take("label");
  if (!transaction && !label) {
    throwUser(ErrorCode::WrongArguments, "The header txn_id or label must say which load it is");
  }
  return {.database = std::move(database),
          .label = transaction ? "" : *label,
          .transaction = static_cast<int64_t>(transaction.value_or(0)),
          .commits = operation == "commit"};
}

}  // namespace tarn::http
