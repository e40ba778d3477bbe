// The background jobs of EXPORT TABLE and LOAD LABEL. They are kept in memory only.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "access/identity.h"
#include "base/cancellation.h"
#include "base/thread_pool.h"
#include "catalog/file_sink.h"
#include "catalog/table_resolver.h"

namespace tarn {

class AuditLog;
struct LoadRecord;

/// What is known of a job at one moment. It holds no credentials.
struct Job {
  enum class Kind : uint8_t { Export, Load };
  /// Doris's, in which a job that failed is also Cancelled.
  enum class State : uint8_t { Pending, Running, Finished, Cancelled };

  Kind kind = Kind::Export;
  uint64_t id = 0;
  std::string label;
  /// Who started it.
  Identity owner;
  /// Of a load, the first of its tables.
  TableName table;
  std::string path;
  /// As its SHOW statement gives it.
  std::string taskInfo;
  uint64_t timeoutSeconds = 0;
  /// The one that is of its kind. Its work fills it in; an export's is read only once it is
  /// Finished.
  std::shared_ptr<const ExportSummary> exported;
  std::shared_ptr<const LoadRecord> loaded;

  State state = State::Pending;
  /// In microseconds since 1970.
  std::optional<int64_t> createdAt;
  std::optional<int64_t> startedAt;
  std::optional<int64_t> endedAt;
  /// Of a Cancelled job.
  std::optional<Error> error;
  /// It ended because of a CANCEL statement.
  bool wasWithdrawn = false;

  static std::string_view nounOf(Kind kind) { return kind == Kind::Export ? "export" : "load"; }
  std::string_view noun() const { return nounOf(kind); }
  bool hasEnded() const { return state >= State::Finished; }
  bool hasFailed() const { return state == State::Cancelled && !wasWithdrawn; }
};

/// Runs a few jobs at a time, in the order given, and remembers the latest that ended. Thread-safe.
class Jobs {
 public:
  /// Blocks. When it throws, it has left nothing behind.
  using Work = std::move_only_function<void()>;
  using Filter = std::function<bool(const Job&)>;

  /// `audit` must outlive it, and is told of each job as it ends.
  explicit Jobs(AuditLog& audit);
  /// Cancels the jobs, and waits for them.
  ~Jobs();

  /// `cancellation` stops `work`. Throws if too many jobs wait, or if another job of its kind and
  /// database holds the label.
  void submit(Job job, std::shared_ptr<Cancellation> cancellation, Work work);

  /// The oldest first.
  std::vector<Job> list() const;
  /// How many have failed, whether they are still remembered or not.
  uint64_t failures() const;

  /// Cancels the chosen jobs and waits for their end. Returns how many of them it stopped.
  size_t withdraw(const Filter& isChosen);
  /// Makes every job fail that has not ended, and does not wait.
  void interruptAll();
  void awaitAll();

 private:
  struct Entry {
    Job job;
    std::shared_ptr<Cancellation> cancellation;
  };
  using EntryPtr = std::shared_ptr<Entry>;

  /// These two require the mutex.
  void requireRoomFor(const Job& job) const;
  void end(Entry& entry, std::optional<Error> error);

  void run(Entry& entry, Work work);
  std::vector<std::pair<Job, EntryPtr>> unfinished() const;

  AuditLog& audit_;
  mutable std::mutex mutex_;
  std::condition_variable ended_;
  /// By id.
  std::map<uint64_t, EntryPtr> entries_;
  uint64_t lastId_ = 0;
  /// How many jobs no thread has taken yet, cancelled or not.
  size_t queued_ = 0;
  uint64_t failures_ = 0;
  ThreadPool threads_;
};

}  // namespace tarn
