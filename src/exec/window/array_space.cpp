#include "exec/window/array_space.h"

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
    return Buffer::zeroed(bytes);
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
