// The one check of what a statement may see and do, whichever way it came in.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "access/access_controller.h"
#include "access/identity.h"
#include "access/privileges.h"
#include "meta/access_records.h"

namespace tarn {

class Rights;

/// Every catalog has it, in any case. Whoever sees the catalog reads it, as it lists only what they
/// see.
inline constexpr std::string_view kInformationSchema = "information_schema";
bool isInformationSchema(std::string_view database);

/// The function in FROM that stands for the rows of a SHOW statement.
inline constexpr std::string_view kListingFunction = "SHOW";

/// Such as "internal.shop.*", and "'root'@'%'".
std::string textOf(const Securable& object);
std::string textOf(const GranteeRecord& grantee);

/// The rules as of one statement. Thread-safe.
class AccessRules {
 public:
  virtual ~AccessRules() = default;

  /// Null if the account has been dropped.
  virtual std::shared_ptr<const Rights> rightsOf(int64_t account) const = 0;
  /// Null if grants decide on that catalog.
  virtual std::shared_ptr<const AccessController> controllerOf(std::string_view catalog) const = 0;
  virtual bool hasControllers() const = 0;
};

/// What stands between a table and one who reads it.
struct TableLimits {
  /// A row must meet all the restrictive policies of each set, and one of its others if it has any.
  std::vector<std::vector<RowPolicyRecord>> policySets;
  /// One for each column, or none if all are read as they are.
  std::vector<ColumnVerdict> columns;

  bool empty() const { return policySets.empty() && columns.empty(); }
  /// By a policy or a mask.
  bool hidesValues() const;
};

/// A cheap, immutable value. The `require` methods throw a user error for which isDenial() holds,
/// and which does not tell whether the object exists.
class Authorizer {
 public:
  /// `rules` must outlive it and its copies. Throws if the account is gone or locked.
  Authorizer(const AccessRules& rules, Identity identity);

  /// Of the user or, within a view, of its definer.
  const RightsRecord& record() const;

  /// By default, on everything.
  bool allows(Privilege privilege, const Securable& object = {}) const;
  void require(Privilege privilege, const Securable& object = {}) const;

  /// Whether listings show it: the user has some privilege on it, or on something within it.
  bool sees(const Securable& object) const;
  void requireSight(const Securable& object) const;
  /// The positions of those of a table's columns that listings show.
  std::vector<size_t> seenColumns(const Securable& table,
                                  std::span<const std::string> columns) const;

  /// Which columns the user may read, masked or not.
  std::vector<bool> readColumns(const Securable& table, std::span<const std::string> columns) const;

  /// Whether the user may see and stop the connections, statements and jobs of that account.
  bool oversees(int64_t account) const;

  /// For a function in FROM, named in lower case.
  void requireFunction(std::string_view name) const;
  /// Throws unless at least one column may be read.
  TableLimits limitsOn(const Securable& table, std::span<const std::string> columns) const;
  /// For what shows rows by another way than a scan, as their statistics and their files do.
  void requireAllRows(const Securable& table, std::span<const std::string> columns) const;
  /// For what changes rows whether or not the user can see them.
  void requireNoPolicy(const Securable& table, std::span<const std::string> columns) const;
  /// False if no policy or mask can apply, to any table.
  bool mayBeLimited() const;

  /// Within a view, its definer's privileges count, and the policies of both.
  Authorizer withinViewOf(int64_t definer) const;
  /// For the query of a materialized view, whose rows all readers share. The result refuses a table
  /// on which any policy or mask would apply. The second leaves this user's own aside.
  Authorizer refusingLimits() const;
  Authorizer forSharedRows() const;
  /// For a policy's own condition, which an administrator wrote.
  Authorizer unchecked() const;

  /// The error for a column that limitsOn() has called unreadable.
  std::string columnDenial(const Securable& table, std::string_view column) const;

 private:
  struct Party {
    std::shared_ptr<const Rights> rights;
    std::string host;

    ControllerSubject subject() const;
  };

  const Party& acting() const { return parties_.back(); }
  /// Null if grants decide.
  std::shared_ptr<const AccessController> controllerFor(const Party& party,
                                                        const Securable& object) const;
  TableVerdict verdictOf(const Party& party, const Securable& table,
                         std::span<const std::string> columns) const;
  TableLimits gatherLimits(const Securable& table, std::span<const std::string> columns) const;
  void requireNoneHidden(const Securable& table, const TableLimits& limits) const;
  [[noreturn]] void deny(std::string_view needed, const Securable& object) const;

  const AccessRules* rules_;
  /// The user, and then the definer of each view on the way.
  std::vector<Party> parties_;
  bool refusesLimits_ = false;
  bool isUnchecked_ = false;
};

}  // namespace tarn
