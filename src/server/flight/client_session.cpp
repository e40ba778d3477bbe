#include "server/flight/client_session.h"

#include <algorithm>
#include <utility>

#include "base/random_bytes.h"
#include "server/flight/clients.h"
#include "session/access/access_control.h"
#include "session/engine.h"
#include "session/prepared_statement.h"
#include "vector/reshape.h"

namespace tarn::flight_sql {
namespace {

constexpr size_t kTokenBytes = 32;
constexpr size_t kHandleBytes = 16;
constexpr size_t kMostSetAsideBytes = size_t{16} << 20;
/// Clients do not fetch the result of a statement such as USE, so the oldest are forgotten.
constexpr size_t kMostResults = 64;
constexpr size_t kMostPrepared = 1024;
/// How soon a call that waits for its turn sees that it need not.
constexpr auto kTurnPoll = std::chrono::milliseconds(10);

/// Without it, LOAD DATA LOCAL would read the server's own files.
void sendNoFile(std::string_view /*path*/, const std::function<void(std::string_view)>& /*send*/) {
  throwUser(ErrorCode::NotSupported, "Flight SQL cannot send a client's file. Use Stream Load");
}

Error cancelled(const std::string& reason) {
  return {ErrorKind::User, ErrorCode::Cancelled, reason};
}

}  // namespace

/// Once it is not the open one, `rows` and `memory` are its reader's.
struct ClientSession::KeptResult {
  const std::string ticket;
  const Schema schema;
  MemoryReservation memory;
  std::deque<Batch> rows;
  // These two are guarded by `mutex_`.
  std::optional<Error> failure;
  const Call* reader = nullptr;

  bool hasReader() const { return reader != nullptr; }

  void keep(Batch batch) {
    memory.grow(batch.retainedBytes());
    rows.push_back(std::move(batch));
  }

  std::optional<Batch> takeBatch() {
    if (rows.empty()) {
      return std::nullopt;
    }
    Batch batch = std::move(rows.front());
    rows.pop_front();
    memory.shrink(batch.retainedBytes());
    return batch;
  }
};

class ClientSession::Turn {
 public:
  /// Waits for as long as `isWanted` says, which may also throw. `call` may be null.
  Turn(ClientSession& owner, const Call* call, const std::function<bool()>& isWanted)
      : owner_(owner), lock_(owner.turn_, std::defer_lock) {
    while (isWanted() && !lock_.try_lock_for(kTurnPoll)) {
    }
    if (lock_) {
      const std::scoped_lock lock(owner_.mutex_);
      owner_.turnHolder_ = call;
    }
  }

  Turn(ClientSession& owner, const Call& call)
      : Turn(owner, &call, [&call] {
          call.throwIfCancelled();
          return true;
        }) {}

  ~Turn() {
    if (lock_) {
      const Variables& variables = owner_.session_.state().variables;
      owner_.noteUse();
      owner_.readersPatience_ = std::chrono::seconds(variables.netWriteTimeout);
      owner_.idlePatience_ = std::chrono::seconds(variables.waitTimeout);
      const std::scoped_lock lock(owner_.mutex_);
      owner_.turnHolder_ = nullptr;
    }
  }

 private:
  ClientSession& owner_;
  std::unique_lock<std::timed_mutex> lock_;
};

/// It needs the turn only while its result is the open one.
class ClientSession::Reader {
 public:
  Reader(ClientSession& owner, Call& call, KeptResultPtr result)
      : owner_(owner), call_(call), result_(std::move(result)) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  ~Reader() {
    {
      const std::scoped_lock lock(owner_.mutex_);
      owner_.abandon(*result_, cancelled("The client stopped reading the result"));
      std::erase(owner_.results_, result_);
    }
    const Turn turn(owner_, &call_, [this] { return isOpen(); });
    if (isOpen()) {
      owner_.closeOpenResult();
    }
  }

  std::optional<Batch> next() {
    const Turn turn(owner_, &call_, [this] {
      call_.throwIfCancelled();
      return isOpen();
    });
    std::optional<Batch> batch = result_->takeBatch();
    if (!batch && isOpen()) {
      batch = owner_.pull();
    }
    const std::scoped_lock lock(owner_.mutex_);
    if (result_->failure) {
      throw Error(*result_->failure);
    }
    return batch;
  }

 private:
  bool isOpen() const { return owner_.isOpen(*result_); }

