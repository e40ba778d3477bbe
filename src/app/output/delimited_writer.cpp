// CSV and TSV, each with a header. Both tell NULL from the empty string, as PostgreSQL's COPY does.
#include <utility>

#include "app/output/result_writer.h"
#include "vector/value_text.h"

namespace tarn {
namespace {

struct Dialect {
  char separator;
  std::string_view null;
  void (*appendField)(std::string_view text, std::string& out);
};

/// RFC 4180's quoting.
void appendCsvField(std::string_view text, std::string& out) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) {
    out += text;
    return;
  }
  out += '"';
  for (const char letter : text) {
    out.append(letter == '"' ? 2 : 1, letter);
  }
  out += '"';
}

void appendTsvField(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\\\t\n\r";
  constexpr std::string_view kEscapes = "\\tnr";
  for (const char letter : text) {
    if (const size_t index = kSpecial.find(letter); index != std::string_view::npos) {
      out += {'\\', kEscapes[index]};
    } else {
      out += letter;
    }
  }
}

class DelimitedWriter final : public ResultWriter {
 public:
  DelimitedWriter(const Schema& schema, const Dialect& dialect) : dialect_(dialect) {
    for (const Field& field : schema) {
      dialect_.appendField(field.name, header_);
      header_ += dialect_.separator;
    }
    header_.back() = '\n';
  }

  void append(const Batch& batch, std::string& out) override {
    out += std::exchange(header_, "");
    std::string text;
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const ColumnPtr& column : batch.columns) {
        if (column->isNull(row)) {
          out += dialect_.null;
        } else {
          text.clear();
          appendText(*column, row, text);
          dialect_.appendField(text, out);
        }
        out += dialect_.separator;
      }
      out.back() = '\n';
    }
  }

  void finish(std::string& out) override { out += header_; }

 private:
  const Dialect dialect_;
  /// Empty once it is written.
  std::string header_;
};

}  // namespace

std::unique_ptr<ResultWriter> makeCsvWriter(const Schema& schema) {
  return std::make_unique<DelimitedWriter>(schema, Dialect{',', "", appendCsvField});
}

std::unique_ptr<ResultWriter> makeTsvWriter(const Schema& schema) {
  return std::make_unique<DelimitedWriter>(schema, Dialect{'\t', "\\N", appendTsvField});
}

}  // namespace tarn
