// Who is connected, and what they are doing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tarn {

class StatementContext;

struct ConnectionActivity {
  /// What KILL takes.
  uint32_t id = 0;
  /// Zero until the client has logged in.
  int64_t account = 0;
  std::string user;
  std::string host;
  std::string catalog;
  /// Empty until one is chosen.
  std::string database;
  /// The text of the statement that is running, without its secrets. Nothing while idle.
  std::optional<std::string> statement;
  /// When that statement began, or else the idleness, in microseconds since 1970.
  int64_t since = 0;
};

/// Those of this node that the statement's user oversees, in the order of their ids.
std::vector<ConnectionActivity> connectionsSeenBy(StatementContext& context);

}  // namespace tarn
