#include "server/mysql/open_statements.h"

#include <utility>

#include "base/error.h"

namespace tarn::mysql {
namespace {

size_t bytesOf(const PreparedStatement& prepared) {
  return prepared.text().size() + (prepared.schema().size() * sizeof(Field));
}

}  // namespace

OpenStatement::OpenStatement(PreparedStatement prepared, MemoryBudget& memory)
    : prepared_(std::move(prepared)),
      memory_(memory),
      reservation_(memory, "a prepared statement") {
  reservation_.resize(bytesOf(prepared_));
}

void OpenStatement::appendLongData(size_t parameter, std::string_view bytes) {
  try {
    if (parameter >= prepared_.parameterCount()) {
      throwUser(ErrorCode::WrongArguments, "The client sent data for parameter {}, of {}",
                parameter + 1, prepared_.parameterCount());
    }
    reservation_.grow(bytes.size());
    longData_[parameter] += bytes;
  } catch (const Error&) {
    longDataFailure_ = std::current_exception();
  }
}

LongData OpenStatement::takeLongData() {
  reservation_.resize(bytesOf(prepared_));
  return std::exchange(longData_, {});
}

std::vector<Value> OpenStatement::takeParameters(PayloadReader& fields) {
  const std::exception_ptr failure = std::exchange(longDataFailure_, nullptr);
  LongData longData = takeLongData();
  if (failure) {
    std::rethrow_exception(failure);
  }
  return readParameters(fields, prepared_.parameterCount(), types_, std::move(longData));
}

bool OpenStatement::fetch(uint64_t count, PacketChannel& channel) {
  std::optional<Cursor> cursor = std::exchange(cursor_, std::nullopt);
  if (!cursor) {
    throwUser(ErrorCode::NoOpenCursor, "The statement has no open cursor");
  }
  const bool isAtEnd = cursor->fetch(count, channel);
  if (!isAtEnd) {
    cursor_ = std::move(cursor);
  }
  return isAtEnd;
}

void OpenStatement::setCursorAside() {
  if (cursor_) {
    cursor_->setAside();
  }
}

void OpenStatement::reset() {
  closeCursor();
  takeLongData();
  longDataFailure_ = nullptr;
}

uint32_t OpenStatements::add(PreparedStatement prepared) {
  if (statements_.size() == kMostStatements) {
    throwError(ErrorKind::Resource, ErrorCode::TooManyStatements,
               "A connection may keep {} prepared statements. Close those that it is done with",
               kMostStatements);
  }
  // The ids may have come full circle.
  while (++lastId_ == 0 || statements_.contains(lastId_)) {
  }
  statements_.try_emplace(lastId_, std::move(prepared), memory_);
  return lastId_;
}

OpenStatement* OpenStatements::find(uint32_t id) {
  const auto found = statements_.find(id);
  return found == statements_.end() ? nullptr : &found->second;
}

OpenStatement& OpenStatements::at(uint32_t id) {
  OpenStatement* statement = find(id);
  if (statement == nullptr) {
    throwUser(ErrorCode::UnknownStatement, "Unknown prepared statement {}", id);
  }
  return *statement;
}

void OpenStatements::openCursor(uint32_t id, Result result) {
  at(id).openCursor(std::move(result));
  running_ = id;
}

void OpenStatements::setCursorAside() {
  if (OpenStatement* statement = find(std::exchange(running_, 0))) {
    statement->setCursorAside();
  }
}

}  // namespace tarn::mysql
