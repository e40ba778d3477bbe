#include "function/bitmap.h"

#include <utility>

#include <roaring/roaring64.h>

#include "base/error.h"

namespace tarn {

using namespace roaring::api;

Bitmap::Bitmap() : set_(roaring64_bitmap_create(), roaring64_bitmap_free) {}

Bitmap::Bitmap(std::string_view bytes)
    : set_(roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
           roaring64_bitmap_free) {
  const char* reason = "it is cut short";
  if (set_ == nullptr || !roaring64_bitmap_internal_validate(set_.get(), &reason)) {
    throwData("A BITMAP value is damaged: {}", reason);
  }
}

void Bitmap::add(uint64_t number) {
  roaring64_bitmap_add(set_.get(), number);
}

void Bitmap::apply(Operation operation, const Bitmap& other) {
  constexpr std::array kInPlace = {roaring64_bitmap_or_inplace, roaring64_bitmap_and_inplace,
                                   roaring64_bitmap_xor_inplace, roaring64_bitmap_andnot_inplace};
  kInPlace[std::to_underlying(operation)](set_.get(), other.set_.get());
}

bool Bitmap::contains(uint64_t number) const {
  return roaring64_bitmap_contains(set_.get(), number);
}

uint64_t Bitmap::count() const {
  return roaring64_bitmap_get_cardinality(set_.get());
}

uint64_t Bitmap::least() const {
  return roaring64_bitmap_minimum(set_.get());
}

uint64_t Bitmap::greatest() const {
  return roaring64_bitmap_maximum(set_.get());
}

std::vector<uint64_t> Bitmap::numbers() const {
  std::vector<uint64_t> all(count());
  roaring64_bitmap_to_uint64_array(set_.get(), all.data());
  return all;
}

void Bitmap::write(std::string& bytes) {
  roaring64_bitmap_run_optimize(set_.get());
  bytes.resize(roaring64_bitmap_portable_size_in_bytes(set_.get()));
  roaring64_bitmap_portable_serialize(set_.get(), bytes.data());
}

}  // namespace tarn
