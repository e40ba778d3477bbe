// Keeping keys and tokens out of the SQL text that Tarn shows.
#pragma once

#include <string>
#include <string_view>

namespace tarn {

/// As SHOW CREATE CATALOG gives it: masked if it is a secret, or where it is a URL that holds one.
std::string shownValue(std::string_view key, std::string value);

/// The text with a star for each byte within the value of a secret property, as in
/// 's3.secret_key' = '****', and likewise within a user's password.
std::string withoutSecrets(std::string_view sql);

/// Likewise for the literals in the key and the vector of aes_encrypt() and aes_decrypt().
std::string withoutCipherKeys(std::string_view sql);

/// Both, for a text that does not parse, where a property may be misspelt: with a colon for the
/// equals sign, or with the key or the value unquoted. It may hide what is no secret.
std::string withoutLikelySecrets(std::string_view sql);

/// Likewise for the passwords and signatures of URLs, anywhere in the text.
std::string withoutUrlSecrets(std::string text);

}  // namespace tarn
