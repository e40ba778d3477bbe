// Tables store BITMAP and HLL values, so these bytes must read the same in every release.
#include <gmock/gmock.h>

#include "base/error.h"
#include "function/calls.h"
#include "function/murmur.h"

namespace tarn {
namespace {

using namespace std::string_literals;

std::string textOf(std::string_view function, TypeKind kind, const std::string& bytes) {
  return call(function, {columnOf(Value::bytes(kind, bytes))})->valueAt(0).toString();
}

/// {1, 2^32 + 5}, by the portable Roaring specification.
std::string twoNumbers() {
  const auto bucket = [](char high, char low) {
    // The key; a cookie and one container; its key and size less one; its offset; its value.
    return high + "\0\0\0"s + "\x3a\x30\0\0\1\0\0\0"s + "\0\0\0\0"s + "\x10\0\0\0"s + low + '\0';
  };
  return "\2\0\0\0\0\0\0\0"s + bucket(0, 1) + bucket(1, 5);
}

TEST(StoredFormats, ABitmapIsPortableRoaring) {
  EXPECT_EQ(textOf("bitmap_to_string", TypeKind::Bitmap, twoNumbers()), "1,4294967301");
  EXPECT_EQ(
      call("bitmap_from_string", {columnOf(Value::string("4294967301,1"))})->valueAt(0).asBytes(),
      twoNumbers());
}

TEST(StoredFormats, ABitmapOfOneNumberIsWhatTheLibraryWrites) {
  for (const char* number : {"0", "65536", "81985529216486895", "18446744073709551615"}) {
    const std::vector text = {columnOf(Value::string(number))};
    EXPECT_EQ(call("to_bitmap", text)->valueAt(0), call("bitmap_from_string", text)->valueAt(0));
  }
}

TEST(StoredFormats, ASketchIsItsHashesOrItsRegisters) {
  EXPECT_EQ(textOf("hll_cardinality", TypeKind::Hll, "\1"s + "aaaaaaaa" + "bbbbbbbb"), "2");
  // With 100 of 16384 registers filled, linear counting gives 16384 ln(16384 / 16284) = 100.3.
  EXPECT_EQ(
      textOf("hll_cardinality", TypeKind::Hll, "\2"s + std::string(100, 1) + std::string(16284, 0)),
      "100");
  const uint64_t hash = murmur64("tarn", 0x5bd1e995);
  EXPECT_EQ(call("hll_hash", {columnOf(Value::string("tarn"))})->valueAt(0).asBytes(),
            "\1" + std::string(reinterpret_cast<const char*>(&hash), sizeof(hash)));
}

TEST(StoredFormats, MurmurHashesAreThePublishedOnes) {
  EXPECT_EQ(murmur32("The quick brown fox jumps over the lazy dog", 0x9747b28c), 0x2fa826cdU);
  // From Doris's manual.
  EXPECT_EQ(static_cast<int64_t>(murmur64("hello")), -3215607508166160593);
}

TEST(StoredFormats, DamagedBytesAreADataError) {
  const auto isDamaged = testing::ThrowsMessage<Error>(testing::HasSubstr("is damaged"));
  for (size_t size = 0; size < twoNumbers().size(); ++size) {
    EXPECT_THAT([&] { textOf("bitmap_count", TypeKind::Bitmap, twoNumbers().substr(0, size)); },
                isDamaged);
  }
  for (const std::string& bytes : {""s, "\1abc"s, "\2abc"s, "\3"s}) {
    EXPECT_THAT([&] { textOf("hll_cardinality", TypeKind::Hll, bytes); }, isDamaged);
  }
}

}  // namespace
}  // namespace tarn
