// Running each kind of statement. A file of this folder holds one family of them.
#pragma once

#include "session/result.h"
#include "session/statement_context.h"
#include "sql/statement.h"

namespace tarn {

// query.cpp
Result run(const ast::QueryStatement& statement, StatementContext& context);
Result run(const ast::Explain& statement, StatementContext& context);

// catalog.cpp
Result run(const ast::CreateCatalog& statement, StatementContext& context);
Result run(const ast::AlterCatalog& statement, StatementContext& context);
Result run(const ast::Refresh& statement, StatementContext& context);
Result run(const ast::DropCatalog& statement, StatementContext& context);
Result run(const ast::Switch& statement, StatementContext& context);
Result run(const ast::Use& statement, StatementContext& context);

// define.cpp
Result run(const ast::CreateDatabase& statement, StatementContext& context);
Result run(const ast::DropDatabase& statement, StatementContext& context);
Result run(const ast::CreateTable& statement, StatementContext& context);
Result run(const ast::CreateView& statement, StatementContext& context);
Result run(const ast::DropTable& statement, StatementContext& context);

// alter.cpp
Result run(const ast::AlterTable& statement, StatementContext& context);
Result run(const ast::RenameTable& statement, StatementContext& context);
Result run(const ast::ReplaceTable& statement, StatementContext& context);

// materialized_view.cpp
Result run(const ast::CreateMaterializedView& statement, StatementContext& context);
Result run(const ast::RefreshMaterializedView& statement, StatementContext& context);
Result run(const ast::AlterMaterializedView& statement, StatementContext& context);
Result run(const ast::DropMaterializedView& statement, StatementContext& context);

// write.cpp
Result run(const ast::Insert& statement, StatementContext& context);
Result run(const ast::ChangeRows& statement, StatementContext& context);
Result run(const ast::Truncate& statement, StatementContext& context);
Result run(const ast::Transaction& statement, StatementContext& context);

// export.cpp
Result run(const ast::ExportTable& statement, StatementContext& context);
/// As a part of the statement of `context`, and not as a job. Returns how many rows it wrote.
uint64_t exportNow(const ast::ExportTable& statement, StatementContext& context);

// schedule.cpp
Result run(const ast::CreateJob& statement, StatementContext& context);
Result run(const ast::ControlJob& statement, StatementContext& context);

// export_control.cpp
Result run(const ast::ShowExport& statement, StatementContext& context);
Result run(const ast::CancelExport& statement, StatementContext& context);

// load.cpp
Result run(const ast::LoadLabel& statement, StatementContext& context);
Result run(const ast::LoadData& statement, StatementContext& context);

// load_control.cpp
Result run(const ast::ShowLoad& statement, StatementContext& context);
Result run(const ast::ShowLoadWarnings& statement, StatementContext& context);
Result run(const ast::CancelLoad& statement, StatementContext& context);

// show_storage.cpp
Result run(const ast::ShowPartitions& statement, StatementContext& context);
Result run(const ast::ShowVersions& statement, StatementContext& context);
Result run(const ast::CompactTable& statement, StatementContext& context);

// statistics.cpp
Result run(const ast::Analyze& statement, StatementContext& context);
Result run(const ast::DropStatistics& statement, StatementContext& context);
Result run(const ast::ShowAnalyze& statement, StatementContext& context);
Result run(const ast::KillAnalyze& statement, StatementContext& context);

// show_statistics.cpp
Result run(const ast::ShowStatistics& statement, StatementContext& context);

// show_create.cpp
Result run(const ast::ShowCreateCatalog& statement, StatementContext& context);
Result run(const ast::ShowCreateDatabase& statement, StatementContext& context);
Result run(const ast::ShowCreateTable& statement, StatementContext& context);
Result run(const ast::ShowCreateMaterializedView& statement, StatementContext& context);

// show.cpp
Result run(const ast::ShowCatalogs& statement, StatementContext& context);
Result run(const ast::ShowDatabases& statement, StatementContext& context);
Result run(const ast::ShowTables& statement, StatementContext& context);
Result run(const ast::ShowColumns& statement, StatementContext& context);
Result run(const ast::ShowWarnings& statement, StatementContext& context);
Result run(const ast::ShowFunctions& statement, StatementContext& context);
/// The table that `statement` describes, with only the columns that it lists.
TableDefinition shownColumns(const ast::ShowColumns& statement, StatementContext& context);

// show_information.cpp
Result run(const ast::ShowVariables& statement, StatementContext& context);
Result run(const ast::ShowInformation& statement, StatementContext& context);

// nodes.cpp
Result run(const ast::ShowBackends& statement, StatementContext& context);
Result run(const ast::ShowFrontends& statement, StatementContext& context);
Result run(const ast::AlterSystem& statement, StatementContext& context);

// set.cpp
Result run(const ast::Set& statement, StatementContext& context);

// ../access/accounts.cpp
Result run(const ast::AccessStatement& statement, StatementContext& context);

// control.cpp
Result run(const ast::Kill& statement, StatementContext& context);

}  // namespace tarn
