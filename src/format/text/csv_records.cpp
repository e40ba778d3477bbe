#include "format/text/csv_records.h"

#include <algorithm>
#include <utility>

namespace tarn::text {
namespace {

constexpr std::string_view kStrayText =
    R"(has text after a closing quote. If quotes mean nothing in this file, give )"
    R"("enclose" = ""; if a backslash escapes them, "escape" = "\\")";

}  // namespace

void CsvRecords::open(RowBlock block, RowRejecter* rejecter) {
  block_ = TextBlock::of(block, syntax_.dialect.lineDelimiter, rejecter);
  bytes_ = std::move(block.bytes);
  filledSize_ = block_.sizeBeforeBlankLines();
  windowEnd_ = 0;
}

bool CsvRecords::nextWindow(size_t mostRecords) {
  windowBegin_ = windowEnd_;
  rewritten_ = {};
  tokenize(block_.text.substr(windowBegin_), syntax_.dialect, std::min(mostRecords, mostRecords_),
           tokens_);
  windowEnd_ += beginOf(tokens_.recordEnds.as<uint32_t>()[size()] + 1, 0);
  return size() > 0;
}

std::optional<size_t> CsvRecords::strayText() const {
  return tokens_.strayText && windowBegin_ + *tokens_.strayText < windowEnd_
             ? std::optional(windowBegin_ + *tokens_.strayText)
             : std::nullopt;
}

std::string_view CsvRecords::textOf(CsvRecord record) const {
  const uint32_t begin = beginOf(record.firstField, 0);
  const uint32_t end = tokens_.fieldEnds.as<uint32_t>()[record.firstField + record.fields - 1];
  return {window() + begin, end - begin};
}

bool CsvRecords::isBlank(CsvRecord record) const {
  std::string_view text = textOf(record);
  const size_t separators = (record.fields - 1) * syntax_.dialect.separator.size();
  if (text.size() > separators + 1 && record.fields > 1) [[likely]] {
    return false;
  }
  text.remove_suffix(text.ends_with('\r') ? 1 : 0);
  if (!syntax_.blanksAreAbsent) {
    return text.empty();
  }
  return record.fields == 1 ? trimBlanks(text).empty() : text.size() == separators;
}

void CsvRecords::requireRows(size_t fields, std::vector<CsvRecord>& rows) const {
  if (const std::optional<size_t> stray = strayText()) {
    block_.fail(*stray, kStrayText);
  }
  rows.clear();
  for (size_t i = 0; i < size(); ++i) {
    const CsvRecord record = (*this)[i];
    if (isBlank(record) && (record.fields != fields || !keepsBlank(record))) {
      continue;
    }
    if (record.fields != fields) {
      const std::string_view separator = syntax_.dialect.separator;
      block_.reject(textOf(record),
                    fmt::format("has {} field{}, not {}, when it is split at {}", record.fields,
                                record.fields == 1 ? "" : "s", fields,
                                separator == "\t" ? "tabs" : excerpt(separator)));
      continue;
    }
    rows.push_back(record);
  }
}

bool CsvRecords::keepsBlank(CsvRecord record) const {
  if (syntax_.blankRows == BlankRows::Refuse && offsetOf(record) < filledSize_) {
    block_.fail(offsetOf(record), R"(is blank, which in a table of one column may be a NULL or no )"
                                  R"(row. Give local() or s3() "blank_rows" = "keep" or "skip")");
  }
  return syntax_.blankRows == BlankRows::Keep;
}

bool CsvRecords::isQuoted(CsvRecord record, size_t field) const {
  const char* first = window() + beginOf(record.firstField + field, field);
  const char* const end = window() + tokens_.fieldEnds.as<uint32_t>()[record.firstField + field];
  while (syntax_.dialect.skipsSpaces && first < end && *first == ' ') {
    ++first;
  }
  return *first == syntax_.dialect.quote;
}

void CsvRecords::requireEnd() const {
  const std::string_view rest = block_.text.substr(windowEnd_);
  if (!rest.empty()) {
    block_.fail(windowEnd_,
                measureRecords(rest, syntax_.dialect) == 0
                    ? "opens a quote that is never closed"
                    : fmt::format("has over {} fields, which is the limit", kMostColumns));
  }
}

void CsvRecords::gather(std::span<const CsvRecord> rows, size_t field, std::vector<Cell>& cells) {
  const CsvDialect& dialect = syntax_.dialect;
  const char* const text = window();
  const uint32_t* const ends = tokens_.fieldEnds.as<uint32_t>() + field;
  const uint32_t gap = (field == 0 ? dialect.lineDelimiter : dialect.separator).size();
  const bool mayEndInReturn = dialect.lineDelimiter == "\n";
  const std::optional<char> quote = dialect.quote;
  const bool isPlain = !dialect.escape && !syntax_.trimsQuotes;
  const bool skipsSpaces = dialect.skipsSpaces;
  const bool quotesAll = syntax_.quotesAll;
  const bool emptyIsNull = syntax_.blanksAreAbsent;
  const std::string_view nullText = syntax_.nullText;

  cells.resize(rows.size());
  Cell* out = cells.data();
  for (const CsvRecord row : rows) {
    const uint32_t begin = ends[row.firstField - 1] + gap;
    Cell cell(text + begin, ends[row.firstField] - begin);
    if (field + 1 == row.fields && mayEndInReturn && cell.ends_with('\r')) {
      cell.remove_suffix(1);
    }
    while (skipsSpaces && cell.starts_with(' ')) {
      cell.remove_prefix(1);
    }
    // Even an empty field has a byte after it.
    const char first = *cell.data();
    if (first == quote) {
      cell = quotesAll && cell.size() == 2 ? Cell() : unquote(cell);
    } else if (cell.empty() ? emptyIsNull || nullText.empty()
                            : nullText.starts_with(first) && cell == nullText) {
      cell = {};
    } else if (!isPlain) {
      cell = unescape(cell, false);
    }
    *out++ = cell;
  }
}

inline Cell CsvRecords::unquote(Cell quoted) {
  if (quoted.size() < 2 || quoted.back() != quoted.front()) [[unlikely]] {
    block_.fail(quoted.data() - block_.text.data(), kStrayText);
  }
  const Cell inner(quoted.data() + 1, quoted.size() - 2);
  return tokens_.mayHaveDoubledQuotes ? unescape(inner, true) : inner;
}

/// An escape before an ordinary character stays, as in a Windows path.
Cell CsvRecords::unescape(Cell text, bool isQuoted) {
  const CsvDialect& dialect = syntax_.dialect;
  if (!isQuoted && syntax_.trimsQuotes && text.size() >= 2 && text.starts_with('"') &&
      text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  if (!(isQuoted && text.contains(*dialect.quote)) &&
      !(dialect.escape && text.contains(*dialect.escape))) {
    return text;
  }
  const auto isSpecial = [&](char letter) {
    return letter == dialect.quote || letter == dialect.escape || letter == '\r' ||
           letter == dialect.separator.front() || letter == dialect.lineDelimiter.front();
  };
  char* const begin = rewritten_.allocate(text.size());
  char* end = begin;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool marksNext = (isQuoted && text[at] == dialect.quote) || text[at] == dialect.escape;
    at += marksNext && at + 1 < text.size() && isSpecial(text[at + 1]) ? 1 : 0;
    *end++ = text[at];
  }
  return {begin, end};
}

}  // namespace tarn::text
