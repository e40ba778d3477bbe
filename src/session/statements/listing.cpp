#include "session/statements/listing.h"

#include <utility>

#include "access/authorizer.h"
#include "catalog/forwarding_resolver.h"
#include "catalog/rows_table.h"

namespace tarn {
namespace {

/// Gives the listing for a call of kListingFunction, which no statement can spell.
class ListingResolver final : public ForwardingResolver {
 public:
  ListingResolver(TablePtr listing, TableResolver& next)
      : ForwardingResolver(next), listing_(std::move(listing)) {}

  void checkFunction(std::string_view name) const override {
    if (name != kListingFunction) {
      ForwardingResolver::checkFunction(name);
    }
  }

  TablePtr function(std::string_view name, const Properties& arguments) override {
    return name == kListingFunction ? listing_ : ForwardingResolver::function(name, arguments);
  }

 private:
  TablePtr listing_;
};

Result applyClauses(ast::TableRef rows, const ast::ListingClauses& clauses,
                    const PlanningContext& planning, StatementContext& context) {
  const ast::Query query{
      .body = ast::Select{.items = {ast::Star()},
                          .from = std::make_shared<const ast::TableRef>(std::move(rows)),
                          .where = clauses.where},
      .orderBy = clauses.orderBy,
      .limit = clauses.limit,
      .offset = clauses.offset};
  const PhysicalPlan plan = planQuery(query, planning);
  Settings settings = context.settings();
  settings.parallelPipelineTaskNum = 1;
  std::unique_ptr<RunningQuery> running =
      context.engine().executor().start(plan, settings, context.cancellation());
  return {plan->schema, [running = std::move(running)] { return running->next(); }};
}

}  // namespace

Result selectFrom(Schema schema, const std::vector<Result::Row>& rows,
                  const ast::ListingClauses& clauses, StatementContext& context) {
  if (!clauses.where && clauses.orderBy.empty() && !clauses.limit) {
    return Result::ofRows(std::move(schema), rows);
  }
  const PlanningContext planning = context.planning();
  ListingResolver tables(makeRowsTable("the listing", std::move(schema), rows), planning.tables);
  return applyClauses({.node = ast::FunctionTable{.name = std::string(kListingFunction)}}, clauses,
                      planning.with(tables), context);
}

Result selectFrom(const ast::QueryPtr& rows, const ast::ListingClauses& clauses,
                  StatementContext& context) {
  return applyClauses({.node = ast::DerivedTable{rows}, .alias = "listing"}, clauses,
                      context.planning(), context);
}

}  // namespace tarn
