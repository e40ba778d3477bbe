// The one place where the engine meets its sources and the machine that it runs on.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "app/command_line.h"
#include "session/engine.h"

namespace tarn {

/// SQL may touch any local file but those in the data directory, the file cache and the folders of
/// Java code. The engine's threads take no signals.
std::unique_ptr<Engine> assembleEngine(const EngineFlags& flags);
/// Likewise, but only files under allowedFoldersOf(), and none that holds a secret of its flags.
std::unique_ptr<Engine> assembleEngine(const ServeCommand& command);

std::vector<std::filesystem::path> allowedFoldersOf(const ServeCommand& command);

}  // namespace tarn
