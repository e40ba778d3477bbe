#include "access/privileges.h"

#include <algorithm>

#include "base/names.h"

namespace tarn {

const PrivilegeInfo& infoOf(Privilege privilege) {
  return *std::ranges::find(kPrivileges, privilege, &PrivilegeInfo::privilege);
}

std::string nameOf(Privilege privilege) {
  return toUpperAscii(infoOf(privilege).word) + "_PRIV";
}

std::optional<Privilege> findPrivilege(std::string_view name) {
  for (const PrivilegeInfo& info : kPrivileges) {
    if (equalsIgnoreCase(name, info.word) || equalsIgnoreCase(name, nameOf(info.privilege))) {
      return info.privilege;
    }
  }
  return std::nullopt;
}

}  // namespace tarn
