#include "function/hyperloglog.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <ranges>

#include "base/error.h"

namespace tarn {
namespace {

constexpr char kSparseTag = 1;
constexpr char kDenseTag = 2;

constexpr int kIndexBits = 14;
constexpr int kRankBits = 64 - kIndexBits;
constexpr size_t kRegisters = size_t{1} << kIndexBits;
constexpr size_t kHashBytes = sizeof(uint64_t);
constexpr size_t kMostSparseBytes = 256 * kHashBytes;

// The two series of Ertl's estimator, which correct for empty and for full registers: "New
// cardinality estimation algorithms for HyperLogLog sketches" (2017), section 4.

double sigma(double share) {
  double sum = share;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    share *= share;
    before = std::exchange(sum, sum + (share * weight));
  }
  return sum;
}

double tau(double share) {
  double sum = 1 - share;
  for (double weight = 0.5, before = -1; sum != before && share > 0; weight /= 2) {
    share = std::sqrt(share);
    before = std::exchange(sum, sum - ((1 - share) * (1 - share) * weight));
  }
  return share > 0 ? sum / 3 : 0;
}

}  // namespace

HyperLogLog HyperLogLog::load(std::string_view bytes) {
  const size_t size = bytes.size() - 1;
  const bool valid =
      bytes.starts_with(kDenseTag)
          ? size == kRegisters
          : bytes.starts_with(kSparseTag) && size <= kMostSparseBytes && size % kHashBytes == 0;
  if (!valid) {
    throwData("An HLL value is damaged");
  }
  HyperLogLog sketch{};
  sketch.data_ = const_cast<char*>(bytes.data() + 1);
  sketch.size_ = size;
  return sketch;
}

void HyperLogLog::save(std::string& out) const {
  out += isDense() ? kDenseTag : kSparseTag;
  out += std::string_view(data_, size_);
}

void HyperLogLog::saveOne(uint64_t hash, std::string& out) {
  out += kSparseTag;
  out.append(reinterpret_cast<const char*>(&hash), kHashBytes);
}

void HyperLogLog::add(uint64_t hash, StringArena& arena) {
  if (isDense()) {
    const int rank = std::countr_zero((hash >> kIndexBits) | (uint64_t{1} << kRankBits)) + 1;
    char& own = data_[hash % kRegisters];
    own = std::max(own, static_cast<char>(rank));
    return;
  }
  const auto indices = std::views::iota(size_t{0}, size_ / kHashBytes);
  const size_t place =
      std::ranges::lower_bound(indices, hash, {}, [this](size_t i) { return hashAt(i); }) -
      indices.begin();
  if (place < indices.size() && hashAt(place) == hash) {
    return;
  }
  if (size_ == kMostSparseBytes) {
    makeDense(arena);
    return add(hash, arena);
  }
  if (size_ == capacity_) {
    capacity_ = std::max<size_t>(size_t{2} * capacity_, 2 * kHashBytes);
    char* larger = arena.allocate(capacity_);
    std::copy_n(std::exchange(data_, larger), size_, larger);
  }
  char* slot = data_ + (place * kHashBytes);
  std::memmove(slot + kHashBytes, slot, data_ + size_ - slot);
  std::memcpy(slot, &hash, kHashBytes);
  size_ += kHashBytes;
}

void HyperLogLog::merge(const HyperLogLog& other, StringArena& arena) {
  if (!other.isDense()) {
    for (size_t i = 0; i < other.size_ / kHashBytes; ++i) {
      add(other.hashAt(i), arena);
    }
    return;
  }
  if (!isDense()) {
    makeDense(arena);
  }
  std::transform(data_, data_ + kRegisters, other.data_, data_,
                 [](char own, char its) { return std::max(own, its); });
}

int64_t HyperLogLog::estimate() const {
  if (!isDense()) {
    return size_ / kHashBytes;
  }
  std::array<double, kRankBits + 2> counts{};
  for (const uint8_t rank : std::string_view(data_, size_)) {
    ++counts[std::min<size_t>(rank, kRankBits + 1)];
  }
  constexpr auto kAll = static_cast<double>(kRegisters);
  double sum = kAll * tau(1 - (counts.back() / kAll));
  for (int rank = kRankBits; rank > 0; --rank) {
    sum = (sum + counts[rank]) / 2;
  }
  sum += kAll * sigma(counts.front() / kAll);
  return std::llround(kAll * kAll / (2 * std::numbers::ln2 * sum));
}

bool HyperLogLog::isDense() const {
  return size_ == kRegisters;
}

uint64_t HyperLogLog::hashAt(size_t index) const {
  uint64_t hash = 0;
  std::memcpy(&hash, data_ + (index * kHashBytes), kHashBytes);
  return hash;
}

void HyperLogLog::makeDense(StringArena& arena) {
  const HyperLogLog sparse = *this;
  data_ = arena.allocate(kRegisters);
  size_ = capacity_ = kRegisters;
  std::fill_n(data_, kRegisters, 0);
  merge(sparse, arena);
}

}  // namespace tarn
