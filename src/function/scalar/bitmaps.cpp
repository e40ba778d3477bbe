// Functions on BITMAP values.
#include <charconv>

#include "function/bitmap.h"
#include "function/collections.h"
#include "function/families.h"
#include "function/murmur.h"

namespace tarn::functions {
namespace {

using Operation = Bitmap::Operation;

/// Gives the set of `number(value)`, and the empty set for NULL or a number outside 0 to 2^64 - 1.
template <typename In, typename Number>
Overload ofOne(TypeKind parameter, Number number) {
  const auto loop = [number](const Type& result, Arguments arguments, size_t rows) {
    const Operand<In> values(arguments[0]);
    std::string empty;
    Bitmap().write(empty);
    std::string out;
    return generateRows<StringView>(result, rows, {}, [&](size_t row) -> Text {
      const Int128 own = values.isNull(row) ? -1 : Int128{number(values[row])};
      Bitmap::writeOne(static_cast<uint64_t>(own), out);
      return own >= 0 && own <= UINT64_MAX ? out : empty;
    });
  };
  return Overload({parameter}, TypeKind::Bitmap, loop).with({.propagatesNull = false});
}

bool fromList(std::string& out, Text list) {
  Bitmap bitmap;
  for (const auto part : std::views::split(list, ',')) {
    Text digits(part);
    digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() || Text(end, digits.end()).find_first_not_of(' ') != Text::npos) {
      return false;
    }
    bitmap.add(number);
  }
  bitmap.write(out);
  return true;
}

ColumnPtr fromArrays(const Type& result, Arguments arguments, size_t rows) {
  const Collections arrays(arguments[0]);
  const Operand<int64_t> numbers(arrays.elements());
  std::string out;
  return generateRows<StringView>(result, rows, arguments[0]->validity(),
                                  [&](size_t row) -> std::optional<Text> {
                                    Bitmap bitmap;
                                    for (const uint32_t item : arrays[row]) {
                                      if (numbers.isNull(item) || numbers[item] < 0) {
                                        return std::nullopt;
                                      }
                                      bitmap.add(numbers[item]);
                                    }
                                    bitmap.write(out);
                                    return out;
                                  });
}

ColumnPtr toArrays(const Type& result, Arguments arguments, size_t rows) {
  const Operand<StringView> bitmaps(arguments[0]);
  const Buffer offsets = Buffer::zeroed<uint32_t>(rows + 1);
  std::vector<uint64_t> all;
  for (size_t row = 0; row < rows; ++row) {
    const Bitmap bitmap = bitmaps.isNull(row) ? Bitmap() : Bitmap(bitmaps[row].view());
    if (all.size() + bitmap.count() > kMostBatchElements) {
      throwBatchTooLarge();
    }
    all.append_range(bitmap.numbers());
    offsets.as<uint32_t>()[row + 1] = all.size();
  }
  const ColumnPtr numbers =
      generateRows<int64_t>(TypeKind::BigInt, all.size(), {}, [&](size_t i) { return all[i]; });
  return Column::nested(result, rows, offsets, {numbers}, arguments[0]->validity());
}

void toText(std::string& out, BitmapBytes bytes) {
  const Bitmap bitmap(bytes.value);
  requireGeneratedBytes(bitmap.count(), "bitmap_to_string");
  fmt::format_to(std::back_inserter(out), "{}", fmt::join(bitmap.numbers(), ","));
}

/// Combines the arguments from left to right. A union skips NULLs.
Binder combining(Operation operation, bool counts) {
  const bool skipsNulls = operation == Operation::Or;
  const auto kernel = [=](Arguments arguments, size_t rows) {
    const std::vector<Operand<StringView>> operands(arguments.begin(), arguments.end());
    const Buffer validity = skipsNulls ? Buffer() : jointValidity(arguments, rows);
    const auto combine = [&](size_t row) {
      Bitmap bitmap;
      for (const Operand<StringView>& operand : operands) {
        if (!operand.isNull(row)) {
          bitmap.apply(&operand == operands.data() ? Operation::Or : operation,
                       Bitmap(operand[row].view()));
        }
      }
      return bitmap;
    };
    if (counts) {
      return generateRows<int64_t>(TypeKind::BigInt, rows, {}, [&](size_t row) {
        return isValid(validity, row) ? combine(row).count() : 0;
      });
    }
    std::string out;
    return generateRows<StringView>(TypeKind::Bitmap, rows, validity, [&](size_t row) {
      combine(row).write(out);
      return onlyIf(
          !std::ranges::all_of(operands, [&](const auto& operand) { return operand.isNull(row); }),
          Text(out));
    });
  };
  return [=](Call call) {
    return bindAllAs(TypeKind::Bitmap, call, counts ? TypeKind::BigInt : TypeKind::Bitmap, kernel,
                     {.propagatesNull = !counts && !skipsNulls});
  };
}

/// A set that many rows are tested against is read once a batch.
Overload membership() {
  return rowwise([last = Text(), bitmap = std::shared_ptr<const Bitmap>()](BitmapBytes bytes,
                                                                           int64_t number) mutable {
    if (bytes.value.data() != last.data() || bytes.value.size() != last.size()) {
      last = bytes.value;
      bitmap = std::make_shared<const Bitmap>(last);
    }
    return number >= 0 && bitmap->contains(number);
  });
}

Overload bound(uint64_t (Bitmap::*end)() const) {
  return rowwise([end](BitmapBytes bytes) -> std::optional<int64_t> {
    const Bitmap bitmap(bytes.value);
    return onlyIf(bitmap.count() > 0, (bitmap.*end)());
  });
}

void addMakers(Registry& registry) {
  registry.add(
      {"bitmap_empty", "() -> BITMAP", "The empty set.", "bitmap_count(bitmap_empty())", "0"},
      rowwise([](std::string& out) { Bitmap().write(out); }).returning(TypeKind::Bitmap));
  registry.add(
      {"to_bitmap", "(n) -> BITMAP",
       "The set of one number from 0 to 2^64 - 1. Anything else, NULL too, gives the empty set.",
       "bitmap_to_string(to_bitmap(10))", "10"},
      ofOne<Int128>(TypeKind::LargeInt, std::identity()));
  registry.add({"bitmap_hash", "(text) -> BITMAP", "The set of the text's murmur_hash3_32.",
                "bitmap_to_string(bitmap_hash('hello'))", "1321743225"},
               ofOne<StringView>(TypeKind::String,
                                 [](const StringView& text) { return murmur32(text.view()); }));
  registry.add({"bitmap_hash64", "(text) -> BITMAP", "The set of the text's murmur_hash3_64.",
                "bitmap_to_string(bitmap_hash64('hello'))", "15231136565543391023"},
               ofOne<StringView>(TypeKind::String,
                                 [](const StringView& text) { return murmur64(text.view()); }));
  registry.add(
      {"bitmap_from_string", "(list) -> BITMAP", "The set of numbers with commas between, or NULL.",
       "bitmap_to_string(bitmap_from_string('3, 1, 3'))", "1,3"},
      rowwise(fromList).returning(TypeKind::Bitmap));
  registry.add({"bitmap_from_array", "(array) -> BITMAP",
                "The set of the elements. NULL if one is negative or NULL.",
                "bitmap_count(bitmap_from_array([1, 2, 2]))", "2"},
               Overload({Type::array(TypeKind::BigInt)}, Type(TypeKind::Bitmap), fromArrays));
}

void addCombinations(Registry& registry) {
  const Text several = "(bitmap, bitmap, ...) -> BITMAP";
  const Text counted = "(bitmap, bitmap, ...) -> BIGINT";
  registry.add({"bitmap_or", several, "The numbers in any. NULLs are skipped.",
                "bitmap_to_string(bitmap_or(to_bitmap(1), to_bitmap(2)))", "1,2"},
               {2}, combining(Operation::Or, false));
  registry.add({"bitmap_and", several, "The numbers in all.",
                "bitmap_to_string(bitmap_and(bitmap_from_string('1,2'), to_bitmap(2)))", "2"},
               {2}, combining(Operation::And, false));
  registry.add(
      {"bitmap_xor", several, "The numbers in an odd number of them.",
       "bitmap_to_string(bitmap_xor(bitmap_from_string('1,2'), bitmap_from_string('2,3')))", "1,3"},
      {2}, combining(Operation::Xor, false));
  registry.add({"bitmap_and_not bitmap_andnot bitmap_not", "(bitmap, other) -> BITMAP",
                "The numbers that the other lacks.",
                "bitmap_to_string(bitmap_and_not(bitmap_from_string('1,2'), to_bitmap(2)))", "1"},
               {2, 2}, combining(Operation::AndNot, false));
  registry.add({"bitmap_or_count", counted, "The size of bitmap_or.",
                "bitmap_or_count(to_bitmap(1), to_bitmap(2))", "2"},
               {2}, combining(Operation::Or, true));
  registry.add({"bitmap_and_count", counted, "The size of bitmap_and.",
                "bitmap_and_count(to_bitmap(1), to_bitmap(2))", "0"},
               {2}, combining(Operation::And, true));
  registry.add({"bitmap_xor_count", counted, "The size of bitmap_xor.",
                "bitmap_xor_count(to_bitmap(1), to_bitmap(1))", "0"},
               {2}, combining(Operation::Xor, true));
  registry.add(
      {"bitmap_and_not_count bitmap_andnot_count", "(bitmap, other) -> BIGINT",
       "The size of bitmap_and_not.", "bitmap_and_not_count(to_bitmap(1), to_bitmap(2))", "1"},
      {2, 2}, combining(Operation::AndNot, true));
}

}  // namespace

