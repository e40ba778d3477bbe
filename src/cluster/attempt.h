// One run of a plan on some backends, as its frontend sees it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "cluster/messages.h"
#include "cluster/query_host.h"

namespace tarn::cluster {

/// Used by one thread that is not a worker. Destroying it finishes it.
class Attempt {
 public:
  /// `plan` has exchanges. `host` and `cancellation` outlive it.
  Attempt(QueryHost& host, PhysicalPlan plan, std::vector<std::string> backends,
          const Settings& settings, Cancellation& cancellation);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() { finish(); }

  /// Blocks until every node has memory for the query.
  void start();
  /// As RunningQuery's.
  std::optional<Batch> next() { return root_->next(); }

  /// Stops the query on every node that still answers, and waits for that. The rest need it.
  void finish() noexcept;
  QueryProfile profile() const;
  /// After it has failed with NodeLost, the backends to go on without.
  std::set<std::string> suspects() const;

 private:
  /// A backend other than this node.
  struct Peer {
    std::shared_ptr<OutgoingChannel> channel;
    bool hasPlan = false;
    bool isLost = false;
  };

  /// Runs a step with it, and notes if it is lost. Steps with different peers may overlap.
  void talkTo(Peer& peer, const std::function<void(Channel&)>& step);
  void admit();

  QueryHost& host_;
  Cancellation& cancellation_;
  const StartQuery start_;
  std::map<std::string, Peer> peers_;
  std::optional<QueryHost::Guest> guest_;
  std::unique_ptr<RunningQuery> root_;

  bool isFinished_ = false;
  uint64_t wallNanoseconds_ = 0;
  /// By the nodes' addresses.
  std::map<std::string, Report> reports_;
};

}  // namespace tarn::cluster
