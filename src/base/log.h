// The server's log, on standard error. Safe to call from any thread.
#pragma once

#include <exception>
#include <string_view>

namespace tarn {

void logInfo(std::string_view message);
void logError(std::string_view message);
/// "CONSEQUENCE: CAUSE", or "CONSEQUENCE 'NAME': CAUSE". It works without memory.
void logError(std::string_view consequence, std::string_view name,
              const std::exception& cause) noexcept;

/// For work whose failure is not the caller's: what follows a commit, or what a destructor tidies.
/// `name` ends the sentence of `consequence`.
void runOrLog(std::string_view consequence, std::string_view name, const auto& work) noexcept {
  try {
    work();
  } catch (const std::exception& cause) {
    logError(consequence, name, cause);
  }
}

void runOrLog(std::string_view consequence, const auto& work) noexcept {
  runOrLog(consequence, {}, work);
}

}  // namespace tarn
