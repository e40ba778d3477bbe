// The LIKE of a SHOW statement. No pattern matches all.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tarn {

bool matches(std::string_view name, const std::optional<std::string>& pattern);
bool matchesIgnoringCase(std::string_view name, const std::optional<std::string>& pattern);

}  // namespace tarn
