#include "session/access/statement_privileges.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "catalog/column_names.h"
#include "planner/access_checks.h"
#include "session/access/access_control.h"

namespace tarn {
namespace {

template <typename Statement, typename... Kinds>
concept OneOf = (std::same_as<Statement, Kinds> || ...);

TablePtr find(const Securable& name, StatementContext& context) {
  return context.tables().find({name.catalog, name.database, name.table});
}

/// It has no rule for "any other", so a new kind of statement does not compile until it has one.
class Needs {
 public:
  using enum Privilege;

  explicit Needs(StatementContext& context) : context_(context), access_(context.access()) {}

  /// These concern only the session, or leave out of their results what the user may not see.
  void operator()(const OneOf<ast::Set, ast::Transaction, ast::ShowVariables, ast::ShowWarnings,
                              ast::ShowFunctions, ast::ShowCatalogs, ast::ShowAnalyze,
                              ast::ShowBackends, ast::ShowFrontends> auto& /*statement*/) {}
  /// What these need depends on what they find, so they check for themselves.
  void operator()(const OneOf<ast::AccessStatement, ast::Kill> auto& /*statement*/) {}

  // Queries

  void operator()(const OneOf<ast::QueryStatement, ast::Explain> auto& statement) {
    if (statement.query->outfile) {
      access_.require(File);
    }
  }
  void operator()(const ast::ExportTable& /*statement*/) { access_.require(File); }

  // Catalogs, nodes and jobs

  void operator()(const OneOf<ast::CreateCatalog, ast::DropCatalog,
                              ast::ShowCreateCatalog> auto& /*statement*/) {
    access_.require(Catalog);
  }
  void operator()(const ast::AlterCatalog& statement) {
    access_.require(Catalog);
    if (statement.newName) {
      requireNoPolicyWithin({.catalog = statement.name});
    }
  }
  void operator()(const ast::Refresh& statement) {
    using enum ast::Refresh::Object;
    access_.requireSight(statement.object == Table      ? table(statement.name)
                         : statement.object == Database ? database(statement.name)
                                                        : Securable{.catalog = statement.name[0]});
  }
  void operator()(const ast::AlterSystem& /*statement*/) { access_.require(Node); }
  void operator()(
      const OneOf<ast::CreateJob, ast::ControlJob, ast::KillAnalyze> auto& /*statement*/) {
    access_.require(Admin);
  }

  // Looking around

  void operator()(const ast::Switch& statement) {
    access_.requireSight({.catalog = statement.catalog});
  }
  void operator()(const ast::Use& statement) { access_.requireSight(database(statement.name)); }
  void operator()(const ast::ShowDatabases& statement) {
    access_.requireSight({.catalog = statement.catalog.value_or(context_.state().current.catalog)});
  }
  void operator()(const ast::ShowTables& statement) {
    access_.requireSight(database(statement.database));
  }
  void operator()(const ast::ShowCreateDatabase& statement) {
    access_.requireSight(database(statement.name));
  }
  /// Its rows are information_schema's, which leaves out what the user may not see.
  void operator()(const ast::ShowInformation& statement) {
    statement.subject == ast::ShowInformation::Subject::Indexes
        ? access_.requireSight(table(statement.name))
        : requireSightOfNamed(statement.name);
  }
  void operator()(const ast::ShowColumns& statement) {
    if (const auto* named = std::get_if<ast::NamedTable>(&statement.table)) {
      access_.requireSight(table(named->name));
    } else if (const auto* function = std::get_if<ast::FunctionTable>(&statement.table)) {
      context_.planning().tables.checkFunction(function->name);
      access_.requireFunction(function->name);
    } else {
      access_.require(File);
    }
  }
  void operator()(const ast::ShowCreateTable& statement) { requireDefinition(statement.name); }
  void operator()(const ast::ShowCreateMaterializedView& statement) {
    const ast::ViewName& view = statement.view;
    requireAny({ShowView, Select}, table(view.table.empty() ? view.name : view.table));
  }
  /// These show values and counts of all the rows.
  void operator()(const OneOf<ast::ShowPartitions, ast::ShowVersions> auto& statement) {
    requireAny({Select, Load, Alter}, table(statement.table));
    requireNoPolicy(table(statement.table));
  }
  void operator()(const ast::ShowStatistics& statement) {
    requireAllRows(context_.tables().qualify(statement.target.table), context_);
  }
  /// They find only the jobs that the user oversees.
  void operator()(const OneOf<ast::ShowExport, ast::CancelExport> auto& statement) {
    requireSightOfNamed(statement.jobs.database);
  }
  void operator()(
      const OneOf<ast::ShowLoad, ast::ShowLoadWarnings, ast::CancelLoad> auto& statement) {
    requireSightOfNamed(statement.database);
  }

