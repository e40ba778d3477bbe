#include "io/path_policy.h"

#include <algorithm>
#include <span>

#include "base/error.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

/// The absolute path without links, dots or a trailing slash.
fs::path resolve(const fs::path& path) {
  fs::path resolved = fs::weakly_canonical(fs::absolute(path));
  // Past a missing name, that drops "missing/.." by its letters, which can uncover a link that it
  // has not followed. A second pass meets no "..".
  if (std::ranges::contains(path, fs::path(".."))) {
    resolved = fs::weakly_canonical(resolved);
  }
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

std::vector<fs::path> resolveAll(std::vector<fs::path> paths) {
  std::ranges::transform(paths, paths.begin(), resolve);
  return paths;
}

bool isUnderAny(const fs::path& path, std::span<const fs::path> folders) {
  return std::ranges::any_of(folders, [&](const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
  });
}

[[noreturn]] void refuse(const fs::path& path, std::string_view reason) {
  throwUser(ErrorCode::PrivilegeNeeded, "Access to '{}' is denied: {}", path.native(), reason);
}

}  // namespace

PathPolicy::PathPolicy(const std::optional<std::vector<fs::path>>& allowed,
                       const std::vector<fs::path>& denied)
    : allowed_(allowed.transform(resolveAll)), denied_(resolveAll(denied)) {}

fs::path PathPolicy::admit(const fs::path& path) const {
  if (!allowed_ && denied_.empty()) {
    return path;
  }
  constexpr std::string_view kOutside = "it does not lead into a folder named by --allow-path";
  fs::path resolved;
  try {
    resolved = resolve(path);
  } catch (const fs::filesystem_error& error) {
    refuse(path, allowed_ ? std::string(kOutside) : error.code().message());
  }
  if (allowed_ && !isUnderAny(resolved, *allowed_)) {
    refuse(path, kOutside);
  }
  if (isUnderAny(resolved, denied_)) {
    refuse(path, "it is inside Tarn's data directory, or among its other own files");
  }
  return resolved;
}

bool PathPolicy::hides(const fs::path& entry) const {
  return std::ranges::contains(denied_, entry);
}

}  // namespace tarn
