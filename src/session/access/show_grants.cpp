// SHOW GRANTS, ROLES and PRIVILEGES, with Doris's columns.
#include <array>
#include <map>
#include <set>
#include <utility>

#include "session/access/access_control.h"
#include "session/access/access_statements.h"

namespace tarn {
namespace {

const std::vector<std::string> kLevelLabels = {"GlobalPrivs", "CatalogPrivs", "DatabasePrivs",
                                               "TablePrivs", "ColPrivs"};

std::string wordsOf(int64_t privileges) {
  std::vector<std::string> words;
  for (const PrivilegeInfo& info : kPrivileges) {
    if ((privileges & std::to_underlying(info.privilege)) != 0) {
      words.push_back(fmt::format("{}_priv", info.word));
    }
  }
  return fmt::to_string(fmt::join(words, ","));
}

/// One for each of kLevelLabels, such as "internal.shop: Select_priv,Load_priv; internal.hr: ...".
std::vector<Value> levelsOf(const std::vector<GrantRecord>& grants) {
  using Name = std::vector<std::string>;
  std::map<Name, int64_t> whole;
  std::map<Name, std::set<std::string>> columns;
  for (const auto& [object, column, privileges] : grants) {
    Name name = {object.catalog, object.database, object.table};
    std::erase(name, "");
    if (column.empty()) {
      whole[name] |= privileges;
    } else {
      columns[name].insert(column);
    }
  }
  std::vector<std::vector<std::string>> levels(kLevelLabels.size());
  for (const auto& [name, privileges] : whole) {
    levels[name.size()].push_back(
        fmt::format("{}{}{}", fmt::join(name, "."), name.empty() ? "" : ": ", wordsOf(privileges)));
  }
  for (const auto& [name, listed] : columns) {
    levels.back().push_back(
        fmt::format("{}: Select_priv[{}]", fmt::join(name, "."), fmt::join(listed, ", ")));
  }
  std::vector<Value> values;
  for (const std::vector<std::string>& level : levels) {
    values.push_back(level.empty() ? Value::null(TypeKind::String)
                                   : Value::string(fmt::to_string(fmt::join(level, "; "))));
  }
  return values;
}

Schema withLevels(std::vector<std::string> labels) {
  labels.append_range(kLevelLabels);
  return textColumns(labels);
}

std::vector<RightsRecord> rightsOf(const std::vector<GranteeRecord>& grantees,
                                   StatementContext& context) {
  std::vector<RightsRecord> all;
  for (const GranteeRecord& grantee : grantees) {
    if (auto rights = context.engine().access().store().rightsOf(grantee.id)) {
      all.push_back(*std::move(rights));
    }
  }
  return all;
}

}  // namespace

Result run(const ast::ShowGrants& statement, StatementContext& context) {
  std::vector<RightsRecord> shown = {context.access().record()};
  if (statement.isOfAll || (statement.account && !isSelf(*statement.account, context))) {
    context.access().require(Privilege::Grant);
    shown = rightsOf(statement.isOfAll ? context.engine().access().store().grantees()
                                       : std::vector{requireGrantee(*statement.account, context)},
                     context);
  }
  std::vector<Result::Row> rows;
  for (const auto& [account, roles, grants, policies] : shown) {
    if (!account.isRole()) {
      rows.push_back({Value::string(textOf(account)), Value::string(account.comment),
                      Value::string(account.password.saltedHash.empty() ? "No" : "Yes"),
                      Value::string(fmt::to_string(fmt::join(roles, ",")))});
      rows.back().append_range(levelsOf(grants));
    }
  }
  return Result::ofRows(withLevels({"UserIdentity", "Comment", "Password", "Roles"}), rows);
}

Result run(const ast::ShowRoles& /*statement*/, StatementContext& context) {
  context.access().require(Privilege::Grant);
  const auto all = rightsOf(context.engine().access().store().grantees(), context);
  std::map<std::string, std::vector<std::string>> members;
  for (const RightsRecord& account : all) {
    for (const std::string& role : account.roles) {
      members[role].push_back(textOf(account.grantee));
    }
  }
  std::vector<Result::Row> rows;
  for (const auto& [role, roles, grants, policies] : all) {
    if (role.isRole()) {
      rows.push_back({Value::string(role.name), Value::string(role.comment),
                      Value::string(fmt::to_string(fmt::join(members[role.name], ", ")))});
      rows.back().append_range(levelsOf(grants));
    }
  }
  return Result::ofRows(withLevels({"Name", "Comment", "Users"}), rows);
}

Result run(const ast::ShowPrivileges& /*statement*/, StatementContext& /*context*/) {
  std::vector<Result::Row> rows;
  for (const PrivilegeInfo& info : kPrivileges) {
    rows.push_back({Value::string(fmt::format("{}_priv", info.word)),
                    Value::string(info.isGlobal ? "GLOBAL" : "GLOBAL,CATALOG,DATABASE,TABLE"),
                    Value::string(std::string(info.meaning))});
  }
  return Result::ofRows(textColumns({"Privilege", "Context", "Comment"}), rows);
}

}  // namespace tarn
