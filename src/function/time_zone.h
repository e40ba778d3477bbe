// Between instants and the local times of a zone.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace tarn {

/// Times are microseconds since 1970, within DATETIME's years. Not thread-safe.
class LocalClock {
 public:
  /// `zone` is an IANA name or an offset such as "+08:00". Another name is a user error.
  explicit LocalClock(std::string_view zone);
  /// Nothing for such a name.
  static std::optional<LocalClock> find(std::string_view zone);

  bool isUtc() const { return zone_ == nullptr && periods_.front().offset == 0; }

  /// A result may lie up to a day outside DATETIME's years.
  void toLocal(std::span<const int64_t> instants, int64_t* local);
  int64_t toLocal(int64_t instant) { return instant + periodOf(instant).offset; }
  /// A time that occurs twice is its first occurrence. One that a change of offset skips is read
  /// with the offset before the change.
  int64_t toInstant(int64_t local);

  /// Bounds on the local times of all instants from `first` to `last`. Where the offset changes in
  /// between, local time can run backwards, so they are wider than the two ends.
  std::pair<int64_t, int64_t> localBounds(int64_t first, int64_t last);

 private:
  /// Instants from `begin` up to `end` have one offset.
  struct Period {
    int64_t begin;
    int64_t end;
    int64_t offset;
  };

  LocalClock() = default;

  Period periodOf(int64_t instant);

  const std::chrono::time_zone* zone_ = nullptr;
  /// Those looked up so far, in order. The zone database takes a lock and builds a string for each.
  std::vector<Period> periods_;
};

}  // namespace tarn
