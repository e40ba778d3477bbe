// mv_infos(), which lists a database's materialized views and whether they are fresh.
#pragma once

#include <string>
#include <string_view>

#include "catalog/table.h"
#include "meta/table_records.h"

namespace tarn {

class StatementContext;

/// Those whose queries the user may see.
TablePtr listMaterializedViews(const Properties& arguments, StatementContext& context);

/// The REFRESH clause, with its time in `zone`.
std::string refreshSql(const RefreshPolicy& policy, std::string_view zone);

}  // namespace tarn
