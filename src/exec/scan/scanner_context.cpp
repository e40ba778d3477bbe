#include "exec/scan/scanner_context.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/work_scope.h"
#include "exec/scan/scan_progress.h"

namespace tarn {
namespace {

/// While somebody watches the progress, each split that is read has so many more listed.
constexpr size_t kSplitsListedAhead = 256;
/// A scan with yet more has no share to show until it nears its end.
constexpr size_t kMaxSplitsAhead = 20000;

}  // namespace

/// Reads one split after another, with one filter chain that keeps what it has learnt.
class ScannerContext::Lane final : public ScanReader {
 public:
  explicit Lane(std::shared_ptr<ScannerContext> context)
      : context_(std::move(context)),
        query_(*context_->query_),
        filters_(context_->description_.handle->predicates, context_->description_.runtimeFilters,
                 query_.settings()),
        environment_{.settings = query_.settings(),
                     .filters = filters_,
                     .memory = query_.memory(),
                     .io = *context_,
                     .cancellation = context_->cancellation_,
                     .counters = profile_.counters} {}

  ~Lane() override {
    scanner_ = nullptr;
    filters_.report(profile_.counters);
    context_->traffic_.moveInto(profile_.counters);
    query_.record(context_->description_.node, profile_);
  }

  SourceStep next() override {
    const TrafficScope traffic(&context_->traffic_);
    if (scanner_ == nullptr) {
      auto claim = context_->claimSplit();
      if (const auto* wait = std::get_if<EventPtr>(&claim)) {
        return *wait;
      }
      if (std::holds_alternative<EndOfRows>(claim)) {
        return EndOfRows();
      }
      unsettled_ = true;
      weight_ = std::get<WeighedSplit>(claim).weight;
      scanner_ = context_->scan_->open(std::get<WeighedSplit>(claim).split, environment_);
    }
    return std::visit(
        Overloaded{[](ScanWait wait) -> SourceStep { return std::move(wait.until); },
                   [this](Batch batch) -> SourceStep {
                     settle({});
                     query_.progress()->addRows(batch.rows);
                     return batch;
                   },
                   [this](ScanSubdivide parts) { return endSplit(std::move(parts.splits)); },
                   [this](ScanEnd) { return endSplit({}); }},
        scanner_->next());
  }

  uint64_t unit() const override { return scanner_->unit(); }

 private:
  void settle(std::vector<Split> parts) {
    check(unsettled_ || parts.empty(), "a scanner subdivided its split after giving rows");
    if (std::exchange(unsettled_, false)) {
      context_->settle(std::move(parts), weight_);
    }
  }

  SourceStep endSplit(std::vector<Split> parts) {
    const double read = parts.empty() ? weight_ : 0;
    settle(std::move(parts));
    context_->noteRead(read);
    scanner_ = nullptr;
    return Batch();
  }

  std::shared_ptr<ScannerContext> context_;
  QueryContext& query_;
  FilterChain filters_;
  NodeProfile profile_;
  ScanEnvironment environment_;
  std::unique_ptr<Scanner> scanner_;
  double weight_ = 0;
  bool unsettled_ = false;
};

class ScannerContext::QueueReader final : public ScanReader {
 public:
  explicit QueueReader(std::shared_ptr<ScannerContext> context) : context_(std::move(context)) {}

  SourceStep next() override {
    SourceStep step = context_->queue_.pop();
    // A failure closes the queue, and must not pass for the end of the rows.
    context_->cancellation_.throwIfCancelled();
    return step;
  }

  uint64_t unit() const override { throwInternal("a scan's queue mixes the batches of its units"); }

