// The transactions of the metadata store, which are the same on SQLite and on PostgreSQL: a reader
// has a snapshot, and writers run one after another.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "meta/secret_box.h"
#include "meta/sql_connection.h"

namespace tarn {

/// Thread-safe. After a lost connection, a function that it is given may run a second time.
class SqlDatabase {
 public:
  /// Gives false to have what it did rolled back.
  using Change = std::function<bool(SqlConnection&)>;

  explicit SqlDatabase(const std::vector<Secret>& keys) : secrets_(keys) {}
  virtual ~SqlDatabase() = default;

  const SecretBox& secrets() const { return secrets_; }

  /// Runs one statement by itself.
  virtual SqlRows query(std::string_view sql, SqlParameters parameters = {}) = 0;

  /// Runs `work(SqlConnection&)` on one snapshot.
  template <typename Work>
  auto read(Work work) {
    std::optional<std::invoke_result_t<Work, SqlConnection&>> result;
    onSnapshot([&](SqlConnection& database) { result.emplace(work(database)); });
    return *std::move(result);
  }

  /// Makes the change durable and counts it, unless it gives false or throws. It shares its
  /// transaction with the calls that are waiting meanwhile, and may run on one of their threads.
  bool change(const Change& apply);
  /// The same, but a power cut that also ends this process may undo it.
  virtual bool changeUnsynced(const Change& apply) { return change(apply); }

 private:
  struct Request {
    const Change& apply;
    bool isApplied = false;
    std::optional<Error> failure;
    bool hasEnded = false;
  };

  virtual void onSnapshot(const std::function<void(SqlConnection&)>& work) = 0;
  /// One call at a time. No other process writes meanwhile, and the commit moves `change_count`.
  virtual void transact(const Change& apply) = 0;

  void commitAll(std::span<Request* const> requests);
  static void applyAmongOthers(Request& request, SqlConnection& database);

  const SecretBox secrets_;
  std::mutex mutex_;
  std::condition_variable committed_;
  bool isCommitting_ = false;
  std::vector<Request*> waiting_;
};

/// Within a change, the first of so many numbers above zero that the store has never given before.
int64_t newIds(SqlConnection& database, int64_t count);

inline int64_t newId(SqlConnection& database) {
  return newIds(database, 1);
}

/// The first column.
std::vector<int64_t> numbersIn(const SqlRows& rows);
std::optional<int64_t> firstNumberIn(const SqlRows& rows);

}  // namespace tarn
