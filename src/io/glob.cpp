#include "io/glob.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fnmatch.h>

#include "base/error.h"
#include "base/work_scope.h"

namespace tarn {
namespace {

constexpr std::string_view kWildcards = "*?[";
constexpr size_t kLongestPattern = 65'536;
constexpr size_t kMostAlternatives = 10'000;

bool matchesName(const std::string& pattern, const std::string& name) {
  return (!isHiddenName(name) || isHiddenName(pattern)) &&
         ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

/// What every path that the pattern matches begins with.
std::string_view literalStart(std::string_view pattern) {
  return pattern.substr(0, std::min(pattern.find_first_of(kWildcards), pattern.find('{')));
}

[[noreturn]] void refuseAsFiles(std::string_view folder, LakeFormat format) {
  throwUser(ErrorCode::NotSupported,
            "'{0}' is {1}, whose files also hold rows that were deleted. Read it by itself, as "
            "FROM '{0}'",
            folder, describe(format));
}

/// Walks the folders that patterns lead through, and collects files.
class Finder {
 public:
  explicit Finder(const FolderTree& tree) : tree_(tree) {}

  std::optional<LakeFormat> lakeAt(std::string_view path) const {
    const std::optional<FileStatus> status = tree_.status(path);
    return status && status->kind == EntryKind::Folder ? lakeFormatOf(tree_, path, tree_.list(path))
                                                       : std::nullopt;
  }

  /// Adds the file, or all files below the folder. Returns false if there is no such path.
  bool addPath(std::string_view path) {
    const std::optional<FileStatus> status = tree_.status(path);
    if (status) {
      add(path, *status);
    }
    return status.has_value();
  }

  /// Adds what `pattern` matches below `base`, which is taken as it is written.
  void addMatches(const std::string& base, std::string_view pattern) {
    // With several `**`, there are many ways to arrive at one place.
    if (!visited_.emplace(base, pattern).second) {
      return;
    }
    const size_t wildcard = pattern.find_first_of(kWildcards);
    if (wildcard == std::string_view::npos) {
      addPath(joinPath(base, pattern));
      return;
    }
    const size_t start = pattern.rfind('/', wildcard) + 1;
    const size_t end = std::min(pattern.find('/', wildcard), pattern.size());
    const std::string folder = joinPath(base, pattern.substr(0, start));
    const std::optional<FileStatus> status = tree_.status(folder);
    if (status && status->kind == EntryKind::Folder) {
      addMatchesIn(folder, std::string(pattern.substr(start, end - start)), pattern.substr(end));
    }
  }

  std::vector<FileVersion> finish() && {
    std::ranges::sort(files_, {}, &FileVersion::path);
    const auto repeats = std::ranges::unique(files_, {}, &FileVersion::path);
    files_.erase(repeats.begin(), repeats.end());
    return std::move(files_);
  }

 private:
  /// `rest` is what follows `name` in the pattern: nothing, or a slash and more.
  void addMatchesIn(const std::string& folder, const std::string& name, std::string_view rest) {
    throwIfWorkCancelled();
    const std::string_view below = rest.substr(std::min(rest.find_first_not_of('/'), rest.size()));
    const bool recursive = name == "**" && !rest.empty();
    if (recursive) {
      addMatches(folder, below);
    }
    for (const FolderEntry& entry : tree_.list(folder)) {
      if (!matchesName(name, entry.name)) {
        continue;
      }
      if (rest.empty()) {
        addListed(folder, entry);
      } else if (entry.kind == EntryKind::Folder) {
        addMatches(joinPath(folder, entry.name),
                   recursive ? name + std::string(rest) : std::string(below));
      }
    }
  }

  void addFolder(std::string_view folder) {
    throwIfWorkCancelled();
    const std::vector<FolderEntry> entries = tree_.list(folder);
    if (const std::optional<LakeFormat> format = lakeFormatOf(tree_, folder, entries)) {
      refuseAsFiles(folder, *format);
    }
    for (const FolderEntry& entry : entries) {
      if (!isHiddenName(entry.name)) {
        addListed(folder, entry);
      }
    }
  }

  void addListed(std::string_view folder, const FolderEntry& entry) {
    const std::string path = joinPath(folder, entry.name);
    if (entry.kind == EntryKind::Folder) {
      addFolder(path);
      return;
    }
    std::optional<FileStatus> status = tree_.status(path);
    if (!status) {
      throwError(ErrorKind::External, ErrorCode::FileNotFound,
                 "'{}' is a broken link, or vanished while its folder was being listed", path);
    }
    // Such are markers of any name, and the files that Hive writes for buckets without rows.
    const bool isPlaceholder =
        status->kind != EntryKind::Folder && status->version.size == 0 && !entry.name.contains('.');
    if (!isPlaceholder) {
      add(path, *std::move(status));
    }
  }

  void add(std::string_view path, FileStatus status) {
    if (status.kind == EntryKind::Folder) {
      addFolder(path);
    } else {
      files_.push_back(std::move(status.version));
    }
  }

  const FolderTree& tree_;
  std::vector<FileVersion> files_;
  std::set<std::pair<std::string, std::string>> visited_;
};

}  // namespace

bool isHiddenName(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('=')) ||
         name == "SUCCESS" || name.ends_with("_$folder$");
}

std::vector<std::string> expandBraces(std::string_view pattern) {
  std::vector<std::string> expanded = {""};
  while (true) {
    const size_t close = pattern.find('}', pattern.find('{'));
    if (close == std::string_view::npos) {
      break;
    }
    const size_t open = pattern.rfind('{', close);
    std::vector<std::string> longer;
    for (const std::string& start : expanded) {
      for (size_t from = open + 1; from <= close;) {
        const size_t to = pattern.find_first_of(",}", from);
        longer.push_back(
            fmt::format("{}{}{}", start, pattern.substr(0, open), pattern.substr(from, to - from)));
        from = to + 1;
      }
      if (longer.size() > kMostAlternatives) {
        throwUser(ErrorCode::WrongArguments, "A path's braces may stand for at most {} paths",
                  kMostAlternatives);
      }
    }
    expanded = std::move(longer);
    pattern.remove_prefix(close + 1);
  }
  for (std::string& start : expanded) {
    start += pattern;
  }
  return expanded;
}

FilesOrTable findFilesOrTable(const FileSystem& fileSystem, std::string_view pattern) {
  if (pattern.empty() || pattern.size() > kLongestPattern) {
    throwUser(ErrorCode::WrongArguments, "A path must have from 1 to {} bytes", kLongestPattern);
  }
  const bool isPattern = pattern.find_first_of(kWildcards) != std::string_view::npos ||
                         (pattern.contains('{') && pattern.contains('}'));
  const std::unique_ptr<const FolderTree> surveyed =
      isPattern ? fileSystem.survey(SurveyOf::Prefix, literalStart(pattern))
                : fileSystem.survey(SurveyOf::Path, pattern);
  Finder finder(surveyed ? *surveyed : fileSystem);
  if (const std::optional<LakeFormat> format = finder.lakeAt(pattern)) {
    return *format;
  }
  const bool exists = finder.addPath(pattern);
  if (!exists && !isPattern) {
    throwUser(ErrorCode::FileNotFound, "File or folder '{}' does not exist", pattern);
  }
  if (!exists) {
    for (const std::string& alternative : expandBraces(pattern)) {
      finder.addMatches("", alternative);
    }
  }
  std::vector<FileVersion> files = std::move(finder).finish();
  if (files.empty() && exists) {
    throwUser(ErrorCode::FileNotFound, "Folder '{}' holds no data files", pattern);
  }
  if (files.empty()) {
    throwUser(ErrorCode::FileNotFound, "No file matches '{}'", pattern);
  }
  return files;
}

std::vector<FileVersion> findFiles(const FileSystem& fileSystem, std::string_view pattern) {
  FilesOrTable found = findFilesOrTable(fileSystem, pattern);
  if (const auto* format = std::get_if<LakeFormat>(&found)) {
    refuseAsFiles(pattern, *format);
  }
  return std::get<std::vector<FileVersion>>(std::move(found));
}

}  // namespace tarn
