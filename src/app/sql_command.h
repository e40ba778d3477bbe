#pragma once

#include "app/command_line.h"

namespace tarn {

/// `tarn sql`: runs a script, or the shell, and returns the exit status.
int runSql(const SqlCommand& command);

}  // namespace tarn
