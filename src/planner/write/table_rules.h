// What must hold among a table's columns, keys and properties, however it came by them.
#pragma once

#include <string>
#include <vector>

#include "catalog/table_definition.h"

namespace tarn {

/// Throws a user error for the first rule that it breaks.
void checkDefinition(const TableDefinition& table);

/// What the user should know about a key or a property that Tarn keeps but does not act on.
std::vector<std::string> warningsAbout(const TableOptions& options);

}  // namespace tarn
