#include "cluster/attempt.h"

#include <algorithm>
#include <utility>

#include "base/parallel_waits.h"
#include "base/random_name.h"

namespace tarn::cluster {
namespace {

/// Those that it gave, and those that its filters rejected.
uint64_t rowsReadBy(const NodeProfile& scan) {
  uint64_t rows = scan.rows;
  for (const Counter& counter : scan.counters.entries) {
    rows += counter.name.starts_with("rows rejected") ? counter.value : 0;
  }
  return rows;
}

uint64_t scannedRows(const PhysicalNode& node, const QueryProfile& profile) {
  const auto* scan = node.as<physical::Scan>();
  if (scan != nullptr && !scan->shares.empty() && profile.nodes.contains(node.id)) {
    return rowsReadBy(profile.nodes.at(node.id));
  }
  uint64_t rows = 0;
  for (const PhysicalPlan& input : node.inputs) {
    rows += scannedRows(*input, profile);
  }
  return rows;
}

}  // namespace

Attempt::Attempt(QueryHost& host, PhysicalPlan plan, std::vector<std::string> backends,
                 const Settings& settings, Cancellation& cancellation)
    : host_(host),
      cancellation_(cancellation),
      start_{.query = randomName(),
             .nodes = {.frontend = host.transport().address(), .backends = std::move(backends)},
             .settings = settings,
             .plan = std::move(plan)} {
  for (const std::string& address : start_.nodes.backends) {
    if (address != start_.nodes.frontend) {
      peers_[address].channel = host.transport().connect(address);
    }
  }
}

void Attempt::talkTo(Peer& peer, const std::function<void(Channel&)>& step) {
  try {
    step(*peer.channel);
  } catch (const Error& error) {
    cancellation_.throwIfCancelled();
    peer.isLost = error.code() == ErrorCode::NodeLost;
    throw;
  }
}

void Attempt::start() {
  std::vector<Peer*> peers;
  for (Peer& peer : std::views::values(peers_)) {
    // A backend stops when its channel breaks. So KILL waits for no node, not even one that hangs.
    closeOn(cancellation_.event(), peer.channel);
    peers.push_back(&peer);
  }
  const std::string request = serialize(Request(start_));
  waitInParallel(peers.size(), [&](size_t peer) {
    talkTo(*peers[peer], [&](Channel& channel) { sendBytes(channel, request); });
    peers[peer]->hasPlan = true;
  });
  admit();
  root_ = host_.executor().startRoot(guest_->query());
}

/// All queries take the nodes' memory in one order, so that none waits for another in a circle.
void Attempt::admit() {
  std::set<std::string> nodes(std::from_range, start_.nodes.backends);
  nodes.insert(start_.nodes.frontend);
  for (const std::string& address : nodes) {
    if (address == start_.nodes.frontend) {
      guest_.emplace(host_, start_, cancellation_);
      continue;
    }
    talkTo(peers_.at(address), [](Channel& channel) {
      send(channel, Command::Admit);
      receiveBytes(channel);
    });
  }
}

void Attempt::finish() noexcept {
  if (std::exchange(isFinished_, true)) {
    return;
  }
  const auto withEach = [this](const auto& step) {
    for (auto& [address, peer] : peers_) {
      try {
        if (peer.hasPlan && !peer.isLost) {
          talkTo(peer, [&](Channel& channel) { step(address, channel); });
        }
      } catch (...) {
        // It stops by itself, as its channel has broken.
        peer.hasPlan = false;
      }
    }
  };
  if (guest_) {
    reports_[start_.nodes.frontend] = guest_->report();
  }
  wallNanoseconds_ = root_ ? root_->profile().wallNanoseconds : 0;
  // The backends are told first, as this node's streams may be waiting for them.
  withEach(
      [](const std::string& /*address*/, Channel& channel) { send(channel, Command::Finish); });
  root_ = nullptr;
  guest_.reset();
  withEach([this](const std::string& address, Channel& channel) {
    reports_[address] = receive<Report>(channel);
  });
}

QueryProfile Attempt::profile() const {
  QueryProfile total{.wallNanoseconds = wallNanoseconds_};
  for (const auto& [address, report] : reports_) {
    const QueryProfile& own = report.profile;
    BackendProfile backend{.address = address,
                           .scannedRows = scannedRows(*start_.plan, own),
                           .peakReservedBytes = own.peakReservedBytes};
    for (const auto& [node, share] : own.nodes) {
      total.nodes[node].add(share);
      backend.nanoseconds += share.nanoseconds;
    }
    total.peakReservedBytes = std::max(total.peakReservedBytes, own.peakReservedBytes);
    if (std::ranges::contains(start_.nodes.backends, address)) {
      total.backends.push_back(std::move(backend));
    }
  }
  return total;
}

std::set<std::string> Attempt::suspects() const {
  std::set<std::string> lost;
  for (const auto& [address, peer] : peers_) {
    if (peer.isLost) {
      lost.insert(address);
    }
  }
  if (!lost.empty()) {
    return lost;
  }
  // Both ends of a cut link answer here, and it is enough to go on without one of them.
  for (const auto& [address, report] : reports_) {
    if (!report.lostSender.empty()) {
      return {report.lostSender == start_.nodes.frontend ? address : report.lostSender};
    }
  }
  return {};
}

}  // namespace tarn::cluster
