#include "session/session_tables.h"

#include "access/authorizer.h"
#include "base/names.h"
#include "session/system/information_schema.h"
#include "session/views/view_listing.h"

namespace tarn {

TablePtr SessionTables::table(const TableName& name) {
  if (!isInformationSchema(name.database)) {
    return ForwardingResolver::table(name);
  }
  TablePtr& pinned = pinned_[name];
  if (!pinned) {
    pinned = informationSchemaTable(name, context_);
  }
  return pinned;
}

TablePtr SessionTables::function(std::string_view name, const Properties& arguments) {
  return equalsIgnoreCase(name, "mv_infos") ? listMaterializedViews(arguments, context_)
                                            : ForwardingResolver::function(name, arguments);
}

}  // namespace tarn
