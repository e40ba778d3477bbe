// Tarn's Snappy decoder against the reference library, on valid and on damaged blocks.
#include "format/codec/snappy.h"

#include <optional>
#include <random>

#include <gtest/gtest.h>
#include <snappy.h>

#include "format/test_bytes.h"

namespace tarn {
namespace {

/// Stretches of what pages hold: sorted keys, small numbers, words, short periods and noise.
std::string randomPage(std::mt19937_64& random) {
  std::string page;
  const size_t size = random() % (size_t{2} << random() % 17);
  while (page.size() < size) {
    const uint64_t shape = random() % 5;
    const size_t period = 1 + (random() % 20);
    uint64_t key = random() >> random() % 64;
    for (size_t left = random() % 1500; left > 0; --left) {
      key += random() % 3 == 0 ? 1 : 0;
      const uint64_t number = shape == 0 ? key : random() % 5000;
      if (shape <= 1) {
        page.append(reinterpret_cast<const char*>(&number), sizeof(number));
      } else if (shape == 2) {
        page += fmt::format("word{} ", number % 40 * 977);
      } else {
        page += shape == 3 && page.size() >= period ? page[page.size() - period]
                                                    : static_cast<char>(number);
      }
    }
  }
  page.resize(size);
  return page;
}

/// Any valid elements, including the forms that the library's compressor never writes.
std::string randomBlock(std::mt19937_64& random) {
  std::string elements;
  const auto put = [&](uint64_t number, size_t bytes) {
    elements.append(reinterpret_cast<const char*>(&number), bytes);
  };
  size_t size = 0;
  for (size_t left = random() % 2000; left > 0; --left) {
    const uint64_t kind = size == 0 ? 0 : random() % 4;
    const size_t length = kind == 1 ? 4 + (random() % 8) : 1 + (random() % (2U << random() % 6));
    if (kind == 0) {
      const size_t lengthBytes = length > 60 || random() % 9 == 0 ? 1 + (random() % 4) : 0;
      put((lengthBytes == 0 ? length - 1 : 59 + lengthBytes) << 2, 1);
      put(length - 1, lengthBytes);
      std::generate_n(std::back_inserter(elements), length, std::ref(random));
    } else {
      const size_t distance = 1 + (random() % std::min<size_t>(size, (2U << random() % 11) - 1));
      put(kind | (kind == 1 ? (length - 4) << 2 | distance >> 8 << 5 : (length - 1) << 2), 1);
      put(distance, kind == 3 ? 4 : kind);
    }
    size += length;
  }
  std::string block;
  appendVarint(size, block);
  return block + elements;
}

/// It also checks that nothing is written outside the output and its padding.
std::optional<std::string> decode(std::string_view block, size_t size) {
  constexpr size_t kGuard = 256;
  std::string memory(kGuard + size + Buffer::kPadding + kGuard, '#');
  const bool valid = decompressSnappy(bytesOf(toBuffer(block)),
                                      {reinterpret_cast<uint8_t*>(&memory[kGuard]), size});
  const std::string guard(kGuard, '#');
  EXPECT_TRUE(memory.starts_with(guard) && memory.ends_with(guard));
  return valid ? std::optional(memory.substr(kGuard, size)) : std::nullopt;
}

std::optional<std::string> decodeByLibrary(std::string_view block, size_t size) {
  size_t stated = 0;
  std::string text;
  const bool valid = snappy::GetUncompressedLength(block.data(), block.size(), &stated) &&
                     stated == size && snappy::Uncompress(block.data(), block.size(), &text);
  return valid ? std::optional(text) : std::nullopt;
}

TEST(Snappy, DecodesWhatTheLibraryCompresses) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::string page = randomPage(random);
    std::string block;
    snappy::Compress(page.data(), page.size(), &block);
    ASSERT_TRUE(decode(block, page.size()) == page) << "round " << round;
    ASSERT_FALSE(decode(block, page.size() + 1));
  }
}

TEST(Snappy, DecodesEveryFormOfElement) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 1000; ++round) {
    const std::string block = randomBlock(random);
    std::string page;
    ASSERT_TRUE(snappy::Uncompress(block.data(), block.size(), &page));
    ASSERT_TRUE(decode(block, page.size()) == page) << "round " << round;
  }
}

TEST(Snappy, AgreesWithTheLibraryOnDamagedBlocks) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 400; ++round) {
    const std::string page = randomPage(random);
    std::string block;
    snappy::Compress(page.data(), page.size(), &block);
    for (int attempt = 0; attempt < 20; ++attempt) {
      std::string damaged = block;
      damaged[random() % damaged.size()] = static_cast<char>(random());
      damaged.resize(attempt % 5 == 0 ? random() % (damaged.size() + 9) : damaged.size());
      ASSERT_TRUE(decode(damaged, page.size()) == decodeByLibrary(damaged, page.size()))
          << "round " << round << ", attempt " << attempt;
    }
  }
}

}  // namespace
}  // namespace tarn
