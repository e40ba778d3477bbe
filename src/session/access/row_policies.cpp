// CREATE, DROP and SHOW ROW POLICY.
#include <map>

#include "base/error.h"
#include "planner/access_checks.h"
#include "session/access/access_control.h"
#include "session/access/access_statements.h"
#include "session/statements/own_tables.h"
#include "sql/redaction.h"

namespace tarn {

Result run(const ast::CreateRowPolicy& statement, StatementContext& context) {
  requireWritable(context);
  context.access().require(Privilege::Admin);
  const GranteeRecord grantee = requireGrantee(statement.grantee, context);
  const RowPolicyRecord policy{.grantee = grantee.id,
                               .table = securable(context.tables().qualify(statement.table)),
                               .name = statement.name,
                               .isRestrictive = statement.isRestrictive,
                               .condition = statement.condition,
                               .sqlMode = statement.mode.toString(),
                               .catalog = context.state().current.catalog,
                               .database = context.state().current.database};
  if (grantee.id < 0 || isInformationSchema(policy.table.database)) {
    throwUser(ErrorCode::NotSupported, "No row policy applies to {}, which is built in",
              grantee.id < 0 ? textOf(grantee) : policy.table.database);
  }
  checkRowPolicy(policy, context.planning());
  if (!context.engine().access().store().addPolicy(policy)) {
    requireApplied(findGrantee(statement.grantee, context).has_value());
    if (!statement.ifNotExists) {
      throwUser(ErrorCode::General, "{} has a row policy '{}' on {} already", textOf(grantee),
                policy.name, textOf(policy.table));
    }
  }
  return {};
}

Result run(const ast::DropRowPolicy& statement, StatementContext& context) {
  requireWritable(context);
  context.access().require(Privilege::Admin);
  const Securable table = securable(context.tables().qualify(statement.table));
  const std::optional<int64_t> grantee = statement.grantee.transform(
      [&](const ast::Grantee& name) { return requireGrantee(name, context).id; });
  if (!context.engine().access().store().removePolicy(table, statement.name, grantee) &&
      !statement.ifExists) {
    throwUser(ErrorCode::General, "There is no such row policy '{}' on {}", statement.name,
              textOf(table));
  }
  return {};
}

Result run(const ast::ShowRowPolicies& statement, StatementContext& context) {
  context.access().require(Privilege::Admin);
  const int64_t chosen = statement.grantee ? requireGrantee(*statement.grantee, context).id : 0;
  AccessStore store = context.engine().access().store();
  std::map<int64_t, GranteeRecord> grantees;
  for (const GranteeRecord& grantee : store.grantees()) {
    grantees.emplace(grantee.id, grantee);
  }
  const auto text = [](std::string value) { return Value::string(std::move(value)); };
  const Value none = Value::null(TypeKind::String);
  std::vector<Result::Row> rows;
  for (const RowPolicyRecord& policy : store.policies()) {
    if (const GranteeRecord& grantee = grantees[policy.grantee];
        chosen == 0 || chosen == grantee.id) {
      rows.push_back({text(policy.name), text(policy.table.catalog), text(policy.table.database),
                      text(policy.table.table), text("ROW"),
                      text(policy.isRestrictive ? "RESTRICTIVE" : "PERMISSIVE"),
                      text(withoutSecrets(policy.condition)),
                      grantee.isRole() ? none : text(textOf(grantee)),
                      grantee.isRole() ? text(grantee.name) : none});
    }
  }
  return Result::ofRows(textColumns({"PolicyName", "CatalogName", "DbName", "TableName", "Type",
                                     "FilterType", "WherePredicate", "User", "Role"}),
                        rows);
}

}  // namespace tarn
