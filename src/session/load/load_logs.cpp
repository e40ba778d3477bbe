#include "session/load/load_logs.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace tarn {
namespace {

constexpr size_t kMostRemembered = 1000;

}  // namespace

void LoadLogs::serveAt(std::string origin) {
  const std::scoped_lock lock(mutex_);
  origin_ = std::move(origin);
}

void LoadLogs::add(LoadRecordPtr record) {
  const std::scoped_lock lock(mutex_);
  records_.push_front(std::move(record));
  records_.resize(std::min(records_.size(), kMostRemembered));
}

LoadRecordPtr LoadLogs::findById(std::string_view id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(records_, id, &LoadRecord::id);
  return found == records_.end() ? nullptr : *found;
}

LoadRecordPtr LoadLogs::findByLabel(std::string_view database, std::string_view label) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(records_, [&](const LoadRecordPtr& record) {
    return record->database == database && record->label == label;
  });
  return found == records_.end() ? nullptr : *found;
}

std::optional<std::string> LoadLogs::urlOf(const LoadRecord& record,
                                           std::string_view origin) const {
  if (record.report.rejected() == 0 || !findById(record.id)) {
    return std::nullopt;
  }
  const std::scoped_lock lock(mutex_);
  return fmt::format("{}{}?{}={}", origin.empty() ? origin_ : origin, kLoadLogPath,
                     kLoadLogParameter, record.id);
}

}  // namespace tarn
