#include "session/session.h"

#include <utility>

#include "base/work_scope.h"
#include "session/access/access_control.h"
#include "session/access/statement_privileges.h"
#include "session/engine.h"
#include "session/load/load_options.h"
#include "session/statement_context.h"
#include "session/statements/statements.h"
#include "sql/parser.h"

namespace tarn {
namespace {

/// The order matters: a query stops before the tables that it pinned are let go.
struct RunningStatement {
  std::unique_ptr<StatementContext> context;
  Result result;
};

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
    fail();
  }
  return execute(parsed.statement, parsed.variables, text);
}

Result Session::execute(const ast::Statement& statement, std::span<const ast::VariableHint> hints,
                        std::string_view /*text*/) {
  check(!state_.identity.user.empty(), "a statement has an identity");
  if (!std::holds_alternative<ast::ShowWarnings>(statement)) {
    state_.diagnostics.clear();
  }
  RunningStatement running;
  try {
    running.context = std::make_unique<StatementContext>(engine_, state_, beginStatement(),
                                                         variablesSetBy(statement, hints));
    const WorkScope scope(*running.context->cancellation());
    authorize(statement, *running.context);
    running.result =
        std::visit([&](const auto& parsed) { return run(parsed, *running.context); }, statement);
  } catch (...) {
    fail();
  }
  if (!running.result.hasResultSet()) {
    return Result(running.result.effect());
  }
  Schema schema = running.result.schema();
  return {std::move(schema), [this, running = std::move(running)]() mutable {
            try {
              return running.result.next();
            } catch (...) {
              fail();
            }
          }};
}

void Session::perform(const std::function<void(StatementContext&)>& work,
                      std::span<const ast::VariableHint> hints) {
  check(!state_.identity.user.empty(), "a statement has an identity");
  StatementContext context(engine_, state_, beginStatement(), hints);
  const WorkScope scope(*context.cancellation());
  work(context);
}

Schema Session::columnsOf(const std::string& table, const std::string& pattern) {
  StatementContext context(engine_, state_, beginStatement());
  const ast::ShowColumns statement{.table = ast::NamedTable{.name = {table}}, .like = pattern};
  authorize(statement, context);
  return shownColumns(statement, context).schema();
}

void Session::reset() {
  state_.variables = engine_.defaults();
  state_.userVariables.clear();
  state_.transaction.reset();
  state_.diagnostics.clear();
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

void Session::fail() {
  const Error error = Error::current();
  state_.diagnostics = {{Diagnostic::Level::Error, error.code(), error.what()}};
  throw Error(error);
}

}  // namespace tarn
