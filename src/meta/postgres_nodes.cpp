#include "meta/postgres_nodes.h"

#include <utility>

#include "meta/sql_database.h"

namespace tarn {
namespace {

constexpr size_t kMostMembershipConnections = 2;

}  // namespace

PostgresNodes::PostgresNodes(const PostgresAddress& address)
    : pool_(address, kMostMembershipConnections) {}

int64_t PostgresNodes::enroll(const NodeRecord& node) {
  SqlRows added;
  pool_.use([&](SqlConnection& database) {
    database.run("BEGIN");
    database.run("DELETE FROM nodes WHERE address = ?", {node.address});
    added = database.run(
        "INSERT INTO nodes (address, is_frontend, is_backend, mysql_port, http_port, protocol, "
        "release, workers, memory_limit, state, flight_port, started_at, heard_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, clock(), clock()) RETURNING id",
        {node.address, node.isFrontend ? 1 : 0, node.isBackend ? 1 : 0, node.mysqlPort,
         node.httpPort, node.protocol, node.release, node.workers, node.memoryLimit,
         std::to_underlying(NodeState::Serving), node.flightPort});
    database.run("COMMIT");
  });
  isFrontend_ = node.isFrontend;
  return self_ = added.at(0).integer(0);
}

std::optional<NodeState> PostgresNodes::heartbeat(int64_t node) {
  return firstNumberIn(
             pool_.query("UPDATE nodes SET heard_at = clock() WHERE id = ? RETURNING state",
                         {node}))
      .transform([](int64_t state) { return static_cast<NodeState>(state); });
}

std::vector<NodeRecord> PostgresNodes::nodes() {
  std::vector<NodeRecord> nodes;
  for (const SqlRow& row : pool_.query(
           "SELECT id, address, is_frontend, is_backend, mysql_port, http_port, protocol, release, "
           "workers, memory_limit, state, started_at, heard_at, greatest(clock() - heard_at, 0), "
           "flight_port FROM nodes ORDER BY id")) {
    nodes.push_back({.id = row.integer(0),
                     .address = row.text(1),
                     .isFrontend = row.integer(2) != 0,
                     .isBackend = row.integer(3) != 0,
                     .mysqlPort = static_cast<int32_t>(row.integer(4)),
                     .httpPort = static_cast<int32_t>(row.integer(5)),
                     .flightPort = static_cast<int32_t>(row.integer(14)),
                     .protocol = row.text(6),
                     .release = row.text(7),
                     .workers = static_cast<int32_t>(row.integer(8)),
                     .memoryLimit = row.integer(9),
                     .state = static_cast<NodeState>(row.integer(10)),
                     .startedAt = row.integer(11),
                     .heardAt = row.integer(12),
                     .silentFor = row.integer(13)});
  }
  return nodes;
}

bool PostgresNodes::setState(int64_t node, NodeState state) {
  return !pool_
              .query("UPDATE nodes SET state = ? WHERE id = ? RETURNING id",
                     {std::to_underlying(state), node})
              .empty();
}

void PostgresNodes::remove(int64_t node) {
  pool_.query("DELETE FROM nodes WHERE id = ?", {node});
}

bool PostgresNodes::takeLease(std::string_view job, std::chrono::microseconds term) {
  return isFrontend_ &&
         !pool_
              .query(
                  "INSERT INTO leases SELECT ?, id, clock() + ? FROM nodes WHERE id = ? "
                  "FOR KEY SHARE ON CONFLICT (job) DO UPDATE "
                  "SET node_id = excluded.node_id, ends_at = excluded.ends_at "
                  "WHERE leases.node_id = excluded.node_id OR leases.ends_at <= clock() "
                  "RETURNING node_id",
                  {job, term.count(), self()})
              .empty();
}

std::optional<int64_t> PostgresNodes::leaseHolder(std::string_view job) {
  return firstNumberIn(
      pool_.query("SELECT node_id FROM leases WHERE job = ? AND ends_at > clock()", {job}));
}

}  // namespace tarn
