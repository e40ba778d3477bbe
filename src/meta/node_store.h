// The part of the metadata store by which the nodes of a cluster know of each other.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tarn {

/// The numbers are stored.
enum class NodeState : uint8_t {
  Serving = 1,
  Stopping = 2,        ///< It was told to stop, and ends the work that it has.
  Decommissioned = 3,  ///< It gets no more work, and is removed when it has none.
};

struct NodeRecord {
  /// Given by the store. Each start of a node has a new one.
  int64_t id = 0;
  /// "host:port", where other nodes reach it. It stays the same when the node starts again.
  std::string address;
  bool isFrontend = false;
  bool isBackend = false;
  /// Zero if it has none.
  int32_t mysqlPort = 0;
  int32_t httpPort = 0;
  int32_t flightPort = 0;
  /// Nodes work together only if this is equal.
  std::string protocol;
  std::string release;
  int32_t workers = 0;
  int64_t memoryLimit = 0;

  // The store gives the rest. Times are microseconds, by its clock.
  NodeState state = NodeState::Serving;
  int64_t startedAt = 0;
  int64_t heardAt = 0;
  int64_t silentFor = 0;
};

/// Thread-safe. Each call is one transaction.
class NodeStore {
 public:
  virtual ~NodeStore() = default;

  /// Replaces any node of the same address, and returns the id. From then on, the writes that this
  /// process begins and the leases that it takes are that node's.
  virtual int64_t enroll(const NodeRecord& node) = 0;
  /// Says that the node lives. Nothing if it has been removed or replaced.
  virtual std::optional<NodeState> heartbeat(int64_t node) = 0;
  /// In order of id.
  virtual std::vector<NodeRecord> nodes() = 0;
  /// False if there is no such node.
  virtual bool setState(int64_t node, NodeState state) = 0;
  /// Its leases end with it.
  virtual void remove(int64_t node) = 0;

  /// Takes or renews the right to run a job, unless another node's term is still running. Only a
  /// process that has enrolled as a frontend gets it.
  virtual bool takeLease(std::string_view job, std::chrono::microseconds term) = 0;
  virtual std::optional<int64_t> leaseHolder(std::string_view job) = 0;
};

/// The lease of the node that compacts tables and deletes expired files.
inline constexpr std::string_view kMaintenanceJob = "maintenance";

}  // namespace tarn
