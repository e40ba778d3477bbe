// The run-length encoding of bytes, and of booleans.
//
// Each run is led by a signed byte. From 0 up, it is how often the next byte repeats, less three.
// Below 0, it is minus the number of bytes that follow as they are. Booleans are first packed into
// bytes, highest bit first.
#pragma once

#include <cstdint>

#include "format/orc/stream.h"

namespace tarn::orc {

class ByteRuns {
 public:
  explicit ByteRuns(Stream stream) : stream_(std::move(stream)) {}

  void read(size_t count, uint8_t* out);
  void seek(Positions& positions);

 private:
  Stream stream_;
  /// Of the current run.
  size_t left_ = 0;
  std::optional<uint8_t> repeated_;
};

class BooleanRuns {
 public:
  explicit BooleanRuns(Stream stream) : bytes_(std::move(stream)) {}

  /// A byte of 0 or 1 for each. `out` lies in a Buffer, whose padding may be written.
  void read(size_t count, uint8_t* out);
  void seek(Positions& positions);

 private:
  ByteRuns bytes_;
  /// The last byte read, of which the lowest bits are still to come.
  uint8_t last_ = 0;
  size_t bitsLeft_ = 0;
};

}  // namespace tarn::orc
