// Which local paths SQL may touch.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace tarn {

/// Judges a path by where it leads, so that neither `..` nor a symbolic link gets around it.
/// Immutable.
class PathPolicy {
 public:
  /// Allows everything.
  PathPolicy() = default;
  /// Allows what is under a folder of `allowed`, or anything if there is no list, except what is
  /// under a folder of `denied`. The folders need not exist.
  PathPolicy(const std::optional<std::vector<std::filesystem::path>>& allowed,
             const std::vector<std::filesystem::path>& denied);

  /// The path to hand to the operating system, or a user error. `path` need not exist, and the
  /// error does not tell whether it does.
  std::filesystem::path admit(const std::filesystem::path& path) const;

  /// Whether listings leave out this entry of a folder that admit() returned.
  bool hides(const std::filesystem::path& entry) const;

 private:
  std::optional<std::vector<std::filesystem::path>> allowed_;
  std::vector<std::filesystem::path> denied_;
};

}  // namespace tarn
