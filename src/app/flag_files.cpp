#include "app/flag_files.h"

#include <cerrno>
#include <fstream>

#include "base/error.h"
#include "io/local_file.h"

namespace tarn {
namespace {

/// A bundle of many certificates is a quarter of this.
constexpr size_t kMostFileBytes = 1 << 20;

}  // namespace

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string contentsOf(const std::filesystem::path& path, std::string_view flag) {
  std::string bytes(kMostFileBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  if (!file.is_open() || file.bad()) {
    throwFileError(fmt::format("read the {}", flag), path.string(), errno);
  }
  std::string_view text(bytes.data(), file.gcount());
  if (text.size() > kMostFileBytes) {
    throwUser(ErrorCode::WrongArguments, "The {} '{}' is over {} bytes long", flag, path.string(),
              kMostFileBytes);
  }
  text = withoutByteOrderMark(text);
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) {
    throwUser(ErrorCode::WrongArguments, "The {} '{}' is empty", flag, path.string());
  }
  return std::string(text.substr(first, text.find_last_not_of(kSpace) + 1 - first));
}

std::vector<Secret> secretKeysIn(const std::vector<std::filesystem::path>& files) {
  std::vector<Secret> keys;
  for (const std::filesystem::path& file : files) {
    keys.emplace_back(contentsOf(file, "--secret-key-file"));
  }
  return keys;
}

}  // namespace tarn
