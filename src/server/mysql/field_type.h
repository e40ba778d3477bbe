#pragma once

#include <cstdint>

namespace tarn::mysql {

/// The protocol's numbers for types. It has more, whose values all travel as length-coded strings.
enum class FieldType : uint8_t {
  OldDecimal = 0,
  Tiny = 1,
  Short = 2,
  Long = 3,
  Float = 4,
  Double = 5,
  Null = 6,
  Timestamp = 7,
  LongLong = 8,
  Medium = 9,
  Date = 10,
  Time = 11,
  DateTime = 12,
  Year = 13,
  Bool = 244,
  NewDecimal = 246,
  TinyBlob = 249,
  MediumBlob = 250,
  LongBlob = 251,
  Blob = 252,
  VarString = 253,
};

}  // namespace tarn::mysql
