// Protocol Buffers' wire format. A message is a list of fields, each led by a varint that holds its
// number and, in the lowest three bits, its form.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "format/bytes.h"

namespace tarn::orc {

/// Asking for a form that it does not have gives zero, or no bytes.
struct ProtoField {
  uint64_t id = 0;
  uint64_t number = 0;
  Bytes bytes;
  bool hasBytes = false;

  int64_t zigzag() const { return static_cast<int64_t>(fromZigzag(number)); }
  double real() const { return std::bit_cast<double>(number); }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  /// Of a repeated field of varints, packed or not.
  void appendNumbersTo(auto& numbers) const {
    if (!hasBytes) {
      return numbers.push_back(number);
    }
    for (ByteReader packed(bytes, "a list of numbers"); !packed.rest().empty();) {
      numbers.push_back(packed.varint());
    }
  }
};

/// `subject` is a literal that errors quote.
void forEachField(Bytes message, std::string_view subject, auto visit) {
  enum Form : uint8_t { Varint = 0, Fixed64 = 1, Sized = 2, Fixed32 = 5 };
  for (ByteReader reader(message, subject); !reader.rest().empty();) {
    const uint64_t tag = reader.varint();
    ProtoField field{.id = tag >> 3};
    switch (tag & 7) {
      case Varint:
        field.number = reader.varint();
        break;
      case Fixed64:
        field.number = reader.fixed<uint64_t>();
        break;
      case Sized:
        field.bytes = reader.take(reader.varint());
        field.hasBytes = true;
        break;
      case Fixed32:
        field.number = reader.fixed<uint32_t>();
        break;
      default:
        reader.fail("is corrupt");
    }
    visit(field);
  }
}

}  // namespace tarn::orc
