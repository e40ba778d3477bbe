#include "access/authentication.h"

#include <algorithm>
#include <utility>

#include <fnmatch.h>

#include "access/passwords.h"
#include "base/error.h"
#include "meta/access_store.h"
#include "meta/metadata_store.h"

namespace tarn {
namespace {

bool comesFrom(const Claim& claim, std::string pattern) {
  if (pattern == "localhost") {
    return claim.isOnLoopback;
  }
  std::ranges::replace(pattern, '%', '*');
  std::ranges::replace(pattern, '_', '?');
  return fnmatch(pattern.c_str(), claim.host.c_str(), 0) == 0;
}

/// The later its first wildcard, the narrower.
std::pair<size_t, size_t> narrownessOf(const GranteeRecord& account) {
  return {account.host.find_first_of("%_"), account.host.size()};
}

constexpr std::string_view kWithPassword = " (using password: YES)";
constexpr std::string_view kWithoutPassword = " (using password: NO)";

}  // namespace

Identity Authenticator::byPassword(const Claim& claim, const Secret& password) {
  const std::optional<GranteeRecord> account = accountOf(claim);
  if (!account || password.empty() != account->password.saltedHash.empty() ||
      (password.empty() && account->id == kRootAccount && !claim.isOnLoopback)) {
    refuse(claim, password.empty() ? kWithoutPassword : kWithPassword);
  }
  if (password.empty()) {
    return admit(claim, *account);
  }
  const std::string& hash = account->password.saltedHash;
  const std::string key = knownKeyOf(*account);
  if (!(key.empty() ? meetsSaltedHash(password, hash) : meetsChallengeKey(password, key))) {
    refuse(claim, kWithPassword);
  }
  if (key.empty()) {
    const std::scoped_lock lock(mutex_);
    verified_[account->id] = {hash, challengeKeyOf(password)};
  }
  return admit(claim, *account);
}

std::optional<Identity> Authenticator::byChallenge(const Claim& claim, std::string_view nonce,
                                                   std::string_view answer) {
  const std::optional<GranteeRecord> account = accountOf(claim);
  const std::string key = account ? knownKeyOf(*account) : "";
  if (!key.empty() && answersChallenge(answer, nonce, key)) {
    return admit(claim, *account);
  }
  // Where any first login is asked for its password, so is one that cannot succeed.
  const bool lacksKey = account && key.empty() && !account->password.saltedHash.empty();
  if (keepsChallengeKeys_ && !lacksKey) {
    refuse(claim, kWithPassword);
  }
  return std::nullopt;
}

PasswordRecord Authenticator::recordOf(const Secret& password) const {
  if (password.empty()) {
    return {};
  }
  return {saltedHashOf(password), keepsChallengeKeys_ ? challengeKeyOf(password) : ""};
}

bool Authenticator::rootHasPassword() {
  return !passwordHashOf(kRootAccount).value().empty();
}

std::optional<std::string> Authenticator::passwordHashOf(int64_t account) {
  const auto rights = store_.access().rightsOf(account);
  return rights && !rights->grantee.isLocked ? std::optional(rights->grantee.password.saltedHash)
                                             : std::nullopt;
}

bool Authenticator::needsPassword(const Claim& claim) {
  const std::optional<GranteeRecord> account = accountOf(claim);
  return !account || !account->password.saltedHash.empty();
}

std::optional<GranteeRecord> Authenticator::accountOf(const Claim& claim) {
  std::vector<GranteeRecord> accounts = store_.access().named(claim.user);
  std::erase_if(accounts, [&](const GranteeRecord& account) {
    return account.isRole() || !comesFrom(claim, account.host);
  });
  return accounts.empty() ? std::nullopt
                          : std::optional(std::ranges::max(accounts, {}, narrownessOf));
}

Identity Authenticator::admit(const Claim& claim, const GranteeRecord& account) const {
  if (account.isLocked) {
    refuse(claim, ": the account is locked");
  }
  return {.user = claim.user, .host = claim.host, .account = account.id};
}

void Authenticator::refuse(const Claim& claim, std::string_view reason) const {
  const Error error(
      ErrorKind::User, ErrorCode::AccessDenied,
      fmt::format("Access denied for user '{}'@'{}'{}", claim.user, claim.host, reason));
  if (observer_) {
    observer_(claim, error);
  }
  throw Error(error);
}

std::string Authenticator::knownKeyOf(const GranteeRecord& account) {
  const std::scoped_lock lock(mutex_);
  const auto known = verified_.find(account.id);
  return known != verified_.end() && known->second.saltedHash == account.password.saltedHash
             ? known->second.challengeKey
             : account.password.challengeKey;
}

}  // namespace tarn
