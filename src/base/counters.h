// Named numbers that say what an operator or a scan did.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tarn {

enum class CounterUnit : uint8_t { Count, Bytes, Nanoseconds };

struct Counter {
  std::string name;
  CounterUnit unit = CounterUnit::Count;
  uint64_t value = 0;
};

/// Counters in the order of their first use. Each thread keeps its own, merged when it ends.
/// A name is looked up on every call, so add to it once a split or page, not once a row.
struct Counters {
  std::vector<Counter> entries;

  void add(std::string_view name, uint64_t value, CounterUnit unit = CounterUnit::Count);
  void merge(const Counters& other);
  /// Zero for a name that was never added to.
  uint64_t get(std::string_view name) const;
};

/// The value with its unit, such as "12,345", "1.5 MB" or "3.2 ms".
std::string formatCounterValue(uint64_t value, CounterUnit unit);

/// Adds the nanoseconds of its own lifetime to a total.
class ScopedTimer {
 public:
  explicit ScopedTimer(uint64_t& total) : total_(total) {}
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;
  ~ScopedTimer() { total_ += (std::chrono::steady_clock::now() - start_).count(); }

 private:
  uint64_t& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace tarn
