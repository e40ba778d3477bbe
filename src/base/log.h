// The server's log, on standard error. Safe to call from any thread.
#pragma once

#include <exception>
#include <string_view>

namespace tarn {

void logInfo(std::string_view message);
void logError(std::string_view message);
/// "CONSEQUENCE: CAUSE". It works without memory.
void logError(std::string_view consequence, const std::exception& cause) noexcept;

/// For work whose failure is not the caller's: what follows a commit, or what a destructor tidies.
void runOrLog(std::string_view consequence, const auto& work) noexcept {
  try {
    work();
  } catch (const std::exception& cause) {
    logError(consequence, cause);
  }
}

}  // namespace tarn
