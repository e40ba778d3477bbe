#include "function/bitmap.h"

#include <utility>

#include <roaring/roaring64.h>

#include "base/error.h"

namespace tarn {

using namespace roaring::api;

namespace {

/// The format's bytes for one number: one bucket of its high 32 bits, with one array container.
struct [[gnu::packed]] OneNumber {
  uint64_t buckets = 1;
  uint32_t high = 0;
  uint32_t cookie = 12346;
  uint32_t containers = 1;
  uint16_t middle = 0;
  uint16_t countLessOne = 0;
  uint32_t offset = 16;
  uint16_t low = 0;

  static OneNumber of(uint64_t number) {
    return {.high = static_cast<uint32_t>(number >> 32),
            .middle = static_cast<uint16_t>(number >> 16),
            .low = static_cast<uint16_t>(number)};
  }
  uint64_t number() const { return (uint64_t{high} << 32) | (uint64_t{middle} << 16) | low; }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof(*this)}; }
};

}  // namespace

void Bitmap::writeOne(uint64_t number, std::string& bytes) {
  const OneNumber one = OneNumber::of(number);
  bytes = one.bytes();
}

void Bitmap::addAll(std::string_view bytes) {
  OneNumber guess;
  bytes.copy(reinterpret_cast<char*>(&guess), sizeof(guess));
  const OneNumber one = OneNumber::of(guess.number());
  one.bytes() == bytes ? add(one.number()) : apply(Operation::Or, Bitmap(bytes));
}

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
