// Reading the JSON in a table's metadata, which is trusted for nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace tarn {

/// A value in a document, which it keeps alive. It is false if it is null or absent, and so are all
/// its members. Asking for what it is not is a data error that names it. Record has the same form.
class Json {
 public:
  Json() = default;
  /// Throws a data error, also for a document that is nested too deep.
  static Json parse(std::string_view text);
  /// For a hint, such as statistics. It is absent where parse() would throw.
  static Json tryParse(std::string_view text);

  explicit operator bool() const { return node_ != nullptr; }
  bool isText() const;
  bool isInteger() const;
  bool isObject() const;
  Json operator[](std::string_view key) const;

  int64_t integer() const;
  int64_t integerOr(int64_t absent) const { return *this ? integer() : absent; }
  /// Some writers make ids of 64 bits without a sign. Those wrap around.
  int64_t idOr(int64_t absent) const;
  std::string_view text() const;
  std::string_view textOr(std::string_view absent) const { return *this ? text() : absent; }
  /// A text without its quotes, and anything else as it is written.
  std::string spelling() const;
  /// As JSON.
  std::string dump() const;
  /// These two give nothing for what is absent.
  std::vector<Json> items() const;
  std::vector<std::pair<std::string_view, Json>> entries() const;

 private:
  Json(const Json& parent, const nlohmann::json* node, std::string_view name);
  /// Absent unless the text is an object or a list.
  static Json ofAnyDepth(std::string_view text);
  void require(bool holds, std::string_view kind) const;

  std::shared_ptr<const nlohmann::json> node_;
  std::string name_;
};

}  // namespace tarn
