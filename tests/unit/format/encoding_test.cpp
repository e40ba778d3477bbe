// Each of Parquet's encodings is written here in the plainest way, and read at random positions.
#include <random>

#include <gmock/gmock.h>

#include "errors.h"
#include "format/parquet/encoding/delta.h"
#include "format/parquet/encoding/delta_bytes.h"
#include "format/parquet/encoding/dictionary.h"
#include "format/parquet/encoding/kernels.h"
#include "format/parquet/encoding/plain.h"
#include "format/parquet/page_nulls.h"
#include "format/test_bytes.h"

namespace tarn::parquet {
namespace {

using testing::HasSubstr;
using Numbers = std::vector<uint64_t>;

class Encodings : public testing::Test {
 protected:
  uint64_t randomBits(size_t width) { return width == 0 ? 0 : random() >> (64 - width); }

  Numbers randomNumbers(size_t count, size_t width) {
    Numbers numbers(count);
    std::ranges::generate(numbers, [&] { return randomBits(width); });
    return numbers;
  }

  /// Appends repeated and packed runs to `bytes`, and returns their values.
  Numbers appendRuns(size_t width, std::string& bytes) {
    Numbers all;
    while (all.size() < 2000) {
      if (random() % 2 == 0) {
        const Numbers run = randomNumbers(8 * (1 + (random() % 40)), width);
        appendVarint((run.size() / 8 * 2) + 1, bytes);
        appendPacked(run, width, bytes);
        all.append_range(run);
      } else {
        const Numbers run(1 + (random() % 200), randomBits(width));
        appendVarint(run.size() * 2, bytes);
        appendPacked(std::span(run).first(1), width, bytes);
        all.append_range(run);
      }
    }
    return all;
  }

  /// In blocks of four miniblocks of 32, with sums that wrap at the width of T.
  template <typename T>
  static void appendDeltas(const std::vector<T>& values, std::string& bytes) {
    using Unsigned = std::make_unsigned_t<T>;
    for (const uint64_t number : {size_t{128}, size_t{4}, values.size()}) {
      appendVarint(number, bytes);
    }
    appendZigzag(values.front(), bytes);
    for (size_t start = 1; start < values.size(); start += 128) {
      std::vector<T> deltas;
      for (size_t i = start; i < std::min(start + 128, values.size()); ++i) {
        deltas.push_back(static_cast<Unsigned>(values[i]) - static_cast<Unsigned>(values[i - 1]));
      }
      const T least = std::ranges::min(deltas);
      appendZigzag(least, bytes);
      std::string widths(4, '\xff');
      std::string packed;
      for (size_t first = 0; first < deltas.size(); first += 32) {
        Numbers excess(32);
        for (size_t i = first; i < std::min(first + 32, deltas.size()); ++i) {
          excess[i - first] = static_cast<Unsigned>(deltas[i]) - static_cast<Unsigned>(least);
        }
        widths[first / 32] = static_cast<char>(std::bit_width(std::ranges::max(excess)));
        appendPacked(excess, widths[first / 32], packed);
      }
      bytes += widths + packed;
    }
  }

  EncodedValues page(std::string_view bytes, size_t count, uint32_t width) {
    return {toBuffer(bytes), static_cast<uint32_t>(count), width, memory};
  }

  /// Calls `check` with dense and sparse selections that move through `count` positions.
  void forSelections(size_t count, const std::function<void(const Selection&)>& check) {
    for (uint32_t start = 0; start < count;) {
      const uint32_t size = std::min<size_t>(1 + (random() % 400), count - start);
      const uint64_t oneIn = 1 << (random() % 4 * 2);
      std::vector<uint32_t> offsets;
      for (uint32_t offset = 0; offset < size; ++offset) {
        offsets.resize(offsets.size() + (random() % oneIn == 0 ? 1 : 0), offset);
      }
      if (!offsets.empty()) {
        check({.base = start, .offsets = offsets});
      }
      start += size;
    }
  }

