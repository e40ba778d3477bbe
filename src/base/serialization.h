// The one way that plans, splits and profiles become bytes and back.
//
// A plain struct needs no code: its members are written in order. So are optionals, variants,
// vectors, maps, pairs and shared pointers of such things. A class with private state provides
// `void encode(Encoder&) const` and `static T decode(Decoder&)`. Numbers are little-endian, and a
// string or container is preceded by its 64-bit size. The bytes pass between processes of one
// release and are never stored.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/error.h"
#include "base/int128.h"

// Binding a pack visits every member of a struct, so that a new member cannot be forgotten.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"

namespace tarn {
namespace detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIsInstance = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIsInstance<Template<Arguments...>, Template> = true;

template <typename T>
concept RawBytes = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Int128>;

}  // namespace detail

class Encoder {
 public:
  template <typename T>
  void write(const T& value) {
    if constexpr (detail::RawBytes<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else if constexpr (requires { value.encode(*this); }) {
      value.encode(*this);
    } else if constexpr (std::is_same_v<T, std::string>) {
      write<uint64_t>(value.size());
      bytes_ += value;
    } else if constexpr (detail::kIsInstance<T, std::optional> ||
                         detail::kIsInstance<T, std::shared_ptr>) {
      write(static_cast<bool>(value));
      if (value) {
        write(*value);
      }
    } else if constexpr (detail::kIsInstance<T, std::variant>) {
      write(static_cast<uint8_t>(value.index()));
      std::visit([&](const auto& alternative) { write(alternative); }, value);
    } else if constexpr (std::ranges::range<T>) {
      write<uint64_t>(value.size());
      for (const auto& element : value) {
        write(element);
      }
    } else if constexpr (!std::is_empty_v<T>) {
      const auto& [... members] = value;
      (write(members), ...);
    }
  }

  std::string finish() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Reads what an Encoder wrote. The bytes must outlive it.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

  template <typename T>
  T read() {
    if constexpr (detail::RawBytes<T>) {
      T value;
      std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
      return value;
    } else if constexpr (requires { T::decode(*this); }) {
      return T::decode(*this);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return std::string(take(read<uint64_t>()));
    } else if constexpr (detail::kIsInstance<T, std::optional>) {
      return read<bool>() ? T(read<typename T::value_type>()) : std::nullopt;
    } else if constexpr (detail::kIsInstance<T, std::shared_ptr>) {
      using Element = std::remove_const_t<typename T::element_type>;
      return read<bool>() ? std::make_shared<Element>(read<Element>()) : nullptr;
    } else if constexpr (detail::kIsInstance<T, std::variant>) {
      return readAlternative<T, 0>(read<uint8_t>());
    } else if constexpr (detail::kIsInstance<T, std::pair>) {
      return T{read<std::remove_const_t<typename T::first_type>>(),
               read<typename T::second_type>()};
    } else if constexpr (std::ranges::range<T>) {
      T container;
      for (auto left = read<uint64_t>(); left > 0; --left) {
        container.insert(container.end(), read<typename T::value_type>());
      }
      return container;
    } else if constexpr (std::is_empty_v<T>) {
      return {};
    } else {
      T value{};
      auto& [... members] = value;
      ((members = read<std::remove_cvref_t<decltype(members)>>()), ...);
      return value;
    }
  }

  bool atEnd() const { return bytes_.empty(); }

 private:
  template <typename Variant, size_t kIndex>
  Variant readAlternative(size_t index) {
    if constexpr (kIndex == std::variant_size_v<Variant>) {
      throwInternal("a serialized value has an unknown alternative");
    } else if (index == kIndex) {
      return Variant(std::in_place_index<kIndex>,
                     read<std::variant_alternative_t<kIndex, Variant>>());
    } else {
      return readAlternative<Variant, kIndex + 1>(index);
    }
  }

  std::string_view take(size_t size) {
    check(size <= bytes_.size(), "a serialized value is cut short");
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  std::string_view bytes_;
};

template <typename T>
std::string serialize(const T& value) {
  Encoder encoder;
  encoder.write(value);
  return std::move(encoder).finish();
}

template <typename T>
T deserialize(std::string_view bytes) {
  Decoder decoder(bytes);
  T value = decoder.read<T>();
  check(decoder.atEnd(), "a serialized value has bytes left over");
  return value;
}

}  // namespace tarn

#pragma clang diagnostic pop
