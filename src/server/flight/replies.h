// The two replies by which rows reach a client: where to fetch them, and then the stream.
#pragma once

#include <memory>
#include <string>

#include <arrow/flight/server.h>

#include "session/result.h"

namespace tarn::flight_sql {

using Context = const arrow::flight::ServerCallContext&;
using Descriptor = const arrow::flight::FlightDescriptor&;
using InfoResult = arrow::Result<std::unique_ptr<arrow::flight::FlightInfo>>;
using StreamResult = arrow::Result<std::unique_ptr<arrow::flight::FlightDataStream>>;

/// Its one endpoint names no location, so the client fetches from where it asked.
InfoResult infoOf(const arrow::Schema& schema, Descriptor descriptor, std::string ticket);
/// Takes each batch of `rows` only once the one before has been sent.
StreamResult streamOf(Context context, Result rows, std::shared_ptr<arrow::Schema> schema);

}  // namespace tarn::flight_sql
