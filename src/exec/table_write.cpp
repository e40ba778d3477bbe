// Writing to a table: a sink with a writer on each worker, then a source of the writers' messages.
#include <mutex>
#include <utility>

#include "exec/plan_compiler.h"

namespace tarn {
namespace {

struct Messages {
  std::mutex mutex;
  std::vector<Value> values;
};

class WriterSink final : public Sink {
 public:
  WriterSink(const TableSink* sink, const WriteHandle* handle, MemoryBudget* memory,
             std::shared_ptr<Messages> messages)
      : sink_(*sink), handle_(*handle), memory_(*memory), messages_(std::move(messages)) {}

  EventPtr consume(const Batch& input) override {
    if (!writer_) {
      writer_ = sink_.open(handle_, memory_);
    }
    writer_->write(input);
    return nullptr;
  }

  void finish() override {
    if (writer_) {
      Value message = Value::bytes(TypeKind::Binary, std::exchange(writer_, nullptr)->finish());
      const std::scoped_lock lock(messages_->mutex);
      messages_->values.push_back(std::move(message));
    }
  }

 private:
  const TableSink& sink_;
  const WriteHandle& handle_;
  MemoryBudget& memory_;
  std::shared_ptr<Messages> messages_;
  std::unique_ptr<TableWriter> writer_;
};

class MessageSource final : public Source {
 public:
  explicit MessageSource(std::shared_ptr<Messages> messages) : messages_(std::move(messages)) {}

  SourceStep next() override {
    if (next_ == messages_->values.size()) {
      return EndOfRows();
    }
    return Batch{.columns = {Column::constant(messages_->values[next_++], 1)}, .rows = 1};
  }

 private:
  std::shared_ptr<Messages> messages_;
  size_t next_ = 0;
};

}  // namespace

void compileNode(const physical::TableWrite& write, const NodeSite& site) {
  const TableSink& sink = *site.compiler.services().extensions.tableSinks.at(write.handle.sink);
  const auto messages = std::make_shared<Messages>();
  site.collect(0, factoryOf<WriterSink>(&sink, &write.handle, &site.context().memory(), messages));
  site.produce(factoryOf<MessageSource>(messages), /*serial=*/true);
}

}  // namespace tarn
