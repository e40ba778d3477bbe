// MySQL's error numbers for refusals. They stand apart from ErrorCode's own list, which every file
// includes.
#pragma once

#include "base/error.h"

namespace tarn::refusal_code {

inline constexpr ErrorCode kDatabase{1044};
inline constexpr ErrorCode kKill{1095};
inline constexpr ErrorCode kNoSuchGrant{1141};
inline constexpr ErrorCode kTable{1142};
inline constexpr ErrorCode kColumn{1143};
inline constexpr ErrorCode kUserLimit{1226};
inline constexpr ErrorCode kAccountOperation{1396};

}  // namespace tarn::refusal_code

namespace tarn {

/// Whether the error says that a user who has logged in lacks a privilege.
inline bool isDenial(const Error& error) {
  using namespace refusal_code;
  const ErrorCode code = error.code();
  return code == kDatabase || code == kKill || code == kTable || code == kColumn ||
         code == ErrorCode::PrivilegeNeeded;
}

}  // namespace tarn
