// Making, changing and dropping accounts and roles.
#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "session/access/access_control.h"
#include "session/access/access_statements.h"
#include "session/byte_size.h"
#include "session/statements/own_tables.h"
#include "session/statements/patterns.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

constexpr size_t kLongestName = 128;
constexpr size_t kLongestPassword = 256;

struct LimitProperty {
  std::string_view name;
  int64_t AccountLimits::* field;
};

constexpr auto kLimitProperties = std::to_array<LimitProperty>({
    {"exec_mem_limit", &AccountLimits::memoryBytes},
    {"max_user_connections", &AccountLimits::connections},
    {"query_timeout", &AccountLimits::seconds},
});

AccessStore storeOf(StatementContext& context) {
  return context.engine().access().store();
}

std::string describe(const ast::Grantee& name) {
  return (name.host.empty() ? "role " : "user ") + textOf({.name = name.name, .host = name.host});
}

void checkName(const ast::Grantee& grantee) {
  // HTTP's Basic login ends the name at a colon.
  const auto isBarred = [](unsigned char letter) { return letter < ' ' || letter == ':'; };
  if (grantee.name.empty() || grantee.name.size() > kLongestName ||
      std::ranges::any_of(grantee.name, isBarred)) {
    throwUser(ErrorCode::WrongArguments,
              "A user's or a role's name has 1 to {} bytes, and no colon or control character",
              kLongestName);
  }
  if (grantee.host != "localhost" &&
      (grantee.host.size() > kLongestName ||
       grantee.host.find_first_not_of("0123456789abcdef.:%_") != std::string::npos)) {
    throwUser(ErrorCode::WrongArguments,
              "'{}' is no host for an account. Write 'localhost', an IP address, or a pattern such "
              "as '10.0.%'",
              grantee.host);
  }
}

PasswordRecord recordOf(const std::string& password, StatementContext& context) {
  if (password.size() > kLongestPassword || password.contains('\0')) {
    throwUser(ErrorCode::WrongArguments, "A password has at most {} bytes, and no zero byte",
              kLongestPassword);
  }
  return context.engine().access().authenticator().recordOf(Secret(password));
}

/// Whoever can set an account's password, or hand out a role, can have all that it has.
void requireAllThatItHas(int64_t grantee, StatementContext& context) {
  const std::optional<RightsRecord> rights = storeOf(context).rightsOf(grantee);
  requireApplied(rights.has_value());
  for (const GrantRecord& grant : rights->grants) {
    for (const PrivilegeInfo& info : kPrivileges) {
      if ((grant.privileges & std::to_underlying(info.privilege)) != 0) {
        context.access().require(info.privilege, grant.object);
      }
    }
  }
  // To take it away would lift its policies. An outside controller may give it what no grant shows.
  if (!rights->policies.empty() || context.access().mayBeLimited()) {
    context.access().require(Privilege::Admin);
  }
}

/// Nothing if there is none, and that will do.
std::optional<GranteeRecord> granteeToManage(const ast::Grantee& name, bool mayBeMissing,
                                             StatementContext& context) {
  requireManager(context);
  const std::optional<GranteeRecord> grantee =
      mayBeMissing ? findGrantee(name, context) : requireGrantee(name, context);
  if (grantee) {
    requireAllThatItHas(grantee->id, context);
  }
  return grantee;
}

std::vector<GranteeRecord> accountsOf(const std::optional<ast::Grantee>& name,
                                      StatementContext& context) {
  if (!name) {
    return {context.access().record().grantee};
  }
  std::vector<GranteeRecord> accounts = storeOf(context).named(name->name);
  std::erase_if(accounts, [&](const GranteeRecord& account) {
    return account.isRole() || (!name->host.empty() && account.host != name->host);
  });
  if (accounts.empty()) {
    throwUser(ErrorCode::AccountOperation, "There is no user '{}'", name->name);
  }
  return accounts;
}