  // Definitions

  void operator()(const ast::CreateDatabase& statement) {
    access_.require(Create, database(statement.name));
    requireFilesFor(statement.properties);
  }
  void operator()(const ast::DropDatabase& statement) {
    access_.require(Drop, database(statement.name));
  }
  void operator()(const ast::CreateTable& statement) {
    access_.require(Create, table(statement.name));
    requireFilesFor(statement.properties);
    if (!statement.like.empty()) {
      requireDefinition(statement.like);
    }
  }
  void operator()(const ast::CreateView& statement) {
    access_.require(statement.mustExist ? Alter : Create, table(statement.name));
    if (statement.orReplace && !statement.mustExist && find(table(statement.name), context_)) {
      requireAny({Alter, Drop}, table(statement.name));
    }
  }
  void operator()(const ast::DropTable& statement) { access_.require(Drop, table(statement.name)); }
  void operator()(const ast::AlterTable& statement) {
    access_.require(Alter, table(statement.table));
    requireNoPolicy(table(statement.table));
    for (const ast::Alteration& change : statement.changes) {
      if (const auto* set = std::get_if<ast::SetProperties>(&change)) {
        requireFilesFor(set->properties);
      } else if (const auto* rename = std::get_if<ast::RenameColumn>(&change)) {
        const Securable name = table(statement.table);
        requireNoGain(name, {rename->name}, name, {rename->to});
      }
    }
  }
  void operator()(const ast::RenameTable& statement) {
    requireRenaming(table(statement.table), statement.to);
  }
  void operator()(const ast::ReplaceTable& statement) {
    const Securable replaced = table(statement.table);
    // With a swap, the rows of the replaced table live on under the other name.
    if (statement.swap) {
      requireRenaming(replaced, statement.with);
    }
    requireRenaming({replaced.catalog, replaced.database, statement.with}, replaced.table);
  }
  void operator()(const ast::CompactTable& statement) {
    access_.require(Alter, table(statement.table));
  }
  void operator()(const ast::Analyze& statement) {
    const ast::Name& name = statement.target.table;
    access_.require(Select, statement.isOfDatabase ? database(name) : table(name));
  }
  void operator()(const ast::DropStatistics& statement) {
    access_.require(Alter, statement.target ? table(statement.target->table) : Securable());
  }

  // Materialized views. A synchronous one belongs to its table, which planning finds.

  void operator()(const ast::CreateMaterializedView& statement) {
    if (!statement.isSynchronous) {
      access_.require(Create, table(statement.view.name));
    }
  }
  void operator()(const ast::RefreshMaterializedView& statement) {
    access_.require(Alter, table(statement.name));
  }
  void operator()(const ast::AlterMaterializedView& statement) {
    access_.require(Alter, table(statement.name));
    if (const auto* rename = std::get_if<ast::AlterMaterializedView::Rename>(&statement.change)) {
      requireRenaming(table(statement.name), rename->to);
    }
  }
  void operator()(const ast::DropMaterializedView& statement) {
    const ast::ViewName& view = statement.view;
    view.table.empty() ? access_.require(Drop, table(view.name))
                       : access_.require(Alter, table(view.table));
  }

  // Writes

  void operator()(const ast::Insert& statement) {
    requireLoad(table(statement.table), context_);
    if (statement.overwrite) {
      requireNoPolicy(table(statement.table));
    }
  }
  void operator()(const ast::Truncate& statement) {
    access_.require(Load, table(statement.table));
    requireNoPolicy(table(statement.table));
  }
  /// It reads its table as a query does, and so changes only the rows that the user sees.
  void operator()(const ast::ChangeRows& statement) {
    const Securable name = table(statement.table);
    access_.require(Load, name);
    access_.require(Select, name);
    // An UPDATE would store the masks.
    if (access_.mayBeLimited() && !access_.limitsOn(name, columnsOf(name)).columns.empty()) {
      requireAllRows(context_.tables().qualify(statement.table), context_);
    }
  }
  void operator()(const ast::LoadLabel& statement) {
    access_.require(File);
    const std::string database =
        statement.database.empty() ? context_.state().current.database : statement.database;
    for (const ast::LoadRows& input : statement.inputs) {
      requireLoad({std::string(kInternalCatalog), database, input.table.back()}, context_);
    }
  }
  void operator()(const ast::LoadData& statement) {
    access_.require(Load, table(statement.input.table));
    if (!statement.isLocal || !context_.state().readClientFile) {
      access_.require(File);
    }
  }

 private:
  Securable table(const ast::Name& name) const {
    return securable(context_.tables().qualify(name));
  }

