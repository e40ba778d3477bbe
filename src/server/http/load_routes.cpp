// Doris's Stream Load. As there, a load that fails has the status 200, and says so in its body.
#include <array>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "access/authorizer.h"
#include "base/names.h"
#include "server/client_socket.h"
#include "server/http/json.h"
#include "server/http/load_headers.h"
#include "server/http/routes.h"
#include "session/history/statement_record.h"
#include "session/session.h"
#include "session/statement_context.h"

namespace tarn::http {
namespace {

/// Doris's connectors match its messages with this before them.
constexpr std::string_view kMessageStart = "errCode = 2, detailMessage = ";

std::optional<Error> failureOf(auto work) {
  try {
    work();
    return std::nullopt;
  } catch (...) {
    return currentFailure();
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
    const std::optional<Error> failure = failureOf([&] {
      ImmediateLoad load = loadOf(request_, std::move(table));
      load.stream = std::bind_front(&StreamLoad::readBody, this,
                                    std::chrono::seconds(load.options.timeoutSeconds.value()));
      const std::string description =
          fmt::format("Stream Load into {}{}{}", fmt::join(load.rows.table, "."),
                      load.label.empty() ? "" : " with label ", load.label);
      session.perform(
          [&](StatementContext& context) {
            runLoad(load, progress_, context);
            context.state().statement->addRows(progress_.record->report.loaded);
          },
          load.options.variables(), description);
    });
    if (hasLostClient_) {
      throw Disconnected();
    }
    return replyFor(failure);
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
    if (const auto url = engine_.loadLogs().urlOf(record, request_.origin())) {
      reply["ErrorURL"] = *url;
    }
    return jsonReply(reply);
  }

 private:
  void readBody(std::chrono::seconds patience, const Request::Receiver& receive) {
    Clock::time_point idleSince = Clock::now();
    const auto timed = [&](std::string_view bytes) {
      reading_ += Clock::now() - idleSince;
      receive(bytes);
      idleSince = Clock::now();
    };
    try {
      request_.readBody(timed, patience);
    } catch (const Disconnected&) {
      hasLostClient_ = true;
      throwUser(ErrorCode::Cancelled, "The connection ended before the body did");
    }
  }

  const Request& request_;
  Engine& engine_;
  const Clock::time_point start_ = Clock::now();
  Clock::duration reading_{};
  LoadProgress progress_;
  bool hasLostClient_ = false;
};

Reply streamLoad(const Call& call) {
  return StreamLoad(call.request, call.engine).answer(call.names, call.session);
}

Reply failLoad(const Call& call, const Error& error) {
  return StreamLoad(call.request, call.engine).replyFor(error);
}

Reply failSettlement(const Call& /*call*/, const Error& error) {
  return jsonReply({{"status", "Fail"}, {"msg", fmt::format("{}{}", kMessageStart, error.what())}});
}

Reply settle(const Call& call) {
  std::string done;
  const std::optional<Error> failure = failureOf([&] {
    const Settlement settlement = settlementOf(call.request, call.names[0]);
    done = fmt::format("{} {}",
                       settlement.label.empty()
                           ? fmt::format("transaction [{}]", settlement.transaction)
                           : fmt::format("label [{}]", settlement.label),
                       settlement.commits ? "commit" : "abort");
    call.session.perform([&](StatementContext& context) { settleLoad(settlement, context); }, {},
                         fmt::format("Stream Load into {}: {}", settlement.database, done));
  });
  if (failure) {
    return failSettlement(call, *failure);
  }
  return jsonReply({{"status", "Success"}, {"msg", done + " successfully."}});
}

Reply rejectedRows(const Call& call) {
  const LoadRecordPtr record =
      call.engine.loadLogs().findById(call.request.parameter(kLoadLogParameter));
  bool isShown = false;
  call.session.perform([&](StatementContext& context) {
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

std::span<const Route> loadRoutes() {
  using enum Admission;
  static constexpr auto kRoutes =
      std::to_array<Route>({{"PUT", "/api/*/*/_stream_load", Seated, streamLoad, failLoad},
                            {"PUT", "/api/*/_stream_load_2pc", User, settle, failSettlement},
                            {"PUT", "/api/*/*/_stream_load_2pc", User, settle, failSettlement},
                            {"GET", kLoadLogPath, User, rejectedRows}});
  return kRoutes;
}

}  // namespace tarn::http
