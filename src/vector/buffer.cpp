#include "vector/buffer.h"

#include <atomic>

namespace tarn {

Buffer::Buffer(size_t size) : size_(size) {
  struct alignas(kAlignment) Block {
    std::byte bytes[kAlignment];  // NOLINT(*-avoid-c-arrays)
  };
  // One allocation holds both the bytes and their reference count.
  const size_t blocks = (size + kPadding + sizeof(Block) - 1) / sizeof(Block);
  auto memory = std::make_shared_for_overwrite<Block[]>(blocks);  // NOLINT(*-avoid-c-arrays)
  data_ = reinterpret_cast<std::byte*>(memory.get());
  owner_ = std::move(memory);
}

bool Buffer::isUnique() const {
  const bool unique = owner_.use_count() == 1;
  // Orders the caller's writes after the reads of whichever thread let go last.
  std::atomic_thread_fence(std::memory_order_acquire);
  return unique;
}

}  // namespace tarn
