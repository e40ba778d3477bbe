// Encrypting the secrets in the metadata store.
//
// A sealed value is
//
//   | FF 01 | nonce (12) | AES-256-GCM of the text | tag (16) |
//
// and no UTF-8 text begins with FF. Its key is the store's own, which the table `store_key` holds,
// sealed in turn under the SHA-256 of a key that the node was given. So to change that one rewrites
// a single row. A store gets its key with its first secret. While no node has been given a key, the
// row holds the store's as it is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/secret.h"
#include "meta/sql_connection.h"

namespace tarn {

class SqlDatabase;

/// Immutable. Its calls throw a user error if none of its keys opens the store's.
class SecretBox {
 public:
  /// Each of `keys` may open the store's own, and the first closes it.
  explicit SecretBox(const std::vector<Secret>& keys);

  /// These two run within a change. The second leaves a text as it is if it names no secret.
  std::string seal(SqlConnection& database, std::string_view text) const;
  std::string sealIfSecret(SqlConnection& database, std::string_view text) const;
  /// What either gave.
  std::string open(SqlConnection& database, std::string stored) const;

  /// Puts the store's key under the first key, and seals what an earlier release left plain. Says
  /// whether it changed anything. It is for every start, since a node of that release may have run
  /// in between, and it holds up no writer unless there is something to do.
  bool bringUpToDate(SqlDatabase& store) const;
  /// The row of `store_key` as it is without a key, for a store that is handed to other nodes.
  std::string bareKey(SqlConnection& database) const;

 private:
  /// Whether the store has a key that is not yet under the first of these.
  bool mustCloseKey(SqlConnection& database) const;

  std::vector<Secret> keys_;
};

}  // namespace tarn