 private:
  std::shared_ptr<ScannerContext> context_;
};

ScannerContext::ScannerContext(std::shared_ptr<QueryContext> query, ScannerScheduler& scheduler,
                               std::unique_ptr<TableScan> scan, ScanDescription description)
    : query_(std::move(query)),
      scheduler_(scheduler),
      scan_(std::move(scan)),
      description_(std::move(description)),
      queue_(kQueueBytes, {query_->memory(), "a scan's queue"}) {}

std::unique_ptr<ScanReader> ScannerContext::openReader() {
  std::call_once(started_, [this] { start(); });
  if (scan_->traits().blocks) {
    return std::make_unique<QueueReader>(shared_from_this());
  }
  return std::make_unique<Lane>(shared_from_this());
}

void ScannerContext::start() {
  query_->cancellation().event().subscribe([weak = weak_from_this()] {
    if (const auto self = weak.lock()) {
      self->stop();
    }
  });
  if (scan_->traits().blocks) {
    // Half the threads at most, so that a stalled source does not hold up all others.
    const size_t lanes = std::max<size_t>(scheduler_.threadCount() / 2, 1);
    fillingLanes_ = lanes;
    for (size_t i = 0; i < lanes; ++i) {
      schedule(std::make_shared<Lane>(shared_from_this()));
    }
  }
}

void ScannerContext::stop() {
  cancellation_.interrupt();
  queue_.close();
  parking_.wakeAll();
}

void ScannerContext::fail(const Error& error) {
  // What a scanner throws after it was told to stop is of no interest.
  if (!cancellation_.cancelled()) {
    query_->cancellation().cancel(error);
  }
}

EventPtr ScannerContext::submit(std::function<void()> job) {
  auto done = std::make_shared<Event>();
  scheduler_.submit(this, [self = shared_from_this(), job = std::move(job), done]() mutable {
    try {
      if (!self->cancellation_.cancelled()) {
        const WorkScope work(self->cancellation_);
        const TrafficScope traffic(&self->traffic_);
        job();
      }
    } catch (...) {
      self->fail(Error::current());
    }
    // What the job holds may be reserved from the query, which `self` keeps alive.
    job = nullptr;
    done->signal();
  });
  return done;
}

bool ScannerContext::listSplit() {
  if (listed_) {
    return false;
  }
  if (listing_ == nullptr) {
    listing_ = scan_->listSplits();
  }
  std::optional<Split> listed = listing_->next();
  listed_ = !listed;
  if (listed) {
    parts_.push_back({*std::move(listed)});
    ++listedSplits_;
  }
  return !listed_;
}

std::variant<ScannerContext::WeighedSplit, EventPtr, EndOfRows> ScannerContext::claimSplit() {
  std::unique_lock lock(mutex_);
  if (!parts_.empty() || listSplit()) {
    WeighedSplit split = std::move(parts_.front());
    parts_.pop_front();
    ++unsettled_;
    return split;
  }
  if (unsettled_ == 0 && !mayBorrow_) {
    return EndOfRows();
  }
  if (settled_ == nullptr) {
    settled_ = std::make_shared<Event>();
  }
  EventPtr settled = settled_;
  if (unsettled_ == 0) {
    // The answer settles like a split that subdivides.
    ++unsettled_;
    lock.unlock();
    borrow();
  }
  return settled;
}

void ScannerContext::borrow() {
  description_.borrow([self = shared_from_this()](std::vector<Split> splits) {
    NodeProfile borrowed;
    borrowed.counters.add("splits taken over", splits.size());
    self->query_->record(self->description_.node, borrowed);
    if (splits.empty()) {
      const std::scoped_lock lock(self->mutex_);
      self->mayBorrow_ = false;
    }
    self->settle(std::move(splits), 0);
  });
}

std::vector<Split> ScannerContext::lend() {
  // Less than half, as the other node has none of it in its caches.
  constexpr size_t kLentPart = 3;
  const std::scoped_lock lock(mutex_);
  while (!cancellation_.cancelled() && listSplit()) {
  }
  const size_t count = cancellation_.cancelled() ? 0 : (parts_.size() + 1) / kLentPart;
  std::vector<Split> lent;
  for (WeighedSplit& part : parts_ | std::views::drop(parts_.size() - count)) {
    lent.push_back(std::move(part.split));
  }
  parts_.resize(parts_.size() - count);
  return lent;
}

void ScannerContext::noteRead(double weight) {
  ScanProgress& progress = *query_->progress();
  const std::scoped_lock lock(mutex_);
  readWeight_ += weight;
  if (!progress.isWatched()) {
    return;
  }
  for (size_t ahead = 0;
       ahead < kSplitsListedAhead && parts_.size() < kMaxSplitsAhead && listSplit(); ++ahead) {
  }
  const auto total = static_cast<double>(std::max<size_t>(listedSplits_, 1));
  progress.advance(description_.handle->table.name,
                   listed_ ? std::optional(readWeight_ / total) : std::nullopt);
}

void ScannerContext::settle(std::vector<Split> parts, double weight) {
  EventPtr settled;
  {
    const std::scoped_lock lock(mutex_);
    for (Split& part : parts | std::views::reverse) {
      parts_.push_front({std::move(part), weight / static_cast<double>(parts.size())});
    }
    --unsettled_;
    settled.swap(settled_);
  }
  if (settled) {
    settled->signal();
  }
}

void ScannerContext::schedule(std::shared_ptr<Lane> lane) {
  scheduler_.submit(this, [self = shared_from_this(), lane = std::move(lane)]() mutable {
    try {
      const WorkScope work(self->cancellation_);
      self->advance(std::move(lane));
    } catch (...) {
      self->fail(Error::current());
    }
  });
}

void ScannerContext::advance(std::shared_ptr<Lane> lane) {
  if (cancellation_.cancelled()) {
    return;
  }
  SourceStep step = lane->next();
  if (std::holds_alternative<EndOfRows>(step)) {
    lane = nullptr;
    if (--fillingLanes_ == 0) {
      queue_.close();
    }
    return;
  }
  EventPtr wait;
  if (auto* batch = std::get_if<Batch>(&step)) {
    wait = batch->rows > 0 ? queue_.push(std::move(*batch)) : nullptr;
  } else {
    wait = std::get<EventPtr>(step);
  }
  if (wait) {
    parking_.park(wait, [this, lane = std::move(lane)] { schedule(lane); });
  } else {
    schedule(std::move(lane));
  }
}

}  // namespace tarn
