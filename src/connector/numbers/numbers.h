// numbers("number" = "N" [, "const_value" = "V"]): N rows with one BIGINT column, `number`, which
// counts from zero or is always V. It is also the smallest example of a source.
#pragma once

#include <memory>
#include <string_view>

#include "catalog/connector.h"
#include "catalog/scan_source.h"

namespace tarn {

inline constexpr std::string_view kNumbersSource = "numbers";

std::shared_ptr<const TableFunction> makeNumbersFunction();
std::shared_ptr<const ScanSource> makeNumbersSource();

}  // namespace tarn
