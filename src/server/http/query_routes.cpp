// Running SQL. A reply is one JSON document, written as the rows come. Its "code" stands last,
// since a query can fail after the status has been sent.
#include <generator>
#include <utility>

#include "base/names.h"
#include "server/http/json.h"
#include "server/http/routes.h"
#include "session/json_rows.h"
#include "session/session.h"
#include "session/statement_context.h"
#include "sql/script.h"

namespace tarn::http {
namespace {

/// So much is held back, so that most failures come in time for a status of their own.
constexpr size_t kHeldBytes = size_t{256} << 10;
constexpr uint64_t kNoLimit = UINT64_MAX;

/// A stretch of a reply. Only the last may have a status other than Ok.
struct Piece {
  std::string text;
  Status status = Status::Ok;
};

Reply streamed(std::generator<Piece> pieces) {
  auto next = pieces.begin();
  Reply reply;
  for (; next != pieces.end(); ++next) {
    reply.body += (*next).text;
    reply.status = (*next).status;
    if (reply.body.size() >= kHeldBytes) {
      reply.rest = [pieces = std::move(pieces), next = std::move(next)]() mutable {
        return ++next == pieces.end() ? std::nullopt : std::optional((*next).text);
      };
      break;
    }
  }
  return reply;
}

/// An object's members without its braces, for a document that is written in pieces.
std::string membersOf(const Json& object) {
  const std::string text = compactText(object);
  return text.substr(1, text.size() - 2);
}

Json columnsOf(const Schema& schema, bool inUpperCase) {
  Json columns = Json::array();
  for (const auto& [name, type] : schema) {
    const std::string text = type.toString();
    columns.push_back({{"name", name}, {"type", inUpperCase ? toUpperAscii(text) : text}});
  }
  return columns;
}

/// Writes a result's rows as arrays, with commas between them.
class RowWriter {
 public:
  RowWriter(Session& session, Result& result, JsonValues values, uint64_t limit)
      : session_(session), result_(result), values_(values), limit_(limit) {}

  /// Nothing at the end, and after a failure.
  std::optional<std::string> next() {
    try {
      // A query that has only the one row which shows that there are more may come to its end.
      const bool hasEnough = seen_ > limit_ && seen_ - limit_ > 1;
      const std::optional<Batch> batch = hasEnough ? std::nullopt : result_.next();
      if (batch) {
        return textOf(*batch);
      }
    } catch (...) {
      failure_ = currentFailure();
    }
    session_.endEarly(failure_);
    return std::nullopt;
  }

  uint64_t written() const { return std::min(seen_, limit_); }
  bool isTruncated() const { return seen_ > limit_; }
  const std::optional<Error>& failure() const { return failure_; }

 private:
  std::string textOf(const Batch& batch) {
    JsonRows rows(batch, values_);
    std::string text;
    for (size_t row = 0; row < batch.rows && seen_ + row < limit_; ++row) {
      text += seen_ + row == 0 ? "\n" : ",\n";
      for (size_t column = 0; column < batch.columns.size(); ++column) {
        text += column == 0 ? '[' : ',';
        rows.appendValue(row, column, text);
      }
      text += ']';
    }
    seen_ += batch.rows;
    return text;
  }

