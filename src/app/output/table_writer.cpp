// Aligned tables, drawn as the mysql client draws them.
#include <algorithm>
#include <utility>
#include <vector>

#include "app/output/result_writer.h"
#include "app/output/terminal_text.h"
#include "vector/value_text.h"

namespace tarn {
namespace {

/// Rows are held until they reach this size, to learn the widths. A longer result streams out in
/// such pages, and a column widens if a later page needs it to.
constexpr size_t kPageBytes = size_t{16} << 20;
/// One huge value should not pad every other row to its size.
constexpr size_t kWidestColumn = 1024;

class TableWriter final : public ResultWriter {
 public:
  explicit TableWriter(const Schema& schema) : widths_(schema.size()) {
    for (const Field& field : schema) {
      alignsRight_.push_back(field.type.isNumeric());
      labels_.push_back(measure(field.name, labels_.size()));
    }
  }

  void append(const Batch& batch, std::string& out) override {
    std::string text;
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t column = 0; column < widths_.size(); ++column) {
        text.clear();
        appendText(*batch.columns[column], row, text);
        page_.push_back(measure(text, column));
        pageBytes_ += sizeof(Cell) + text.size();
      }
    }
    if (pageBytes_ >= kPageBytes) {
      drawPage(out);
    }
  }

  void finish(std::string& out) override {
    const bool hasRows = !page_.empty() || labels_.empty();
    drawPage(out);
    if (hasRows) {
      drawRule(out);
    }
  }

 private:
  struct Cell {
    std::string text;
    size_t width;
  };

  Cell measure(std::string_view text, size_t column) {
    Cell cell{.text = printable(text)};
    cell.width = std::min(displayWidth(cell.text), kWidestColumn);
    widths_[column] = std::max(widths_[column], cell.width);
    return cell;
  }

  void drawPage(std::string& out) {
    if (!labels_.empty()) {
      drawRule(out);
      drawRow(std::exchange(labels_, {}), false, out);
      drawRule(out);
    }
    for (size_t start = 0; start < page_.size(); start += widths_.size()) {
      drawRow(std::span(page_).subspan(start, widths_.size()), true, out);
    }
    page_.clear();
    pageBytes_ = 0;
  }

  void drawRow(std::span<const Cell> cells, bool isData, std::string& out) const {
    for (size_t column = 0; column < cells.size(); ++column) {
      const size_t padding = widths_[column] - cells[column].width;
      const size_t before = isData && alignsRight_[column] ? padding : 0;
      out.append("| ").append(before, ' ').append(cells[column].text);
      out.append(padding - before + 1, ' ');
    }
    out += "|\n";
  }

  void drawRule(std::string& out) const {
    for (const size_t width : widths_) {
      out.append("+").append(width + 2, '-');
    }
    out += "+\n";
  }

  std::vector<size_t> widths_;
  std::vector<bool> alignsRight_;
  /// Empty once they are drawn.
  std::vector<Cell> labels_;
  /// The cells of the rows not yet drawn, row after row.
  std::vector<Cell> page_;
  size_t pageBytes_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> makeTableWriter(const Schema& schema) {
  return std::make_unique<TableWriter>(schema);
}

}  // namespace tarn
