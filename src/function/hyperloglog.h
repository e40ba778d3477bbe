// HyperLogLog sketches, which count distinct values in at most 16 KB with a standard error of 0.8%.
// Few values are kept as their hashes, and counted exactly.
//
// An HLL value, as tables store it, is one of:
//
//   01, then up to 256 hashes of 64 bits, little-endian and ascending
//   02, then 2^14 registers of one byte. A hash's low 14 bits choose the register, which holds the
//       greatest number of trailing zeros among the other 50 bits of such hashes, plus one
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vector/string_arena.h"

namespace tarn {

/// A handle on a sketch in an arena. All zeros is the empty sketch.
class HyperLogLog {
 public:
  /// Only for reading, and only while `bytes` live. Throws a data error if they are not a sketch.
  static HyperLogLog load(std::string_view bytes);
  void save(std::string& out) const;

  /// Appends the sketch of one value.
  static void saveOne(uint64_t hash, std::string& out);

  void add(uint64_t hash, StringArena& arena);
  void merge(const HyperLogLog& other, StringArena& arena);
  int64_t estimate() const;

 private:
  bool isDense() const;
  uint64_t hashAt(size_t index) const;
  void makeDense(StringArena& arena);

  /// The hashes or the registers.
  char* data_;
  uint32_t size_;
  uint32_t capacity_;
};

}  // namespace tarn
