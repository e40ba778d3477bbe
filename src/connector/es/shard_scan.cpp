#include "connector/es/shard_scan.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <ranges>
#include <utility>

#include "base/serialization.h"
#include "catalog/listed_splits.h"
#include "connector/es/hit_reader.h"
#include "connector/es/query.h"
#include "connector/es/search.h"

namespace tarn::es {
namespace {

/// For how long the server keeps a context between two pages, as for a client that reads slowly.
constexpr std::string_view kKeepAlive = "10m";
/// An answer, simdjson's index of it and the strings taken from it.
constexpr size_t kMemoryPerAnswerByte = 4;
/// A shard's size is not known, and they are alike.
constexpr uint64_t kNominalShardBytes = uint64_t{256} << 20;

/// Leads a shard's first request to a node that holds it, or else to the catalog's hosts.
/// Thread-safe.
class Router {
 public:
  Router(Endpoint endpoint, NodeAddresses nodes)
      : client_(std::move(endpoint)), nodes_(std::move(nodes)) {}

  const Client& client() const { return client_; }

  Reply begin(const Shard& shard, const Search& search) {
    if (const std::optional<std::string> address = addressOf(shard.node)) {
      // Only this cluster knows the node's id, whoever else may listen at the address.
      const Request request = requestFor(shard, search, "|_only_nodes:" + shard.node);
      try {
        if (Reply reply = client_.sendTo(*address, request); reply.answer.isSuccess()) {
          return reply;
        }
        avoid(shard.node);
      } catch (const Error&) {
        avoid(shard.node);
      }
    }
    return client_.send(requestFor(shard, search, ""));
  }

 private:
  static Request requestFor(const Shard& shard, const Search& search, std::string_view nodes) {
    const bool scrolls = search.kind() == SearchKind::Scroll;
    return {.method = "POST",
            .path = fmt::format("/{}/_search?allow_partial_search_results=false&preference={}{}{}",
                                escapeForUrl(shard.index),
                                escapeForUrl(fmt::format("_shards:{}{}", shard.number, nodes)),
                                scrolls ? "&scroll=" : "", scrolls ? kKeepAlive : ""),
            .body = search.body(),
            .holdsContext = scrolls};
  }

  std::optional<std::string> addressOf(const std::string& node) {
    const std::scoped_lock lock(mutex_);
    const auto found = nodes_.find(node);
    return found == nodes_.end() ? std::nullopt : std::optional(found->second);
  }

  void avoid(const std::string& node) {
    const std::scoped_lock lock(mutex_);
    nodes_.erase(node);
  }

  Client client_;
  std::mutex mutex_;
  NodeAddresses nodes_;
};

class ShardScanner final : public Scanner {
 public:
  ShardScanner(Router& router, const Shard& shard, Search search, std::optional<uint64_t> limit,
               const ScanEnvironment& environment)
      : router_(router),
        shard_(shard),
        search_(std::move(search)),
        limit_(limit.value_or(UINT64_MAX)),
        environment_(environment),
        reader_(search_, environment.settings.timeZone),
        memory_(environment.memory, "a page of Elasticsearch's hits") {}

  ~ShardScanner() override {
    if (!progress_.scrollId.empty()) {
      router_.client().notify(
          address_, {.method = "DELETE",
                     .path = "/_search/scroll",
                     .body = fmt::format(R"({{"scroll_id":{}}})", jsonString(progress_.scrollId))});
    }
  }

  ScanStep next() override {
    if (address_.empty()) {
      return search_.isFutile() ? ScanStep(ScanEnd()) : firstPage();
    }
    const uint64_t wanted = std::min(limit_, progress_.total.value_or(0));
    if (given_ >= wanted || search_.kind() == SearchKind::OnePage) {
      return ScanEnd();
    }
    if (search_.kind() == SearchKind::Scroll) {
      return nextPage();
    }
    const uint64_t rows = std::min(wanted - given_, environment_.settings.batchSize);
    given_ += rows;
    return Batch{.rows = rows};
  }

 private:
  Batch firstPage() {
    environment_.counters.add(search_.kind() == SearchKind::Count ? "shards counted"
                              : search_.readsSource()             ? "shards read from _source"
                                                                  : "shards read from doc values",
                              1);
    Batch batch = fetch([&] { return router_.begin(shard_, search_); });
    if (search_.kind() != SearchKind::OnePage && !progress_.total) {
      fail("the answer does not say how many documents were found");
    }
    return batch;
  }

