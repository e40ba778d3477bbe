#include "server/flight/replies.h"

#include <utility>
#include <vector>

#include <arrow/util/byte_size.h>

#include "bridge/arrow_conversion.h"
#include "server/flight/client_session.h"
#include "server/flight/clients.h"
#include "server/flight/grpc_server.h"
#include "server/flight/statuses.h"

namespace tarn::flight_sql {
namespace {

/// Unless they are told otherwise, gRPC's clients take no message of over 4 MB.
constexpr int64_t kMostMessageBytes = 2 << 20;

using ArrowBatch = std::shared_ptr<arrow::RecordBatch>;

bool isTooLarge(const arrow::RecordBatch& batch) {
  return batch.num_rows() > 1 && arrow::util::TotalBufferSize(batch) > kMostMessageBytes &&
         require(arrow::util::ReferencedBufferSize(batch)) > kMostMessageBytes;
}

class RowReader final : public arrow::RecordBatchReader {
 public:
  RowReader(Call& call, Result rows, std::shared_ptr<arrow::Schema> schema)
      : call_(call), rows_(std::move(rows)), schema_(std::move(schema)) {
    awaitClient();
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(ArrowBatch* batch) override {
    return guarded([&] {
      call_.stopWaiting();
      try {
        *batch = next();
      } catch (...) {
        call_.session().failFetch(call_, Error::current());
        throw;
      }
      awaitClient();
      return arrow::Status::OK();
    });
  }

 private:
  void awaitClient() { call_.awaitClient(call_.session().readersPatience()); }

  ArrowBatch next() {
    if (pieces_.empty()) {
      const std::optional<Batch> batch = rows_.next();
      if (!batch) {
        return nullptr;
      }
      pieces_.push_back(exportBatch(*batch, schema_));
    }
    ArrowBatch piece = std::move(pieces_.back());
    pieces_.pop_back();
    while (isTooLarge(*piece)) {
      const int64_t half = piece->num_rows() / 2;
      pieces_.push_back(piece->Slice(half));
      piece = piece->Slice(0, half);
    }
    return piece;
  }

  Call& call_;
  Result rows_;
  const std::shared_ptr<arrow::Schema> schema_;
  /// What remains of a large batch, the last rows first.
  std::vector<ArrowBatch> pieces_;
};

}  // namespace

InfoResult infoOf(const arrow::Schema& schema, Descriptor descriptor, std::string ticket) {
  constexpr int64_t kUnknown = -1;
  arrow::flight::FlightEndpoint endpoint;
  endpoint.ticket = std::move(ticket);
  ARROW_ASSIGN_OR_RAISE(arrow::flight::FlightInfo info,
                        arrow::flight::FlightInfo::Make(schema, descriptor, {endpoint}, kUnknown,
                                                        kUnknown, /*ordered=*/true));
  return std::make_unique<arrow::flight::FlightInfo>(std::move(info));
}

StreamResult streamOf(Context context, Result rows, std::shared_ptr<arrow::Schema> schema) {
  arrow::ipc::IpcWriteOptions options = arrow::ipc::IpcWriteOptions::Defaults();
  // To Arrow, a map is two levels.
  options.max_recursion_depth = (2 * Type::kMaxDepth) + 1;
  return std::make_unique<arrow::flight::RecordBatchStream>(
      std::make_shared<RowReader>(callOf(context), std::move(rows), std::move(schema)), options);
}

}  // namespace tarn::flight_sql
