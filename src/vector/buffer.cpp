#include "vector/buffer.h"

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

}  // namespace tarn
