// Austin Appleby's MurmurHash3, as Doris's functions give it. Users store these hashes, in bitmaps
// and sketches too, so they never change.
#pragma once

#include <cstdint>
#include <string_view>

namespace tarn {

/// The seed of Doris's 32-bit functions.
inline constexpr uint32_t kMurmurSeed32 = 104'729;

/// The x86 variant.
uint32_t murmur32(std::string_view bytes, uint32_t seed = kMurmurSeed32);

/// Doris's own variant, which is one of the two lanes of the x64 one.
uint64_t murmur64(std::string_view bytes, uint64_t seed = 0);

}  // namespace tarn
