// The 16-byte handle on a string in a column.
//
//   up to 12 bytes:  | size (4) | the bytes, then zeros (12)    |
//   longer:          | size (4) | first 4 bytes | pointer (8)   |
//
// Most comparisons end at the first word, and short strings need no second cache line. A long
// string's bytes belong to someone else, usually a page that the column keeps alive.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tarn {

class StringView {
 public:
  static constexpr uint32_t kInlineSize = 12;
  static constexpr uint32_t kPrefixSize = 4;

  constexpr StringView() = default;

  explicit StringView(std::string_view text) : head_(text.size()) {
    if (text.size() > kInlineSize) {
      head_ |= uint64_t{load<uint32_t>(text.data())} << 32;
      tail_ = std::bit_cast<uint64_t>(text.data());
    } else if (!text.empty()) {
      std::memcpy(reinterpret_cast<char*>(this) + sizeof(uint32_t), text.data(), text.size());
    }
  }

  /// Branch-free, for bytes in a Buffer: 12 bytes must be readable at `data`, whatever `size` is.
  static StringView fromPadded(const char* data, uint32_t size) {
    const Masks& masks = kMasks[size > kInlineSize ? kInlineSize : size];
    const uint64_t rest = load<uint64_t>(data + kPrefixSize) & masks.rest;
    StringView view;
    view.head_ = size | (uint64_t{load<uint32_t>(data) & masks.prefix} << 32);
    view.tail_ = size > kInlineSize ? std::bit_cast<uint64_t>(data) : rest;
    return view;
  }

  uint32_t size() const { return static_cast<uint32_t>(head_); }
  bool isInline() const { return size() <= kInlineSize; }

  /// A short string's bytes lie in this object, so these two are not for temporaries.
  const char* data() const& {
    return isInline() ? reinterpret_cast<const char*>(this) + sizeof(uint32_t)
                      : std::bit_cast<const char*>(tail_);
  }
  std::string_view view() const& { return {data(), size()}; }
  const char* data() && = delete;
  std::string_view view() && = delete;

  /// The two words. For a short string they are its whole identity.
  uint64_t head() const { return head_; }
  uint64_t tail() const { return tail_; }

  friend bool operator==(const StringView& left, const StringView& right) {
    if (left.head_ != right.head_) {
      return false;
    }
    return left.tail_ == right.tail_ ||
           (!left.isInline() && std::memcmp(left.data(), right.data(), left.size()) == 0);
  }

  friend std::strong_ordering operator<=>(const StringView& left, const StringView& right) {
    if (left.prefixKey() != right.prefixKey()) {
      return left.prefixKey() <=> right.prefixKey();
    }
    return left.view() <=> right.view();
  }

 private:
  struct Masks {
    uint32_t prefix;
    uint64_t rest;
  };

  /// For each size, the bits of the prefix and of the rest that hold the string.
  static constexpr auto kMasks = [] {
    std::array<Masks, kInlineSize + 1> masks{};
    for (uint32_t size = 0; size <= kInlineSize; ++size) {
      const auto all = (static_cast<unsigned __int128>(1) << (8 * size)) - 1;
      masks[size] = {.prefix = static_cast<uint32_t>(all),
                     .rest = static_cast<uint64_t>(all >> 32)};
    }
    return masks;
  }();

  template <typename T>
  static T load(const char* data) {
    T word;
    std::memcpy(&word, data, sizeof(word));
    return word;
  }

  uint32_t prefixKey() const { return std::byteswap(static_cast<uint32_t>(head_ >> 32)); }

  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

static_assert(std::endian::native == std::endian::little);

}  // namespace tarn
