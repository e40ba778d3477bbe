// The server's log, on standard error. Safe to call from any thread.
#pragma once

#include <string_view>

namespace tarn {

void logInfo(std::string_view message);
void logError(std::string_view message);

}  // namespace tarn
