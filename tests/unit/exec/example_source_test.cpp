// The source in examples/, as a user meets it.
#include <gmock/gmock.h>

#include "calendar_source.h"
#include "session/engine.h"
#include "session/session.h"

namespace tarn {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class ExampleSource : public testing::Test {
 protected:
  ExampleSource() {
    session.actFor(localRoot());
    run("CREATE CATALOG c PROPERTIES ('type'='calendar', 'first_year'='2023', 'last_year'='2025')");
  }

  /// All values, each followed by a space.
  std::string run(std::string_view sql) {
    Result result = session.execute(sql);
    std::string text;
    while (const std::optional<Batch> batch =
               result.hasResultSet() ? result.next() : std::nullopt) {
      for (size_t row = 0; row < batch->rows; ++row) {
        for (const ColumnPtr& column : batch->columns) {
          text += column->valueAt(row).toString() + ' ';
        }
      }
    }
    return text;
  }

  Engine engine{{.workers = 2, .makeExtensions = [](auto&...) {
                   Extensions extensions;
                   example::registerCalendar(extensions);
                   return extensions;
                 }}};
  Session session{engine, [] {}};
};

TEST_F(ExampleSource, GivesEachDayOnce) {
  EXPECT_EQ(run("SHOW TABLES FROM c.dates"), "days ");
  EXPECT_EQ(run("SELECT count(*), count(DISTINCT day), min(day), max(day) FROM c.dates.days"),
            "1096 1096 2023-01-01 2025-12-31 ");
}

TEST_F(ExampleSource, AppliesItsPredicateAndLeavesOthersToTheScanNode) {
  const std::string sundays =
      "SELECT day FROM c.dates.days WHERE day >= '2025-12-21' AND weekday = 7";
  EXPECT_EQ(run(sundays + " ORDER BY day"), "2025-12-21 2025-12-28 ");
  EXPECT_THAT(run("EXPLAIN ANALYZE " + sundays), testing::ContainsRegex("days made.? 11\\b"));
  EXPECT_EQ(run("SELECT count(*) FROM c.dates.days WHERE day >= '2030-01-01'"), "0 ");
}

TEST_F(ExampleSource, RefusesWrongProperties) {
  EXPECT_THAT([&] { run("CREATE CATALOG d PROPERTIES ('type'='calendar', 'first_year'='0')"); },
              ThrowsMessage<Error>(HasSubstr("first_year")));
}

}  // namespace
}  // namespace tarn
