#include "cluster/row_streams.h"

#include <chrono>
#include <semaphore>
#include <utility>

#include "vector/batch_bytes.h"

namespace tarn::cluster {
namespace {

/// A message costs as much as tens of kilobytes do. So rows wait until they fill one, or this long.
constexpr size_t kMessageBytes = size_t{384} << 10;
constexpr auto kLongestDelay = std::chrono::milliseconds(50);
/// How far a sender may be ahead of all its channels, though each has room for two messages.
constexpr size_t kOutgoingBytes = size_t{8} << 20;

std::vector<SentKeys> encodeKeys(const KeysByFilter& filters) {
  std::vector<SentKeys> sent;
  for (const auto& [filter, source] : filters) {
    sent.emplace_back(filter, source.isWhole,
                      encodeBatch({.columns = {source.keys}, .rows = source.keys->size()}));
  }
  return sent;
}

KeysByFilter decodeKeys(std::span<const SentKeys> sent) {
  KeysByFilter filters;
  for (const auto& [filter, isWhole, bytes] : sent) {
    const Buffer aligned = Buffer::allocate(bytes.size());
    std::ranges::copy(bytes, aligned.as<char>());
    filters[filter] = {.keys = decodeBatch(aligned).columns.front(), .isWhole = isWhole};
  }
  return filters;
}

/// The channel is closed if the inbox is abandoned before this returns, and not after.
void receiveRows(const std::shared_ptr<OutgoingChannel>& channel, Inbox& inbox) {
  const std::shared_ptr<OutgoingChannel> meanwhile(
      std::make_shared<std::shared_ptr<OutgoingChannel>>(channel), channel.get());
  closeOn(inbox.abandoned(), meanwhile);
  for (Buffer bytes = receiveBytes(*channel); bytes.size() > 0; bytes = receiveBytes(*channel)) {
    std::vector<Batch> batches = decodeBatches(bytes);
    MemoryReservation memory(inbox.context().memory(), "an exchange");
    for (const Batch& batch : batches) {
      memory.grow(batch.retainedBytes());
    }
    for (Batch& batch : batches) {
      memory.shrink(batch.retainedBytes());
      if (const EventPtr room = inbox.push(std::move(batch))) {
        room->wait();
      }
    }
  }
}

class RowSender {
 public:
  RowSender(uint32_t exchange, InboxPtr inbox, Channel& channel)
      : exchange_(exchange),
        inbox_(std::move(inbox)),
        channel_(channel),
        memory_(inbox_->context().memory(), "an exchange") {}
  RowSender(const RowSender&) = delete;
  RowSender& operator=(const RowSender&) = delete;
  ~RowSender() { inbox_->abandon(); }

  void run() {
    // The request has been taken.
    sendBytes(channel_, {});
    bool isLate = false;
    for (SourceStep step = inbox_->pop(); !std::holds_alternative<EndOfRows>(step);
         step = inbox_->pop()) {
      if (const auto* batch = std::get_if<Batch>(&step)) {
        add(*batch);
        continue;
      }
      if (isLate) {
        flush();
      }
      isLate = !happensSoon(std::get<EventPtr>(step));
    }
    flush();
    sendBytes(channel_, {});
  }

 private:
  bool happensSoon(const EventPtr& event) {
    if (std::exchange(awaited_, event) != event) {
      event->subscribe([woken = woken_] { woken->release(); });
    }
    return woken_->try_acquire_for(kLongestDelay);
  }

  void add(const Batch& batch) {
    // Its last batch should not make it move.
    message_.reserve(kMessageBytes * 2);
    appendBatch(batch, message_);
    memory_.resize(message_.size());
    rows_ += batch.rows;
    if (message_.size() >= kMessageBytes) {
      flush();
    }
  }

  void flush() {
    if (message_.empty()) {
      return;
    }
    NodeProfile sent;
    sent.counters.add("rows sent", std::exchange(rows_, 0));
    sent.counters.add("bytes sent", message_.size(), CounterUnit::Bytes);
    inbox_->context().record(exchange_, sent);
    sendBytes(channel_, std::exchange(message_, {}));
    memory_.resize(0);
  }

