// Sets of unsigned 64-bit integers. A BITMAP value is the portable 64-bit Roaring format
// (github.com/RoaringBitmap/RoaringFormatSpec), which tables store and other engines read.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace roaring::api {
struct roaring64_bitmap_s;
}

namespace tarn {

class Bitmap {
 public:
  enum class Operation : uint8_t { Or, And, Xor, AndNot };

  Bitmap();
  /// Throws a data error for bytes that are not a bitmap.
  explicit Bitmap(std::string_view bytes);

  /// Replaces `bytes` with the set of one number. Rows make such sets, so they skip the library.
  static void writeOne(uint64_t number, std::string& bytes);

  /// Adds the numbers of a BITMAP value.
  void addAll(std::string_view bytes);
  void add(uint64_t number);
  void apply(Operation operation, const Bitmap& other);

  bool contains(uint64_t number) const;
  uint64_t count() const;
  /// These two require a number in the set.
  uint64_t least() const;
  uint64_t greatest() const;
  /// Ascending.
  std::vector<uint64_t> numbers() const;

  /// Replaces `bytes`.
  void write(std::string& bytes);

 private:
  using Set = roaring::api::roaring64_bitmap_s;

  std::unique_ptr<Set, void (*)(Set*)> set_;
};

}  // namespace tarn
