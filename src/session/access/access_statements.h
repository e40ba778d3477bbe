// Running the statements about access. Each checks its own privileges.
#pragma once

#include <optional>

#include "meta/access_records.h"
#include "session/result.h"
#include "session/statement_context.h"
#include "sql/access_statements.h"

namespace tarn {

// accounts.cpp
Result run(const ast::CreateGrantee& statement, StatementContext& context);
Result run(const ast::AlterGrantee& statement, StatementContext& context);
Result run(const ast::DropGrantee& statement, StatementContext& context);
Result run(const ast::SetUserProperties& statement, StatementContext& context);
Result run(const ast::ShowUserProperties& statement, StatementContext& context);

// grants.cpp
Result run(const ast::GrantPrivileges& statement, StatementContext& context);
Result run(const ast::GrantRoles& statement, StatementContext& context);

// row_policies.cpp
Result run(const ast::CreateRowPolicy& statement, StatementContext& context);
Result run(const ast::DropRowPolicy& statement, StatementContext& context);
Result run(const ast::ShowRowPolicies& statement, StatementContext& context);

// show_grants.cpp
Result run(const ast::ShowGrants& statement, StatementContext& context);
Result run(const ast::ShowRoles& statement, StatementContext& context);
Result run(const ast::ShowPrivileges& statement, StatementContext& context);

// What they share, from accounts.cpp

std::optional<GranteeRecord> findGrantee(const ast::Grantee& name, StatementContext& context);
GranteeRecord requireGrantee(const ast::Grantee& name, StatementContext& context);
/// For a change that lost its grantee to a DROP.
void requireApplied(bool isApplied);
/// Whether it is the account of the session.
bool isSelf(const ast::Grantee& name, StatementContext& context);

/// Throws unless the user may manage accounts and roles.
void requireManager(StatementContext& context);
/// Likewise, to pass on privileges on the object.
void requireGranter(const Securable& object, StatementContext& context);
/// Their ids. Nobody hands out a role that has more than they have.
std::vector<int64_t> rolesToHandOut(const std::vector<std::string>& names,
                                    StatementContext& context);

}  // namespace tarn
