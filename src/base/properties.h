#pragma once

#include <functional>
#include <map>
#include <string>

namespace tarn {

/// The "key"="value" pairs of a catalog, a table function or an export.
using Properties = std::map<std::string, std::string, std::less<>>;

}  // namespace tarn
