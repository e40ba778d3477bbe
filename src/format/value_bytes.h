// Two ways to store a value that many formats share.
#pragma once

#include "format/bytes.h"
#include "vector/type.h"

namespace tarn {

inline constexpr size_t kUuidBytes = 16;
inline constexpr size_t kUuidTextSize = 36;

/// Fills kUuidTextSize characters from kUuidBytes bytes.
void writeUuid(Bytes bytes, char* text);

/// From two's complement. Throws a data error, which names `type`, unless 128 bits hold it.
Int128 wideFromBigEndian(Bytes bytes, const Type& type);
/// The same, unless the DECIMAL `type` holds it.
Int128 decimalFromBigEndian(Bytes bytes, const Type& type);

}  // namespace tarn
