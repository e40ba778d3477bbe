// The bytes here are spelled by hand from the compact protocol's specification.
#include "format/parquet/thrift.h"

#include <gmock/gmock.h>

#include "errors.h"

namespace tarn::parquet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::vector<uint8_t> kStruct = {
    0x15, 0x05,                                   // 1: i32 -3
    0x11,                                         // 2: true
    0x17, 1,    2,    3,    4,    5,    6, 7, 8,  // 3: a double
    0x1b, 0x01, 0x81, 0x01, 'k',  0x01,           // 4: {"k": true}
    0x1c, 0x19, 0x21, 0x01, 0x02, 0x00,           // 5: struct {1: [true, false]}
    0x19, 0xf6, 0x02, 0x02, 0x80, 0x01,           // 6: [1, 64], with its size in the long form
    0x08, 0xc8, 0x01, 0x02, 'h',  'i',            // 100: "hi"
    0x00};

std::string skipping(const std::vector<uint8_t>& bytes) {
  return messageOf([&] { ThriftReader(bytes, "it").fields([](int /*id*/) {}); });
}

TEST(Thrift, ReadsWhatIsAskedForAndSkipsTheRest) {
  ThriftReader in(kStruct, "it");
  std::vector<std::string> seen;
  in.fields([&](int id) {
    if (id == 1) {
      seen.push_back(std::to_string(in.integer()));
    } else if (id == 2) {
      seen.emplace_back(in.boolean() ? "true" : "false");
    } else if (id == 6) {
      in.elements([&] { seen.push_back(std::to_string(in.count32())); });
    } else if (id == 100) {
      seen.emplace_back(in.binary());
    }
  });
  EXPECT_THAT(seen, ElementsAre("-3", "true", "1", "64", "hi"));
  EXPECT_TRUE(in.rest().empty());
}

TEST(Thrift, EveryPrefixIsCutShort) {
  for (auto end = kStruct.begin(); end != kStruct.end(); ++end) {
    EXPECT_EQ(skipping({kStruct.begin(), end}), "it is cut short");
  }
}

TEST(Thrift, RefusesWhatCouldRunAway) {
  EXPECT_THAT(skipping(std::vector<uint8_t>(100'000, 0x1c)), HasSubstr("nested too deeply"));
  EXPECT_THAT(skipping({0x19, 0xf0, 0xff, 0xff, 0xff, 0xff, 0x7f}), HasSubstr("wrong type"));
  EXPECT_THAT(skipping({0x19, 0xf1, 0xff, 0xff, 0xff, 0xff, 0x7f}), HasSubstr("cut short"));
}

TEST(Thrift, ChecksTypesAndSigns) {
  const auto readingFirst = [](auto read) {
    ThriftReader in(kStruct, "it");
    return messageOf([&] { in.fields([&](int /*id*/) { (in.*read)(); }); });
  };
  EXPECT_THAT(readingFirst(&ThriftReader::binary), HasSubstr("wrong type"));
  EXPECT_THAT(readingFirst(&ThriftReader::count32), HasSubstr("negative size"));
}

}  // namespace
}  // namespace tarn::parquet
