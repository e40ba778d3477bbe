#include "exec/join/join_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/work_scope.h"
#include "exec/join/key_coder.h"
#include "vector/hash.h"

namespace tarn {
namespace {

/// A bitmap of the codes that occur, with a running count. A code's rank among them is its place in
/// an array of chain heads. There are no collisions, a miss reads one word, and probes in key order
/// read memory in order. It loses when codes are sparse, as each possible one costs two bits.
class DenseIndex final : public JoinIndex {
 public:
  /// The most possible codes for which it is chosen: so many for each row, and so many besides.
  static constexpr uint64_t kCodesPerRow = 256;
  static constexpr uint64_t kFreeCodes = uint64_t{1} << 18;

  DenseIndex(Buffer buildCodes, uint64_t codeCount, MemoryReservation& memory)
      : JoinIndex(std::move(buildCodes), blocksFor(codeCount) * sizeof(Block), memory),
        codeCount_(codeCount) {
    memory.grow(codes().size() * sizeof(uint32_t));
  }

  size_t jobCount() const override { return 1; }

  void runJob(size_t /*job*/) override {
    auto* blocks = table<Block>();
    forEachCode([=](uint32_t /*row*/, uint64_t code) {
      blocks[code / kBlockCodes].present |= bitOf(code);
    });
    uint32_t distinct = 0;
    for (Block& block : std::span(blocks, blocksFor(codeCount_))) {
      block.before = distinct;
      distinct += std::popcount(block.present);
    }
    // One more, because a miss reads the head after its place.
    heads_ = Buffer::allocate<uint32_t>(distinct + 1);
    auto* heads = heads_.as<uint32_t>();
    forEachStretch(distinct + 1, [=](size_t begin, size_t end) {
      std::fill(heads + begin, heads + end, kNoRow);
    });
    forEachCode([=, this](uint32_t row, uint64_t code) {
      link(row, std::exchange(heads[blocks[code / kBlockCodes].rank(code)], row));
    });
  }

  void find(std::span<const uint64_t> probes, uint32_t* __restrict found) const override {
    const auto* blocks = table<Block>();
    const auto* heads = heads_.as<uint32_t>();
    const uint64_t absent = codeCount_;
    for (size_t i = 0; i < probes.size(); ++i) {
      const uint64_t code = std::min(probes[i], absent);
      const Block block = blocks[code / kBlockCodes];
      const uint32_t present = (block.present >> (code % kBlockCodes)) & 1;
      found[i] = heads[block.rank(code)] | (present - 1);
    }
  }

 private:
  static constexpr uint64_t kBlockCodes = 32;

  static uint32_t bitOf(uint64_t code) { return uint32_t{1} << (code % kBlockCodes); }

  struct Block {
    uint32_t present;
    uint32_t before;

    uint32_t rank(uint64_t code) const {
      return before + std::popcount(present & (bitOf(code) - 1));
    }
  };

  static size_t blocksFor(uint64_t codeCount) { return (codeCount / kBlockCodes) + 1; }

  void forEachCode(auto visit) const {
    forEachStretch(codes().size(), [all = codes(), visit](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        if (all[row] != KeyCoder::kNoMatch) {
          visit(row, all[row]);
        }
      }
    });
  }

  uint64_t codeCount_;
  Buffer heads_;
};

/// Open addressing over the distinct codes, sized once and filled by all workers without locks. A
/// slot holds a chain's head and half of its hash, so a miss rarely looks at a row.
class HashIndex final : public JoinIndex {
 public:
  /// `slots` is a power of two, and more than the codes.
  HashIndex(Buffer buildCodes, size_t slots, MemoryReservation& memory)
      : JoinIndex(std::move(buildCodes), slots * sizeof(Slot), memory), mask_(slots - 1) {}

  size_t jobCount() const override { return (codes().size() + kJobRows - 1) / kJobRows; }

  void runJob(size_t job) override {
    const size_t first = job * kJobRows;
    forEachPrefetched(codes().subspan(first, std::min(kJobRows, codes().size() - first)),
                      [&](size_t i, uint64_t code, uint64_t hash) {
                        if (code != KeyCoder::kNoMatch) {
                          insert(first + i, code, hash);
                        }
                      });
  }

