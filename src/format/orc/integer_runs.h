// The two run-length encodings of integers. Signed numbers are zigzagged, and packed ones lie
// highest bit first.
//
// In version 1, a run is led by a signed byte. From 0 up, it is the length less three, and a byte
// of step and a varint start follow. Below 0, it is minus the number of varints that follow.
//
// In version 2, a run's first two bits tell its kind:
//
//   0 repeat   bytes-1 (3) length-3 (3) | the value
//   1 direct   width (5) length-1 (9)   | packed values
//   2 patched  width (5) length-1 (9)
//              base's bytes-1 (3) patch width (5) gap width-1 (3) patches (5)
//              | the base, as sign and magnitude | packed distances from it
//              | packed patches: the gap from the last one, then a distance's higher bits
//   3 delta    width (5) length-1 (9)   | varint start | signed varint step | packed further steps
#pragma once

#include <array>
#include <cstdint>

#include "format/orc/stream.h"
#include "vector/column.h"

namespace tarn::orc {

class IntegerRuns {
 public:
  enum class Version : uint8_t { One, Two };
  enum class Sign : uint8_t { Unsigned, Signed };

  IntegerRuns(Stream stream, Version version, Sign sign)
      : stream_(std::move(stream)), version_(version), isSigned_(sign == Sign::Signed) {}

  /// An unsigned number of 64 bits comes out negative.
  void read(size_t count, int64_t* out);
  /// Passes `count` numbers, and gives those at the ascending positions `wanted` as int64_t. Runs
  /// that hold none of them are not unpacked, where their size is plain.
  Buffer pick(size_t count, Rows wanted);
  void skip(uint64_t count);
  void seek(Positions& positions);

 private:
  static constexpr size_t kLongestRun = 512;

  /// Reads the next run's header, and gives its length.
  size_t beginRun();
  /// One of these follows.
  void decodeRun(size_t length, uint64_t* out);
  void bufferRun(size_t length);
  void skipRun(size_t length);

  void decodeVersionOne(size_t length, uint64_t* out);
  void decodePatched(size_t length, uint64_t* out);
  void decodeDeltas(size_t length, uint64_t* out);
  void unpack(unsigned width, size_t count, uint64_t* out);
  uint64_t bigEndian(size_t size);
  uint64_t withSign(uint64_t stored) const;

  Stream stream_;
  Version version_;
  bool isSigned_;
  /// The first byte of the run that was begun last.
  uint8_t header_ = 0;
  /// A run that was not wanted whole. Its numbers from `next_` to `end_` are still to come.
  std::array<uint64_t, kLongestRun> buffer_;
  size_t next_ = 0;
  size_t end_ = 0;
};

}  // namespace tarn::orc
