// One JSON object a row.
#include <set>
#include <vector>

#include "app/output/result_writer.h"
#include "base/error.h"
#include "session/json_rows.h"

namespace tarn {
namespace {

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
      appendJsonString(field.name, prefix);
      prefix += ':';
    }
  }

  void append(const Batch& batch, std::string& out) override {
    JsonRows rows(batch, JsonValues::Typed);
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t column = 0; column < prefixes_.size(); ++column) {
        out += prefixes_[column];
        rows.appendValue(row, column, out);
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
