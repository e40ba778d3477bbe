#include "format/text/csv_writer.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "base/error.h"
#include "format/codec/compressed_output.h"
#include "format/text/text_block.h"
#include "function/cast.h"
#include "vector/value_text.h"

namespace tarn::text {
namespace {

constexpr std::string_view kNull = "\\N";
/// Text goes to the file in pieces of about this size.
constexpr size_t kBufferBytes = size_t{256} << 10;

/// Tells which values a reader could not take as they are.
class QuotingRule {
 public:
  /// Throws if no quoting can make the layout readable.
  explicit QuotingRule(const CsvLayout& layout) : delimiters_{layout.separator, layout.lineEnd} {
    for (const std::string& delimiter : delimiters_) {
      if (delimiter.empty() || delimiter.contains('"') || delimiter.front() == '\\' ||
          delimiter.front() == 'N') {
        throwUser(ErrorCode::WrongArguments,
                  "A column_separator or line_delimiter cannot be empty, hold '\"', or begin with "
                  "a character of \\N, which stands for NULL");
      }
      isSuspect_[static_cast<uint8_t>(delimiter.front())] = true;
    }
    if (layout.separator.starts_with(layout.lineEnd)) {
      throwUser(ErrorCode::WrongArguments,
                "The column_separator cannot be, or begin with, the line_delimiter");
    }
    for (const char special : kSpecial) {
      isSuspect_[static_cast<uint8_t>(special)] = true;
    }
  }

  bool needsQuotes(std::string_view value) const {
    for (size_t i = 0; i < value.size(); ++i) {
      if (isSuspect_[static_cast<uint8_t>(value[i])] && mayEndField(value.substr(i))) [[unlikely]] {
        return true;
      }
    }
    return value == kNull || value.starts_with(kByteOrderMark);
  }

 private:
  /// Readers end a line at either of the last two, whatever the writer chose.
  static constexpr std::string_view kSpecial = "\"\r\n";

  /// A delimiter may also begin here and be completed by the one that follows the value.
  bool mayEndField(std::string_view rest) const {
    return kSpecial.contains(rest.front()) ||
           std::ranges::any_of(delimiters_, [&](std::string_view delimiter) {
             return rest.starts_with(delimiter) || delimiter.starts_with(rest);
           });
  }

  std::array<std::string, 2> delimiters_;
  std::array<bool, 256> isSuspect_{};
};

void requirePrintable(const Field& column, const Type& type) {
  if (type.isOpaque()) {
    throwUser(ErrorCode::NotSupported,
              "CSV cannot hold the {} values of column '{}'. Turn them into text, or write Parquet",
              type.toString(), column.name);
  }
  for (const Field& child : type.children()) {
    requirePrintable(column, child.type);
  }
}

class CsvWriter final : public FormatWriter {
 public:
  CsvWriter(OutputFile& file, const WriteOptions& options, const CsvLayout& layout)
      : file_(file),
        output_(file, options.compression),
        layout_(layout),
        quoting_(layout),
        columns_(options.schema.size()),
        text_(layout.withBom ? kByteOrderMark : "") {
    const Schema& schema = options.schema;
    for (const Field& column : schema) {
      requirePrintable(column, column.type);
    }
    if (layout.header != CsvHeader::None) {
      appendLine([&](size_t column) { appendString(schema[column].name); });
    }
    if (layout.header == CsvHeader::NamesAndTypes) {
      appendLine([&](size_t column) { appendString(schema[column].type.toString()); });
    }
  }

  void write(const Batch& batch) override {
    std::vector<ColumnPtr> columns = batch.columns;
    for (ColumnPtr& column : columns) {
      // The text that clients see does not escape the strings within it.
      column = column->type().isNested() ? castColumn(column, TypeKind::Json) : column;
    }
    for (size_t row = 0; row < batch.rows; ++row) {
      appendLine([&](size_t column) { appendValue(*columns[column], row); });
    }
    if (text_.size() >= kBufferBytes) {
      flush();
    }
  }

  uint64_t expectedSize() const override { return file_.size() + text_.size(); }

  void flush() override {
    output_.write(text_);
    text_.clear();
  }

  void finish() override {
    flush();
    output_.finish();
  }

 private:
  void appendLine(auto appendField) {
    const size_t start = text_.size();
    appendFields(appendField);
    // Readers skip a line of nothing but separators.
    if (text_.size() - start ==
        ((columns_ - 1) * layout_.separator.size()) + layout_.lineEnd.size()) {
      text_.resize(start);
      appendFields([&](size_t /*column*/) { text_ += R"("")"; });
    }
  }

  void appendFields(auto appendField) {
    for (size_t column = 0; column < columns_; ++column) {
      appendField(column);
      text_ += column + 1 < columns_ ? layout_.separator : layout_.lineEnd;
    }
  }

  void appendString(std::string_view value) {
    const size_t start = text_.size();
    text_ += value;
    quoteIfNeeded(start);
  }

  void appendValue(const Column& column, size_t row) {
    if (column.isNull(row)) {
      text_ += kNull;
      return;
    }
    const size_t start = text_.size();
    appendText(column, row, text_);
    if (column.type().is(TypeKind::Binary)) {
      // Raw bytes would keep readers from taking the file as UTF-8.
      fmt::format_to(std::back_inserter(text_), "0x{:02X}",
                     fmt::join(std::as_bytes(std::span(takeBack(start))), ""));
    }
    quoteIfNeeded(start);
  }

  /// The value is the end of the text, from `start` on.
  void quoteIfNeeded(size_t start) {
    const std::string_view value = std::string_view(text_).substr(start);
    // Readers skip a blank line.
    const bool looksBlank =
        columns_ == 1 && value.find_first_not_of(" \t") == std::string_view::npos;
    if (!looksBlank && !quoting_.needsQuotes(value)) {
      return;
    }
    const std::string& raw = takeBack(start);
    text_ += '"';
    for (const char letter : raw) {
      text_.append(letter == '"' ? 2 : 1, letter);
    }
    text_ += '"';
  }

  /// Removes the end of the text. The result is good until the next call.
  const std::string& takeBack(size_t start) {
    scratch_.assign(text_, start);
    text_.resize(start);
    return scratch_;
  }

  OutputFile& file_;
  CompressedOutput output_;
  CsvLayout layout_;
  QuotingRule quoting_;
  size_t columns_;
  std::string text_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<FormatWriter> makeCsvWriter(OutputFile& file, const WriteOptions& options,
                                            const CsvLayout& layout) {
  return std::make_unique<CsvWriter>(file, options, layout);
}

}  // namespace tarn::text
