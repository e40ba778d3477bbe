// What answers each path. A file of this folder holds one family of routes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/http/exchange.h"

namespace tarn {
class Engine;
class Session;
}  // namespace tarn

namespace tarn::http {

class Logins;

/// All of it lasts until the reply has been sent.
struct Call {
  const Request& request;
  Engine& engine;
  Logins& logins;
  /// It serves this request alone.
  Session& session;
  /// The parts of the path that the route's stars stand for.
  std::vector<std::string> names;
};

enum class Admission : uint8_t {
  Anyone,
  /// It needs a login.
  User,
  /// It also counts as one of the user's connections. Routes that only look or cancel do not, so
  /// that a user at the limit can still stop a query.
  Seated,
};

struct Route {
  std::string_view method;
  /// A star stands for one part, between two slashes.
  std::string_view path;
  Admission admission;
  /// What it throws becomes a refusal.
  Reply (*answer)(const Call& call);
  /// If not null, it words a failure of the server's own that comes first, as when the metadata
  /// store is away and no login can be checked.
  Reply (*fail)(const Call& call, const Error& error) = nullptr;
};

/// Doris's Stream Load.
std::span<const Route> loadRoutes();
/// What Doris's Flink and Spark connectors ask before they load.
std::span<const Route> connectorRoutes();
std::span<const Route> queryRoutes();
/// Statements, loads, nodes and names.
std::span<const Route> listingRoutes();
/// Health and metrics.
std::span<const Route> monitoringRoutes();
/// The console's files, and its logins.
std::span<const Route> consoleRoutes();

}  // namespace tarn::http
