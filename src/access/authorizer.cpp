#include "access/authorizer.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "access/rights.h"
#include "base/error.h"
#include "base/names.h"

namespace tarn {
namespace {

/// Any other function in FROM counts as a way to files.
constexpr auto kOpenFunctions =
    std::to_array<std::string_view>({kListingFunction, "mv_infos", "numbers"});
constexpr auto kAdminFunctions = std::to_array<std::string_view>({"jobs", "tasks"});

ErrorCode codeFor(const Securable& object) {
  if (object.catalog.empty()) {
    return ErrorCode::PrivilegeNeeded;
  }
  return object.table.empty() ? ErrorCode::DatabaseDenied : ErrorCode::TableDenied;
}

bool isAsItIs(const ColumnVerdict& column) {
  return column.isReadable && column.mask.empty();
}

/// Where two parties mask a column differently, neither mask is safe to show.
void addMask(const std::string& mask, ColumnVerdict& column) {
  if (!mask.empty()) {
    column.mask = column.mask.empty() || column.mask == mask ? mask : "NULL";
  }
}

}  // namespace

bool isInformationSchema(std::string_view database) {
  return equalsIgnoreCase(database, kInformationSchema);
}

std::string textOf(const Securable& object) {
  const auto part = [](const std::string& name) { return name.empty() ? "*" : name; };
  return fmt::format("{}.{}.{}", part(object.catalog), part(object.database), part(object.table));
}

std::string textOf(const GranteeRecord& grantee) {
  return grantee.isRole() ? fmt::format("'{}'", grantee.name)
                          : fmt::format("'{}'@'{}'", grantee.name, grantee.host);
}

Authorizer::Authorizer(const AccessRules& rules, Identity identity)
    : rules_(&rules), parties_{{rules.rightsOf(identity.account), identity.host}} {
  if (!acting().rights || record().grantee.isLocked) {
    throwUser(ErrorCode::AccessDenied, "Access denied for user '{}'@'{}': the account {}",
              identity.user, identity.host, acting().rights ? "is locked" : "has been dropped");
  }
}

const RightsRecord& Authorizer::record() const {
  return acting().rights->record();
}

bool Authorizer::allows(Privilege privilege, const Securable& object) const {
  const auto controller = controllerFor(acting(), object);
  return controller ? controller->allows(acting().subject(), privilege, object)
                    : acting().rights->allows(privilege, object);
}

void Authorizer::require(Privilege privilege, const Securable& object) const {
  if (!allows(privilege, object)) {
    deny(nameOf(privilege), object);
  }
}

bool Authorizer::sees(const Securable& object) const {
  if (isInformationSchema(object.database)) {
    return sees({.catalog = object.catalog});
  }
  try {
    if (const auto controller = controllerFor(acting(), object)) {
      return controller->shows(acting().subject(), object);
    }
  } catch (const Error&) {
    // One catalog whose controller is away must not break the list of all.
    if (object.database.empty()) {
      return false;
    }
    throw;
  }
  // Every session starts there.
  return object == Securable{.catalog = "internal"} || acting().rights->allowsAny(object) ||
         acting().rights->reachesInto(object);
}

void Authorizer::requireSight(const Securable& object) const {
  if (!sees(object)) {
    deny("a privilege", object);
  }
}

std::vector<size_t> Authorizer::seenColumns(const Securable& table,
                                            std::span<const std::string> columns) const {
  const bool seesAll = isInformationSchema(table.database) ||
                       (!controllerFor(acting(), table) && acting().rights->allowsAny(table));
  const std::vector<bool> isSeen =
      seesAll ? std::vector(columns.size(), true) : readColumns(table, columns);
  return {std::from_range, std::views::iota(size_t{0}, isSeen.size()) |
                               std::views::filter([&](size_t column) { return isSeen[column]; })};
}

std::vector<bool> Authorizer::readColumns(const Securable& table,
                                          std::span<const std::string> columns) const {
  const TableVerdict verdict = verdictOf(acting(), table, columns);
  return {std::from_range, verdict.columns | std::views::transform(&ColumnVerdict::isReadable)};
}

bool Authorizer::oversees(int64_t account) const {
  return account == record().grantee.id || acting().rights->isAdmin();
}

void Authorizer::requireFunction(std::string_view name) const {
  if (!std::ranges::contains(kOpenFunctions, name)) {
    require(std::ranges::contains(kAdminFunctions, name) ? Privilege::Admin : Privilege::File);
  }
}

TableLimits Authorizer::limitsOn(const Securable& table,
                                 std::span<const std::string> columns) const {
  // Its rows are those that the user may see.
  if (isInformationSchema(table.database)) {
    if (refusesLimits_) {
      throwUser(ErrorCode::NotSupported,
                "A materialized view cannot read information_schema, which differs for each user");
    }
    requireSight(table);
    return {};
  }
  TableLimits limits = gatherLimits(table, columns);
  if (!limits.columns.empty() && std::ranges::none_of(limits.columns, &ColumnVerdict::isReadable)) {
    deny(nameOf(Privilege::Select), table);
  }
  if (refusesLimits_ && limits.hidesValues()) {
    throwUser(ErrorCode::TableDenied,
              "Access denied: a row policy or a mask applies on {}, and the rows of a materialized "
              "view are the same for all",
              textOf(table));
  }
  return limits;
}

void Authorizer::requireAllRows(const Securable& table,
                                std::span<const std::string> columns) const {
  const TableLimits limits = gatherLimits(table, columns);
  requireNoneHidden(table, limits);
  if (!limits.empty()) {
    deny(nameOf(Privilege::Select), table);
  }
}

void Authorizer::requireNoPolicy(const Securable& table,
                                 std::span<const std::string> columns) const {
  requireNoneHidden(table, gatherLimits(table, columns));
}

void Authorizer::requireNoneHidden(const Securable& table, const TableLimits& limits) const {
  if (limits.hidesValues()) {
    throwUser(ErrorCode::TableDenied,
              "Access denied for user {}: this needs all the rows of {} as they are, and a row "
              "policy or a mask applies",
              textOf(record().grantee), textOf(table));
  }
}

bool Authorizer::mayBeLimited() const {
  return std::ranges::any_of(parties_, [&](const Party& party) {
    return !party.rights->record().policies.empty() ||
           (!party.rights->isAdmin() && rules_->hasControllers());
  });
}

Authorizer Authorizer::withinViewOf(int64_t definer) const {
  Authorizer within = *this;
  if (isUnchecked_ || definer == record().grantee.id) {
    return within;
  }
  Party party{.rights = rules_->rightsOf(definer)};
  if (!party.rights) {
    throwUser(ErrorCode::TableDenied,
              "the user who defined it has been dropped. Define it again as another");
  }
  // Its policies should apply once.
  const auto known = std::ranges::find(within.parties_, definer, [](const Party& other) {
    return other.rights->record().grantee.id;
  });
  if (known != within.parties_.end()) {
    party = *known;
    within.parties_.erase(known);
  }
  within.parties_.push_back(std::move(party));
  return within;
}

Authorizer Authorizer::refusingLimits() const {
  Authorizer strict = *this;
  strict.refusesLimits_ = true;
  return strict;
}

Authorizer Authorizer::forSharedRows() const {
  return Authorizer(*rules_, localRoot()).refusingLimits();
}

Authorizer Authorizer::unchecked() const {
  Authorizer free(*rules_, localRoot());
  free.isUnchecked_ = true;
  return free;
}

std::string Authorizer::columnDenial(const Securable& table, std::string_view column) const {
  return fmt::format("Access denied for user {}: this needs SELECT_PRIV on the column '{}' of {}",
                     textOf(record().grantee), column, textOf(table));
}

ControllerSubject Authorizer::Party::subject() const {
  return {rights->record().grantee.name, host, rights->record().roles};
}

std::shared_ptr<const AccessController> Authorizer::controllerFor(const Party& party,
                                                                  const Securable& object) const {
  return object.catalog.empty() || party.rights->isAdmin() ? nullptr
                                                           : rules_->controllerOf(object.catalog);
}

TableVerdict Authorizer::verdictOf(const Party& party, const Securable& table,
                                   std::span<const std::string> columns) const {
  if (const auto controller = controllerFor(party, table)) {
    TableVerdict verdict = controller->judge(party.subject(), table, columns);
    check(verdict.columns.size() == columns.size(), "a controller judges each column");
    return verdict;
  }
  const bool readsAll = party.rights->allows(Privilege::Select, table);
  TableVerdict verdict;
  for (const std::string& column : columns) {
    verdict.columns.push_back({.isReadable = readsAll || party.rights->readsColumn(table, column)});
  }
  return verdict;
}

TableLimits Authorizer::gatherLimits(const Securable& table,
                                     std::span<const std::string> columns) const {
  TableLimits limits{.columns = std::vector<ColumnVerdict>(columns.size())};
  for (const Party& party : parties_) {
    const TableVerdict verdict = verdictOf(party, table, columns);
    for (const auto& [own, merged] : std::views::zip(verdict.columns, limits.columns)) {
      // The last party's privileges count.
      merged.isReadable = own.isReadable;
      addMask(own.mask, merged);
    }
    std::vector<RowPolicyRecord> policies = party.rights->policiesOn(table);
    for (const std::string& filter : verdict.rowFilters) {
      policies.push_back(
          {.condition = filter, .catalog = table.catalog, .database = table.database});
    }
    if (!policies.empty()) {
      limits.policySets.push_back(std::move(policies));
    }
  }
  if (std::ranges::all_of(limits.columns, isAsItIs)) {
    limits.columns.clear();
  }
  return limits;
}

void Authorizer::deny(std::string_view needed, const Securable& object) const {
  throwUser(codeFor(object), "Access denied for user {}: this needs {} on {}",
            textOf(record().grantee), needed, textOf(object));
}

bool TableLimits::hidesValues() const {
  return !policySets.empty() ||
         std::ranges::any_of(columns, [](const ColumnVerdict& it) { return !it.mask.empty(); });
}

}  // namespace tarn