void addBitmapFunctions(Registry& registry) {
  addMakers(registry);
  registry.add({"bitmap_count", "(bitmap) -> BIGINT", "How many numbers it has; 0 for NULL.",
                "bitmap_count(bitmap_from_string('1,5'))", "2"},
               {1, 1}, combining(Operation::Or, true));
  registry.add({"bitmap_contains", "(bitmap, n) -> BOOLEAN", "Whether it has the number.",
                "bitmap_contains(to_bitmap(1), 1)", "1"},
               membership());
  registry.add({"bitmap_min", "(bitmap) -> BIGINT", "The least number, or NULL.",
                "bitmap_min(bitmap_from_string('5,1'))", "1"},
               bound(&Bitmap::least));
  registry.add({"bitmap_max", "(bitmap) -> BIGINT", "The greatest number, or NULL.",
                "bitmap_max(bitmap_from_string('5,1'))", "5"},
               bound(&Bitmap::greatest));
  registry.add(
      {"bitmap_to_string", "(bitmap) -> STRING", "The numbers, ascending, with commas between.",
       "bitmap_to_string(bitmap_from_array([2, 1]))", "1,2"},
      rowwise(toText));
  registry.add({"bitmap_to_array", "(bitmap) -> ARRAY<BIGINT>",
                "The numbers, ascending. Those from 2^63 on become negative.",
                "bitmap_to_array(bitmap_from_string('2,1'))", "[1, 2]"},
               Overload({Type(TypeKind::Bitmap)}, Type::array(TypeKind::BigInt), toArrays));
  addCombinations(registry);
}

}  // namespace tarn::functions
