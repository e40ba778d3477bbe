#include "app/allocator.h"

#include <chrono>

#include <malloc.h>
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
// It defines the program's operator new and operator delete.
#include <mimalloc-new-delete.h>
#endif

#include "base/sleep.h"

namespace tarn {

#ifdef MIMALLOC_NEW_DELETE_H
/// A query frees and takes the same amounts again and again, and to fault a page back in costs more
/// than to fill it. So freed pages stay with the process for up to this long.
constexpr std::chrono::milliseconds kPurgeDelay{3000};

void tuneAllocator() {
  mi_option_set_default(mi_option_purge_delay, kPurgeDelay.count());
}

std::jthread startPurging() {
  // A negative delay would turn off mi_collect() too.
  mi_option_set_default(mi_option_purge_delay,
                        std::chrono::milliseconds(std::chrono::hours(1)).count());
  return std::jthread([](const std::stop_token& stop) {
    // mi_collect() does nothing on a thread that mimalloc has not met.
    mi_thread_init();
    while (sleepUnlessStopped(stop, kPurgeDelay)) {
      mi_collect(/*force=*/true);
    }
  });
}
#else
void tuneAllocator() {}

std::jthread startPurging() {
  return {};
}
#endif

void keepFreedBlocks() {
  constexpr int kLargestKeptBlock = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestKeptBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestKeptBlock);
}

}  // namespace tarn
