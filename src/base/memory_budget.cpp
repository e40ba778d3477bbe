#include "base/memory_budget.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace tarn {

const MemoryBudget* MemoryBudget::acquire(size_t bytes) {
  size_t before = reserved();
  do {
    if (bytes > limit_ - before) {
      return this;
    }
  } while (!reserved_.compare_exchange_weak(before, before + bytes, std::memory_order_relaxed));

  if (const MemoryBudget* refuser = parent_ != nullptr ? parent_->acquire(bytes) : nullptr) {
    reserved_.fetch_sub(bytes, std::memory_order_relaxed);
    return refuser;
  }
  size_t highest = peak();
  while (highest < before + bytes &&
         !peak_.compare_exchange_weak(highest, before + bytes, std::memory_order_relaxed)) {
  }
  return nullptr;
}

void MemoryBudget::release(size_t bytes) {
  for (MemoryBudget* budget = this; budget != nullptr; budget = budget->parent_) {
    budget->reserved_.fetch_sub(bytes, std::memory_order_relaxed);
  }
}

MemoryReservation::MemoryReservation(MemoryReservation&& other) noexcept
    : budget_(other.budget_), purpose_(other.purpose_), bytes_(std::exchange(other.bytes_, 0)) {}

MemoryReservation& MemoryReservation::operator=(MemoryReservation&& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(purpose_, other.purpose_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

void MemoryReservation::resize(size_t bytes) {
  while (const MemoryBudget* refuser = change(bytes)) {
    const size_t needed = bytes - bytes_;
    const size_t lacking = needed - std::min(needed, refuser->limit() - refuser->reserved());
    if (refuser->cache_ != nullptr && needed <= refuser->limit() &&
        (lacking == 0 || refuser->cache_->giveBack(lacking))) {
      continue;
    }
    throwError(ErrorKind::Resource, ErrorCode::OutOfMemory,
               "Out of memory: {} needs {} more, and {} of the {} that {} allows is in use",
               purpose_, formatBytes(bytes - bytes_), formatBytes(refuser->reserved()),
               formatBytes(refuser->limit()), refuser->name_);
  }
}

const MemoryBudget* MemoryReservation::change(size_t bytes) {
  if (bytes < bytes_) {
    budget_->release(bytes_ - bytes);
  } else if (bytes > bytes_) {
    if (const MemoryBudget* refuser = budget_->acquire(bytes - bytes_)) {
      return refuser;
    }
  }
  bytes_ = bytes;
  return nullptr;
}

std::string formatBytes(uint64_t bytes) {
  constexpr std::array kUnits = {"B", "KB", "MB", "GB", "TB"};
  constexpr double kStep = 1024;
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= kStep && unit + 1 < kUnits.size(); ++unit) {
    amount /= kStep;
  }
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, kUnits[unit]);
}

}  // namespace tarn
