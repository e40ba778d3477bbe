#include "cluster/query_host.h"

#include <algorithm>
#include <future>
#include <utility>

#include "cluster/row_streams.h"

namespace tarn {
namespace {

using cluster::Command;

Seat seatOf(const std::string& address, const cluster::QueryNodes& nodes) {
  Seat seat{.isFrontend = address == nodes.frontend,
            .backends = static_cast<uint32_t>(nodes.backends.size())};
  if (const auto own = std::ranges::find(nodes.backends, address); own != nodes.backends.end()) {
    seat.backend = own - nodes.backends.begin();
  }
  return seat;
}

/// Call it inside a catch block.
void reportFailure(Channel& channel, std::string_view node) noexcept {
  try {
    cluster::sendFailure(channel, Error::current(), node);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the peer has gone, and knows that itself.
  }
}

}  // namespace

QueryHost::Guest::Guest(QueryHost& host, const cluster::StartQuery& start,
                        Cancellation& cancellation)
    : host_(host),
      id_(start.query),
      puller_(std::make_shared<cluster::RowPuller>(id_, start.nodes, host.transport_)),
      query_(host.executor_.admit(start.plan, start.settings,
                                  seatOf(host.transport_.address(), start.nodes), puller_,
                                  cancellation)) {
  const std::scoped_lock lock(host_.mutex_);
  host_.queries_.emplace(id_, query_->fragments());
  ++host_.queryCount_;
}

QueryHost::Guest::~Guest() {
  {
    const std::scoped_lock lock(host_.mutex_);
    host_.queries_.erase(id_);
  }
  query_ = nullptr;
  --host_.queryCount_;
}

cluster::Report QueryHost::Guest::report() const {
  return {.profile = query_->context()->profile(), .lostSender = puller_->lostSender()};
}

QueryHost::QueryHost(Executor& executor, Transport& transport, Roster& roster)
    : executor_(executor), transport_(transport), roster_(roster) {}

void QueryHost::serve(Channel& channel) {
  try {
    while (true) {
      const auto request = cluster::receive<cluster::Request>(channel);
      if (const auto* start = std::get_if<cluster::StartQuery>(&request)) {
        return serveQuery(*start, channel);
      }
      if (const auto* pull = std::get_if<cluster::PullRows>(&request)) {
        cluster::serveRows(*pull, *fragmentsOf(pull->query), channel);
      } else {
        const auto& [query, scan] = std::get<cluster::BorrowSplits>(request);
        cluster::send(channel, fragmentsOf(query)->lendSplits(scan));
      }
    }
  } catch (...) {
    reportFailure(channel, transport_.address());
  }
}

void QueryHost::serveQuery(const cluster::StartQuery& start, Channel& channel) {
  if (cluster::receive<Command>(channel) == Command::Finish) {
    return cluster::send(channel, cluster::Report());
  }
  if (isDraining_) {
    throwError(ErrorKind::External, ErrorCode::NodeLost,
               "It is stopping, and takes no more queries");
  }
  // It was replaced by a node that others know under another name.
  if (!seatOf(transport_.address(), start.nodes).backend) {
    throwError(ErrorKind::External, ErrorCode::NodeLost, "It is not among the query's backends");
  }
  Cancellation cancellation;
  std::optional<Guest> guest;
  // Meanwhile this thread listens, since the frontend may give up during the wait for memory.
  std::future<void> admission = std::async(std::launch::async, [&] {
    try {
      guest.emplace(*this, start, cancellation);
      cluster::sendBytes(channel, {});
    } catch (...) {
      reportFailure(channel, transport_.address());
    }
  });
  try {
    cluster::receive<Command>(channel);
  } catch (...) {
    cancellation.cancel(
        Error(ErrorKind::External, ErrorCode::NodeLost,
              fmt::format("The query's frontend, {}, has gone", start.nodes.frontend)));
    return;
  }
  admission.wait();
  const cluster::Report report = guest ? guest->report() : cluster::Report();
  guest.reset();
  cluster::send(channel, report);
}

std::shared_ptr<Fragments> QueryHost::fragmentsOf(const std::string& query) {
  const std::scoped_lock lock(mutex_);
  const auto found = queries_.find(query);
  if (found == queries_.end()) {
    throwError(ErrorKind::External, ErrorCode::NodeLost, "The query is no longer running");
  }
  return found->second;
}

}  // namespace tarn