  void find(std::span<const uint64_t> probes, uint32_t* found) const override {
    const auto* slots = table<Slot>();
    const uint64_t* buildCodes = codes().data();
    // First by tag alone, so that the rows' codes are on their way when they are compared.
    forEachPrefetched(probes, [&](size_t i, uint64_t /*code*/, uint64_t hash) {
      size_t place = hash & mask_;
      while (!slots[place].isEmpty() && slots[place].tag != Slot::tagOf(hash)) {
        place = (place + 1) & mask_;
      }
      found[i] = slots[place].head();
    });
    for (size_t i = 0; i < probes.size(); ++i) {
      if (found[i] != kNoRow && buildCodes[found[i]] != probes[i]) [[unlikely]] {
        found[i] = findExactly(probes[i]);
      }
    }
  }

 private:
  static constexpr size_t kJobRows = size_t{1} << 15;
  static constexpr size_t kPrefetchRows = 64;

  struct alignas(8) Slot {
    uint32_t tag;
    /// Zero for an empty slot.
    uint32_t headPlusOne;

    static uint32_t tagOf(uint64_t hash) { return hash >> 32; }
    bool isEmpty() const { return headPlusOne == 0; }
    uint32_t head() const { return headPlusOne - 1; }
  };

  template <typename Visit>
  void forEachPrefetched(std::span<const uint64_t> someCodes, Visit visit) const {
    std::array<uint64_t, kPrefetchRows> hashes{};
    for (size_t start = 0; start < someCodes.size(); start += kPrefetchRows) {
      const size_t count = std::min(kPrefetchRows, someCodes.size() - start);
      for (size_t i = 0; i < count; ++i) {
        hashes[i] = hashWord(someCodes[start + i]);
        __builtin_prefetch(table<Slot>() + (hashes[i] & mask_));
      }
      for (size_t i = 0; i < count; ++i) {
        visit(start + i, someCodes[start + i], hashes[i]);
      }
    }
  }

  bool holds(Slot slot, uint64_t code, uint64_t hash) const {
    return slot.tag == Slot::tagOf(hash) && codes()[slot.head()] == code;
  }

  void insert(uint32_t row, uint64_t code, uint64_t hash) {
    const Slot mine{.tag = Slot::tagOf(hash), .headPlusOne = row + 1};
    for (size_t place = hash & mask_;; place = (place + 1) & mask_) {
      const std::atomic_ref slot(table<Slot>()[place]);
      for (Slot seen = slot.load(std::memory_order_relaxed);
           seen.isEmpty() || holds(seen, code, hash);) {
        if (slot.compare_exchange_weak(seen, mine, std::memory_order_relaxed)) {
          return link(row, seen.head());
        }
      }
    }
  }

  uint32_t findExactly(uint64_t code) const {
    const auto* slots = table<Slot>();
    const uint64_t hash = hashWord(code);
    size_t place = hash & mask_;
    while (!slots[place].isEmpty() && !holds(slots[place], code, hash)) {
      place = (place + 1) & mask_;
    }
    return slots[place].head();
  }

  size_t mask_;
};

}  // namespace

JoinIndex::JoinIndex(Buffer buildCodes, size_t tableBytes, MemoryReservation& memory)
    : codes_(std::move(buildCodes)) {
  memory.grow((codes().size() * sizeof(uint32_t)) + tableBytes);
  links_ = Buffer::allocate<uint32_t>(codes().size());
  table_ = Buffer::allocate(tableBytes);
}

void JoinIndex::clear(size_t share, size_t shares) {
  const auto startOf = [&](size_t part) { return table_.as() + (table_.size() * part / shares); };
  std::fill(startOf(share), startOf(share + 1), std::byte{});
}

std::unique_ptr<JoinIndex> JoinIndex::make(Buffer codes, std::optional<uint64_t> denseCodes,
                                           MemoryReservation& memory) {
  const size_t rows = codes.size() / sizeof(uint64_t);
  if (denseCodes && *denseCodes <= (rows * DenseIndex::kCodesPerRow) + DenseIndex::kFreeCodes) {
    return std::make_unique<DenseIndex>(std::move(codes), *denseCodes, memory);
  }
  return std::make_unique<HashIndex>(std::move(codes), std::bit_ceil((rows + 1) * 2), memory);
}

}  // namespace tarn
