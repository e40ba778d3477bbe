#include "session/session_tables.h"

#include "access/authorizer.h"
#include "base/names.h"
#include "session/system/information_schema.h"
#include "session/views/view_listing.h"

namespace tarn {
namespace {

constexpr std::string_view kViewListing = "mv_infos";

}  // namespace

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

void SessionTables::checkFunction(std::string_view name) const {
  if (!equalsIgnoreCase(name, kViewListing)) {
    ForwardingResolver::checkFunction(name);
  }
}

TablePtr SessionTables::function(std::string_view name, const Properties& arguments) {
  return equalsIgnoreCase(name, kViewListing) ? listMaterializedViews(arguments, context_)
                                              : ForwardingResolver::function(name, arguments);
}

}  // namespace tarn
