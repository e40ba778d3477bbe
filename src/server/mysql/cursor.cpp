#include "server/mysql/cursor.h"

#include <utility>

#include "base/error.h"

namespace tarn::mysql {

Cursor::Cursor(Result result, MemoryBudget& memory)
    : result_(std::move(result)), reservation_(memory, "the unread rows of a cursor") {
  hasRow();
}

bool Cursor::hasRow() {
  if (batch_ && nextRow_ < batch_->rows()) {
    return true;
  }
  batch_.reset();
  if (const std::optional<Batch> batch = result_.next()) {
    batch_.emplace(*batch, RowForm::Binary);
    nextRow_ = 0;
    return true;
  }
  result_ = {};
  return false;
}

bool Cursor::fetch(uint64_t count, PacketChannel& channel) {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  for (; count > 0 && !setAside_.empty(); --count) {
    channel.send(setAside_.front());
    setAside_.pop_front();
  }
  for (; count > 0 && hasRow(); --count) {
    channel.send(batch_->encode(nextRow_++));
  }
  // As in MySQL, the end shows only to a fetch that asks for more than is left.
  return count > 0;
}

void Cursor::setAside() {
  try {
    while (hasRow()) {
      const std::string_view row = batch_->encode(nextRow_++);
      reservation_.grow(sizeof(std::string) + row.size());
      setAside_.emplace_back(row);
    }
  } catch (...) {
    failure_ = std::make_exception_ptr(
        Error::current().within("The cursor was still open when another statement began"));
    result_ = {};
    batch_.reset();
    setAside_.clear();
    reservation_.resize(0);
  }
}

}  // namespace tarn::mysql
