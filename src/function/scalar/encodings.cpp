// Bytes as hexadecimal and Base64, and IPv4 addresses as numbers.
#include <charconv>

#include <simdutf.h>

#include "function/families.h"

namespace tarn::functions {
namespace {

void toHex(std::string& out, Text bytes) {
  constexpr Text kDigits = "0123456789ABCDEF";
  for (const uint8_t byte : bytes) {
    out.append({kDigits[byte >> 4], kDigits[byte & 0xf]});
  }
}

/// Leaves `out` empty for bad digits.
bool fromHex(std::string& out, Text digits) {
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    uint8_t byte = 0;
    if (std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) {
      break;
    }
    out += static_cast<char>(byte);
  }
  out.resize(digits.empty() ? out.size() : 0);
  return digits.empty();
}

MaybeBinding bindHex(Call call) {
  const auto ofNumber = [](std::string& out, int64_t number) {
    fmt::format_to(std::back_inserter(out), "{:X}", static_cast<uint64_t>(number));
  };
  const bool isNumber = call[0].type.isNumeric() || call[0].type.is(TypeKind::Boolean);
  return isNumber ? rowwise(ofNumber).bind() : rowwise(toHex).bind();
}

void toBase64(std::string& out, Text bytes) {
  out.resize(simdutf::base64_length_from_binary(bytes.size()));
  simdutf::binary_to_base64(bytes.data(), bytes.size(), out.data());
}

bool fromBase64(std::string& out, Text text) {
  out.resize(simdutf::maximal_binary_length_from_base64(text.data(), text.size()));
  const simdutf::result result =
      simdutf::base64_to_binary(text.data(), text.size(), out.data(), simdutf::base64_default,
                                simdutf::last_chunk_handling_options::strict);
  out.resize(result.error == simdutf::SUCCESS ? result.count : 0);
  return result.error == simdutf::SUCCESS;
}

std::optional<int64_t> parseAddress(Text text) {
  int64_t address = 0;
  for (int part = 0; part < 4; ++part) {
    uint8_t byte = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), byte);
    text = {end, text.end()};
    if (error != std::errc() || (part < 3 ? !text.starts_with('.') : !text.empty())) {
      return std::nullopt;
    }
    text.remove_prefix(part < 3 ? 1 : 0);
    address = (address << 8) | byte;
  }
  return address;
}

bool writeAddress(std::string& out, int64_t address) {
  fmt::format_to(std::back_inserter(out), "{}.{}.{}.{}", address >> 24, (address >> 16) & 0xff,
                 (address >> 8) & 0xff, address & 0xff);
  return address >= 0 && address <= UINT32_MAX;
}

}  // namespace

void addEncodings(Registry& registry) {
  registry.add({"hex from_binary", "(text, bytes or BIGINT) -> STRING", "In hexadecimal.",
                "hex('abc')", "616263"},
               {1, 1}, bindHex);
  registry.add(
      {"unhex", "(digits) -> STRING",
       "The bytes that pairs of digits spell. Empty for anything else.", "unhex('4142')", "AB"},
      rowwise([](std::string& out, Text digits) { fromHex(out, digits); }));
  registry.add({"to_binary", "(digits) -> VARBINARY", "The same, but NULL for anything else.",
                "to_binary('4142')", "AB"},
               rowwise(fromHex).returning(TypeKind::Binary));
  registry.add(
      {"to_base64", "(bytes) -> STRING", "In Base64, on one line.", "to_base64('abc')", "YWJj"},
      rowwise(toBase64));
  registry.add({"from_base64", "(text) -> STRING", "The bytes that Base64 spells, or NULL.",
                "from_base64('YWJj')", "abc"},
               rowwise(fromBase64));
  registry.add({"inet_aton ipv4_string_to_num_or_null", "(address) -> BIGINT",
                "An IPv4 address as a number, or NULL.", "inet_aton('10.0.5.9')", "167773449"},
               rowwise(parseAddress));
  registry.add({"inet_ntoa ipv4_num_to_string", "(n) -> STRING", "The inverse of inet_aton.",
                "inet_ntoa(167773449)", "10.0.5.9"},
               rowwise(writeAddress));
}

}  // namespace tarn::functions