  uint32_t exchange_;
  InboxPtr inbox_;
  Channel& channel_;
  MemoryReservation memory_;
  std::string message_;
  uint64_t rows_ = 0;
  EventPtr awaited_;
  std::shared_ptr<std::counting_semaphore<>> woken_ =
      std::make_shared<std::counting_semaphore<>>(0);
};

}  // namespace

RowPuller::RowPuller(std::string query, QueryNodes nodes, Transport& transport)
    : query_(std::move(query)), nodes_(std::move(nodes)), transport_(transport) {}

void RowPuller::launch(std::move_only_function<void()> job) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(threads_, [](const std::future<void>& thread) {
    return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  // The future keeps the function, which must not keep the query.
  threads_.push_back(std::async(
      std::launch::async, [job = std::move(job)]() mutable { std::exchange(job, nullptr)(); }));
}

void RowPuller::pull(Site site, uint32_t sender, RowsRequest request, InboxPtr inbox) {
  const std::string& address = site == Site::Frontend ? nodes_.frontend : nodes_.backends[sender];
  launch([this, &address, request = std::move(request), inbox = std::move(inbox)]() mutable {
    run(address, std::move(request), *inbox);
  });
}

RowPuller::ChannelPtr RowPuller::channelTo(const std::string& address, Cancellation& cancellation) {
  {
    const std::scoped_lock lock(mutex_);
    if (auto idle = idle_.extract(address)) {
      return std::move(idle.mapped());
    }
  }
  ChannelPtr channel = transport_.connect(address);
  closeOn(cancellation.event(), channel);
  return channel;
}

void RowPuller::ask(Channel& channel, RowsRequest request, QueryContext& context) const {
  PullRows pull{.query = query_,
                .exchange = request.exchange,
                .receiver = request.receiver,
                .filters = encodeKeys(request.filters)};
  NodeProfile sent;
  for (const SentKeys& keys : pull.filters) {
    sent.counters.add("filter bytes sent", keys.bytes.size(), CounterUnit::Bytes);
  }
  context.record(request.exchange, sent);
  send(channel, Request(std::move(pull)));
  receiveBytes(channel);
}

void RowPuller::run(const std::string& address, RowsRequest request, Inbox& inbox) {
  QueryContext& context = inbox.context();
  bool isTaken = false;
  try {
    const ChannelPtr channel = channelTo(address, context.cancellation());
    ask(*channel, std::move(request), context);
    // Only now may it hang up, as the sender's other receivers wait for this request too.
    isTaken = true;
    receiveRows(channel, inbox);
    if (!inbox.abandoned().happened()) {
      keepIdle(address, channel);
    }
    inbox.endSender();
  } catch (...) {
    if (!isTaken || !inbox.abandoned().happened()) {
      fail(address, context);
    }
  }
}

void RowPuller::borrow(std::vector<uint32_t> backends, uint32_t scan,
                       std::shared_ptr<QueryContext> context, TakeSplits take) {
  launch([this, backends = std::move(backends), scan, context = std::move(context),
          take = std::move(take)] {
    std::vector<Split> splits;
    for (auto backend = backends.begin(); backend != backends.end() && splits.empty(); ++backend) {
      const std::string& address = nodes_.backends[*backend];
      try {
        const ChannelPtr channel = channelTo(address, context->cancellation());
        send(*channel, Request(BorrowSplits{query_, scan}));
        splits = receive<std::vector<Split>>(*channel);
        keepIdle(address, channel);
      } catch (...) {
        // That node may have given up splits which never came.
        return fail(address, *context);
      }
    }
    take(std::move(splits));
  });
}

void RowPuller::keepIdle(const std::string& address, ChannelPtr channel) {
  const std::scoped_lock lock(mutex_);
  idle_.emplace(address, std::move(channel));
}

void RowPuller::fail(const std::string& address, QueryContext& context) {
  try {
    throw;
  } catch (const RelayedError& error) {
    context.cancelFromOutside(error);
  } catch (...) {
    const Error error = Error::current();
    if (error.code() == ErrorCode::NodeLost && !context.cancellation().cancelled()) {
      const std::scoped_lock lock(mutex_);
      lostSender_ = address;
    }
    context.cancelFromOutside(error);
  }
}

std::string RowPuller::lostSender() const {
  const std::scoped_lock lock(mutex_);
  return lostSender_;
}

void serveRows(const PullRows& request, Fragments& fragments, Channel& channel) {
  const size_t share = kOutgoingBytes / fragments.context()->seat().backends;
  const InboxPtr inbox =
      Inbox::make(fragments.context(), 1, {std::max(share, 2 * kMessageBytes), kMessageBytes});
  fragments.serve({request.exchange, request.receiver, decodeKeys(request.filters)}, inbox);
  RowSender(request.exchange, inbox, channel).run();
}

}  // namespace tarn::cluster
