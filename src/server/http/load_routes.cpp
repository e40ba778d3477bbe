// As in Doris, a load that fails has the status 200, and says so in its body.
#include "server/http/load_routes.h"

#include <ranges>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "access/authorizer.h"
#include "base/log.h"
#include "base/names.h"
#include "server/client_socket.h"
#include "server/http/json.h"
#include "server/http/load_headers.h"
#include "session/engine.h"
#include "session/session.h"
#include "session/statement_context.h"

namespace tarn::http {
namespace {

using Clock = LoadProgress::Clock;

/// Doris's connectors match its messages with this before them.
constexpr std::string_view kMessageStart = "errCode = 2, detailMessage = ";

std::optional<Error> failureOf(auto work) {
  try {
    work();
    return std::nullopt;
  } catch (const Disconnected&) {
    throw;
  } catch (...) {
    Error error = Error::current();
    if (error.kind() == ErrorKind::Internal) {
      logError(fmt::format("A stream load failed: {}", error.what()));
    }
    return error;
  }
}

std::string_view existingStatusOf(WriteState state) {
  switch (state) {
    case WriteState::Running:
      return "RUNNING";
    case WriteState::Prepared:
      return "PRECOMMITTED";
    case WriteState::Committed:
      break;
  }
  return "FINISHED";
}

void addOutcome(const LoadProgress& progress, const std::optional<Error>& failure, Json& reply) {
  if (const std::optional<LabelRecord>& rival = progress.rival) {
    reply["Status"] = "Label Already Exists";
    reply["ExistingJobStatus"] = existingStatusOf(rival->state);
    reply["Message"] = fmt::format("{}Label [{}] has already been used, relate to txn [{}]",
                                   kMessageStart, rival->label, rival->write);
    return;
  }
  reply["Status"] = failure ? "Fail" : "Success";
  reply["Message"] = failure ? failure->what() : "OK";
}

/// One request of Stream Load.
class StreamLoad {
 public:
  StreamLoad(const Request& request, Engine& engine) : request_(request), engine_(engine) {
    progress_.record->label = request.header("label");
  }

  Reply answer(ast::Name table, Session& session) {
    return replyFor(failureOf([&] {
      ImmediateLoad load = loadOf(request_, std::move(table));
      load.stream = std::bind_front(&StreamLoad::readBody, this,
                                    std::chrono::seconds(load.options.timeoutSeconds.value()));
      session.perform([&](StatementContext& context) { runLoad(load, progress_, context); },
                      load.options.variables());
    }));
  }

 private:
  void readBody(std::chrono::seconds patience, const Request::Receiver& receive) {
    Clock::time_point idleSince = Clock::now();
    request_.readBody(
        [&](std::string_view bytes) {
          reading_ += Clock::now() - idleSince;
          receive(bytes);
          idleSince = Clock::now();
        },
        patience);
  }

  Reply replyFor(const std::optional<Error>& failure) const {
    const auto millis = [](Clock::duration span) { return span / std::chrono::milliseconds(1); };
    const LoadRecord& record = *progress_.record;
    const LoadReport& report = record.report;
    const bool isTwoPhase = equalsIgnoreCase(request_.header("two_phase_commit"), "true");
    Json reply = {{"TxnId", record.transaction.load()},
                  {"Label", record.label},
                  {"Comment", request_.header("comment")},
                  {"TwoPhaseCommit", isTwoPhase ? "true" : "false"}};
    addOutcome(progress_, failure, reply);
    reply["NumberTotalRows"] = report.total();
    reply["NumberLoadedRows"] = failure ? 0 : report.loaded.load();
    reply["NumberFilteredRows"] = report.rejected();
    reply["NumberUnselectedRows"] = report.unselected.load();
    reply["LoadBytes"] = report.bytes.load();
    reply["LoadTimeMs"] = millis(Clock::now() - start_);
    reply["BeginTxnTimeMs"] = millis(progress_.beginning);
    reply["StreamLoadPutTimeMs"] = millis(progress_.opening);
    reply["ReadDataTimeMs"] = millis(reading_);
    reply["WriteDataTimeMs"] = millis(progress_.writing);
    reply["CommitAndPublishTimeMs"] = millis(progress_.committing);
    if (const auto url = engine_.loadLogs().urlOf(record, request_.header("host"))) {
      reply["ErrorURL"] = *url;
    }
    return jsonReply(reply);
  }

  const Request& request_;
  Engine& engine_;
  const Clock::time_point start_ = Clock::now();
  Clock::duration reading_{};
  LoadProgress progress_;
};

Reply settle(const Request& request, std::string database, Session& session) {
  Settlement settlement;
  const std::optional<Error> failure = failureOf([&] {
    settlement = settlementOf(request, std::move(database));
    session.perform([&](StatementContext& context) { settleLoad(settlement, context); });
  });
  if (failure) {
    return jsonReply(
        {{"status", "Fail"}, {"msg", fmt::format("{}{}", kMessageStart, failure->what())}});
  }
  const std::string subject = settlement.label.empty()
                                  ? fmt::format("transaction [{}]", settlement.transaction)
                                  : fmt::format("label [{}]", settlement.label);
  return jsonReply({{"status", "Success"},
                    {"msg", fmt::format("{} {} successfully.", subject,
                                        settlement.commits ? "commit" : "abort")}});
}

Reply rejectedRows(const Request& request, Engine& engine, Session& session) {
  const auto id = request.parameters.find(kLoadLogParameter);
  const LoadRecordPtr record =
      id == request.parameters.end() ? nullptr : engine.loadLogs().findById(id->second);
  bool isShown = false;
  session.perform([&](StatementContext& context) {
    isShown = record && context.access().oversees(record->owner);
  });
  if (!isShown) {
    return refusal(Status::NotFound,
                   "There is no such log. Only the latest are kept, until the server stops");
  }
  std::vector<std::string> lines = record->report.rejectedRows();
  if (const uint64_t others = record->report.rejected() - lines.size(); others > 0) {
    lines.push_back(fmt::format("Further rejected rows: {}", others));
  }
  return {.body = fmt::format("{}\n", fmt::join(lines, "\n")),
          .contentType = "text/plain; charset=utf-8"};
}

}  // namespace

std::optional<Reply> answerLoadRequest(const Request& request, Engine& engine, Session& session) {
  constexpr std::string_view kStart = "/api/";
  const std::string_view path = request.unescapedPath;
  if (path == kLoadLogPath) {
    return rejectedRows(request, engine, session);
  }
  if (!path.starts_with(kStart) || path == kStart) {
    return std::nullopt;
  }
  const auto parts =
      std::ranges::to<std::vector<std::string>>(std::views::split(path.substr(kStart.size()), '/'));
  const bool loads = parts.size() == 3 && parts.back() == "_stream_load";
  const bool settles =
      (parts.size() == 2 || parts.size() == 3) && parts.back() == "_stream_load_2pc";
  if (!loads && !settles) {
    return std::nullopt;
  }
  if (request.method != "PUT") {
    return refusal(Status::MethodNotAllowed, "Stream Load takes a PUT, as with curl -T FILE");
  }
  return loads ? StreamLoad(request, engine).answer({parts[0], parts[1]}, session)
               : settle(request, parts[0], session);
}

}  // namespace tarn::http
