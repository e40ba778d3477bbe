// What GetSqlInfo says of Tarn, and from which JDBC's DatabaseMetaData answers.
#pragma once

#include <arrow/flight/sql/types.h>

namespace tarn::flight_sql {

arrow::flight::sql::SqlInfoResultMap serverFacts();

}  // namespace tarn::flight_sql
