// Taking a line for a title or a header is the one guess that no later row checks, so it needs
// clear signs. The clearest is text above a column of numbers or dates.
#include "format/text/csv_heading.h"

#include <array>
#include <set>

#include <fmt/format.h>

#include "base/names.h"
#include "format/text/type_evidence.h"
#include "function/text_parsing.h"

namespace tarn::text {
namespace {

using Lines = std::span<const HeadLine>;

constexpr size_t kMostTitleLines = 30;

enum class CellKind : uint8_t { Text, Date, OtherValue };

/// A code such as 007 is read as text, but it is no name either.
CellKind kindOfCell(const std::string& cell) {
  ColumnEvidence evidence;
  evidence.add(cell);
  if (evidence.dayFirst.type() || evidence.monthFirst.type()) {
    return CellKind::Date;
  }
  return evidence.mayBeTyped() || Numeral::read(cell, {}) ? CellKind::OtherValue : CellKind::Text;
}

bool isYear(const std::string& cell) {
  constexpr Int128 kFirstYear = 1800;
  constexpr Int128 kLastYear = 2200;
  const Int128 year = cell.size() == 4 ? parseInteger(cell).value_or(0) : 0;
  return year >= kFirstYear && year <= kLastYear;
}

/// What people and programs write for a value that is missing.
bool isPlaceholder(const std::string& cell) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"-", "--", ".", "?", "#n/a", "n/a", "na", "nan", "nil", "none", "null", "unknown"});
  return std::ranges::contains(kWords, toLowerAscii(cell));
}

/// Counts of the cells below one of the first line.
struct CellsBelow {
  CellsBelow(Lines lines, size_t column) {
    for (const HeadLine& line : lines.subspan(1)) {
      if (line.cells.size() == lines.front().cells.size() && !line.cells[column].empty()) {
        const CellKind kind = kindOfCell(line.cells[column]);
        ++filled;
        values += kind != CellKind::Text ? 1 : 0;
        dates += kind == CellKind::Date ? 1 : 0;
        years += isYear(line.cells[column]) ? 1 : 0;
      }
    }
  }

  bool areValues() const { return filled > 0 && values == filled; }

  size_t filled = 0;
  size_t values = 0;
  size_t dates = 0;
  size_t years = 0;
};

/// Counts of the first line's cells, by how they compare with their columns.
struct Signs {
  explicit Signs(Lines lines) {
    for (size_t column = 0; const std::string& cell : lines.front().cells) {
      // pandas leaves its index without a name.
      if (column > 0 || !cell.empty()) {
        add(cell, CellsBelow(lines, column));
      }
      ++column;
    }
  }

  void add(const std::string& cell, const CellsBelow& below) {
    if (cell.empty()) {
      gaps += below.areValues() ? 1 : 0;
      return;
    }
    const CellKind kind = kindOfCell(cell);
    if (kind == CellKind::Text) {
      const bool isName = below.areValues() && !readSpecialDouble(cell);
      names += isName ? 1 : 0;
      placeholders += isName && isPlaceholder(cell) ? 1 : 0;
    } else if (kind == CellKind::Date && below.areValues() && below.dates == 0) {
      ++names;
    } else {
      ++values;
      if (isYear(cell) && 2 * below.years < below.filled) {
        years.insert(cell);
      }
    }
  }

  /// Text above values, or a date above numbers.
  size_t names = 0;
  /// Among the names.
  size_t placeholders = 0;
  size_t values = 0;
  /// Those of the values that are years, in a column that mostly has none.
  std::set<std::string> years;
  /// Empty cells above values.
  size_t gaps = 0;
};

bool hasYearAfterYear(const HeadLine& line) {
  return std::ranges::adjacent_find(line.cells, [](const auto& left, const auto& right) {
           return isYear(left) && parseInteger(right) == parseInteger(left).value_or(0) + 1;
         }) != line.cells.end();
}

/// As above a table that has a column for each year. A lone one in the first column is a row's key.
bool mayNameYears(Lines lines, const Signs& signs) {
  const bool isKey = signs.values == 1 && isYear(lines[0].cells.front());
  return (signs.values > 0 && signs.years.size() == signs.values && !isKey) ||
         (hasYearAfterYear(lines[0]) && !hasYearAfterYear(lines[1]));
}

/// pandas numbers the columns that have no names from 0, after an empty cell for any index.
bool mayNumberColumns(Lines lines) {
  const std::span<const std::string> all = lines[0].cells;
  const bool hasIndex = all.size() > 1 && all.front().empty();
  for (size_t number = 0; const std::string& cell : all.subspan(hasIndex ? 1 : 0)) {
    if (cell != std::to_string(number++)) {
      return false;
    }
  }
  // A lone 0 above numbers is like any other.
  return all.size() > 1 || kindOfCell(lines[1].cells.front()) == CellKind::Text;
}

