#include "exec/window/array_space.h"

#include "base/work_scope.h"

namespace tarn {
namespace {

constexpr size_t kRestsPerRelease = 8;

}  // namespace

ArraySpace::ArraySpace(QueryContext& context, Place place) : memory_(context.memory(), "a window") {
  if (place == Place::Disk) {
    file_.emplace(context.spillDirectory());
  }
}

Buffer ArraySpace::zeroed(size_t bytes) {
  if (!file_) {
    memory_.grow(bytes);
    Buffer buffer = Buffer::allocate(bytes);
    forEachStretch(
        bytes, [&](size_t begin, size_t end) { std::memset(buffer.as() + begin, 0, end - begin); });
    return buffer;
  }
  mappings_.push_back(file_->map(bytes + Buffer::kPadding));
  return Buffer::adopt(mappings_.back().bytes, bytes);
}

void ArraySpace::rest() {
  if (++rests_ % kRestsPerRelease == 0) {
    std::ranges::for_each(mappings_, &ScratchFile::Mapping::release);
  }
}

}  // namespace tarn
