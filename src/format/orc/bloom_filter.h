// ORC's Bloom filters: one hash of 64 bits, whose halves make all the others.
#pragma once

#include <cstdint>
#include <string_view>

#include "format/orc/wire.h"

namespace tarn::orc {

/// Thomas Wang's, with the shifts that keep the sign, as Java's writer has it.
uint64_t hashInteger(int64_t number);
/// Hive's cut-down MurmurHash3, with one lane of 64 bits.
uint64_t hashText(std::string_view text);

/// True also for a filter that makes no sense.
bool mayContain(const BloomFilter& filter, uint64_t hash);

}  // namespace tarn::orc
