// The calls of Flight SQL.
#pragma once

#include <memory>

namespace arrow::flight {
class FlightServerBase;
}  // namespace arrow::flight

namespace tarn::flight_sql {

class Clients;

/// It has not been started. `clients` must outlive it.
std::unique_ptr<arrow::flight::FlightServerBase> makeSqlService(Clients& clients);

}  // namespace tarn::flight_sql
