// Which properties hold passwords, keys and tokens.
#pragma once

#include <string_view>

namespace tarn {

bool isSecretProperty(std::string_view key);
/// It is no secret as a whole, but may hold one.
bool isJdbcUrl(std::string_view key);
/// Whether a text, such as a statement or a property's name, has the name of either kind in it.
bool mentionsSecret(std::string_view text);

}  // namespace tarn
