#include "session/session_tables.h"

#include "base/names.h"
#include "session/views/view_listing.h"

namespace tarn {

TablePtr SessionTables::function(std::string_view name, const Properties& arguments) {
  return equalsIgnoreCase(name, "mv_infos") ? listMaterializedViews(arguments, context_)
                                            : ForwardingResolver::function(name, arguments);
}

}  // namespace tarn
