#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tarn {

/// Bits, which are stored. ADMIN_PRIV implies all but NODE_PRIV.
enum class Privilege : uint16_t {
  Node = 1 << 0,
  Admin = 1 << 1,
  Grant = 1 << 2,
  Select = 1 << 3,
  Load = 1 << 4,
  Alter = 1 << 5,
  Create = 1 << 6,
  Drop = 1 << 7,
  ShowView = 1 << 8,
  File = 1 << 9,
  Catalog = 1 << 10,
};

struct PrivilegeInfo {
  Privilege privilege = Privilege::Select;
  /// Without its _PRIV, as SHOW GRANTS spells it.
  std::string_view word;
  /// It can be granted only on *.*.*.
  bool isGlobal = false;
  std::string_view meaning;
};

inline constexpr auto kPrivileges = std::to_array<PrivilegeInfo>({
    {Privilege::Node, "Node", true, "Decommission and drop nodes"},
    {Privilege::Admin, "Admin", true, "Everything but NODE_PRIV"},
    {Privilege::Grant, "Grant", false, "Pass on one's own privileges; if global, manage users"},
    {Privilege::Select, "Select", false, "Read rows"},
    {Privilege::Load, "Load", false, "Insert, load, update, delete and truncate"},
    {Privilege::Alter, "Alter", false, "Alter, compact and refresh"},
    {Privilege::Create, "Create", false, "Create databases, tables and views"},
    {Privilege::Drop, "Drop", false, "Drop databases, tables and views"},
    {Privilege::ShowView, "Show_view", false, "See the queries of views"},
    {Privilege::File, "File", true, "Read and write files by their paths"},
    {Privilege::Catalog, "Catalog", true, "Create, alter and drop catalogs"},
});

const PrivilegeInfo& infoOf(Privilege privilege);
/// Such as "SELECT_PRIV".
std::string nameOf(Privilege privilege);
/// In any case, and with or without _PRIV.
std::optional<Privilege> findPrivilege(std::string_view name);

}  // namespace tarn
