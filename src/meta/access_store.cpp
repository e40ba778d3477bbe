#include "meta/access_store.h"

#include <algorithm>
#include <iterator>

#include "meta/sql_database.h"

namespace tarn {
namespace {

/// For `grantee_id` in a statement whose first parameter is a grantee: it, and its roles.
constexpr std::string_view kItOrItsRoles =
    "grantee_id IN (SELECT role_id FROM memberships WHERE account_id = ?1 UNION SELECT ?1)";

/// The first five parameters are those of runOnGrant().
constexpr std::string_view kThatGrant =
    "grantee_id = ?1 AND catalog_name = ?2 AND database_name = ?3 AND table_name = ?4 AND "
    "column_name = ?5";

bool changeAccess(SqlDatabase& store, const SqlDatabase::Change& apply) {
  return store.change([&](SqlConnection& database) {
    database.run("UPDATE store SET access_count = access_count + 1");
    return apply(database);
  });
}

bool hasGrantee(SqlConnection& database, int64_t grantee) {
  return !database.run("SELECT 1 FROM grantees WHERE id = ?", {grantee}).empty();
}

std::vector<GranteeRecord> selectGrantees(SqlConnection& database, const SecretBox& secrets,
                                          std::string_view condition, SqlParameters parameters) {
  std::vector<GranteeRecord> grantees;
  for (const SqlRow& row : database.run(
           fmt::format("SELECT id, name, host, comment, salted_hash, challenge_key, is_locked, "
                       "most_connections, most_memory, most_seconds FROM grantees WHERE {} "
                       "ORDER BY name, host",
                       condition),
           parameters)) {
    grantees.push_back({.id = row.integer(0),
                        .name = row.text(1),
                        .host = row.text(2),
                        .comment = row.text(3),
                        .password = {row.text(4), secrets.open(database, row.text(5))},
                        .isLocked = row.integer(6) != 0,
                        .limits = {row.integer(7), row.integer(8), row.integer(9)}});
  }
  return grantees;
}

void updateGrantee(SqlConnection& database, const SecretBox& secrets, int64_t id,
                   const GranteeRecord& grantee) {
  const auto& [hash, key] = grantee.password;
  const auto [connections, memory, seconds] = grantee.limits;
  database.run(
      "UPDATE grantees SET comment = ?, salted_hash = ?, challenge_key = ?, is_locked = ?, "
      "most_connections = ?, most_memory = ?, most_seconds = ? WHERE id = ?",
      {grantee.comment, hash, key.empty() ? key : secrets.seal(database, key),
       grantee.isLocked ? 1 : 0, connections, memory, seconds, id});
}

std::vector<RowPolicyRecord> selectPolicies(SqlConnection& database, const SecretBox& secrets,
                                            std::string_view condition, SqlParameters parameters) {
  std::vector<RowPolicyRecord> policies;
  for (const SqlRow& row :
       database.run(fmt::format("SELECT grantee_id, catalog_name, database_name, table_name, name, "
                                "is_restrictive, predicate, sql_mode, home_catalog, home_database "
                                "FROM row_policies WHERE {} ORDER BY 2, 3, 4, 5, 1",
                                condition),
                    parameters)) {
    policies.push_back({.grantee = row.integer(0),
                        .table = {row.text(1), row.text(2), row.text(3)},
                        .name = row.text(4),
                        .isRestrictive = row.integer(5) != 0,
                        .condition = secrets.open(database, row.text(6)),
                        .sqlMode = row.text(7),
                        .catalog = row.text(8),
                        .database = row.text(9)});
  }
  return policies;
}

/// The sixth parameter is the privileges.
SqlRows runOnGrant(SqlConnection& database, std::string_view sql, int64_t grantee,
                   const GrantRecord& grant) {
  const auto& [catalog, name, table] = grant.object;
  return database.run(sql, {grantee, catalog, name, table, grant.column, grant.privileges});
}

bool insertMemberships(SqlConnection& database, int64_t account,
                       const std::vector<int64_t>& roles) {
  return std::ranges::all_of(roles, [&](int64_t role) {
    if (!hasGrantee(database, role)) {
      return false;
    }
    database.run("INSERT INTO memberships VALUES (?, ?) ON CONFLICT DO NOTHING", {account, role});
    return true;
  });
}

}  // namespace

int64_t AccessStore::changeCount() {
  return database_.query("SELECT access_count FROM store").at(0).integer(0);
}

std::vector<GranteeRecord> AccessStore::grantees() {
  return database_.read([&](SqlConnection& database) {
    return selectGrantees(database, database_.secrets(), "1 = 1", {});
  });
}

std::vector<GranteeRecord> AccessStore::named(std::string_view name) {
  return database_.read([&](SqlConnection& database) {
    return selectGrantees(database, database_.secrets(), "name = ?", {name});
  });
}

std::optional<RightsRecord> AccessStore::rightsOf(int64_t grantee) {
  const SecretBox& secrets = database_.secrets();
  return database_.read([&](SqlConnection& database) -> std::optional<RightsRecord> {
    const auto found = selectGrantees(database, secrets, "id = ?", {grantee});
    if (found.empty()) {
      return std::nullopt;
    }
    RightsRecord rights{.grantee = found.front(),
                        .policies = selectPolicies(database, secrets, kItOrItsRoles, {grantee})};
    for (const SqlRow& row : database.run("SELECT name FROM memberships JOIN grantees "
                                          "ON id = role_id WHERE account_id = ? ORDER BY name",
                                          {grantee})) {
      rights.roles.push_back(row.text(0));
    }
    for (const SqlRow& row : database.run(
             fmt::format("SELECT catalog_name, database_name, table_name, column_name, privileges "
                         "FROM grants WHERE {}",
                         kItOrItsRoles),
             {grantee})) {
      rights.grants.push_back(
          {{row.text(0), row.text(1), row.text(2)}, row.text(3), row.integer(4)});
    }
    return rights;
  });
}

std::vector<RowPolicyRecord> AccessStore::policies() {
  return database_.read([&](SqlConnection& database) {
    return selectPolicies(database, database_.secrets(), "1 = 1", {});
  });
}

bool AccessStore::add(const GranteeRecord& grantee, const std::vector<int64_t>& roles) {
  return changeAccess(database_, [&](SqlConnection& database) {
    const int64_t id = newId(database);
    if (database
            .run("INSERT INTO grantees (id, name, host) VALUES (?, ?, ?) "
                 "ON CONFLICT DO NOTHING RETURNING 1",
                 {id, grantee.name, grantee.host})
            .empty()) {
      return false;
    }
    updateGrantee(database, database_.secrets(), id, grantee);
    return insertMemberships(database, id, roles);
  });
}

bool AccessStore::alter(int64_t grantee, const std::function<void(GranteeRecord&)>& change) {
  return changeAccess(database_, [&](SqlConnection& database) {
    auto found = selectGrantees(database, database_.secrets(), "id = ?", {grantee});
    if (found.empty()) {
      return false;
    }
    change(found.front());
    updateGrantee(database, database_.secrets(), grantee, found.front());
    return true;
  });
}

bool AccessStore::remove(int64_t grantee) {
  return changeAccess(database_, [&](SqlConnection& database) {
    return !database.run("DELETE FROM grantees WHERE id = ? RETURNING 1", {grantee}).empty();
  });
}

bool AccessStore::grant(int64_t grantee, const std::vector<GrantRecord>& grants) {
  return changeAccess(database_, [&](SqlConnection& database) {
    if (!hasGrantee(database, grantee)) {
      return false;
    }
    for (const GrantRecord& grant : grants) {
      runOnGrant(database,
                 "INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?) "
                 "ON CONFLICT (grantee_id, catalog_name, database_name, table_name, column_name) "
                 "DO UPDATE SET privileges = grants.privileges | excluded.privileges",
                 grantee, grant);
    }
    return true;
  });
}

bool AccessStore::revoke(int64_t grantee, const std::vector<GrantRecord>& grants) {
  const std::string clear = fmt::format(
      "UPDATE grants SET privileges = privileges - (privileges & ?6) "
      "WHERE {} AND (privileges & ?6) <> 0 RETURNING 1",
      kThatGrant);
  return changeAccess(database_, [&](SqlConnection& database) {
    const bool hadAll = std::ranges::all_of(grants, [&](const GrantRecord& grant) {
      return !runOnGrant(database, clear, grantee, grant).empty();
    });
    database.run("DELETE FROM grants WHERE grantee_id = ? AND privileges = 0", {grantee});
    return hadAll;
  });
}

bool AccessStore::addRoles(int64_t account, const std::vector<int64_t>& roles) {
  return changeAccess(database_, [&](SqlConnection& database) {
    return hasGrantee(database, account) && insertMemberships(database, account, roles);
  });
}

bool AccessStore::removeRoles(int64_t account, const std::vector<int64_t>& roles) {
  return changeAccess(database_, [&](SqlConnection& database) {
    return std::ranges::none_of(roles, [&](int64_t role) {
      return database
          .run("DELETE FROM memberships WHERE account_id = ? AND role_id = ? RETURNING 1",
               {account, role})
          .empty();
    });
  });
}

bool AccessStore::addPolicy(const RowPolicyRecord& policy) {
  return changeAccess(database_, [&](SqlConnection& database) {
    const auto& [catalog, name, table] = policy.table;
    return hasGrantee(database, policy.grantee) &&
           !database
                .run(
                    "INSERT INTO row_policies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                    "ON CONFLICT DO NOTHING RETURNING 1",
                    {policy.grantee, catalog, name, table, policy.name,
                     policy.isRestrictive ? 1 : 0,
                     database_.secrets().sealIfSecret(database, policy.condition), policy.sqlMode,
                     policy.catalog, policy.database})
                .empty();
  });
}

bool AccessStore::removePolicy(const Securable& table, std::string_view name,
                               std::optional<int64_t> grantee) {
  return changeAccess(database_, [&](SqlConnection& database) {
    return !database
                .run(
                    "DELETE FROM row_policies WHERE catalog_name = ? AND database_name = ? AND "
                    "table_name = ? AND name = ? AND ? IN (grantee_id, 0) RETURNING 1",
                    {table.catalog, table.database, table.table, name, grantee.value_or(0)})
                .empty();
  });
}

}  // namespace tarn
