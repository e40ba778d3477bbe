#include "base/counters.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/memory_budget.h"

namespace tarn {

void Counters::add(std::string_view name, uint64_t value, CounterUnit unit) {
  const auto found = std::ranges::find(entries, name, &Counter::name);
  if (found == entries.end()) {
    entries.push_back({.name = std::string(name), .unit = unit, .value = value});
  } else {
    found->value += value;
  }
}

void Counters::merge(const Counters& other) {
  for (const Counter& counter : other.entries) {
    add(counter.name, counter.value, counter.unit);
  }
}

uint64_t Counters::get(std::string_view name) const {
  const auto found = std::ranges::find(entries, name, &Counter::name);
  return found == entries.end() ? 0 : found->value;
}

std::string formatCounterValue(uint64_t value, CounterUnit unit) {
  if (unit == CounterUnit::Bytes) {
    return formatBytes(value);
  }
  if (unit == CounterUnit::Nanoseconds) {
    return fmt::format("{:.1f} ms", static_cast<double>(value) / 1e6);
  }
  return fmt::format("{}", fmt::group_digits(value));
}

}  // namespace tarn
