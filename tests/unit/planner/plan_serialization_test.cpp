// A plan is a plain value: it survives being sent to another process.
#include <gmock/gmock.h>

#include "access/authorizer.h"
#include "access/rights.h"
#include "base/serialization.h"
#include "planner/explain/plan_text.h"
#include "planner/planner.h"
#include "sql/parser.h"

namespace tarn {
namespace {

/// The queries here make their own rows.
class Nothing final : public SessionValues, public TableResolver {
  Value systemVariable(std::string_view, bool) const override { return {}; }
  Value userVariable(std::string_view) const override { return {}; }
  std::optional<Value> function(std::string_view) const override { return std::nullopt; }
  TableName qualify(std::span<const std::string>) const override { return {}; }
  TablePtr table(const TableName&) override { return nullptr; }
  TablePtr find(const TableName&) override { return nullptr; }
  void checkFunction(std::string_view) const override {}
  TablePtr path(std::string_view) override { return nullptr; }
  TablePtr function(std::string_view, const Properties&) override { return nullptr; }
};

/// Knows one account, which has no privilege.
class NoGrants final : public AccessRules {
 public:
  std::shared_ptr<const Rights> rightsOf(int64_t) const override {
    return std::make_shared<Rights>(RightsRecord());
  }
  std::shared_ptr<const AccessController> controllerOf(std::string_view) const override {
    return nullptr;
  }
  bool hasControllers() const override { return false; }
};

TEST(PhysicalPlan, SurvivesSerialization) {
  const ast::QueryPtr query = parseQuery(R"(
      WITH RECURSIVE t (n) AS (SELECT 1 UNION SELECT n + 1 FROM t WHERE n IN (1, 2, 3))
      SELECT n, count(DISTINCT x), sum(n) OVER (ORDER BY n RANGE 1.5 PRECEDING)
      FROM t LATERAL VIEW explode(array_map(e -> e + n, [1, 2])) v AS x
      WHERE x NOT IN (SELECT n FROM t UNION ALL SELECT NULL)
      GROUP BY ROLLUP (n) ORDER BY 2 DESC LIMIT 1, 2 INTO OUTFILE 'x_' FORMAT AS PARQUET)");
  Nothing nothing;
  const PhysicalPlan plan =
      planQuery(*query, {Authorizer(NoGrants(), {}), Settings(), nothing, nothing, Cancellation()});

  const std::string bytes = serialize(plan);
  const auto copy = deserialize<PhysicalPlan>(bytes);
  EXPECT_EQ(serialize(copy), bytes);
  const std::vector<std::string> text = planner::physicalPlanText(copy, nullptr);
  EXPECT_EQ(text, planner::physicalPlanText(plan, nullptr));
  for (const char* step :
       {"Export", "Share", "Recursion", "Unnest", "Window", "Expand", "MarkJoin"}) {
    EXPECT_THAT(text, testing::Contains(testing::HasSubstr(step)));
  }
}

}  // namespace
}  // namespace tarn
