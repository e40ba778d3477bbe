#include "format/orc/bloom_filter.h"

#include <algorithm>
#include <bit>

namespace tarn::orc {
namespace {

/// A filter that passes one stranger in a billion has 30.
constexpr uint64_t kMostHashes = 64;

uint64_t foldDown(uint64_t key, int shift) {
  return key ^ static_cast<uint64_t>(static_cast<int64_t>(key) >> shift);
}

uint64_t scramble(uint64_t word) {
  return std::rotl(word * 0x87c3'7b91'1142'53d5, 31) * 0x4cf5'ad43'2745'937f;
}

}  // namespace

uint64_t hashInteger(int64_t number) {
  const auto key = static_cast<uint64_t>(number);
  const uint64_t mixed = foldDown(foldDown(foldDown(~key + (key << 21), 24) * 265, 14) * 21, 28);
  return mixed + (mixed << 31);
}

uint64_t hashText(std::string_view text) {
  constexpr uint64_t kSeed = 104'729;
  const size_t size = text.size();
  uint64_t hash = kSeed;
  for (; text.size() >= sizeof(uint64_t); text.remove_prefix(sizeof(uint64_t))) {
    hash = (std::rotl(hash ^ scramble(loadUnaligned<uint64_t>(text.data())), 27) * 5) + 0x52dc'e729;
  }
  uint64_t tail = 0;
  std::ranges::copy(text, reinterpret_cast<char*>(&tail));
  hash ^= scramble(tail) ^ size;
  hash = (hash ^ (hash >> 33)) * 0xff51'afd7'ed55'8ccd;
  hash = (hash ^ (hash >> 33)) * 0xc4ce'b9fe'1a85'ec53;
  return hash ^ (hash >> 33);
}

bool mayContain(const BloomFilter& filter, uint64_t hash) {
  if (filter.bits.empty() || filter.bits.size() % sizeof(uint64_t) != 0) {
    return true;
  }
  auto combined = static_cast<uint32_t>(hash);
  for (uint64_t i = 0; i < std::min(filter.hashCount, kMostHashes); ++i) {
    combined += hash >> 32;
    const size_t bit = (combined > INT32_MAX ? ~combined : combined) % (filter.bits.size() * 8);
    if (((filter.bits[bit / 8] >> (bit % 8)) & 1) == 0) {
      return false;
    }
  }
  return true;
}

}  // namespace tarn::orc
