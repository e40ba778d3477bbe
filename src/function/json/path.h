// Paths into JSON, such as $.orders[0]."unit price", $[last - 1] and $.items[*].id.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::json {

class Path {
 public:
  struct Step {
    enum class Kind : uint8_t { Member, Element, AnyMember, AnyElement, AnyDepth };

    Kind kind = Kind::Member;
    /// A member's name, and the same as a JSON string with its quotes.
    std::string name;
    std::string key;
    /// From 0 at the start, or from -1 at the end.
    int64_t index = 0;
  };

  /// Parses `text`, unless it is the path already. Throws a user error if it is none.
  Path& assign(std::string_view text);

  std::span<const Step> steps() const { return steps_; }
  /// Whether it has a * and so may select many values.
  bool selectsMany() const;

  /// Appends the parts of `document` that the path selects.
  void select(std::string_view document, std::vector<std::string_view>& found) const;

 private:
  std::optional<std::string> text_;
  std::vector<Step> steps_;
};

/// The part that steps without a * lead to. As in MySQL, a value that is no array is its own [0].
std::optional<std::string_view> follow(std::string_view value, std::span<const Path::Step> steps);

}  // namespace tarn::json
