#include "cluster/cluster_node.h"

#include <utility>

#include "base/log.h"
#include "cluster/messages.h"

namespace tarn {
namespace {

/// Plans and batches have no stable form, so only nodes of one release work together.
std::string protocolOf(std::string_view release) {
  return fmt::format("protocol {} of {}", kProtocolNumber, release);
}

TransportOptions speaking(TransportOptions options, std::string_view release) {
  options.credentials.protocol = protocolOf(release);
  return options;
}

NodeStatus statusFrom(Channel& channel) {
  try {
    const std::optional<Buffer> answer = channel.receive();
    check(answer && answer->size() == sizeof(int64_t), "a node's status is one number");
    return {.queries = *answer->as<int64_t>()};
  } catch (const Error& error) {
    return {.failure = error.what()};
  }
}

}  // namespace

ClusterNode::ClusterNode(const TransportOptions& options, std::string_view release,
                         Executor& executor, NodeStore& store)
    : transport_(speaking(options, release)),
      membership_(store, protocolOf(release), options.nodeTimeout),
      queryHost_(executor, transport_, membership_) {
  membership_.decommissioned().subscribe([this] {
    logInfo("This backend has been decommissioned, and takes no more queries");
    queryHost_.drain();
  });
  transport_.serve([this](Channel& channel) { queryHost_.serve(channel); });
  transport_.serveStatus([this](Channel& channel) {
    const auto queries = static_cast<int64_t>(queryHost_.queryCount());
    try {
      channel.send({reinterpret_cast<const char*>(&queries), sizeof(queries)});
    } catch (const Error&) {
      // Whoever asked has left.
    }
  });
}

ClusterNode::~ClusterNode() {
  // The threads of both call the query host, which goes first.
  transport_.stop();
  membership_.leave();
}

void ClusterNode::drain() {
  membership_.announceStop();
  queryHost_.drain();
}

bool ClusterNode::isIdle() const {
  return queryHost_.queryCount() == 0 && !transport_.isServing();
}

std::vector<NodeStatus> ClusterNode::ask(const std::vector<std::string>& addresses,
                                         Cancellation& cancellation) {
  std::vector<std::shared_ptr<OutgoingChannel>> channels;
  for (const std::string& address : addresses) {
    cluster::closeOn(cancellation.event(),
                     channels.emplace_back(transport_.connectForStatus(address)));
  }
  std::vector<NodeStatus> statuses;
  statuses.reserve(channels.size());
  for (const auto& channel : channels) {
    statuses.push_back(statusFrom(*channel));
  }
  cancellation.throwIfCancelled();
  return statuses;
}

}  // namespace tarn
