// The fields that MySQL's packets are made of.
//
//   fixed integer          1 to 8 bytes, little-endian
//   length-coded integer   one byte below 251; or 0xFC, 0xFD or 0xFE, then 2, 3 or 8 bytes
//   length-coded string    its size as a length-coded integer, then its bytes
//   terminated string      its bytes, then a zero
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tarn::mysql {

class PayloadWriter {
 public:
  PayloadWriter& fixed(uint64_t number, size_t width);
  PayloadWriter& lengthCoded(uint64_t number);
  PayloadWriter& lengthCoded(std::string_view text);
  /// Of the text that `append` adds to the string that it is given, without a copy.
  template <typename Append>
  PayloadWriter& lengthCodedBy(Append append) {
    const size_t start = bytes_.size();
    bytes_ += '\0';
    append(bytes_);
    return codeLengthAt(start);
  }
  /// What stands for NULL in the place of a length-coded string.
  PayloadWriter& null() { return fixed(0xFB, 1); }
  PayloadWriter& terminated(std::string_view text);
  PayloadWriter& raw(std::string_view bytes);

  std::string_view bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  /// Puts in the place of the byte at `start` the length of all that follows it.
  PayloadWriter& codeLengthAt(size_t start);

  std::string bytes_;
};

/// Throws a user error if the payload, which must outlive it, ends inside a field.
class PayloadReader {
 public:
  explicit PayloadReader(std::string_view payload) : rest_(payload) {}

  uint64_t fixed(size_t width);
  uint64_t lengthCoded();
  /// Some clients leave out the zero after a packet's last string.
  std::string_view terminated();
  std::string_view raw(uint64_t size);
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace tarn::mysql
