#include "session/session.h"

#include <utility>

#include "base/error.h"
#include "base/work_scope.h"
#include "session/access/access_control.h"
#include "session/access/statement_privileges.h"
#include "session/engine.h"
#include "session/history/statement_history.h"
#include "session/load/load_options.h"
#include "session/local_time.h"
#include "session/statement_context.h"
#include "session/statements/statements.h"
#include "sql/parser.h"

namespace tarn {
namespace {

/// Those of its hints, or of a load's properties.
std::vector<ast::VariableHint> variablesSetBy(const ast::Statement& statement,
                                              std::span<const ast::VariableHint> hints) {
  if (const auto* load = std::get_if<ast::LoadData>(&statement)) {
    Properties properties = load->input.options;
    return LoadOptions::takeFrom(properties).variables();
  }
  return {hints.begin(), hints.end()};
}

}  // namespace

/// One statement's stay in the history. If nothing has ended it by the time it is destroyed, its
/// client has given up on it.
class Session::Entry {
 public:
  Entry(Session& session, std::string text, Listing listing)
      : session_(session),
        text_(std::move(text)),
        listing_(listing),
        cancellation_(session.beginStatement()) {
    check(!session.state_.identity.user.empty(), "a statement has an identity");
    if (listing == Listing::Always) {
      begin();
    }
    session_.latest_ = this;
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

  ~Entry() {
    if (session_.latest_ == this) {
      session_.latest_ = nullptr;
    }
    if (record_) {
      end(Error(ErrorKind::User, ErrorCode::Cancelled, "The client did not read all the rows"));
    }
  }

  const std::shared_ptr<Cancellation>& cancellation() const { return cancellation_; }

  void addRows(uint64_t rows) {
    if (record_) {
      record_->addRows(rows);
    }
  }

  void end(const std::optional<Error>& error = std::nullopt) {
    if (!record_ && !hasEnded_ && error && (listing_ == Listing::IfFailed || error->isDenial())) {
      begin();
    }
    hasEnded_ = true;
    if (record_) {
      session_.engine_.history().end(std::exchange(record_, nullptr), error);
    }
    session_.publish(nullptr);
  }

 private:
  void begin() {
    const SessionState& state = session_.state_;
    record_ = session_.engine_.history().begin({.connection = state.id,
                                                .identity = state.identity,
                                                .catalog = state.current.catalog,
                                                .database = state.current.database,
                                                .text = std::move(text_),
                                                .startedAt = presentInstant()},
                                               cancellation_);
    session_.lastStatementId_ = record_->id();
    session_.publish(record_);
  }

  Session& session_;
  std::string text_;
  const Listing listing_;
  const std::shared_ptr<Cancellation> cancellation_;
  std::shared_ptr<StatementRecord> record_;
  bool hasEnded_ = false;
};

/// The order matters: a query stops before the tables that it pinned are let go.
struct Session::RunningStatement {
  std::unique_ptr<Entry> entry;
  std::unique_ptr<StatementContext> context;
  Result result;
};

Session::Session(Engine& engine, std::function<void()> disconnect)
    : engine_(engine), disconnect_(std::move(disconnect)), state_{.variables = engine.defaults()} {
  state_.id = engine_.sessions().add(*this);
}

Session::~Session() {
  engine_.sessions().remove(state_.id);
}

void Session::logIn(Identity identity, ClientFileReader readClientFile) {
  seat_.reset();
  seat_ = engine_.access().takeSeat(identity);
  actFor(std::move(identity));
  state_.readClientFile = std::move(readClientFile);
}

void Session::actFor(Identity identity) {
  account_ = identity.account;
  state_.identity = std::move(identity);
  publish(nullptr);
}

Result Session::execute(std::string_view text, SourcePosition origin) {
  ParsedStatement parsed;
  try {
    parsed = parseStatement(text, origin, SqlMode::of(state_.variables.sqlMode));
  } catch (...) {
    // The `mysql` client sends a script's comment as a statement of its own, which MySQL takes.
    if (Error::current().code() == ErrorCode::EmptyQuery &&
        text.find_first_not_of(" \t\r\n") != std::string_view::npos) {
      return {};
    }
    refuse(text);
  }
  return execute(parsed.statement, parsed.variables, text);
}

Result Session::execute(const ast::Statement& statement, std::span<const ast::VariableHint> hints,
                        std::string_view text) {
  state_.hasListedDiagnostics = std::holds_alternative<ast::ShowWarnings>(statement);
  if (!state_.hasListedDiagnostics) {
    state_.diagnostics.clear();
  }
  return start(statement, hints, text, text.empty() ? Listing::IfDenied : Listing::Always);
}

void Session::endEarly(const std::optional<Error>& failure) {
  if (latest_ != nullptr) {
    latest_->end(failure);
  }
}

Result Session::browse(std::string_view text) {
  const ParsedStatement parsed = parseStatement(text);
  return start(parsed.statement, parsed.variables, text, Listing::IfDenied);
}

Result Session::start(const ast::Statement& statement, std::span<const ast::VariableHint> hints,
                      std::string_view text, Listing listing) {
  RunningStatement running{
      .entry = std::make_unique<Entry>(*this, keptSql(text, /*parses=*/true), listing)};
  try {
    running.context = std::make_unique<StatementContext>(
        engine_, state_, running.entry->cancellation(), variablesSetBy(statement, hints));
    const WorkScope scope(*running.context->cancellation());
    authorize(statement, *running.context);
    running.result =
        std::visit([&](const auto& parsed) { return run(parsed, *running.context); }, statement);
  } catch (...) {
    fail(*running.entry);
  }
  if (!running.result.hasResultSet()) {
    running.entry->addRows(running.result.effect().rows);
    running.entry->end();
    return Result(running.result.effect());
  }
  Schema schema = running.result.schema();
  return {std::move(schema), [this, running = std::move(running)]() mutable {
            try {
              std::optional<Batch> batch = running.result.next();
              batch ? running.entry->addRows(batch->rows) : running.entry->end();
              return batch;
            } catch (...) {
              fail(*running.entry);
            }
          }};
}

void Session::perform(const std::function<void(StatementContext&)>& work,
                      std::span<const ast::VariableHint> hints, std::string_view description) {
  performListed(work, hints, description,
                description.empty() ? Listing::IfDenied : Listing::Always);
}

void Session::rehearse(const std::function<void(StatementContext&)>& work,
                       std::span<const ast::VariableHint> hints, std::string_view text) {
  performListed(work, hints, text, Listing::IfFailed);
}

void Session::refuse(std::string_view text) {
  Entry entry(*this, keptSql(text, /*parses=*/false), Listing::Always);
  fail(entry);
}

void Session::performListed(const std::function<void(StatementContext&)>& work,
                            std::span<const ast::VariableHint> hints, std::string_view text,
                            Listing listing) {
  Entry entry(*this, keptSql(text, /*parses=*/true), listing);
  try {
    StatementContext context(engine_, state_, entry.cancellation(), hints);
    const WorkScope scope(*context.cancellation());
    work(context);
  } catch (...) {
    entry.end(Error::current());
    throw;
  }
  entry.end();
}

Schema Session::columnsOf(const std::string& table, const std::string& pattern) {
  Schema columns;
  perform([&](StatementContext& context) {
    const ast::ShowColumns statement{.table = ast::NamedTable{.name = {table}}, .like = pattern};
    authorize(statement, context);
    columns = shownColumns(statement, context).schema();
  });
  return columns;
}

void Session::reset() {
  state_.variables = engine_.defaults();
  state_.userVariables.clear();
  state_.transaction.reset();
  state_.wroteWithoutBegin = false;
  state_.diagnostics.clear();
}

ConnectionActivity Session::activity() const {
  const std::scoped_lock lock(mutex_);
  ConnectionActivity activity = activity_;
  if (running_) {
    activity.statement = running_->facts().text;
  }
  return activity;
}

std::shared_ptr<StatementRecord> Session::running() const {
  const std::scoped_lock lock(mutex_);
  return running_;
}

CurrentDatabase Session::exchangeDatabase(CurrentDatabase database) {
  std::swap(state_.current, database);
  publish(running());
  return database;
}

void Session::interrupt() {
  const std::scoped_lock lock(mutex_);
  cancellation_->interrupt();
}

void Session::kill() {
  const std::scoped_lock lock(mutex_);
  killed_ = true;
  cancellation_->interrupt();
  disconnect_();
}

std::shared_ptr<Cancellation> Session::beginStatement() {
  const std::scoped_lock lock(mutex_);
  if (killed_) {
    cancellation_->throwIfCancelled();
  }
  cancellation_ = std::make_shared<Cancellation>();
  return cancellation_;
}

void Session::publish(const std::shared_ptr<StatementRecord>& running) {
  state_.statement = running;
  const std::scoped_lock lock(mutex_);
  running_ = running;
  activity_ = {.id = state_.id,
               .account = state_.identity.account,
               .user = state_.identity.user,
               .host = state_.identity.host,
               .catalog = state_.current.catalog,
               .database = state_.current.database,
               .since = presentInstant()};
}

void Session::fail(Entry& entry) {
  const Error error = Error::current();
  entry.end(error);
  state_.diagnostics = {{Diagnostic::Level::Error, error.code(), error.what()}};
  throw Error(error);
}

}  // namespace tarn