  Securable database(const ast::Name& name) const {
    auto [catalog, database] = context_.tables().qualifyDatabase(name);
    return {.catalog = std::move(catalog), .database = std::move(database)};
  }

  std::vector<std::string> columnsOf(const Securable& name) const {
    return columnNamesIfAny({name.catalog, name.database, name.table}, context_.tables());
  }

  /// The denial names the first.
  void requireAny(std::initializer_list<Privilege> privileges, const Securable& object) const {
    const auto isHeld = [&](Privilege privilege) { return access_.allows(privilege, object); };
    if (std::ranges::none_of(privileges, isHeld)) {
      access_.require(*privileges.begin(), object);
    }
  }

  void requireSightOfNamed(const ast::Name& name) const {
    if (!name.empty()) {
      access_.requireSight(database(name));
    }
  }

  void requireDefinition(const ast::Name& written) {
    const Securable name = table(written);
    if (isInformationSchema(name.database)) {
      return access_.requireSight(name);
    }
    requireAny({Select, ShowView, Load, Alter, Create, Drop}, name);
    const TablePtr found = find(name, context_);
    if (const TableDefinition* definition = found ? found->definition() : nullptr;
        definition != nullptr && definition->options.view) {
      requireAny({ShowView, Select}, name);
    }
  }

  /// A lake table can be told where its files lie.
  void requireFilesFor(const Properties& properties) const {
    for (const auto& [written, value] : properties) {
      if (const std::string key = toLowerAscii(written);
          key.ends_with("location") || key.ends_with("path")) {
        access_.require(File);
      }
    }
  }

  void requireNoPolicy(const Securable& name) { tarn::requireNoPolicy(name, context_); }

  /// Grants go by name, so a new one could let the user read what the old one did not.
  void requireNoGain(const Securable& from, const std::vector<std::string>& before,
                     const Securable& to, const std::vector<std::string>& after) const {
    const auto isGain = [](bool was, bool is) { return is && !was; };
    if (std::ranges::contains(std::views::zip_transform(isGain, access_.readColumns(from, before),
                                                        access_.readColumns(to, after)),
                              true)) {
      throwUser(ErrorCode::TableDenied,
                "Access denied: under the new name, the user could read a column of {} that it "
                "cannot now",
                textOf(from));
    }
  }

  void requireRenaming(const Securable& from, const std::string& to) {
    access_.require(Alter, from);
    const Securable renamed{from.catalog, from.database, to};
    access_.require(Alter, renamed);
    const std::vector<std::string> columns = columnsOf(from);
    requireNoGain(from, columns, renamed, columns);
    requireNoPolicy(from);
    requireNoPolicyWithin(from);
  }

  /// Policies go by name, so rows would leave theirs behind.
  void requireNoPolicyWithin(const Securable& object) {
    for (const RowPolicyRecord& policy : context_.engine().access().store().policies()) {
      if (object.database.empty() ? policy.table.catalog == object.catalog
                                  : policyKeyOf(policy.table) == policyKeyOf(object)) {
        throwUser(ErrorCode::NotSupported,
                  "The row policy '{}' on {} would not follow a new name. Drop it first, and "
                  "create it again afterwards",
                  policy.name, textOf(policy.table));
      }
    }
  }

  StatementContext& context_;
  const Authorizer& access_;
};

}  // namespace

void authorize(const ast::Statement& statement, StatementContext& context) {
  std::visit(Needs(context), statement);
}

void requireAllRows(const TableName& table, StatementContext& context) {
  const Securable name = securable(table);
  context.access().require(Privilege::Select, name);
  if (context.access().mayBeLimited()) {
    context.access().requireAllRows(name, columnNamesIfAny(table, context.tables()));
    if (const TablePtr found = context.tables().find(table)) {
      requireNoPolicyBehind(table, *found, context.planning());
    }
  }
}

void requireNoPolicy(const Securable& name, StatementContext& context) {
  if (const TablePtr table = context.access().mayBeLimited() ? find(name, context) : nullptr) {
    context.access().requireNoPolicy(name, columnNamesOf(*table));
    requireNoPolicyBehind({name.catalog, name.database, name.table}, *table, context.planning());
  }
}

void requireLoad(const Securable& name, StatementContext& context) {
  context.access().require(Privilege::Load, name);
  const TablePtr table = context.access().mayBeLimited() ? find(name, context) : nullptr;
  // A new row would take up the values of a hidden one of the same key.
  if (const TableDefinition* definition = table ? table->definition() : nullptr;
      definition != nullptr && definition->findKey(KeyKind::Aggregate) != nullptr) {
    requireNoPolicy(name, context);
  }
}

}  // namespace tarn
