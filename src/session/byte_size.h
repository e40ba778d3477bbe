#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tarn {

/// Reads a size such as "1048576", "512M" or "4 GB". The units, K to T, are powers of 1024.
std::optional<uint64_t> parseByteSize(std::string_view text);

}  // namespace tarn
