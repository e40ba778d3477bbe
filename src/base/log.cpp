#include "base/log.h"

#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace tarn {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance("tarn", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return instance;
}

}  // namespace

void logInfo(std::string_view message) {
  logger().log(spdlog::level::info, message);
}

void logError(std::string_view message) {
  logger().log(spdlog::level::err, message);
}

void logError(std::string_view consequence, std::string_view name,
              const std::exception& cause) noexcept {
  // spdlog formats a short line on the stack, and catches its own failures.
  if (name.empty()) {
    logger().error("{}: {}", consequence, cause.what());
  } else {
    logger().error("{} '{}': {}", consequence, name, cause.what());
  }
}

}  // namespace tarn