/// As in Doris, -1 takes a limit away.
void setLimit(const std::string& name, const std::string& text, AccountLimits& limits) {
  const auto* property = std::ranges::find(kLimitProperties, name, &LimitProperty::name);
  if (property == kLimitProperties.end()) {
    throwUser(ErrorCode::WrongArguments, "Unknown user property '{}'. There are {}", name,
              fmt::join(kLimitProperties | std::views::transform(&LimitProperty::name), ", "));
  }
  const bool isSize = property->field == &AccountLimits::memoryBytes;
  const bool isNumber = text.find_first_not_of("0123456789") == std::string::npos;
  const uint64_t value = isSize || isNumber ? parseByteSize(text).value_or(0) : 0;
  if (text != "-1" && (value == 0 || value > (isSize ? INT64_MAX : INT32_MAX))) {
    throwUser(ErrorCode::WrongArguments, "'{}' takes {} above zero, or -1 for no limit; not '{}'",
              name, isSize ? "a size, such as '2GB'," : "a whole number", text);
  }
  limits.*property->field = static_cast<int64_t>(value);
}

}  // namespace

std::optional<GranteeRecord> findGrantee(const ast::Grantee& name, StatementContext& context) {
  const std::vector<GranteeRecord> namesakes = storeOf(context).named(name.name);
  const auto found = std::ranges::find(namesakes, name.host, &GranteeRecord::host);
  return found == namesakes.end() ? std::nullopt : std::optional(*found);
}

GranteeRecord requireGrantee(const ast::Grantee& name, StatementContext& context) {
  if (std::optional<GranteeRecord> found = findGrantee(name, context)) {
    return *std::move(found);
  }
  const std::vector<GranteeRecord> namesakes = storeOf(context).named(name.name);
  throwUser(ErrorCode::AccountOperation, "There is no {}{}", describe(name),
            namesakes.empty()
                ? ""
                : fmt::format(". Did you mean {}{}?", namesakes[0].isRole() ? "ROLE " : "",
                              textOf(namesakes[0])));
}

void requireApplied(bool isApplied) {
  if (!isApplied) {
    throwUser(ErrorCode::AccountOperation,
              "Nothing was changed: a user or a role that it names has just been dropped");
  }
}

bool isSelf(const ast::Grantee& name, StatementContext& context) {
  const GranteeRecord& self = context.access().record().grantee;
  return name.name == self.name && name.host == self.host;
}

void requireManager(StatementContext& context) {
  requireWritable(context);
  requireGranter({}, context);
}

void requireGranter(const Securable& object, StatementContext& context) {
  const Authorizer& access = context.access();
  access.require(Privilege::Grant, object);
  // One who is under a policy or a limit could equip an account that is not.
  const auto [connections, memory, seconds] = access.record().grantee.limits;
  if (!access.record().policies.empty() || connections != 0 || memory != 0 || seconds != 0) {
    access.require(Privilege::Admin);
  }
}

std::vector<int64_t> rolesToHandOut(const std::vector<std::string>& names,
                                    StatementContext& context) {
  std::vector<int64_t> roles;
  for (const std::string& name : names) {
    const int64_t role = requireGrantee({.name = name}, context).id;
    if (role == kOperatorRole) {
      throwUser(ErrorCode::AccountOperation, "The role 'operator' is root's alone");
    }
    requireAllThatItHas(role, context);
    if (!std::ranges::contains(roles, role)) {
      roles.push_back(role);
    }
  }
  return roles;
}

Result run(const ast::AccessStatement& statement, StatementContext& context) {
  return std::visit([&](const auto& parsed) { return run(parsed, context); }, statement.statement);
}

