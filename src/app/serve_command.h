#pragma once

#include "app/command_line.h"

namespace tarn {

/// `tarn serve`: serves until SIGTERM or SIGINT, and returns the exit status.
int runServe(const ServeCommand& command);

}  // namespace tarn
