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

  TablePtr function(std::string_view name, const Properties& arguments) override {
    return name == kListingFunction ? listing_ : ForwardingResolver::function(name, arguments);
  }

 private:
  TablePtr listing_;
};

}  // namespace

Result selectFrom(Schema schema, const std::vector<Result::Row>& rows,
                  const ast::ListingClauses& clauses, StatementContext& context) {
  ListingResolver tables(makeRowsTable("the listing", schema, rows), context.tables());
  const ast::Query query{
      .body = ast::Select{.items = {ast::Star()},
                          .from = std::make_shared<const ast::TableRef>(
                              ast::FunctionTable{.name = std::string(kListingFunction)}),
                          .where = clauses.where},
      .orderBy = clauses.orderBy,
      .limit = clauses.limit,
      .offset = clauses.offset};
  Settings settings = context.settings();
  settings.parallelPipelineTaskNum = 1;
  std::unique_ptr<RunningQuery> running = context.engine().executor().start(
      planQuery(query, context.planning().with(tables)), settings, context.cancellation());
  return {std::move(schema), [running = std::move(running)] { return running->next(); }};
}

}  // namespace tarn
