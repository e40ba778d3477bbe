// A result whose client fetches it some rows at a time.
#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <optional>
#include <string>

#include "base/memory_budget.h"
#include "server/mysql/packet_channel.h"
#include "server/mysql/row_encoder.h"
#include "session/result.h"

namespace tarn::mysql {

/// Its query runs as the rows are fetched, so it takes no more memory than any other. But a session
/// runs one statement at a time, so before another, what is left must be set aside.
class Cursor {
 public:
  /// Waits for the first rows, and throws if the query fails before them. `memory`, which bounds
  /// what is set aside, must outlive it.
  Cursor(Result result, MemoryBudget& memory);

  /// Sends up to so many rows, and says whether they were the last. Throws if the query has failed.
  bool fetch(uint64_t count, PacketChannel& channel);

  /// Runs the query to its end. If that fails or takes too much memory, fetch() will say so.
  void setAside();

 private:
  /// False at the end of the query.
  bool hasRow();

  Result result_;
  std::optional<RowEncoder> batch_;
  size_t nextRow_ = 0;

  std::deque<std::string> setAside_;
  MemoryReservation reservation_;
  std::exception_ptr failure_;
};

}  // namespace tarn::mysql
