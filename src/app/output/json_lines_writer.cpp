// One JSON object a row. Numbers keep every digit. What JSON has no form for is a string: dates,
// NaN, infinities and nested values as their SQL text, and binary values in hexadecimal.
#include <iterator>
#include <set>
#include <vector>

#include "app/output/result_writer.h"
#include "app/output/terminal_text.h"
#include "base/error.h"
#include "function/cast.h"
#include "vector/value_text.h"

namespace tarn {
namespace {

void appendString(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const auto [codePoint, bytes] = takeCharacter(text);
    if (codePoint < 0) {
      throwData("JSON cannot hold text that is not UTF-8; use --format csv");
    }
    if (codePoint < ' ') {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", codePoint);
    } else {
      out.append(codePoint == '"' || codePoint == '\\' ? "\\" : "").append(bytes);
    }
  }
  out += '"';
}

void appendHexadecimal(std::string_view bytes, std::string& out) {
  out += '"';
  for (const char byte : bytes) {
    fmt::format_to(std::back_inserter(out), "{:02x}", static_cast<uint8_t>(byte));
  }
  out += '"';
}

/// `text` is the SQL text of a value that is not NULL.
void appendValue(const Type& type, std::string_view text, std::string& out) {
  // Only NaN and the infinities do not end in a digit.
  if (type.isNumeric() && text.back() >= '0' && text.back() <= '9') {
    out += text;
  } else if (type.is(TypeKind::Boolean)) {
    out += text == "1" ? "true" : "false";
  } else if (type.is(TypeKind::Json)) {
    out += text;
  } else if (type.is(TypeKind::Binary)) {
    appendHexadecimal(text, out);
  } else {
    appendString(text, out);
  }
}

class JsonLinesWriter final : public ResultWriter {
 public:
  explicit JsonLinesWriter(const Schema& schema) {
    std::set<std::string_view> labels;
    for (const Field& field : schema) {
      if (!labels.insert(field.name).second) {
        throwUser(ErrorCode::DuplicateColumn,
                  "Two columns are labelled '{}', and a JSON object would keep only one. Give one "
                  "an alias",
                  field.name);
      }
      std::string& prefix = prefixes_.emplace_back(prefixes_.empty() ? "{" : ",");
      appendString(field.name, prefix);
      prefix += ':';
    }
  }

  void append(const Batch& batch, std::string& out) override {
    std::vector<ColumnPtr> columns = batch.columns;
    for (ColumnPtr& column : columns) {
      const bool hasParts = column->type().isNested() && canCast(column->type(), TypeKind::Json);
      column = hasParts ? castColumn(column, TypeKind::Json) : column;
    }
    std::string text;
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t index = 0; index < prefixes_.size(); ++index) {
        const Column& column = *columns[index];
        out += prefixes_[index];
        if (column.isNull(row)) {
          out += "null";
        } else {
          text.clear();
          appendText(column, row, text);
          appendValue(column.type(), text, out);
        }
      }
      out += "}\n";
    }
  }

  void finish(std::string& /*out*/) override {}

 private:
  /// What comes before each column's value: a brace or a comma, and its key.
  std::vector<std::string> prefixes_;
};

}  // namespace

std::unique_ptr<ResultWriter> makeJsonLinesWriter(const Schema& schema) {
  return std::make_unique<JsonLinesWriter>(schema);
}

}  // namespace tarn
