// Who may log in.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "access/identity.h"
#include "base/error.h"
#include "base/secret.h"
#include "meta/access_records.h"

namespace tarn {

class MetadataStore;

inline constexpr std::string_view kRootUser = "root";

/// Who a client says that it is.
struct Claim {
  std::string user;
  /// Its IP address, as text.
  std::string host;
  bool isOnLoopback = false;
};

/// Thread-safe. A login that fails throws ErrorCode::AccessDenied, alike for an unknown user and a
/// wrong password. Root logs in without a password only from loopback.
class Authenticator {
 public:
  /// `store` must outlive it. Without `keepsChallengeKeys`, new passwords are stored only as salted
  /// hashes, so each first login to a node must send the password itself.
  Authenticator(MetadataStore& store, bool keepsChallengeKeys)
      : store_(store), keepsChallengeKeys_(keepsChallengeKeys) {}

  using RefusalObserver = std::function<void(const Claim&, const Error&)>;
  /// Before the first login. It is told of each that fails.
  void onRefusal(RefusalObserver observer) { observer_ = std::move(observer); }

  /// An empty password is none.
  Identity byPassword(const Claim& claim, const Secret& password);
  /// By the answer of MySQL's caching_sha2_password to `nonce`, which is not empty. Nothing if only
  /// the password itself can tell.
  std::optional<Identity> byChallenge(const Claim& claim, std::string_view nonce,
                                      std::string_view answer);

  /// What to store for a new password.
  PasswordRecord recordOf(const Secret& password) const;
  bool rootHasPassword();
  /// What a token must still find to stand for a login. Nothing if the account is gone or locked.
  std::optional<std::string> passwordHashOf(int64_t account);
  /// False only if the claim leads to an account that has none.
  bool needsPassword(const Claim& claim);

 private:
  std::optional<GranteeRecord> accountOf(const Claim& claim);
  /// For one who has proved the password.
  Identity admit(const Claim& claim, const GranteeRecord& account) const;
  /// `reason` ends the message.
  [[noreturn]] void refuse(const Claim& claim, std::string_view reason) const;
  /// Empty if it is neither stored nor remembered.
  std::string knownKeyOf(const GranteeRecord& account);

  MetadataStore& store_;
  const bool keepsChallengeKeys_;
  RefusalObserver observer_;

  std::mutex mutex_;
  /// By account, the password that last met its salted hash, which is slow to check.
  std::map<int64_t, PasswordRecord> verified_;
};

}  // namespace tarn
