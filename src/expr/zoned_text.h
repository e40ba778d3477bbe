#pragma once

#include <string>

#include "expr/expression.h"

namespace tarn {

/// A cast knows no time zone, so text such as '2024-02-29T10:00:00Z' does not convert to DATETIME
/// by itself. This gives each such cast in a tree the zone whose local time it should give.
ExprPtr withCastsInZone(const ExprPtr& expr, const std::string& zone);

}  // namespace tarn