  ClientSession& owner_;
  Call& call_;
  const KeptResultPtr result_;
};

ClientSession::ClientSession(Engine& engine, Identity identity)
    : engine_(engine),
      identity_(std::move(identity)),
      passwordHash_(engine.access().authenticator().passwordHashOf(identity_.account)),
      token_(randomDigits(kTokenBytes)),
      readersPatience_(std::chrono::seconds(engine.defaults().netWriteTimeout)),
      idlePatience_(std::chrono::seconds(engine.defaults().waitTimeout)),
      session_(engine, [this] { isKilled_ = true; }) {
  session_.logIn(identity_, sendNoFile);
}

ClientSession::~ClientSession() = default;

void ClientSession::use(Call& call, const std::function<void(Session&)>& work) {
  const Turn turn(*this, call);
  setAsideOpenResult();
  call.throwIfCancelled();
  work(session_);
}

void ClientSession::inspect(Call& call, const std::function<void(const SessionState&)>& look) {
  const Turn turn(*this, call);
  look(session_.state());
}

ClientSession::Ticket ClientSession::start(Call& call,
                                           const std::function<Result(Session&)>& statement) {
  KeptResultPtr kept;
  use(call, [&](Session& session) {
    Result result = statement(session);
    if (!result.hasResultSet()) {
      result = Result::ofRows(statusSchema(), {{Value::string("0")}});
    }
    kept = std::make_shared<KeptResult>(
        KeptResult{.ticket = randomDigits(kHandleBytes),
                   .schema = result.schema(),
                   .memory = MemoryReservation(engine_.memory(), "a result to be fetched")});
    // Most queries that fail do so before their first row, and an export has ended by then.
    if (const std::optional<Batch> first = result.next()) {
      kept->keep(detach(*first));
      stream_ = std::move(result);
    }
    const std::scoped_lock lock(mutex_);
    open_ = kept->rows.empty() ? nullptr : kept;
    if (results_.size() == kMostResults) {
      results_.pop_front();
    }
    results_.push_back(kept);
  });
  return {kept->ticket, kept->schema};
}

Schema ClientSession::statusSchema() {
  return textColumns({"StatusResult"});
}

Result ClientSession::fetch(Call& call, const std::string& ticket) {
  std::unique_lock lock(mutex_);
  const KeptResultPtr result = *findResult(ticket);
  if (result->hasReader()) {
    throwUser(ErrorCode::UnknownStatement, "The result of this ticket is being fetched already");
  }
  result->reader = &call;
  lock.unlock();
  return {result->schema,
          [reader = std::make_unique<Reader>(*this, call, result)] { return reader->next(); }};
}

void ClientSession::failFetch(const Call& call, const Error& reason) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = std::ranges::find(results_, &call, &KeptResult::reader);
      found != results_.end()) {
    abandon(**found, reason);
  }
}

void ClientSession::cancel(const std::string& ticket) {
  const std::scoped_lock lock(mutex_);
  abandon(**findResult(ticket), cancelled("The client cancelled the query"));
}

void ClientSession::cancelAll() {
  const std::scoped_lock lock(mutex_);
  for (const KeptResultPtr& result : results_) {
    abandon(*result, cancelled("The session was closed"));
  }
  session_.interrupt();
}

void ClientSession::throwIfStopped() const {
  const std::scoped_lock lock(mutex_);
  if (open_ && open_->failure) {
    throw Error(*open_->failure);
  }
  if (turnHolder_ != nullptr) {
    turnHolder_->throwIfCancelled();
  }
}

void ClientSession::setAsideOpenResult() {
  const KeptResultPtr result = open_;
  if (!result) {
    return;
  }
  try {
    while (const std::optional<Batch> batch = pull()) {
      result->keep(detach(*batch));
      if (result->memory.bytes() > kMostSetAsideBytes) {
        throwUser(ErrorCode::General,
                  "Another statement began in this session while over {} of this result were "
                  "unread. Read it to its end first, or use another connection",
                  formatBytes(kMostSetAsideBytes));
      }
    }
  } catch (...) {
    result->rows.clear();
    result->memory.resize(0);
    {
      const std::scoped_lock lock(mutex_);
      abandon(*result, Error::current());
    }
    closeOpenResult();
  }
}