Result run(const ast::CreateGrantee& statement, StatementContext& context) {
  requireManager(context);
  checkName(statement.grantee);
  const auto& [name, host] = statement.grantee;
  if (!host.empty()) {
    // A narrower host takes over the logins of a name, and outside controllers go by the name.
    for (const GranteeRecord& namesake : storeOf(context).named(name)) {
      requireAllThatItHas(namesake.id, context);
    }
    if (context.access().mayBeLimited()) {
      context.access().require(Privilege::Admin);
    }
    if (name == kRootUser && host != "%") {
      throwUser(ErrorCode::AccountOperation, "There is one user root, 'root'@'%'");
    }
  }
  const GranteeRecord grantee{.name = name,
                              .host = host,
                              .comment = statement.comment,
                              .password = recordOf(statement.password, context)};
  if (!storeOf(context).add(grantee, rolesToHandOut(statement.roles, context))) {
    requireApplied(findGrantee(statement.grantee, context).has_value());
    if (!statement.ifNotExists) {
      throwUser(ErrorCode::AccountOperation, "There is a {} already", describe(statement.grantee));
    }
  }
  return {};
}

Result run(const ast::AlterGrantee& statement, StatementContext& context) {
  requireWritable(context);
  const GranteeRecord& self = context.access().record().grantee;
  const ast::Grantee name = statement.grantee.value_or(ast::Grantee{self.name, self.host});
  const std::optional<GranteeRecord> grantee =
      isSelf(name, context) && !statement.isLocked
          ? self
          : granteeToManage(name, statement.ifExists, context);
  if (!grantee) {
    return {};
  }
  if (grantee->id == kRootAccount) {
    if (self.id != kRootAccount || statement.isLocked == true) {
      throwUser(ErrorCode::PrivilegeNeeded, "Only root may alter root, and nobody may lock it");
    }
    if (statement.password == "" && context.engine().access().isExposed()) {
      throwUser(ErrorCode::AccountOperation,
                "Root needs a password while the server listens beyond loopback");
    }
  }
  const auto password =
      statement.password.transform([&](const auto& text) { return recordOf(text, context); });
  requireApplied(storeOf(context).alter(grantee->id, [&](GranteeRecord& record) {
    record.password = password.value_or(record.password);
    record.isLocked = statement.isLocked.value_or(record.isLocked);
    record.comment = statement.comment.value_or(record.comment);
  }));
  return {};
}

Result run(const ast::DropGrantee& statement, StatementContext& context) {
  if (const auto grantee = granteeToManage(statement.grantee, statement.ifExists, context)) {
    if (grantee->id < 0) {
      throwUser(ErrorCode::AccountOperation, "The {} is built in, and cannot be dropped",
                describe(statement.grantee));
    }
    storeOf(context).remove(grantee->id);
  }
  return {};
}

Result run(const ast::SetUserProperties& statement, StatementContext& context) {
  requireWritable(context);
  context.access().require(Privilege::Admin);
  for (const GranteeRecord& account : accountsOf(statement.accounts, context)) {
    if (account.id == kRootAccount) {
      throwUser(ErrorCode::AccountOperation, "Root has no limits, so that it can lift any");
    }
    storeOf(context).alter(account.id, [&](GranteeRecord& record) {
      for (const auto& [name, value] : statement.properties) {
        setLimit(name, value, record.limits);
      }
    });
  }
  return {};
}

Result run(const ast::ShowUserProperties& statement, StatementContext& context) {
  const GranteeRecord& self = context.access().record().grantee;
  const bool isOwn = !statement.accounts || isSelf(*statement.accounts, context) ||
                     (statement.accounts->name == self.name && statement.accounts->host.empty());
  if (!isOwn) {
    context.access().require(Privilege::Grant);
  }
  const AccountLimits limits = (isOwn ? self : accountsOf(statement.accounts, context)[0]).limits;
  std::vector<Result::Row> rows;
  for (const auto& [name, field] : kLimitProperties) {
    if (matchesIgnoringCase(name, statement.like)) {
      rows.push_back({Value::string(std::string(name)),
                      Value::string(std::to_string(limits.*field == 0 ? -1 : limits.*field))});
    }
  }
  return Result::ofRows({{"Key", TypeKind::String}, {"Value", TypeKind::String}}, rows);
}

}  // namespace tarn