  Session& session_;
  Result& result_;
  const JsonValues values_;
  const uint64_t limit_;
  uint64_t seen_ = 0;
  std::optional<Error> failure_;
};

/// Either name may be empty.
void enter(Session& session, std::string_view catalog, std::string_view database) {
  if (!catalog.empty()) {
    session.execute(ast::Switch{std::string(catalog)});
  }
  if (!database.empty()) {
    session.execute(ast::Use{{std::string(database)}});
  }
}

/// Lets the planner know that no more rows are wanted.
void limitQueries(Session& session, uint64_t limit) {
  if (limit < INT64_MAX) {
    session.perform(
        [&](StatementContext& context) { context.state().variables.sqlSelectLimit = limit + 1; });
  }
}

/// The session ends with the request, and writes that seemed to succeed must not vanish unnoticed.
void requireNoTransaction(const Session& session) {
  if (session.state().transaction) {
    throwUser(ErrorCode::WrongArguments,
              "The request ended within a transaction, which is rolled back. Put its COMMIT into "
              "the same request");
  }
}

Json warningsOf(const Session& session) {
  Json warnings = Json::array();
  for (const Diagnostic& diagnostic : session.state().diagnostics) {
    warnings.push_back(diagnostic.message);
  }
  return warnings;
}

struct ScriptRequest {
  std::string text;
  JsonValues values = JsonValues::Typed;
  uint64_t limit = kNoLimit;
};

/// One element of "results", after `separator`. It closes what it has opened before it throws.
std::generator<Piece> answerStatement(Session& session, StatementText statement,
                                      const ScriptRequest& request, std::string_view separator) {
  const Clock::time_point start = Clock::now();
  const auto microseconds = [&] { return (Clock::now() - start) / std::chrono::microseconds(1); };
  Result result = session.execute(statement.text, statement.origin);
  Json head = {{"id", session.lastStatementId()}};
  if (!result.hasResultSet()) {
    head["affectedRows"] = result.effect().rows;
    head["warnings"] = warningsOf(session);
    head["microseconds"] = microseconds();
    co_yield {fmt::format("{}{}", separator, compactText(head))};
    co_return;
  }
  head["columns"] = columnsOf(result.schema(), /*inUpperCase=*/false);
  co_yield {fmt::format(R"({}{{{},"rows":[)", separator, membersOf(head))};
  RowWriter rows(session, result, request.values, request.limit);
  while (std::optional<std::string> text = rows.next()) {
    co_yield {*std::move(text)};
  }
  if (rows.failure()) {
    co_yield {"]}"};
    throw Error(*rows.failure());
  }
  Json tail = {{"rowCount", rows.written()},
               {"truncated", rows.isTruncated()},
               {"microseconds", microseconds()}};
  if (!session.state().diagnostics.empty() && !session.state().hasListedDiagnostics) {
    tail["warnings"] = warningsOf(session);
  }
  co_yield {fmt::format("],{}}}", membersOf(tail))};
}

std::generator<Piece> answerScript(Session& session, ScriptRequest request) {
  co_yield {R"({"results":[)"};
  std::optional<Error> failure;
  try {
    Script script(request.text);
    std::string_view separator;
    while (const std::optional<StatementText> statement = script.next()) {
      co_yield std::ranges::elements_of(
          answerStatement(session, *statement, request, std::exchange(separator, ",")));
    }
    requireNoTransaction(session);
  } catch (...) {
    failure = currentFailure();
  }
  const CurrentDatabase& current = session.state().current;
  Json tail = {{"catalog", current.catalog}, {"database", current.database}};
  tail.update(failure ? envelopeOf(*failure) : Json{{"code", 0}, {"msg", "success"}});
  co_yield {fmt::format("],{}}}\n", membersOf(tail)), failure ? statusOf(*failure) : Status::Ok};
}

Reply runScript(const Call& call) {
  const Request& request = call.request;
  const std::string_view values = request.parameter("values");
  if (!values.empty() && values != "typed" && values != "text") {
    throwUser(ErrorCode::WrongArguments, "'values' must be typed or text, not '{}'", values);
  }
  const std::string_view limit = request.parameter("limit");
  ScriptRequest script{.text = request.readText(),
                       .values = values == "text" ? JsonValues::Text : JsonValues::Typed,
                       .limit = limit.empty() ? kNoLimit : numberIn(limit, "'limit'")};
  if (!Script(script.text).next()) {
    throwUser(ErrorCode::EmptyQuery, "The request's body has no statement");
  }
  enter(call.session, request.parameter("catalog"), request.parameter("database"));
  limitQueries(call.session, script.limit);
  return streamed(answerScript(call.session, std::move(script)));
}

std::generator<Piece> answerAsDoris(Session& session, Result result, uint64_t limit,
                                    Clock::time_point start) {
  co_yield {fmt::format(R"({{"data":{{"type":"result_set","meta":{},"data":[)",
                        compactText(columnsOf(result.schema(), /*inUpperCase=*/true)))};
  RowWriter rows(session, result, JsonValues::Typed, limit);
  while (std::optional<std::string> text = rows.next()) {
    co_yield {*std::move(text)};
  }
  const std::optional<Error>& failure = rows.failure();
  const Json tail = failure ? envelopeOf(*failure) : Json{{"code", 0}, {"msg", "success"}};
  co_yield {fmt::format(R"(],"time":{}}},{}}})",
                        (Clock::now() - start) / std::chrono::milliseconds(1), membersOf(tail)),
            failure ? statusOf(*failure) : Status::Ok};
}

Reply runAsDoris(const Call& call) {
  const Json body = objectIn(call.request);
  const Json statement = body.value("stmt", Json());
  const Json limit = body.value("limit", Json(kNoLimit));
  if (!statement.is_string() || !limit.is_number_unsigned()) {
    throwUser(ErrorCode::WrongArguments,
              R"(The body must be as in {{"stmt": "SELECT 1"}}, perhaps with a number as "limit")");
  }
  const std::string& catalog = call.names[0];
  enter(call.session, equalsIgnoreCase(catalog, "default_cluster") ? "" : catalog, call.names[1]);
  const Clock::time_point start = Clock::now();
  Result result = call.session.execute(std::string_view(statement.get_ref<const std::string&>()));
  requireNoTransaction(call.session);
  if (result.hasResultSet()) {
    return streamed(answerAsDoris(call.session, std::move(result), limit.get<uint64_t>(), start));
  }
  return success({{"type", "exec_status"},
                  {"status", Json::object()},
                  {"time", (Clock::now() - start) / std::chrono::milliseconds(1)}});
}

}  // namespace

std::span<const Route> queryRoutes() {
  static constexpr auto kRoutes =
      std::to_array<Route>({{"POST", "/api/query", Admission::Seated, runScript},
                            {"POST", "/api/query/*/*", Admission::Seated, runAsDoris}});
  return kRoutes;
}

}  // namespace tarn::http
