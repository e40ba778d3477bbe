#include "function/murmur.h"

#include <bit>

namespace tarn {
namespace {

/// Removes up to one word from the front. Missing bytes are zero.
template <typename Word>
Word takeWord(std::string_view& bytes) {
  Word word = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&word), sizeof(word)));
  return word;
}

}  // namespace

uint32_t murmur32(std::string_view bytes, uint32_t seed) {
  const auto scramble = [](uint32_t word) { return std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593; };
  const auto size = static_cast<uint32_t>(bytes.size());
  uint32_t hash = seed;
  while (bytes.size() >= sizeof(uint32_t)) {
    hash = (std::rotl(hash ^ scramble(takeWord<uint32_t>(bytes)), 13) * 5) + 0xe6546b64;
  }
  hash ^= scramble(takeWord<uint32_t>(bytes)) ^ size;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return hash ^ (hash >> 16);
}

uint64_t murmur64(std::string_view bytes, uint64_t seed) {
  const auto scramble = [](uint64_t word) {
    return std::rotl(word * 0x87c37b91114253d5, 31) * 0x4cf5ad432745937f;
  };
  const uint64_t size = bytes.size();
  uint64_t hash = seed;
  while (bytes.size() >= sizeof(uint64_t)) {
    hash = (std::rotl(hash ^ scramble(takeWord<uint64_t>(bytes)), 27) * 5) + 0x52dce729;
  }
  hash ^= scramble(takeWord<uint64_t>(bytes)) ^ size;
  hash = (hash ^ (hash >> 33)) * 0xff51afd7ed558ccd;
  hash = (hash ^ (hash >> 33)) * 0xc4ceb9fe1a85ec53;
  return hash ^ (hash >> 33);
}

}  // namespace tarn
