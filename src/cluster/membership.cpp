#include "cluster/membership.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"

namespace tarn {
namespace {

constexpr int kBeatsPerTimeout = 5;
/// However long the timeout, a new node is seen this soon.
constexpr auto kLongestInterval = std::chrono::milliseconds(1000);

}  // namespace

Membership::Membership(NodeStore& store, std::string protocol,
                       std::chrono::milliseconds nodeTimeout)
    : store_(store), protocol_(std::move(protocol)), timeout_(nodeTimeout) {}

void Membership::join(NodeRecord self) {
  self.protocol = protocol_;
  self.id = store_.enroll(self);
  self_ = std::move(self);
  refresh();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Membership::announceStop() {
  const std::scoped_lock lock(mutex_);
  isStopping_ = true;
  changed_.notify_all();
}

void Membership::leave() {
  thread_ = {};
  if (self_.id != 0) {
    runOrLog("This node stays on the cluster's list", [this] { store_.remove(self_.id); });
  }
}

std::vector<std::string> Membership::backends() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> addresses;
  for (const auto& [record, isAlive, isSuspected] : members_) {
    if (record.isBackend && isAlive && !isSuspected && record.state == NodeState::Serving &&
        record.protocol == protocol_) {
      addresses.push_back(record.address);
    }
  }
  std::ranges::sort(addresses);
  return addresses;
}

void Membership::suspect(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  for (Member& member : members_) {
    if (member.record.address == address) {
      member.isSuspected = true;
      suspects_[member.record.id] = Clock::now();
    }
  }
}

std::vector<Member> Membership::refresh() {
  const std::scoped_lock reading(reading_);
  std::vector<NodeRecord> records = store_.nodes();

  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  // After a shorter gap, no heartbeat that the store missed has become too old.
  if (now - std::exchange(lastRead_, now) > timeout_ / 2) {
    graceEnd_ = now + timeout_;
  }
  std::vector<Member> members;
  std::map<int64_t, Clock::time_point> suspects;
  for (NodeRecord& record : records) {
    const Member& member = members.emplace_back(judge(std::move(record), now));
    if (member.isSuspected) {
      suspects.insert(suspects_.extract(member.record.id));
    }
  }
  suspects_ = std::move(suspects);
  members_ = members;
  return members;
}

Member Membership::judge(NodeRecord record, Clock::time_point now) const {
  const std::chrono::microseconds silence(record.silentFor);
  const auto wasAlive = [&](const Member& old) {
    return old.record.id == record.id && old.isAlive;
  };
  const bool isAlive =
      silence < timeout_ || (now < graceEnd_ && std::ranges::any_of(members_, wasAlive));
  const auto lost = suspects_.find(record.id);
  const bool isSuspected =
      lost != suspects_.end() && (now < lost->second + timeout_ || now - silence < lost->second);
  return {std::move(record), isAlive, isSuspected};
}

void Membership::decommission(int64_t node) {
  store_.setState(node, NodeState::Decommissioned);
  refresh();
}

void Membership::remove(int64_t node) {
  store_.remove(node);
  refresh();
}

void Membership::run(const std::stop_token& stop) {
  const auto interval = std::min(timeout_ / kBeatsPerTimeout, kLongestInterval);
  bool isFailing = false;
  for (bool wasStopping = false;;) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, interval, [&] { return isStopping_ != wasStopping; });
      wasStopping = isStopping_;
    }
    if (stop.stop_requested()) {
      return;
    }
    try {
      beat();
      if (std::exchange(isFailing, false)) {
        logInfo("The heartbeat has resumed");
      }
    } catch (...) {
      if (!std::exchange(isFailing, true)) {
        logError(fmt::format("The heartbeat fails, and is being tried again: {}",
                             Error::current().what()));
      }
    }
  }
}

void Membership::beat() {
  const std::optional<NodeState> state = store_.heartbeat(self_.id);
  if (state == NodeState::Decommissioned) {
    decommissioned_.signal();
  } else if (!state) {
    enrollAgain();
  } else if (isStopping_ && state == NodeState::Serving) {
    store_.setState(self_.id, NodeState::Stopping);
  }
  refresh();
}

void Membership::enrollAgain() {
  self_.isBackend = self_.isBackend && !decommissioned_.happened();
  if (isStopping_ || !(self_.isBackend || self_.isFrontend)) {
    return;
  }
  // Else two nodes that advertise one address would replace each other for ever.
  for (const Member& member : refresh()) {
    if (member.isAlive && member.record.address == self_.address) {
      throwError(ErrorKind::External, ErrorCode::General, "another node has the address {}",
                 self_.address);
    }
  }
  self_.id = store_.enroll(self_);
  logInfo(fmt::format("This node was taken off the cluster's list, and has joined again as node {}",
                      self_.id));
}

}  // namespace tarn