  template <typename Stored, typename Expected>
  void expectValues(const ValueDecoderPtr& decoder, const std::vector<Expected>& expected) {
    forSelections(expected.size(), [&](const Selection& positions) {
      const StoredValues stored = decoder->read(positions);
      for (size_t i = 0; i < positions.size(); ++i) {
        if constexpr (std::is_same_v<Stored, StringView>) {
          ASSERT_EQ(stored.values.as<Stored>()[i].view(), expected[positions[i]]);
        } else {
          ASSERT_EQ(stored.values.as<Stored>()[i], static_cast<Stored>(expected[positions[i]]));
        }
      }
    });
  }

  template <typename T>
  void expectDeltas(size_t width) {
    const Numbers numbers = randomNumbers(1 + (random() % 600), width);
    const std::vector<T> values(numbers.begin(), numbers.end());
    std::string bytes;
    appendDeltas(values, bytes);
    expectValues<T>(decodeDeltas(page(bytes, values.size(), sizeof(T))), values);
  }

  std::mt19937_64 random{1};
  MemoryBudget budget{"a test", MemoryBudget::kUnlimited};
  MemoryReservation memory{budget, "a page"};
};

TEST_F(Encodings, BitsUnpackAtEveryWidthAndOffset) {
  for (uint32_t width = 0; width <= 32; ++width) {
    const Numbers values = randomNumbers(300, width);
    std::string bytes;
    appendPacked(values, width, bytes);
    const Buffer packed = toBuffer(bytes);
    for (size_t first = 0; first < 20; ++first) {
      const size_t count = random() % (values.size() - first + 1);
      const Buffer out = Buffer::allocate<uint32_t>(count);
      unpackBits(packed.as<uint8_t>(), width, first, count, out.as<uint32_t>());
      ASSERT_TRUE(std::ranges::equal(std::span(out.as<uint32_t>(), count),
                                     std::span(values).subspan(first, count)))
          << "width " << width << ", from " << first;
    }
  }
}

TEST_F(Encodings, BigEndianNumbersKeepTheirSign) {
  for (uint32_t width = 1; width <= 8; ++width) {
    std::vector<int64_t> values;
    std::string bytes;
    while (values.size() < 37) {
      values.push_back(static_cast<int64_t>(random()) >> (64 - (8 * width)));
      for (uint32_t byte = width; byte-- > 0;) {
        bytes += static_cast<char>(values.back() >> (8 * byte));
      }
    }
    const Buffer out = Buffer::allocate<int64_t>(values.size());
    widenBigEndian(toBuffer(bytes).as<uint8_t>(), width, values.size(), out.as<int64_t>());
    EXPECT_TRUE(std::ranges::equal(std::span(out.as<int64_t>(), values.size()), values)) << width;
  }
}

TEST_F(Encodings, ARangeCheckSeesEveryValueAndNoOther) {
  const Buffer values = Buffer::zeroed<int32_t>(80);
  for (size_t bad = 0; bad < 80; ++bad) {
    values.as<int32_t>()[bad] = bad % 2 == 0 ? -6 : 10;
    for (size_t size = 0; size <= 80; ++size) {
      ASSERT_EQ(allWithin({values.as<int32_t>(), size}, -5, 9), size <= bad);
    }
    values.as<int32_t>()[bad] = bad % 2 == 0 ? -5 : 9;
  }
}

TEST_F(Encodings, DictionaryIndicesOfEveryWidth) {
  for (uint32_t width = 0; width < 32; ++width) {
    std::string bytes(1, static_cast<char>(width));
    const Numbers indices = appendRuns(width, bytes);
    expectValues<uint32_t>(
        decodeDictionaryIndices(page(bytes, indices.size(), 4).bytes, 1U << width), indices);
  }
}

TEST_F(Encodings, NullsAreLocatedAmongTheValues) {
  for (int round = 0; round < 50; ++round) {
    std::string bytes;
    const Numbers present = appendRuns(1, bytes);
    Numbers valuesBefore(present.size() + 1);
    std::partial_sum(present.begin(), present.end(), valuesBefore.begin() + 1);
    PageNulls nulls(bytesOf(toBuffer(bytes)), 1, present.size(), memory);
    ASSERT_EQ(nulls.values(), valuesBefore.back());
    forSelections(present.size(), [&](const Selection& rows) {
      const PageNulls::Located located = nulls.locate(rows);
      const Buffer validity = nulls.validity(rows);
      ASSERT_EQ(!validity, located.values.size() == rows.size());
      size_t found = 0;
      for (size_t i = 0; i < rows.size(); ++i) {
        const bool isPresent = present[rows[i]] == 1;
        for (const Buffer& bitmap : {validity, located.validity}) {
          ASSERT_EQ(!bitmap || bits::test(bitmap.as<uint64_t>(), i), isPresent);
        }
        if (isPresent) {
          ASSERT_EQ(located.values[found++], valuesBefore[rows[i]]);
        }
      }
      ASSERT_EQ(located.values.size(), found);
    });
  }
}

TEST_F(Encodings, PlainNumbersAndBooleans) {
  const Numbers numbers = randomNumbers(3000, 64);
  std::string bytes;
  appendPacked(numbers, 64, bytes);
  expectValues<uint64_t>(decodePlain(page(bytes, 3000, 8), PhysicalType::Int64), numbers);

  const Numbers truths = randomNumbers(2999, 1);
  bytes.clear();
  appendPacked(truths, 1, bytes);
  expectValues<uint8_t>(decodePlain(page(bytes, 2999, 1), PhysicalType::Boolean), truths);
}

TEST_F(Encodings, DeltasOfEveryWidth) {
  for (size_t width = 0; width <= 64; ++width) {
    expectDeltas<int32_t>(width);
    expectDeltas<int64_t>(width);
  }
}

TEST_F(Encodings, StringsInAllThreeEncodings) {
  std::vector<std::string> strings;
  std::vector<int32_t> sizes;
  std::vector<int32_t> prefixSizes;
  std::vector<int32_t> suffixSizes;
  std::string plain;
  std::string joined;
  std::string suffixes;
  for (std::string text; strings.size() < 3000; strings.push_back(text)) {
    text.resize(prefixSizes.emplace_back(random() % (text.size() + 1)));
    const std::string suffix(suffixSizes.emplace_back(random() % 15), 'a' + (random() % 26));
    text += suffix;
    appendPacked(Numbers{text.size()}, 32, plain);
    sizes.push_back(text.size());
    plain += text;
    joined += text;
    suffixes += suffix;
  }
  std::string lengths;
  appendDeltas(sizes, lengths);
  std::string prefixes;
  appendDeltas(prefixSizes, prefixes);
  appendDeltas(suffixSizes, prefixes);

  constexpr PhysicalType kType = PhysicalType::ByteArray;
  expectValues<StringView>(decodePlain(page(plain, 3000, 16), kType), strings);
  expectValues<StringView>(decodeDeltaLengths(page(lengths + joined, 3000, 16)), strings);
  expectValues<StringView>(decodeDeltaPrefixes(page(prefixes + suffixes, 3000, 16), kType),
                           strings);
}

TEST_F(Encodings, CorruptPagesAreErrors) {
  using namespace std::string_view_literals;
  const std::vector<uint32_t> two = {0, 1};
  const auto readingTwo = [&](auto decode) {
    return messageOf([&] { decode()->read({.offsets = two}); });
  };
  const auto indices = [&](std::string_view bytes) {
    return readingTwo([&] { return decodeDictionaryIndices(page(bytes, 2, 4).bytes, 3); });
  };
  const auto plain = [&](std::string_view bytes, PhysicalType type, uint32_t width) {
    return readingTwo([&] { return decodePlain(page(bytes, 2, width), type); });
  };
  EXPECT_EQ(indices("\x02\x04\x02"), "no error");
  EXPECT_THAT(indices("\x02\x04\x03"), HasSubstr("points past the dictionary's 3 entries"));
  EXPECT_THAT(indices("\x02\x02\x01"), HasSubstr("cut short"));
  EXPECT_THAT(indices("\x21\x04\x01"), HasSubstr("over 32 bits"));
  EXPECT_THAT(plain("1234567", PhysicalType::Int32, 4), HasSubstr("cut short"));
  EXPECT_THAT(plain("\0\0\0\0\2\0\0\0a"sv, PhysicalType::ByteArray, 16), HasSubstr("cut short"));
  EXPECT_THAT(readingTwo([&] { return decodeDeltas(page("\x80\x01\x00"sv, 2, 4)); }),
              HasSubstr("impossible size"));
}

}  // namespace
}  // namespace tarn::parquet
