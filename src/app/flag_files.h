// The small files that flags name: keys, certificates and passwords.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/secret.h"

namespace tarn {

std::string_view withoutByteOrderMark(std::string_view text);

/// Without what an editor or `echo` puts around the text. It is never empty. Errors name `flag`.
std::string contentsOf(const std::filesystem::path& path, std::string_view flag);

std::vector<Secret> secretKeysIn(const std::vector<std::filesystem::path>& files);

}  // namespace tarn
