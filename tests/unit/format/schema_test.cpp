// The layouts of lists and maps that Parquet's specification asks readers to know.
#include "format/parquet/schema.h"

#include <gmock/gmock.h>

#include "errors.h"

namespace tarn::parquet {
namespace {

using enum Repetition;
using testing::HasSubstr;

SchemaElement group(Repetition repetition, std::string_view name, uint32_t children,
                    LogicalKind kind = LogicalKind::None) {
  return {.name = name, .repetition = repetition, .children = children, .logical = {.kind = kind}};
}

SchemaElement leaf(Repetition repetition, std::string_view name) {
  return {.name = name, .type = PhysicalType::Int32, .repetition = repetition};
}

/// The type of the only column, and the highest definition and repetition level of each leaf.
std::string describe(std::vector<SchemaElement> elements) {
  elements.insert(elements.begin(), group(Required, "root", 1));
  const ColumnLayout column = mapSchema({.schema = elements}).columns.at(0);
  std::string text = column.field.type.toString();
  column.forEachLeaf([&](const ColumnLayout& part) {
    text += fmt::format(" {}/{}", part.definition, part.repetition);
  });
  return text;
}

const SchemaElement kList = group(Optional, "l", 1, LogicalKind::List);

TEST(ParquetSchema, ListsOfOneTwoAndThreeLevels) {
  EXPECT_EQ(describe({leaf(Repeated, "n")}), "array<int> 1/1");
  EXPECT_EQ(describe({group(Repeated, "g", 1), leaf(Optional, "n")}), "array<struct<n:int>> 2/1");
  EXPECT_EQ(describe({kList, leaf(Repeated, "n")}), "array<int> 2/1");
  EXPECT_EQ(describe({kList, group(Repeated, "e", 2), leaf(Required, "a"), leaf(Optional, "b")}),
            "array<struct<a:int,b:int>> 2/1 3/1");
  EXPECT_EQ(describe({kList, group(Repeated, "e", 1, LogicalKind::List), leaf(Repeated, "n")}),
            "array<array<int>> 3/2");
  for (const char* name : {"array", "l_tuple"}) {
    EXPECT_EQ(describe({kList, group(Repeated, name, 1), leaf(Required, "n")}),
              "array<struct<n:int>> 2/1");
  }
  EXPECT_EQ(describe({kList, group(Repeated, "bag", 1), leaf(Optional, "n")}), "array<int> 3/1");
}

TEST(ParquetSchema, AMapsPartsAreKnownByPosition) {
  EXPECT_EQ(describe({group(Required, "m", 1, LogicalKind::Map),
                      group(Repeated, "map", 2, LogicalKind::Map), leaf(Required, "x"),
                      leaf(Optional, "y")}),
            "map<int,int> 1/1 2/1");
}

TEST(ParquetSchema, ABrokenOrEndlessTreeIsRefused) {
  EXPECT_THAT(messageOf([] { describe({kList, group(Repeated, "e", 2), leaf(Required, "a")}); }),
              HasSubstr("cut short"));
  std::vector<SchemaElement> deep(100'000, group(Optional, "g", 1));
  deep.push_back(leaf(Required, "n"));
  EXPECT_EQ(describe(deep), "unsupported 0/0");
}

}  // namespace
}  // namespace tarn::parquet
