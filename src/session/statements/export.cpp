// EXPORT TABLE: a SELECT ... INTO OUTFILE that is planned and checked now, and run as a job.
#include <ranges>
#include <utility>

#include "access/authorizer.h"
#include "base/names.h"
#include "base/random_name.h"
#include "function/json/text.h"
#include "session/detached_statement.h"
#include "session/jobs.h"
#include "session/property_taker.h"
#include "session/running.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

constexpr std::string_view kOwner = "an export";
/// Doris's default.
constexpr uint64_t kDefaultTimeoutSeconds = uint64_t{2} * 60 * 60;
constexpr uint64_t kLongestTimeoutSeconds = uint64_t{365} * 24 * 60 * 60;
constexpr uint64_t kMostParallelism = 4096;

/// The properties that SHOW EXPORT may show. Any other could be a credential.
constexpr auto kShownProperties = std::to_array<std::string_view>(
    {"column_separator", "columns", "compress_type", "data_consistency", "delete_existing_files",
     "file_suffix", "format", "line_delimiter", "max_file_size", "parallelism", "success_file_name",
     "with_bom"});

/// Both of Doris's choices hold, as a job reads one version of the whole table.
void takeConsistency(PropertyTaker& properties) {
  const std::string level = properties.take("data_consistency").value_or("none");
  if (!equalsIgnoreCase(level, "none") && !equalsIgnoreCase(level, "partition")) {
    properties.reject("data_consistency", "none or partition", level);
  }
}

std::vector<ast::SelectItem> takeColumns(PropertyTaker& properties) {
  const std::string list = properties.take("columns").value_or("");
  if (list.empty()) {
    return {ast::Star{}};
  }
  std::vector<ast::SelectItem> items;
  for (const auto part : std::views::split(list, ',')) {
    constexpr std::string_view kAround = " \t\r\n`";
    const std::string_view text(part);
    const size_t first = text.find_first_not_of(kAround);
    if (first == std::string_view::npos) {
      properties.reject("columns", "names with commas between them", list);
    }
    const std::string name(text.substr(first, text.find_last_not_of(kAround) + 1 - first));
    items.emplace_back(ast::SelectExpr{
        .expr = std::make_shared<const ast::Expr>(ast::ColumnRef{{name}}), .text = name});
  }
  return items;
}

std::string randomLabel() {
  return "export_" + randomName();
}

std::string taskInfoOf(const TableName& table, const Properties& properties) {
  Properties shown = {{"db", table.database}, {"tbl", table.table}, {"format", "csv"}};
  for (const auto& [written, value] : properties) {
    if (const std::string key = toLowerAscii(written);
        std::ranges::contains(kShownProperties, key)) {
      shown[key] = value;
    }
  }
  std::string text = R"({"partitions":[])";
  for (const auto& [key, value] : shown) {
    text += fmt::format(R"(,"{}":)", key);
    json::appendQuoted(value, text);
  }
  return text + '}';
}

/// Takes the properties that shape the query, and passes the others to INTO OUTFILE.
ast::Query queryFor(const ast::ExportTable& statement, Properties properties) {
  PropertyTaker taker(properties, kOwner);
  ast::Select select{.items = takeColumns(taker),
                     .from = std::make_shared<const ast::TableRef>(ast::NamedTable{
                         .name = statement.table, .partitions = statement.partitions}),
                     .where = statement.where};
  std::string format = toLowerAscii(taker.take("format").value_or("csv"));
  return {.body = std::move(select),
          .outfile = ast::Outfile{statement.path, std::move(format), std::move(properties)}};
}

class DetachedExport {
 public:
  DetachedExport(StatementContext& origin, const Variables& variables, const ast::Query& query)
      : statement_(origin, variables, origin.state().current),
        context_(statement_.context()),
        plan_(planQuery(query, context_.planning())) {}

  const std::shared_ptr<Cancellation>& cancellation() const { return context_.cancellation(); }

  /// Begins the export and drops it, which finds any fault in its path and properties.
  void rehearse() {
    MemoryBudget memory("exec_mem_limit", MemoryBudget::kUnlimited);
    context_.engine().extensions().fileSink->open(
        std::get<physical::Export>(plan_->operation).target, context_.settings(), memory);
  }

  ExportSummary run() {
    const std::unique_ptr<RunningQuery> query = startPlan(plan_, context_);
    const Batch row = query->next().value();
    const auto number = [&](size_t column) {
      return static_cast<uint64_t>(row.columns[column]->valueAt(0).asInteger());
    };
    return {number(0), number(1), number(2), row.columns[3]->valueAt(0).asBytes()};
  }

 private:
  DetachedStatement statement_;
  StatementContext& context_;
  PhysicalPlan plan_;
};

std::pair<Job, std::unique_ptr<DetachedExport>> prepare(const ast::ExportTable& statement,
                                                        StatementContext& context) {
  context.access().require(Privilege::File);
  const TableName table = context.tables().qualify(statement.table);
  Properties properties = statement.properties;
  PropertyTaker taker(properties, kOwner);
  Job job{.label = taker.take("label").value_or(randomLabel()),
          .owner = context.state().identity,
          .table = table,
          .path = statement.path,
          .taskInfo = taskInfoOf(table, properties),
          .timeoutSeconds =
              taker.takeNumber("timeout", kLongestTimeoutSeconds).value_or(kDefaultTimeoutSeconds)};
  takeConsistency(taker);
  Variables variables = context.variables();
  variables.settings.queryTimeout = job.timeoutSeconds;
  variables.settings.parallelPipelineTaskNum =
      taker.takeNumber("parallelism", kMostParallelism)
          .value_or(variables.settings.parallelPipelineTaskNum);

  return {std::move(job), std::make_unique<DetachedExport>(
                              context, variables, queryFor(statement, std::move(properties)))};
}

}  // namespace

uint64_t exportNow(const ast::ExportTable& statement, StatementContext& context) {
  const std::unique_ptr<DetachedExport> work = prepare(statement, context).second;
  Cancellation& outer = *context.cancellation();
  outer.event().subscribe(
      [&outer, inner = work->cancellation()] { inner->cancel(outer.reason()); });
  return work->run().rows;
}

Result run(const ast::ExportTable& statement, StatementContext& context) {
  auto [job, work] = prepare(statement, context);
  const auto summary = std::make_shared<ExportSummary>();
  job.exported = summary;
  work->rehearse();
  context.cancellation()->throwIfCancelled();
  const std::shared_ptr<Cancellation> cancellation = work->cancellation();
  context.engine().jobs().submit(std::move(job), cancellation,
                                 [summary, work = std::move(work)] { *summary = work->run(); });
  return {};
}

}  // namespace tarn
