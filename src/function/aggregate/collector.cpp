#include "function/aggregate/collector.h"

#include <bit>
#include <utility>

#include "function/aggregate/arena_bytes.h"
#include "vector/hash.h"
#include "vector/ordered_bytes.h"

namespace tarn::functions {
namespace {

/// A smaller log is not worth condensing.
constexpr size_t kLeastCondensedBytes = 4096;
constexpr size_t kMostKeptBytes = size_t{1} << 30;

/// The columns' ordered bytes, run together for each row.
class RowBytes {
 public:
  explicit RowBytes(Arguments columns) {
    for (const ColumnPtr& column : columns) {
      const ColumnPtr bytes =
          toOrderedBytes(column->isConstant() ? column->base() : column, SignedZeros::Kept);
      columns_.emplace_back(column->isConstant() ? Column::constant(bytes, column->size()) : bytes);
    }
  }

  /// Good until the next call.
  std::string_view operator[](size_t row) {
    if (columns_.size() == 1) {
      return columns_.front()[row].view();
    }
    bytes_.clear();
    for (const Operand<StringView>& column : columns_) {
      bytes_ += column[row].view();
    }
    return bytes_;
  }

 private:
  std::vector<Operand<StringView>> columns_;
  std::string bytes_;
};

/// Remembers some of a batch's rows, which is enough to spare a log most repeats of a few values.
class RecentRows {
 public:
  explicit RecentRows(size_t rows) : slots_(std::bit_ceil(rows)) {}

  /// Returns false only if the group has had the row.
  bool add(uint32_t group, std::string_view bytes) {
    const StringView row(bytes);
    auto& slot = slots_[hashCombine(hashOf(row), group) & (slots_.size() - 1)];
    if (slot == std::pair(group, row)) {
      return false;
    }
    slot = {group, arena_.store(row)};
    return true;
  }

 private:
  std::vector<std::pair<uint32_t, StringView>> slots_;
  StringArena arena_;
};

class CollectingFunction final : public StateFunction<ArenaBytes> {
 public:
  explicit CollectingFunction(Collector collector) : collector_(std::move(collector)) {}

  void update(States states, const uint32_t* groups, const Batch& arguments,
              StringArena& arena) const override {
    const std::vector<ColumnPtr> kept =
        collector_.prepare ? collector_.prepare(arguments) : arguments.columns;
    RowBytes rows(Arguments(kept).first(collector_.columns.size()));
    RowBytes settings(Arguments(kept).subspan(collector_.columns.size()));
    const Buffer validity = collector_.keepsNulls ? Buffer() : jointValidity(kept, arguments.rows);
    RecentRows recent(collector_.ignoresRepeats ? arguments.rows : 0);
    forEachRow<ArenaBytes>(states, groups, validity, arguments.rows,
                           [&](ArenaBytes& log, size_t row) {
                             const std::string_view bytes = rows[row];
                             if (!collector_.ignoresRepeats ||
                                 recent.add(groups == nullptr ? 0 : groups[row], bytes)) {
                               append(log, log.empty() ? settings[row] : "", bytes, arena);
                             }
                           });
  }

  void merge(States states, Rows groups, States partial, StringArena& arena) const override {
    for (size_t i = 0; i < groups.size(); ++i) {
      const ArenaBytes other = partial.at<ArenaBytes>(i);
      append(states.at<ArenaBytes>(groups[i]), other.head(), other.tail(), arena);
    }
  }

  ColumnPtr finish(States states, size_t count) const override {
    return collector_.finish(read(states, count));
  }

 private:
  void append(ArenaBytes& log, std::string_view settings, std::string_view rows,
              StringArena& arena) const {
    if (log.empty()) {
      log.assign(settings, rows, arena);
      return;
    }
    if (collector_.condense && !log.hasRoomFor(rows.size()) &&
        log.capacity() >= kLeastCondensedBytes) {
      condense(log, arena);
    }
    if (log.tail().size() + rows.size() > kMostKeptBytes) [[unlikely]] {
      throwError(ErrorKind::Resource, ErrorCode::OutOfMemory,
                 "An aggregate keeps more than the limit of {} GB for one group. For a percentile, "
                 "percentile_approx needs little",
                 kMostKeptBytes >> 30);
    }
    log.append(rows, arena);
  }

  void condense(ArenaBytes& log, StringArena& arena) const {
    const std::vector<ColumnPtr> fewer =
        collector_.condense(read({.first = reinterpret_cast<std::byte*>(&log)}, 1));
    RowBytes rows(fewer);
    log.assign(log.head(), "", arena);
    for (size_t row = 0; row < fewer.front()->size(); ++row) {
      log.append(rows[row], arena);
    }
    if (!log.hasRoomFor(log.capacity() / 2)) {
      log.reserve(2 * log.capacity(), arena);
    }
  }

  Collected read(States states, size_t count) const {
    Collected collected{.offsets = Buffer::zeroed<uint32_t>(count + 1), .groups = count};
    std::vector<const char*> rows;
    for (size_t group = 0; group < count; ++group) {
      const std::string_view log = states.at<ArenaBytes>(group).tail();
      for (const char* cursor = log.data(); cursor != log.data() + log.size();) {
        rows.push_back(cursor);
        for (const Type& type : collector_.columns) {
          cursor = skipOrderedBytes(type, cursor);
        }
      }
      collected.offsets.as<uint32_t>()[group + 1] = rows.size();
    }
    for (const Type& type : collector_.columns) {
      collected.columns.push_back(readOrderedBytes(type, rows));
    }
    const std::string nulls(collector_.settings.size(), kOrderedNull);
    std::vector<const char*> heads(count);
    for (size_t group = 0; group < count; ++group) {
      const ArenaBytes& log = states.at<ArenaBytes>(group);
      heads[group] = log.empty() ? nulls.data() : log.head().data();
    }
    for (const Type& type : collector_.settings) {
      collected.settings.push_back(readOrderedBytes(type, heads));
    }
    return collected;
  }

  Collector collector_;
};

}  // namespace

Buffer Collected::filled() const {
  return bits::generate(groups, [this](size_t group) { return !(*this)[group].empty(); });
}

ColumnPtr Collected::arrays(size_t column, Buffer validity) const {
  return Column::nested(Type::array(columns[column]->type()), groups, offsets, {columns[column]},
                        std::move(validity));
}

AggregatePtr makeCollector(Collector collector) {
  return std::make_unique<CollectingFunction>(std::move(collector));
}

}  // namespace tarn::functions
