// One login's statements and results.
//
// A statement runs as far as its first rows when the client asks for its FlightInfo, and the rest
// streams as the client fetches its ticket. A session runs one statement at a time, but a client
// with two cursors does not wait for one result before it asks for the next. So a new statement
// first takes what remains of the last result into memory, or ends it with an error if that is too
// much. A result is never cut short silently.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/memory_budget.h"
#include "session/session.h"

namespace tarn {
class PreparedStatement;
}  // namespace tarn

namespace tarn::flight_sql {

class Call;

/// One value for each `?` of a statement, for each time that it is to run.
using ParameterRows = std::vector<Result::Row>;

/// Thread-safe: calls take turns. A method that is given a call waits for that call's turn.
class ClientSession {
 public:
  using Clock = std::chrono::steady_clock;

  struct Ticket {
    std::string name;
    Schema schema;
  };

  /// Throws if the account has all the connections that it may.
  ClientSession(Engine& engine, Identity identity);
  ~ClientSession();

  const std::string& token() const { return token_; }
  int64_t account() const { return identity_.account; }

  /// Runs `work` with no result open.
  void use(Call& call, const std::function<void(Session&)>& work);
  /// Leaves any result open.
  void inspect(Call& call, const std::function<void(const SessionState&)>& look);

  /// Keeps the result of `statement` for one fetch(). As in Doris, a statement that gives no rows
  /// has a result all the same: statusSchema(), with "0".
  Ticket start(Call& call, const std::function<Result(Session&)>& statement);
  static Schema statusSchema();
  /// The result must not outlive `call`. Destroying it before its end stops the query.
  Result fetch(Call& call, const std::string& ticket);
  /// Says why the result that `call` is fetching, if any, cannot be sent.
  void failFetch(const Call& call, const Error& reason);
  void cancel(const std::string& ticket);
  void cancelAll();
  /// For a result of several statements, between two of them: if nobody wants it any more.
  void throwIfStopped() const;
  /// For how long the client may leave a result unread.
  std::chrono::seconds readersPatience() const { return readersPatience_; }

  /// Returns the handle.
  std::string prepare(Call& call, std::string text);
  std::shared_ptr<const PreparedStatement> prepared(const std::string& handle);
  /// They replace the earlier ones, and last until the next.
  void bind(const std::string& handle, ParameterRows rows, size_t bytes);
  std::shared_ptr<const ParameterRows> bound(const std::string& handle);
  void closePrepared(const std::string& handle);

  // These are for Clients.

  /// As a call begins. The session counts as one of its account's connections while any such
  /// `connection` lives. Throws if it has been away, and they are now all taken.
  void attend(const std::shared_ptr<const void>& connection);
  void noteUse() { usedAt_ = Clock::now(); }
  /// When it was last used, if it has no connection; or else the end of time.
  Clock::time_point awaySince() const;
  bool isKilled() const { return isKilled_; }
  /// Cancels the statement that runs, if it is that call's turn.
  void interrupt(const Call& call);
  /// Lets go of what the client has left for too long. False if that is the session itself.
  bool tidyUp();

 private:
  class Turn;
  class Reader;
  struct KeptResult;
  using KeptResultPtr = std::shared_ptr<KeptResult>;

  struct Prepared {
    std::shared_ptr<const PreparedStatement> statement;
    /// Null until some are bound.
    std::shared_ptr<const ParameterRows> parameters;
    MemoryReservation memory;
  };

  /// These three require the turn.
  void setAsideOpenResult();
  /// Nothing once the open result has ended or failed, and is closed.
  std::optional<Batch> pull();
  void closeOpenResult();

  bool isOpen(const KeptResult& result) const;
  /// These three require `mutex_`.
  std::deque<KeptResultPtr>::iterator findResult(const std::string& ticket);
  void abandon(KeptResult& result, const Error& reason);
  Prepared& findPrepared(const std::string& handle);

  Engine& engine_;
  const Identity identity_;
  /// As it was at the login.
  const std::optional<std::string> passwordHash_;
  const std::string token_;
  std::atomic<bool> isKilled_ = false;
  std::atomic<Clock::time_point> usedAt_ = Clock::now();
  std::atomic<std::chrono::seconds> readersPatience_;
  std::atomic<std::chrono::seconds> idlePatience_;

  /// Taken before the turn, and that before `mutex_`.
  std::mutex attendanceMutex_;
  std::vector<std::weak_ptr<const void>> connections_;
  std::atomic<bool> isAway_ = false;

  /// Whoever holds it has `session_`, `stream_`, and the rows of `open_`.
  std::timed_mutex turn_;
  Session session_;
  Result stream_;

  mutable std::mutex mutex_;
  const Call* turnHolder_ = nullptr;
  /// What `stream_` belongs to, or null. It changes only under both locks.
  KeptResultPtr open_;
  /// The oldest first.
  std::deque<KeptResultPtr> results_;
  std::map<std::string, Prepared> prepared_;
};

}  // namespace tarn::flight_sql