std::optional<Batch> ClientSession::pull() {
  try {
    throwIfStopped();
    if (std::optional<Batch> batch = stream_.next()) {
      return batch;
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    abandon(*open_, Error::current());
  }
  closeOpenResult();
  return std::nullopt;
}

void ClientSession::closeOpenResult() {
  std::unique_lock lock(mutex_);
  const std::optional<Error> failure = open_->failure;
  lock.unlock();
  if (failure) {
    // The history has the outcome that the client is told.
    session_.endEarly(failure);
  }
  stream_ = {};
  lock.lock();
  open_ = nullptr;
}

bool ClientSession::isOpen(const KeptResult& result) const {
  const std::scoped_lock lock(mutex_);
  return open_.get() == &result;
}

std::deque<ClientSession::KeptResultPtr>::iterator ClientSession::findResult(
    const std::string& ticket) {
  const auto found = std::ranges::find(results_, ticket, &KeptResult::ticket);
  if (found == results_.end()) {
    throwUser(ErrorCode::UnknownStatement,
              "This session has no result for the ticket. A ticket is good once, in the session "
              "that got it, and for that session's last {} results",
              kMostResults);
  }
  return found;
}

void ClientSession::abandon(KeptResult& result, const Error& reason) {
  if (!result.failure) {
    result.failure = reason;
  }
  if (open_.get() == &result) {
    session_.interrupt();
  }
}

std::string ClientSession::prepare(Call& call, std::string text) {
  Prepared entry{.memory = MemoryReservation(engine_.memory(), "a prepared statement")};
  entry.memory.resize(text.size());
  use(call, [&](Session& session) {
    entry.statement = std::make_shared<const PreparedStatement>(session, std::move(text));
  });
  const std::scoped_lock lock(mutex_);
  if (prepared_.size() == kMostPrepared) {
    throwError(ErrorKind::Resource, ErrorCode::TooManyStatements,
               "A session may have {} prepared statements. Close some", kMostPrepared);
  }
  return prepared_.emplace(randomDigits(kHandleBytes), std::move(entry)).first->first;
}

std::shared_ptr<const PreparedStatement> ClientSession::prepared(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  return findPrepared(handle).statement;
}

void ClientSession::bind(const std::string& handle, ParameterRows rows, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Prepared& entry = findPrepared(handle);
  entry.memory.resize(entry.statement->text().size() + bytes);
  entry.parameters = std::make_shared<const ParameterRows>(std::move(rows));
}

std::shared_ptr<const ParameterRows> ClientSession::bound(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  return findPrepared(handle).parameters;
}

void ClientSession::closePrepared(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  findPrepared(handle);
  prepared_.erase(handle);
}

ClientSession::Prepared& ClientSession::findPrepared(const std::string& handle) {
  const auto found = prepared_.find(handle);
  if (found == prepared_.end()) {
    throwUser(ErrorCode::UnknownStatement,
              "This session has no prepared statement with that handle");
  }
  return found->second;
}

void ClientSession::attend(const std::shared_ptr<const void>& connection) {
  const std::scoped_lock lock(attendanceMutex_);
  if (isAway_) {
    if (engine_.access().authenticator().passwordHashOf(identity_.account) != passwordHash_) {
      throwUser(ErrorCode::AccessDenied, "The account or its password has changed. Log in again");
    }
    session_.logIn(identity_, sendNoFile);
    isAway_ = false;
  }
  noteUse();
  std::erase_if(connections_, [&](const auto& known) { return known.lock() == connection; });
  connections_.push_back(connection);
}

ClientSession::Clock::time_point ClientSession::awaySince() const {
  return isAway_ ? usedAt_.load() : Clock::time_point::max();
}

void ClientSession::interrupt(const Call& call) {
  const std::scoped_lock lock(mutex_);
  if (turnHolder_ == &call) {
    session_.interrupt();
  }
}

bool ClientSession::tidyUp() {
  const std::scoped_lock attendance(attendanceMutex_);
  const std::unique_lock turn(turn_, std::try_to_lock);
  // One that is new has yet to meet its first connection.
  if (!turn || (connections_.empty() && !isAway_)) {
    return !isKilled_;
  }
  std::erase_if(connections_, [](const auto& known) { return known.expired(); });
  if (connections_.empty() && !isAway_.exchange(true)) {
    session_.giveUpSeat();
  }

  const Clock::duration idle = Clock::now() - usedAt_.load();
  std::unique_lock lock(mutex_);
  if (std::ranges::any_of(results_, &KeptResult::hasReader)) {
    return !isKilled_;
  }
  if (open_ && idle > readersPatience()) {
    abandon(*open_, {ErrorKind::User, ErrorCode::Timeout,
                     "The result was left unread for longer than net_write_timeout"});
  }
  if (open_ && open_->failure) {
    lock.unlock();
    closeOpenResult();
  }
  return !isKilled_ && idle <= idlePatience_.load();
}

}  // namespace tarn::flight_sql
