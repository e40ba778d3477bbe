#include "meta/secret_box.h"

#include <array>
#include <memory>
#include <optional>

#include <openssl/evp.h>

#include "base/random_bytes.h"
#include "base/secret_names.h"
#include "base/strong_digest.h"
#include "meta/sql_database.h"

namespace tarn {
namespace {

constexpr std::string_view kMark = "\xFF\x01";
constexpr size_t kKeyBytes = 32;
constexpr size_t kNonceBytes = 12;
constexpr size_t kTagBytes = 16;

const unsigned char* bytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// Writes the tag when it encrypts. When it decrypts, it gives nothing unless the tag fits.
std::optional<std::string> runCipher(bool encrypts, std::string_view key, std::string_view nonce,
                                     std::string_view input, std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* cipher = owner.get();
  std::string output(input.size(), '\0');
  auto* out = reinterpret_cast<unsigned char*>(output.data());
  int size = 0;
  const auto passTag = [&](int direction) {
    return EVP_CIPHER_CTX_ctrl(cipher, direction, kTagBytes, tag.data()) == 1;
  };
  const bool isDone =
      cipher != nullptr &&
      EVP_CipherInit(cipher, EVP_aes_256_gcm(), bytesOf(key), bytesOf(nonce), encrypts) == 1 &&
      EVP_CipherUpdate(cipher, out, &size, bytesOf(input), static_cast<int>(input.size())) == 1 &&
      (encrypts || passTag(EVP_CTRL_AEAD_SET_TAG)) &&
      EVP_CipherFinal(cipher, out + size, &size) == 1 &&
      (!encrypts || passTag(EVP_CTRL_AEAD_GET_TAG));
  return isDone ? std::optional(std::move(output)) : std::nullopt;
}

std::string encrypt(std::string_view key, std::string_view text) {
  const std::string nonce = randomBytes(kNonceBytes);
  std::string tag(kTagBytes, '\0');
  const std::optional<std::string> hidden = runCipher(true, key, nonce, text, tag);
  check(hidden.has_value(), "AES-256-GCM encrypts");
  return fmt::format("{}{}{}{}", kMark, nonce, *hidden, tag);
}

std::optional<std::string> decrypt(std::string_view key, std::string_view sealed) {
  constexpr size_t kHeadBytes = kMark.size() + kNonceBytes;
  if (sealed.size() < kHeadBytes + kTagBytes) {
    return std::nullopt;
  }
  std::string tag(sealed.substr(sealed.size() - kTagBytes));
  return runCipher(false, key, sealed.substr(kMark.size(), kNonceBytes),
                   sealed.substr(kHeadBytes, sealed.size() - kHeadBytes - kTagBytes), tag);
}

/// Empty if the store has none yet.
std::string storedKey(SqlConnection& database) {
  const SqlRows rows = database.run("SELECT value FROM store_key");
  return rows.empty() ? "" : rows.front().text(0);
}

/// A column that may hold secrets.
struct SecretColumn {
  std::string_view table;
  std::string_view column;
  /// A column that mentions a secret if this one holds it.
  std::string_view telltale;
  /// What takes the place of a value whose key has been given up.
  std::string_view lost;
};

constexpr std::string_view kLostSql = "`This text was lost with the key to its secrets`";
constexpr auto kSecretColumns = std::to_array<SecretColumn>({
    {"catalog_properties", "value", "name", ""},
    {"views", "query", "query", kLostSql},
    {"materialized_views", "query", "query", kLostSql},
    {"jobs", "statement", "statement", kLostSql},
    {"row_policies", "predicate", "predicate", "FALSE"},
    {"grantees", "challenge_key", "challenge_key", ""},
});

struct StoredValue {
  const SecretColumn* place;
  std::string telltale;
  std::string text;

  bool isSealed() const { return text.starts_with(kMark); }
  bool isPlainSecret() const { return !text.empty() && !isSealed() && mentionsSecret(telltale); }

  void replace(SqlConnection& database, std::string_view other) const {
    database.run(fmt::format("UPDATE {0} SET {1} = ? WHERE {2} = ? AND {1} = ?", place->table,
                             place->column, place->telltale),
                 {other, telltale, text});
  }
};

/// The plain secrets, and the sealed ones whose key has been given up.
std::vector<StoredValue> valuesToMend(SqlConnection& database) {
  const bool hasKey = !storedKey(database).empty();
  std::vector<StoredValue> values;
  for (const SecretColumn& place : kSecretColumns) {
    for (const SqlRow& row : database.run(fmt::format("SELECT DISTINCT {}, {} FROM {}",
                                                      place.telltale, place.column, place.table))) {
      StoredValue value{&place, row.text(0), row.text(1)};
      if (value.isPlainSecret() || (value.isSealed() && !hasKey)) {
        values.push_back(std::move(value));
      }
    }
  }
  return values;
}

}  // namespace

SecretBox::SecretBox(const std::vector<Secret>& keys) {
  for (const Secret& key : keys) {
    keys_.emplace_back(strongDigestOf(key.reveal()));
  }
}

std::string SecretBox::seal(SqlConnection& database, std::string_view text) const {
  std::string key = bareKey(database);
  if (key.empty()) {
    key = randomBytes(kKeyBytes);
    database.run("INSERT INTO store_key (value) VALUES (?)",
                 {keys_.empty() ? key : encrypt(keys_.front().reveal(), key)});
  }
  return encrypt(key, text);
}

std::string SecretBox::sealIfSecret(SqlConnection& database, std::string_view text) const {
  return mentionsSecret(text) ? seal(database, text) : std::string(text);
}

std::string SecretBox::open(SqlConnection& database, std::string stored) const {
  if (!stored.starts_with(kMark)) {
    return stored;
  }
  const std::string key = bareKey(database);
  std::optional<std::string> text = key.empty() ? std::nullopt : decrypt(key, stored);
  if (!text) {
    throwData("A secret in {} is damaged: the store's key does not open it", database.name());
  }
  return *std::move(text);
}

std::string SecretBox::bareKey(SqlConnection& database) const {
  std::string stored = storedKey(database);
  if (stored.empty() || stored.size() == kKeyBytes) {
    return stored;
  }
  for (const Secret& key : keys_) {
    if (std::optional<std::string> bare = decrypt(key.reveal(), stored)) {
      return *std::move(bare);
    }
  }
  throwUser(
      ErrorCode::AccessDenied,
      "The secrets in {} are encrypted with a key that this process was not given. Pass its file "
      "as --secret-key-file: it may be the data directory's first secret.key, or an earlier "
      "--cluster-secret-file. docs/access.md says how to do without it",
      database.name());
}

bool SecretBox::bringUpToDate(SqlDatabase& store) const {
  const bool isDue = store.read([this](SqlConnection& database) {
    return mustCloseKey(database) || !valuesToMend(database).empty();
  });
  return isDue && store.change([this](SqlConnection& database) {
    if (mustCloseKey(database)) {
      database.run("UPDATE store_key SET value = ?",
                   {encrypt(keys_.front().reveal(), bareKey(database))});
    }
    for (const StoredValue& value : valuesToMend(database)) {
      value.replace(database, value.isSealed() ? sealIfSecret(database, value.place->lost)
                                               : seal(database, value.text));
    }
    return true;
  });
}

bool SecretBox::mustCloseKey(SqlConnection& database) const {
  return !bareKey(database).empty() && !keys_.empty() &&
         !decrypt(keys_.front().reveal(), storedKey(database));
}

}  // namespace tarn
