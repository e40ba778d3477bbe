// The usual dialects go to the SIMD kernels. The others are read here, a byte at a time.
#include "format/text/csv_tokenizer.h"

#include <algorithm>

#include "format/text/kernels.h"

namespace tarn::text {
namespace {

bool suitsKernels(const CsvDialect& dialect) {
  return dialect.separator.size() == 1 && dialect.lineDelimiter.size() == 1 && !dialect.escape &&
         !dialect.skipsSpaces;
}

/// Steps from one delimiter to the next.
class FieldWalker {
 public:
  FieldWalker(std::string_view text, const CsvDialect& dialect) : text_(text), dialect_(dialect) {}

  struct FieldEnd {
    size_t offset;
    bool endsRecord;
  };

  /// Nothing if the text ends first.
  std::optional<FieldEnd> next() {
    if (dialect_.skipsSpaces) {
      at_ = std::min(text_.size(), text_.find_first_not_of(' ', at_));
    }
    if (at_ < text_.size() && text_[at_] == dialect_.quote) {
      skipQuoted();
    }
    for (; at_ < text_.size(); at_ += text_[at_] == dialect_.escape ? 2 : 1) {
      // The line's delimiter goes first, as it may begin with the separator.
      if (const bool endsRecord = isAt(dialect_.lineDelimiter);
          endsRecord || isAt(dialect_.separator)) {
        const FieldEnd end{.offset = at_, .endsRecord = endsRecord};
        at_ += (endsRecord ? dialect_.lineDelimiter : dialect_.separator).size();
        return end;
      }
    }
    return std::nullopt;
  }

  std::optional<size_t> strayText() const { return strayText_; }

 private:
  bool isAt(std::string_view delimiter) const {
    return text_[at_] == delimiter.front() && text_.substr(at_).starts_with(delimiter);
  }

  void skipQuoted() {
    while (at_ < text_.size() && text_[at_] == dialect_.quote) {
      ++at_;
      while (at_ < text_.size() && text_[at_] != dialect_.quote) {
        at_ += text_[at_] == dialect_.escape ? 2 : 1;
      }
      ++at_;
    }
    if (!strayText_ && at_ < text_.size() && !isAt(dialect_.separator) &&
        !isAt(dialect_.lineDelimiter) && !(dialect_.lineDelimiter == "\n" && isAt("\r\n"))) {
      strayText_ = at_;
    }
  }

  std::string_view text_;
  const CsvDialect& dialect_;
  size_t at_ = 0;
  std::optional<size_t> strayText_;
};

}  // namespace

void tokenize(std::string_view text, const CsvDialect& dialect, size_t mostRecords,
              CsvTokens& tokens) {
  auto* fieldEnds = tokens.fieldEnds.as<uint32_t>();
  auto* recordEnds = tokens.recordEnds.as<uint32_t>();
  fieldEnds[0] = -static_cast<uint32_t>(dialect.lineDelimiter.size());
  recordEnds[0] = 0;
  if (suitsKernels(dialect)) {
    tokenizeBytes(text, dialect, mostRecords, tokens);
    return;
  }
  FieldWalker walker(text, dialect);
  tokens.records = 0;
  for (size_t field = 1; field <= tokens.mostFields && tokens.records < mostRecords; ++field) {
    const auto end = walker.next();
    if (!end) {
      break;
    }
    fieldEnds[field] = end->offset;
    if (end->endsRecord) {
      recordEnds[++tokens.records] = field;
    }
  }
  tokens.mayHaveDoubledQuotes = true;
  tokens.strayText = walker.strayText();
}

size_t measureRecords(std::string_view text, const CsvDialect& dialect) {
  if (suitsKernels(dialect)) {
    return measureRecordBytes(text, dialect);
  }
  size_t size = 0;
  for (FieldWalker walker(text, dialect); const auto end = walker.next();) {
    size = end->endsRecord ? end->offset + dialect.lineDelimiter.size() : size;
  }
  return size;
}

}  // namespace tarn::text
