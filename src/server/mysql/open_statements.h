// The statements that one connection has prepared, with what its client has sent for them.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "server/mysql/cursor.h"
#include "server/mysql/parameters.h"
#include "session/prepared_statement.h"

namespace tarn::mysql {

class OpenStatement {
 public:
  /// `memory` must outlive it.
  OpenStatement(PreparedStatement prepared, MemoryBudget& memory);

  const PreparedStatement& prepared() const { return prepared_; }

  /// Adds to one parameter of the next execution. The client awaits no answer, so a failure is kept
  /// for takeParameters() to throw.
  void appendLongData(size_t parameter, std::string_view bytes);
  /// From what follows the head of COM_STMT_EXECUTE.
  std::vector<Value> takeParameters(PayloadReader& fields);

  void openCursor(Result result) { cursor_.emplace(std::move(result), memory_); }
  /// As Cursor::fetch(). The cursor closes at its end, and if it fails.
  bool fetch(uint64_t count, PacketChannel& channel);
  void closeCursor() { cursor_.reset(); }
  void setCursorAside();

  /// Closes the cursor, and forgets the long data.
  void reset();

 private:
  LongData takeLongData();

  const PreparedStatement prepared_;
  MemoryBudget& memory_;
  /// For its text and its long data.
  MemoryReservation reservation_;
  std::vector<ParameterType> types_;
  LongData longData_;
  std::exception_ptr longDataFailure_;
  std::optional<Cursor> cursor_;
};

/// Used by one thread. Destroy it before the session in which its statements run.
class OpenStatements {
 public:
  static constexpr size_t kMostStatements = 16'382;
  /// For all their texts, long data and rows that are set aside.
  static constexpr size_t kMostBytes = size_t{256} << 20;

  /// `memory` must outlive it.
  explicit OpenStatements(MemoryBudget& memory)
      : memory_("a connection's limit for prepared statements", kMostBytes, &memory) {}

  /// Gives its id. Throws a resource error past a limit.
  uint32_t add(PreparedStatement prepared);
  /// Null if there is none, where at() throws a user error.
  OpenStatement* find(uint32_t id);
  OpenStatement& at(uint32_t id);
  void close(uint32_t id) { statements_.erase(id); }
  void clear() { statements_.clear(); }

  /// Only the latest statement can still be running.
  void openCursor(uint32_t id, Result result);
  /// Call it before the session starts another statement.
  void setCursorAside();

 private:
  MemoryBudget memory_;
  std::map<uint32_t, OpenStatement> statements_;
  uint32_t lastId_ = 0;
  uint32_t running_ = 0;
};

}  // namespace tarn::mysql
