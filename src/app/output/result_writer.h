// The forms in which `tarn sql` prints a result.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "vector/column.h"

namespace tarn {

enum class OutputFormat : uint8_t { Table, Csv, Tsv, JsonLines };

/// Turns one result into text, in bounded memory. It writes nothing, not even a header, before its
/// first call, so a query that fails at once prints only its error.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  virtual void append(const Batch& batch, std::string& out) = 0;
  virtual void finish(std::string& out) = 0;
};

std::unique_ptr<ResultWriter> makeResultWriter(OutputFormat format, const Schema& schema);

std::unique_ptr<ResultWriter> makeTableWriter(const Schema& schema);
std::unique_ptr<ResultWriter> makeCsvWriter(const Schema& schema);
std::unique_ptr<ResultWriter> makeTsvWriter(const Schema& schema);
/// Throws a user error if two columns have one label.
std::unique_ptr<ResultWriter> makeJsonLinesWriter(const Schema& schema);

}  // namespace tarn
