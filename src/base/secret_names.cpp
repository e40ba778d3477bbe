#include "base/secret_names.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/names.h"

namespace tarn {
namespace {

/// How the keys end, in all their spellings.
constexpr auto kSecretKeys = std::to_array<std::string_view>(
    {"secret_key", "account_key", "session_token", "aws_token", "external_id", "oauth2.token",
     "oauth2.credential", "secret-access-key", "session-token", "password"});
constexpr std::string_view kJdbcUrl = "jdbc_url";

}  // namespace

bool isSecretProperty(std::string_view key) {
  const std::string name = toLowerAscii(key);
  return std::ranges::any_of(kSecretKeys, [&](auto end) { return name.ends_with(end); });
}

bool isJdbcUrl(std::string_view key) {
  return toLowerAscii(key).ends_with(kJdbcUrl);
}

bool mentionsSecret(std::string_view text) {
  const std::string lower = toLowerAscii(text);
  return lower.contains(kJdbcUrl) ||
         std::ranges::any_of(kSecretKeys, [&](auto key) { return lower.contains(key); });
}

}  // namespace tarn
