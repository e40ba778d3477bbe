// SHOW BACKENDS, SHOW FRONTENDS and ALTER SYSTEM. A single node shows itself as a cluster of one.
#include <algorithm>
#include <ranges>
#include <utility>

#include "cluster/cluster_node.h"
#include "session/local_time.h"
#include "session/statements/listing.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

using Role = bool NodeRecord::*;

std::vector<Member> membersWith(Role role, Engine& engine) {
  ClusterNode* node = engine.clusterNode();
  if (node == nullptr) {
    NodeRecord self = engine.self();
    self.heardAt = self.startedAt + std::chrono::microseconds(engine.uptime()).count();
    return {{.record = std::move(self), .isAlive = true}};
  }
  std::vector<Member> members = node->membership().refresh();
  std::erase_if(members, [&](const Member& member) { return !(member.record.*role); });
  return members;
}

/// One for each member. Those that are dead are not asked.
std::vector<NodeStatus> statusesOf(const std::vector<Member>& members, StatementContext& context) {
  std::vector<NodeStatus> statuses(members.size());
  ClusterNode* node = context.engine().clusterNode();
  if (node == nullptr) {
    return statuses;
  }
  std::vector<std::string> living;
  for (const Member& member : members | std::views::filter(&Member::isAlive)) {
    living.push_back(member.record.address);
  }
  const std::vector<NodeStatus> answers = node->ask(living, *context.cancellation());
  auto answer = answers.begin();
  for (const auto& [member, status] : std::views::zip(members, statuses)) {
    status = member.isAlive ? *answer++ : NodeStatus{.failure = "Its heartbeat has stopped"};
  }
  return statuses;
}

std::string servingState(const Member& member) {
  if (!member.isAlive) {
    return "Dead";
  }
  if (member.record.state != NodeState::Serving) {
    return "Draining";
  }
  return member.isSuspected ? "Suspected" : "Serving";
}

Value numberOrNull(std::optional<int64_t> value) {
  return value ? Value::bigInt(*value) : Value::null(TypeKind::BigInt);
}

Value port(int32_t value) {
  return numberOrNull(value == 0 ? std::nullopt : std::optional<int64_t>(value));
}

Value localTime(int64_t instant, const StatementContext& context) {
  return Value::string(localDateTime(instant, context.settings().timeZone).toString());
}

NodeAddress addressOf(const NodeRecord& node) {
  return NodeAddress::parse(node.address).value_or(NodeAddress{.host = node.address});
}

const Member& named(const std::string& name, const std::vector<Member>& members,
                    std::string_view noun) {
  const auto found = std::ranges::find_if(members, [&](const Member& member) {
    return name == member.record.address || name == std::to_string(member.record.id);
  });
  if (found == members.end()) {
    throwUser(ErrorCode::WrongArguments,
              "There is no {0} '{1}'. Give the id or the 'host:port' of a {0} that SHOW lists",
              noun, name);
  }
  return *found;
}

}  // namespace

Result run(const ast::ShowBackends& /*statement*/, StatementContext& context) {
  const std::vector<Member> members = membersWith(&NodeRecord::isBackend, context.engine());
  const std::vector<NodeStatus> statuses = statusesOf(members, context);
  std::vector<Result::Row> rows;
  for (const auto& [member, status] : std::views::zip(members, statuses)) {
    const NodeRecord& node = member.record;
    const bool isDecommissioned = node.state == NodeState::Decommissioned;
    // Such a node keeps its record, which its open writes and its leases belong to.
    if (isDecommissioned && node.isFrontend && status.queries == 0) {
      continue;
    }
    const NodeAddress address = addressOf(node);
    rows.push_back({Value::bigInt(node.id), Value::string(address.host), port(address.port),
                    localTime(node.startedAt, context), localTime(node.heardAt, context),
                    shownTruth(member.isAlive), shownTruth(isDecommissioned),
                    Value::string(status.failure), Value::string(node.release),
                    Value::string(servingState(member)), Value::bigInt(node.workers),
                    Value::string(formatBytes(node.memoryLimit)), numberOrNull(status.queries)});
  }
  using enum TypeKind;
  return Result::ofRows({{"BackendId", BigInt},
                         {"Host", String},
                         {"HeartbeatPort", BigInt},
                         {"LastStartTime", String},
                         {"LastHeartbeat", String},
                         {"Alive", String},
                         {"SystemDecommissioned", String},
                         {"ErrMsg", String},
                         {"Version", String},
                         {"Status", String},
                         {"CpuCores", BigInt},
                         {"Memory", String},
                         {"RunningQueries", BigInt}},
                        rows);
}

Result run(const ast::ShowFrontends& /*statement*/, StatementContext& context) {
  ClusterNode* cluster = context.engine().clusterNode();
  const NodeRecord& self = context.engine().self();
  const std::optional<int64_t> maintainer =
      cluster == nullptr ? self.id : cluster->membership().leaseHolder(kMaintenanceJob);
  std::vector<Result::Row> rows;
  for (const Member& member : membersWith(&NodeRecord::isFrontend, context.engine())) {
    const NodeRecord& node = member.record;
    const NodeAddress address = addressOf(node);
    // Decommissioning concerns only the node's work as a backend.
    const bool serves = member.isAlive && node.state != NodeState::Stopping;
    rows.push_back(
        {Value::string(std::to_string(node.id)), Value::string(address.host), port(node.httpPort),
         port(node.mysqlPort), port(address.port), shownTruth(node.id == maintainer),
         shownTruth(member.isAlive), localTime(node.startedAt, context),
         localTime(node.heardAt, context), Value::string(node.release),
         Value::string(serves ? "Serving" : servingState(member)),
         Value::string(node.address == self.address ? "Yes" : "No"), port(node.flightPort)});
  }
  using enum TypeKind;
  return Result::ofRows({{"Name", String},
                         {"Host", String},
                         {"HttpPort", BigInt},
                         {"QueryPort", BigInt},
                         {"RpcPort", BigInt},
                         {"IsMaster", String},
                         {"Alive", String},
                         {"LastStartTime", String},
                         {"LastHeartbeat", String},
                         {"Version", String},
                         {"Status", String},
                         {"CurrentConnected", String},
                         {"ArrowFlightSqlPort", BigInt}},
                        rows);
}

Result run(const ast::AlterSystem& statement, StatementContext& context) {
  using enum ast::AlterSystem::Action;
  ClusterNode* cluster = context.engine().clusterNode();
  if (cluster == nullptr) {
    throwUser(ErrorCode::NotSupported,
              "ALTER SYSTEM is for a cluster, and this node was started without --metadata-url");
  }
  const bool ofFrontends = statement.action == DropFrontend;
  const std::vector<Member> members =
      membersWith(ofFrontends ? &NodeRecord::isFrontend : &NodeRecord::isBackend, context.engine());

  // All are checked before any is changed.
  std::vector<int64_t> ids;
  for (const std::string& name : statement.nodes) {
    const Member& member = named(name, members, ofFrontends ? "frontend" : "backend");
    if (statement.action != DecommissionBackend && member.isAlive) {
      throwUser(ErrorCode::WrongArguments,
                "The node at {} is alive, and would join again. Stop it{}", member.record.address,
                ofFrontends ? "" : ", or use ALTER SYSTEM DECOMMISSION BACKEND");
    }
    ids.push_back(member.record.id);
  }
  for (const int64_t id : ids) {
    if (statement.action == DecommissionBackend) {
      cluster->membership().decommission(id);
    } else {
      cluster->membership().remove(id);
    }
  }
  return {};
}

}  // namespace tarn
