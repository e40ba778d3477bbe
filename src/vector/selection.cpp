#include "vector/selection.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "vector/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector/selection.cpp"
// AVX2 where there is one, and the build's floor elsewhere.
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_BASELINE_TARGETS))
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tarn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// For each byte, the positions of its set bits.
constexpr auto kSetBits = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned count = 0, rest = byte; rest != 0; rest &= rest - 1) {
      table[byte][count++] = std::countr_zero(rest);
    }
  }
  return table;
}();

/// Appends `first` plus the position of each set bit.
HWY_INLINE uint32_t* appendSetBits(uint32_t mask, uint32_t first, uint32_t* out) {
  const hn::CappedTag<uint32_t, 8> wide;
  const hn::Rebind<uint8_t, decltype(wide)> narrow;
  for (size_t shift = 0; shift < 32; shift += 8) {
    const uint8_t byte = mask >> shift;
    for (size_t lane = 0; lane < 8; lane += hn::Lanes(wide)) {
      const auto positions = hn::PromoteTo(wide, hn::LoadU(narrow, &kSetBits[byte][lane]));
      hn::StoreU(hn::Add(positions, hn::Set(wide, first + shift)), wide, out + lane);
    }
    out += std::popcount(byte);
  }
  return out;
}

template <typename T>
size_t selectBetween(const T* values, size_t size, T low, T high, uint32_t* selected) {
  constexpr size_t kStep = 32;
  const hn::CappedTag<T, kStep> tag;
  uint32_t* out = selected;
  size_t row = 0;
  for (; row + kStep <= size; row += kStep) {
    uint32_t outside = 0;
    for (size_t lane = 0; lane < kStep; lane += hn::Lanes(tag)) {
      const auto vector = hn::LoadU(tag, values + row + lane);
      const auto mask =
          hn::Or(hn::Lt(vector, hn::Set(tag, low)), hn::Gt(vector, hn::Set(tag, high)));
      outside |= hn::BitsFromMask(tag, mask) << lane;
    }
    out = appendSetBits(~outside, row, out);
  }
  for (; row < size; ++row) {
    *out = row;
    out += values[row] >= low && values[row] <= high ? 1 : 0;
  }
  return out - selected;
}

size_t selectInRange(const Column& column, Int128 low, Int128 high, uint32_t* selected) {
  return dispatchInteger(column.physical(), [&]<typename T>() HWY_ATTR -> size_t {
    const T* values = column.values<T>();
    if constexpr (sizeof(T) == sizeof(Int128)) {
      return selectRows(column.size(), selected,
                        [&](size_t row) { return values[row] >= low && values[row] <= high; });
    } else {
      const Int128 from = std::max<Int128>(low, std::numeric_limits<T>::min());
      const Int128 to = std::min<Int128>(high, std::numeric_limits<T>::max());
      return from > to ? 0 : selectBetween<T>(values, column.size(), from, to, selected);
    }
  });
}

/// A small dictionary's truths are the bits of one register, where all lanes look them up at once.
size_t selectTrueEntries(const Column& column, uint32_t* selected) {
  constexpr size_t kStep = 32;
  constexpr size_t kMostLanes = 8;
  const hn::CappedTag<uint32_t, kMostLanes> tag;
  const std::span truths(column.base()->values<uint8_t>(), column.base()->size());
  const uint32_t* indices = column.indices();
  const size_t size = column.size();
  if (truths.size() > std::min(size, 32 * hn::Lanes(tag))) {
    return selectRows(size, selected, [=](size_t row) { return truths[indices[row]] != 0; });
  }
  std::array<uint32_t, kMostLanes> words{};
  for (size_t entry = 0; entry < truths.size(); ++entry) {
    words[entry / 32] |= static_cast<uint32_t>(truths[entry] != 0) << (entry % 32);
  }
  const auto table = hn::LoadU(tag, words.data());
  uint32_t* out = selected;
  // The last step reads the padding, which may hold any index.
  for (size_t row = 0; row < size; row += kStep) {
    uint32_t passed = 0;
    for (size_t lane = 0; lane < kStep; lane += hn::Lanes(tag)) {
      const auto entry = hn::LoadU(tag, indices + row + lane);
      const auto word = hn::And(hn::ShiftRight<5>(entry), hn::Set(tag, hn::Lanes(tag) - 1));
      const auto bit = hn::Shl(hn::Set(tag, 1), hn::And(entry, hn::Set(tag, 31)));
      const auto truth = hn::TableLookupLanes(table, hn::IndicesFromVec(tag, word));
      passed |= hn::BitsFromMask(tag, hn::TestBit(truth, bit)) << lane;
    }
    out = appendSetBits(passed & (~0U >> (kStep - std::min(kStep, size - row))), row, out);
  }
  return out - selected;
}

}  // namespace
}  // namespace tarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarn {

HWY_EXPORT(selectInRange);
HWY_EXPORT(selectTrueEntries);

size_t selectRange(const Column& column, Int128 low, Int128 high, uint32_t* selected) {
  const size_t count = HWY_DYNAMIC_DISPATCH(selectInRange)(column, low, high, selected);
  return dropNulls(column.validity(), count, selected);
}

size_t selectTrue(const ColumnPtr& column, uint32_t* selected) {
  if (column->isFlat()) {
    return selectRange(*column, 1, 1, selected);
  }
  const auto* truths = column->base()->values<uint8_t>();
  const size_t count =
      column->isConstant()
          ? selectRows(column->size(), selected, [=](size_t /*row*/) { return truths[0] != 0; })
          : HWY_DYNAMIC_DISPATCH(selectTrueEntries)(*column, selected);
  return dropNulls(column->validity(), count, selected);
}

}  // namespace tarn
#endif
