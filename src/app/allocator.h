// When freed memory goes back to the system. C++ allocates from mimalloc and C libraries from
// glibc, except under a sanitizer, which brings its own allocator.
#pragma once

#include <thread>

namespace tarn {

/// For every command, before it starts.
void tuneAllocator();

/// For a server: returns freed pages in a thread of its own. mimalloc leaves that to the next
/// thread that comes by, so a statement would stall for a tenth of a second a gigabyte, and an idle
/// server would keep them.
[[nodiscard]] std::jthread startPurging();

/// For a node of a cluster. gRPC takes a block from malloc for each message. By default glibc hands
/// such blocks back at once, and to fault them in again is a third of what an exchange costs.
void keepFreedBlocks();

}  // namespace tarn
