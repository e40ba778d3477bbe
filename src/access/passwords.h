// The two things that are kept of a password.
//
//   salted hash    | 01 | salt (16) | PBKDF2-HMAC-SHA256 of 600,000 rounds (32) |
//   challenge key  SHA256(SHA256(password))
//
// MySQL's caching_sha2_password proves a password against the key, without sending it. That is the
// only login that every driver makes without TLS, and it cannot be salted.
#pragma once

#include <string>
#include <string_view>

#include "base/secret.h"

namespace tarn {

/// With a new salt. These two take a tenth of a second or so.
std::string saltedHashOf(const Secret& password);
bool meetsSaltedHash(const Secret& password, std::string_view saltedHash);

std::string challengeKeyOf(const Secret& password);
bool meetsChallengeKey(const Secret& password, std::string_view key);
/// The client's answer is SHA256(password) XOR SHA256(key, nonce).
bool answersChallenge(std::string_view answer, std::string_view nonce, std::string_view key);

}  // namespace tarn
