#include "app/output/result_writer.h"

#include <utility>

namespace tarn {

std::unique_ptr<ResultWriter> makeResultWriter(OutputFormat format, const Schema& schema) {
  switch (format) {
    case OutputFormat::Table:
      return makeTableWriter(schema);
    case OutputFormat::Csv:
      return makeCsvWriter(schema);
    case OutputFormat::Tsv:
      return makeTsvWriter(schema);
    case OutputFormat::JsonLines:
      return makeJsonLinesWriter(schema);
  }
  std::unreachable();
}

}  // namespace tarn