/// As far as the line itself shows.
bool looksLikeTitle(const HeadLine& line, size_t fields, const TextBlock& head) {
  if (line.cells.size() != fields) {
    return true;
  }
  // A comment has the table's number of fields only through the commas of its prose.
  if (line.cells.front().starts_with("# ") &&
      (fields == 1 || head.text.substr(line.begin, line.end - line.begin).contains(", "))) {
    return true;
  }
  // A spreadsheet pads a title with separators, and a header leaves few of its cells empty.
  const bool lacksOnlyCorner = line.cells.front().empty() && line.filled() + 1 == fields;
  return 2 * line.filled() <= fields && !lacksOnlyCorner && !line.hasNullMark;
}

/// Whether the first line would be a header beyond doubt, but for the lines above it.
bool isClearHeader(Lines lines) {
  const auto isWord = [](const auto& cell) { return kindOfCell(cell) == CellKind::Text; };
  const HeadLine& line = lines.front();
  if (line.filled() < line.cells.size() || !std::ranges::all_of(line.cells, isWord)) {
    return false;
  }
  const Signs signs(lines);
  return signs.names > 0 && signs.placeholders == 0;
}

[[noreturn]] void failOnTitle(const HeadLine& first, const HeadLine& header, uint64_t skipped,
                              const TextBlock& head) {
  const uint64_t line = head.lineAt(header.begin);
  head.fail(first.begin,
            fmt::format(R"(may be the header, or a title above a header in line {}. Give local() )"
                        R"(or s3() "skip_lines" = "{}" or "{}")",
                        line, skipped, line - 1));
}

/// The lines at the start that look like titles, if a header follows them.
size_t countEvidentTitles(Lines lines, size_t fields, const TextBlock& head) {
  const auto isTitle = [&](const HeadLine& line) { return looksLikeTitle(line, fields, head); };
  const size_t count = std::ranges::find_if_not(lines, isTitle) - lines.begin();
  if (count == 0 || count == lines.size() || count > kMostTitleLines) {
    return 0;
  }
  const Lines table = lines.subspan(count);
  const Heading heading = headingOf(table);
  if (heading == Heading::No) {
    return 0;
  }
  const bool firstMayBeHeader = lines.front().cells.size() == fields;
  const bool isOpen =
      heading == Heading::Perhaps ||
      (firstMayBeHeader && (heading == Heading::Surely ? Signs(table).placeholders > 0
                                                       : headingOf(lines) == Heading::Surely));
  if (isOpen && !table.front().followsBlank) {
    failOnTitle(lines.front(), table.front(), head.firstLine - 1, head);
  }
  return count;
}

/// A title that fills every field looks like a header or a row. It shows only in a second header,
/// right below it or after a blank line.
void requireOneHeader(Lines lines, size_t fields, uint64_t skipped, const TextBlock& head) {
  if (lines.front().cells.front().empty()) {
    return;
  }
  for (size_t at = 1; at <= kMostTitleLines && at + 1 < lines.size(); ++at) {
    const Lines table = lines.subspan(at);
    const bool isSetApart = table[0].followsBlank && !table[1].followsBlank;
    const bool isNext = at == 1 && table.size() > 2;
    if (table[0].cells.size() != fields || (!isSetApart && !isNext)) {
      continue;
    }
    const bool endsLoneTitle = fields == 1 && at == 1 && isSetApart;
    if (isClearHeader(table) || (endsLoneTitle && headingOf(table) == Heading::Perhaps)) {
      failOnTitle(lines.front(), table.front(), skipped, head);
    }
  }
}

}  // namespace

Heading headingOf(std::span<const HeadLine> lines) {
  const Signs signs(lines);
  const bool hasNullMark = lines.front().hasNullMark;
  if (signs.names > 0) {
    return signs.names > signs.values && !hasNullMark ? Heading::Surely : Heading::Doubtful;
  }
  if (hasNullMark) {
    return Heading::No;
  }
  if (signs.values == 0) {
    return signs.gaps > 0 || lines.front().filled() == 0 ? Heading::Gapped : Heading::Perhaps;
  }
  return lines.size() > 1 && (mayNameYears(lines, signs) || mayNumberColumns(lines))
             ? Heading::Doubtful
             : Heading::No;
}

size_t countTitleLines(std::span<const HeadLine> lines, size_t fields, bool hasHeader,
                       const TextBlock& head) {
  const size_t count = countEvidentTitles(lines, fields, head);
  if (!hasHeader) {
    const uint64_t skipped = (count > 0 ? head.lineAt(lines[count].begin) : head.firstLine) - 1;
    requireOneHeader(lines.subspan(count), fields, skipped, head);
  }
  return count;
}

}  // namespace tarn::text
