// The values that a client binds to a prepared statement, and running it with them.
#pragma once

#include <memory>

#include "server/flight/client_session.h"

namespace arrow::flight {
class FlightMessageReader;
}  // namespace arrow::flight

namespace tarn::flight_sql {

/// Reads the client's stream to its end. A statement without parameters gets one row of none.
/// An instant becomes the DATETIME that the session's zone shows.
ParameterRows readParameters(arrow::flight::FlightMessageReader& reader,
                             const PreparedStatement& statement, Call& call);
/// Roughly the memory that they take.
size_t bytesOf(const ParameterRows& rows);

/// The results for all of `rows`, one after the other. That may be null if none were bound.
Result query(std::shared_ptr<const PreparedStatement> statement,
             std::shared_ptr<const ParameterRows> rows, Session& session, Call& call);
/// Returns how many rows it changed. All rows of an INSERT of VALUES are one statement.
int64_t update(const PreparedStatement& statement, const ParameterRows& rows, Session& session,
               Call& call);

/// Runs a statement to its end, and returns how many rows it changed.
int64_t finish(Result result);

}  // namespace tarn::flight_sql
