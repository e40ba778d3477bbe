// A value of any type as bytes that compare as the value does. Whatever can hash, compare, sort or
// keep a string can thereby do the same for an ARRAY, MAP or STRUCT.
//
//   NULL     01
//   number   02, then big-endian at the type's full width, its bits flipped to sort unsigned
//   string   02, the bytes with each 00 as 00 ff, then 00 00
//   STRUCT   02, then the fields
//   ARRAY    02, the elements, then 00; a MAP has keys and values in turn
//
// No value is a prefix of another, so values can be run together. The bytes are never stored.
#pragma once

#include <span>

#include "vector/column.h"

namespace tarn {

enum class SignedZeros : uint8_t {
  Merged,  ///< -0 has the bytes of 0, so that equal values have equal bytes.
  Kept,    ///< -0 reads back as itself, and sorts just before 0.
};

/// A flat BINARY column without NULLs.
ColumnPtr toOrderedBytes(const ColumnPtr& column, SignedZeros zeros = SignedZeros::Merged);

/// A nested column as its ordered bytes, with its NULLs. A constant stays one. Any other column is
/// given as it is.
ColumnPtr asScalar(const ColumnPtr& column);

/// Reads one value at each cursor, and moves the cursors past them. The result owns its strings.
ColumnPtr readOrderedBytes(const Type& type, std::span<const char*> cursors);
/// The values of a flat column that toOrderedBytes() filled. Its NULL rows stay NULL.
ColumnPtr fromOrderedBytes(const Type& type, const Column& bytes);

/// The end of the value that starts at `cursor`.
const char* skipOrderedBytes(const Type& type, const char* cursor);

inline constexpr char kOrderedNull = 1;

}  // namespace tarn
