#pragma once

#include <filesystem>
#include <optional>

#include "app/console.h"

namespace tarn {

/// Runs what is typed, until `quit` or Ctrl-D. Without a file, history lasts for this run.
void runShell(Console& console, const std::optional<std::filesystem::path>& historyFile);

}  // namespace tarn
