#include "format/text/text_cutter.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/work_scope.h"

namespace tarn::text {

TextCutter::TextCutter(TextSource source, Framing framing, size_t blockBytes, MemoryBudget& memory)
    : source_(std::move(source)),
      framing_(std::move(framing)),
      blockBytes_(blockBytes),
      pending_(memory),
      nextAttempt_(kByteOrderMark.size()) {
  if (source_.codec != StreamCodec::None) {
    decompressor_.emplace(source_.codec);
  }
  if (!source_.encoding.empty()) {
    transcoder_.emplace(source_.encoding);
  }
}

void TextCutter::feed(FilePiece piece, bool isLast) {
  fedLast_ = isLast;
  if (decompressor_) {
    decompressor_->feed(std::move(piece), isLast);
  } else {
    plainPiece_ = std::move(piece);
  }
}

std::optional<RowBlock> TextCutter::cut() {
  while (!pulledLast_ && pull()) {
    throwIfWorkCancelled();
    if (pulledLast_ || pending_.size() >= nextAttempt_) {
      if (std::optional<RowBlock> block = frame()) {
        return block;
      }
    }
  }
  if (pulledLast_ && (pending_.size() > 0 || note_ != 0)) {
    pendingText().requireUtf8(source_.encoding);
    pendingText().fail(0, framing_.unfinished);
  }
  return std::nullopt;
}

bool TextCutter::pull() {
  std::optional<FilePiece> piece =
      decompressor_ ? decompressor_->next(blockBytes_) : std::exchange(plainPiece_, std::nullopt);
  if (piece) {
    pending_.append(transcoder_ ? transcoder_->convert(piece->view()) : *std::move(piece));
    return true;
  }
  if (!fedLast_) {
    return false;
  }
  if (transcoder_) {
    pending_.append(transcoder_->finish());
  }
  if (pending_.size() > 0 && !pending_.view().ends_with(source_.lineDelimiter)) {
    pending_.append(FilePiece::copyOf(source_.lineDelimiter));
  }
  pulledLast_ = true;
  return true;
}

std::optional<RowBlock> TextCutter::frame() {
  dropPreamble();
  const uint64_t note = note_;
  TextBlock ready = pendingText();
  if (framing_.defersBlankLines && !pulledLast_) {
    ready.text = ready.text.substr(0, ready.sizeBeforeBlankLines());
  }
  const size_t size = line_ > source_.skipLines ? framing_.measure(ready, note_) : 0;
  if (size == 0 && pending_.size() > kLongestRowBytes) {
    pendingText().fail(0, fmt::format("begins a row of over {}, which is the limit, or {}",
                                      formatBytes(kLongestRowBytes), framing_.unfinished));
  }
  nextAttempt_ = std::min(2 * (pending_.size() - size), kLongestRowBytes + 1);
  if (size == 0) {
    return std::nullopt;
  }
  RowBlock block = take(size);
  block.note = note;
  return block;
}

void TextCutter::dropPreamble() {
  if (std::exchange(atStart_, false) && pending_.view().starts_with(kByteOrderMark)) {
    pending_.take(kByteOrderMark.size());
  }
  while (line_ <= source_.skipLines) {
    const size_t end = pending_.view().find(source_.lineDelimiter);
    if (end == std::string_view::npos) {
      return;
    }
    // Else a text whose lines end in another way would be skipped whole, and seem to have no rows.
    const bool isAllText = pulledLast_ && end + source_.lineDelimiter.size() == pending_.size();
    if (isAllText && line_ == 1 &&
        trimBlanks(pending_.view().substr(0, end), "\r\n").find_first_of("\r\n") !=
            std::string_view::npos) {
      pendingText().fail(
          0, R"(is all of the text, and has other line ends in it. Give their "line_delimiter")");
    }
    pending_.take(end + source_.lineDelimiter.size());
    ++line_;
  }
}

RowBlock TextCutter::take(size_t size) {
  const uint64_t line = std::exchange(line_, pendingText().lineAt(size));
  return {.bytes = pending_.take(size), .position = line};
}

TextBlock TextCutter::pendingText() const {
  return {.text = pending_.view(), .firstLine = line_, .lineDelimiter = source_.lineDelimiter};
}

}  // namespace tarn::text
