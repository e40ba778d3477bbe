#include "expr/dictionary_cache.h"

#include <algorithm>
#include <utility>

#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr size_t kEntriesPerRow = 2;

}  // namespace

ColumnPtr DictionaryCache::apply(const Column& input, const Compute& compute) {
  if (!input.isDictionary()) {
    return nullptr;
  }
  if (input.base() != entries_) {
    *this = {};
    entries_ = input.base();
  }
  rowsSeen_ += input.size();
  if (!results_ && rowsSeen_ * kEntriesPerRow >= entries_->size()) {
    if (entries_->size() <= kSliceEntries) {
      results_ = compute(entries_);
    } else if (sliceBytes_ <= kMostBytes) {
      computeSlice(compute);
    }
  }
  return results_ ? Column::dictionary(results_, input.size(), input.data(), input.validity())
                  : nullptr;
}

void DictionaryCache::computeSlice(const Compute& compute) {
  const size_t start = slices_.size() * kSliceEntries;
  const size_t count = std::min(kSliceEntries, entries_->size() - start);
  const ColumnPtr slice = detach(compute(take(entries_, sequence(start, count))));
  slices_.push_back(slice);
  sliceBytes_ += slice->retainedBytes();
  if (sliceBytes_ > kMostBytes) {
    slices_.clear();
  } else if (start + count == entries_->size()) {
    results_ = concatenate(slice->type(), std::exchange(slices_, {}));
  }
}

}  // namespace tarn