  /// It is never asked for again, as the scroll may have moved on.
  Batch nextPage() {
    const Request request{.method = "POST",
                          .path = "/_search/scroll",
                          .body = fmt::format(R"({{"scroll":"{}","scroll_id":{}}})", kKeepAlive,
                                              jsonString(progress_.scrollId))};
    Batch batch = fetch([&] { return router_.client().sendTo(address_, request); });
    if (batch.rows == 0) {
      fail(fmt::format("the search ended after {} of its {} documents", given_,
                       progress_.total.value_or(0)));
    }
    return batch;
  }

  Batch fetch(auto send) {
    uint64_t waiting = 0;
    Reply reply = [&] {
      const ScopedTimer timer(waiting);
      return send();
    }();
    address_ = reply.address;
    Counters& counters = environment_.counters;
    counters.add("search requests", 1);
    counters.add("search wait", waiting, CounterUnit::Nanoseconds);
    counters.add("bytes of hits", reply.answer.body.size(), CounterUnit::Bytes);
    return decode(router_.client().bodyOf(std::move(reply)));
  }

  Batch decode(std::string answer) {
    const size_t bytes = answer.size();
    uint64_t decoding = 0;
    Batch batch;
    try {
      const ScopedTimer timer(decoding);
      batch = reader_.read(std::move(answer), progress_);
    } catch (const Error& error) {
      throw error.within(place());
    }
    // Only now, as a refusal must not come before the context's name is known.
    memory_.resize(bytes * kMemoryPerAnswerByte);
    given_ += batch.rows;
    environment_.counters.add("documents", batch.rows);
    environment_.counters.add("hit decoding", decoding, CounterUnit::Nanoseconds);
    return batch;
  }

  std::string place() const {
    return fmt::format("Elasticsearch catalog '{}', shard {} of index '{}'",
                       router_.client().endpoint().catalog, shard_.number, shard_.index);
  }

  [[noreturn]] void fail(std::string_view complaint) const {
    throwError(ErrorKind::External, ErrorCode::General, "{}: {}", place(), complaint);
  }

  Router& router_;
  const Shard& shard_;
  Search search_;
  uint64_t limit_;
  const ScanEnvironment& environment_;
  HitReader reader_;
  MemoryReservation memory_;
  /// Who answers this search; empty before it begins.
  std::string address_;
  SearchProgress progress_;
  uint64_t given_ = 0;
};

class ShardScan final : public TableScan {
 public:
  ShardScan(TableHandle handle, ScanState state)
      : handle_(std::move(handle)),
        state_(std::move(state)),
        router_(state_.endpoint, state_.nodes) {}

  ScanTraits traits() const override { return {.blocks = true}; }

  std::unique_ptr<SplitSource> listSplits() override {
    std::deque<Split> splits;
    for (size_t shard = 0; shard < state_.shards.shards.size(); ++shard) {
      splits.push_back({serialize(shard)});
    }
    return listedSplits(std::move(splits));
  }

  std::unique_ptr<Scanner> open(const Split& split, const ScanEnvironment& environment) override {
    const auto& [shards, filters] = state_.shards;
    const Shard& shard = shards.at(deserialize<size_t>(split.state));
    const auto filter = filters.find(shard.index);
    Search search(handle_, state_.layout->layouts.at(state_.layout->layoutOf.at(shard.index)),
                  state_.switches, environment.settings,
                  environment.filters.arrivedFilters(handle_.table.schema),
                  filter == filters.end() ? "" : filter->second);
    return std::make_unique<ShardScanner>(router_, shard, std::move(search), handle_.limit,
                                          environment);
  }

 private:
  TableHandle handle_;
  ScanState state_;
  Router router_;
};

class ShardSource final : public ScanSource {
 public:
  std::unique_ptr<TableScan> scan(const TableHandle& handle) const override {
    return std::make_unique<ShardScan>(handle, deserialize<ScanState>(handle.table.state));
  }

  std::optional<ScanDivision> divide(const TableHandle& handle,
                                     const SharedFolders& /*shared*/) const override {
    const auto state = deserialize<ScanState>(handle.table.state);
    ScanDivision division;
    for (uint64_t shard = 0; shard < state.shards.shards.size(); ++shard) {
      division.entries.push_back(
          {.part = {.unit = shard}, .identity = shard, .bytes = kNominalShardBytes});
    }
    return division;
  }

  std::unique_ptr<TableScan> scanParts(const TableHandle& handle,
                                       std::span<const ScanPart> parts) const override {
    auto state = deserialize<ScanState>(handle.table.state);
    const std::vector<Shard> all = std::exchange(state.shards.shards, {});
    for (const ScanPart& part : parts) {
      state.shards.shards.push_back(all.at(part.unit));
    }
    return std::make_unique<ShardScan>(handle, std::move(state));
  }
};

}  // namespace

std::shared_ptr<const ScanSource> makeShardSource() {
  return std::make_shared<ShardSource>();
}

}  // namespace tarn::es
