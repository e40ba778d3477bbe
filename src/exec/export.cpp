// INTO OUTFILE: a sink that writes files, then a source of the one row that sums them up.
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "base/names.h"
#include "exec/plan_compiler.h"

namespace tarn {
namespace {

class ExportSink final : public Sink {
 public:
  explicit ExportSink(std::shared_ptr<FileWriter> writer) : writer_(std::move(writer)) {}

  EventPtr consume(const Batch& input) override {
    writer_->write(input);
    return nullptr;
  }

 private:
  std::shared_ptr<FileWriter> writer_;
};

class SummarySource final : public Source {
 public:
  explicit SummarySource(std::shared_ptr<FileWriter> writer) : writer_(std::move(writer)) {}

  SourceStep next() override {
    if (writer_ == nullptr) {
      return EndOfRows();
    }
    const ExportSummary summary = std::exchange(writer_, nullptr)->finish();
    Batch batch{.rows = 1};
    for (const uint64_t number : {summary.files, summary.rows, summary.bytes}) {
      batch.columns.push_back(Column::constant(Value::bigInt(static_cast<int64_t>(number)), 1));
    }
    batch.columns.push_back(Column::constant(Value::string(summary.url), 1));
    return batch;
  }

 private:
  std::shared_ptr<FileWriter> writer_;
};

}  // namespace

void compileNode(const physical::Export& output, const NodeSite& site) {
  const auto& sinks = site.compiler.services().extensions.fileSinks;
  const auto found = sinks.find(output.target.format);
  if (found == sinks.end()) {
    throwUser(ErrorCode::NotSupported, "INTO OUTFILE cannot write {}; FORMAT AS takes {}",
              toUpperAscii(output.target.format),
              toUpperAscii(fmt::to_string(fmt::join(std::views::keys(sinks), ", "))));
  }
  const std::shared_ptr writer = found->second->open(output.target, site.context().memory());
  site.collect(0, factoryOf<ExportSink>(writer), /*serial=*/true);
  site.produce(factoryOf<SummarySource>(writer), /*serial=*/true);
}

}  // namespace tarn
