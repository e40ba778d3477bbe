#pragma once

#include <string_view>

namespace tarn {

/// What Doris tells MySQL clients, which choose their SQL by it.
inline constexpr std::string_view kMysqlVersion = "5.7.99";

/// Such as "Tarn 1.2.3".
std::string_view releaseName();

}  // namespace tarn
