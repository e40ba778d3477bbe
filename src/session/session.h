// One user's conversation with the engine, from a shell or over any protocol.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "access/identity.h"
#include "base/cancellation.h"
#include "session/activity.h"
#include "session/result.h"
#include "session/session_state.h"
#include "sql/position.h"
#include "sql/statement.h"

namespace tarn {

class Engine;
class StatementContext;

/// Used by one thread at a time, except where a method says otherwise. Its statements enter the
/// engine's history and audit log. One that comes without a text does so only if it is denied.
class Session {
 public:
  /// `disconnect` hangs up on the client. kill() calls it from any thread, and it must be quick.
  Session(Engine& engine, std::function<void()> disconnect);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// One of these two says whose statements these are, before the first of them. The first is for
  /// a client, and throws if its account has too many connections.
  void logIn(Identity identity, ClientFileReader readClientFile = {});
  void actFor(Identity identity);
  /// For a session that outlasts its connection: it does not count as one until the next logIn().
  void giveUpSeat() { seat_.reset(); }

  /// These two start a statement, and throw Error. Destroy the result before starting another, and
  /// before the session.
  /// `origin` is where `text` begins in its script.
  Result execute(std::string_view text, SourcePosition origin = {});
  /// `text` is what it was parsed from, if anything.
  Result execute(const ast::Statement& statement, std::span<const ast::VariableHint> hints = {},
                 std::string_view text = {});
  /// Says how the latest statement came out, for a protocol that stops reading its result: as it
  /// has all the rows that were asked for, or cannot send them.
  void endEarly(const std::optional<Error>& failure);
  /// For a statement by which Tarn itself looks around on the user's behalf, as completion does. It
  /// enters the history only if it is denied.
  Result browse(std::string_view text);

  /// Runs `work` as a statement, for a request that is not SQL. It checks its own privileges.
  /// `description` stands for its text.
  void perform(const std::function<void(StatementContext&)>& work,
               std::span<const ast::VariableHint> hints = {}, std::string_view description = {});

  /// The same for trying out a statement that is to run later. It enters the history only if it
  /// fails.
  void rehearse(const std::function<void(StatementContext&)>& work,
                std::span<const ast::VariableHint> hints, std::string_view text);
  /// In a catch block, for a text that did not parse. It enters the history, and is thrown on.
  [[noreturn]] void refuse(std::string_view text);
  /// The columns whose names are LIKE `pattern`, of a table in the current database.
  Schema columnsOf(const std::string& table, const std::string& pattern);

  /// Puts the variables back to their defaults, and rolls back. The current database stays.
  void reset();

  /// Makes it the current one, unchecked, and gives the one before.
  CurrentDatabase exchangeDatabase(CurrentDatabase database);

  const SessionState& state() const { return state_; }
  /// The id in the history of the latest statement that entered it.
  uint64_t lastStatementId() const { return lastStatementId_; }

  // These are for any thread.

  int64_t account() const { return account_; }
  ConnectionActivity activity() const;
  /// Null unless a statement that the history lists is running.
  std::shared_ptr<StatementRecord> running() const;
  /// Cancels the statement that is running, if one is.
  void interrupt();
  /// Cancels that statement and all later ones, and hangs up.
  void kill();

 private:
  class Entry;
  struct RunningStatement;
  enum class Listing : uint8_t { Always, IfFailed, IfDenied };

  Result start(const ast::Statement& statement, std::span<const ast::VariableHint> hints,
               std::string_view text, Listing listing);
  void performListed(const std::function<void(StatementContext&)>& work,
                     std::span<const ast::VariableHint> hints, std::string_view text,
                     Listing listing);
  std::shared_ptr<Cancellation> beginStatement();
  /// Shows other threads the session's state, and the statement that runs, which may be null.
  void publish(const std::shared_ptr<StatementRecord>& running);
  /// Ends the statement with the exception in flight, keeps that for SHOW WARNINGS, and throws it
  /// as an Error.
  [[noreturn]] void fail(Entry& entry);

  Engine& engine_;
  const std::function<void()> disconnect_;
  SessionState state_;
  uint64_t lastStatementId_ = 0;
  /// Counts against the account's connections.
  std::shared_ptr<const void> seat_;
  /// Of the latest statement, while it lasts.
  Entry* latest_ = nullptr;
  std::atomic<int64_t> account_ = 0;

  mutable std::mutex mutex_;
  ConnectionActivity activity_;
  std::shared_ptr<StatementRecord> running_;
  std::shared_ptr<Cancellation> cancellation_ = std::make_shared<Cancellation>();
  bool killed_ = false;
};

}  // namespace tarn
