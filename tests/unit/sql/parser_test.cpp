// The parser, seen through the printer, which puts parentheses around every inner operator.
#include "sql/parser.h"

#include <random>

#include <gmock/gmock.h>

#include "base/error.h"
#include "sql/printer.h"
#include "sql/script.h"

namespace tarn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Case {
  std::string_view text;
  std::string_view expected;
};

/// The code and message of the error that a statement gives.
std::string errorOf(std::string_view text) {
  try {
    parseStatement(text);
    return "no error";
  } catch (const Error& error) {
    return fmt::format("{} {}", std::to_underlying(error.code()), error.what());
  }
}

std::string repeat(std::string_view text, size_t times) {
  return std::views::repeat(text, times) | std::views::join | std::ranges::to<std::string>();
}

constexpr auto kExpressions = std::to_array<Case>({
    {"1 + 2 * 3 - 4", "(1 + (2 * 3)) - 4"},
    {"a | b & c + d * e ^ f", "a | (b & (c + (d * (e ^ f))))"},
    {"a div b mod c % d / e", "(((a DIV b) % c) % d) / e"},
    {"a or b xor c and not d = e", "a OR (b XOR (c AND (NOT (d = e))))"},
    {"a || b && c OR d", "a OR (b AND c) OR d"},
    {"!a <> b", "NOT (a != b)"},
    {"a = b is not null", "(a = b) IS NOT NULL"},
    {"a <=> b is true", "(a <=> b) IS TRUE"},
    {"-9223372036854775808 - -a * - (1) + ~b", "(-9223372036854775808 - ((-a) * (-(1)))) + (~b)"},
    {"1.50 + .5 + 5. + 1e-3", "((1.50 + .5) + 5.) + 1e-3"},
    {"a not between 1 and 2 + 3 and b", "(a NOT BETWEEN 1 AND (2 + 3)) AND b"},
    {"a not like 'x!%' escape '!'", "a NOT LIKE 'x!%' ESCAPE '!'"},
    {"a not regexp 'x'", "NOT regexp(a, 'x')"},
    {"a in (1, (select 2))", "a IN (1, (SELECT 2))"},
    {"a not in ((select 1))", "a NOT IN (SELECT 1)"},
    {"a in ((select 1) union (select 2))", "a IN ((SELECT 1) UNION (SELECT 2))"},
    {"((select 1) + 2)", "(SELECT 1) + 2"},
    {"((select 1) limit 1)", "(SELECT 1 LIMIT 1)"},
    {"not exists (select * from t)", "NOT EXISTS (SELECT * FROM t)"},
    {"case a when 1 then 2 else 3 end", "CASE a WHEN 1 THEN 2 ELSE 3 END"},
    {"case when a then null end", "CASE WHEN a THEN NULL END"},
    {"cast(a as decimal(15, 2))", "CAST(a AS DECIMAL(15,2))"},
    {"convert(a, signed integer)", "CAST(a AS SIGNED)"},
    {"extract(year from a)", "year(a)"},
    {"SUBSTRING(a FROM 1 FOR 2)", "substring(a, 1, 2)"},
    {"position('x' in a)", "locate('x', a)"},
    {"timestampadd(day, 1, a)", "days_add(a, 1)"},
    {"timestampdiff(month, a, b)", "months_diff(b, a)"},
    {"date '2024-01-02' - interval 1 + 2 day", "DATE '2024-01-02' - INTERVAL (1 + 2) DAY"},
    {"count(*) + count(distinct a, b) + sum(all c)", "(count(*) + count(DISTINCT a, b)) + sum(c)"},
    {"left(date, 1)", "left(date, 1)"},
    {"current_date", "current_date()"},
    {"a > all (select 1) or a = any ((select 2)) or a = any(b)",
     "(a > ALL (SELECT 1)) OR (a = SOME (SELECT 2)) OR (a = any(b))"},
    {"-[1, 2][1] + {'a': 1}['a'] + {1, 2}.col1",
     "((-element_at(array(1, 2), 1)) + element_at(map('a', 1), 'a')) + "
     "struct_element(struct(1, 2), 'col1')"},
    {"f([], {}, a[2:], a[2:3])", "f(array(), map(), array_slice(a, 2), array_slice(a, 2, 3))"},
    {"f(x -> x + 1, (y, z) -> y, (a))", "f((x) -> x + 1, (y, z) -> y, a)"},
    {"cast(a as map<string, array<struct<x: int, `y z`: char(2)>>>)",
     "CAST(a AS MAP<STRING,ARRAY<STRUCT<x:INT,`y z`:CHAR(2)>>>)"},
    {"f(trim(leading 'x' from a), trim(both from a), trim('x' from a), trim(trailing, b))",
     "f(ltrim(a, 'x'), trim(a), trim(a, 'x'), trim(trailing, b))"},
    {"convert(_utf8'a' using utf8mb4) collate utf8mb4_bin", "CAST('a' AS STRING)"},
    {"group_concat(distinct a order by b desc separator '-')",
     "group_concat(DISTINCT a, '-' ORDER BY b DESC)"},
    {"rank() over ()", "rank() OVER ()"},
    {"last_value(a ignore nulls) over (partition by b, c order by d rows 1 + 1 preceding)",
     "last_value(a) IGNORE NULLS OVER (PARTITION BY b, c ORDER BY d "
     "ROWS BETWEEN (1 + 1) PRECEDING AND CURRENT ROW)"},
    {"sum(a) over (range between interval 1 day following and unbounded following)",
     "sum(a) OVER (RANGE BETWEEN INTERVAL 1 DAY FOLLOWING AND UNBOUNDED FOLLOWING)"},
    {"cast(x'41' as char character set utf8)", "CAST(X'41' AS CHAR)"},
    {"@A + @`b c`", "@'a' + @'b c'"},
    {"@@SESSION.Sql_Mode = @@global.x", "@@sql_mode = @@global.x"},
    {"t.select + `a``b` + db.2024_x.c", "(t.`select` + `a``b`) + db.2024_x.c"},
    {R"('it''s' = "a""\"\n\%\q")", R"('it\'s' = 'a""\n\\%q')"},
    {"\xEF\xBB\xBF"
     "1 -- one\r\n + /* two */ 2 # three",
     "1 + 2"},
});

constexpr auto kQueries = std::to_array<Case>({
    {"select distinct a b, c as 'd e', t.*, * except (x, t.y) from t",
     "SELECT DISTINCT a AS b, c AS `d e`, t.*, * EXCEPT (x, t.y) FROM t"},
    {"select 1 from dual where true;;", "SELECT 1 WHERE TRUE"},
    {"select 1 from a, b join c on x left outer join d using (y, z)",
     "SELECT 1 FROM a CROSS JOIN (b INNER JOIN c ON x LEFT JOIN d USING (y, z))"},
    {"select 1 from a right anti join (b cross join c on x) on y full join d on z",
     "SELECT 1 FROM a RIGHT ANTI JOIN (b INNER JOIN c ON x) ON y FULL JOIN d ON z"},
    {"select 1 from ((select 1) a left semi join b on x)",
     "SELECT 1 FROM (SELECT 1) AS a LEFT SEMI JOIN b ON x"},
    {"select 1 from ((select 1) union all (select 2)) t (a)",
     "SELECT 1 FROM ((SELECT 1) UNION ALL (SELECT 2)) AS t (a)"},
    {R"(select 1 from 'a/*.parquet' f, Numbers("number" = 3) n, (values (1, 2), (3, 4)) v)",
     "SELECT 1 FROM 'a/*.parquet' AS f CROSS JOIN numbers('number' = '3') AS n "
     "CROSS JOIN (VALUES (1, 2), (3, 4)) AS v"},
    {"select a from c.d.t group by a, 2 having b order by a desc nulls first, b asc limit 2, 3",
     "SELECT a FROM c.d.t GROUP BY a, 2 HAVING b ORDER BY a DESC NULLS FIRST, b LIMIT 3 OFFSET 2"},
    {"select 1 union all select 2 union all select 3 intersect select 4 minus select 5 order by 1",
     "((SELECT 1) UNION ALL (SELECT 2) UNION ALL ((SELECT 3) INTERSECT (SELECT 4))) "
     "EXCEPT (SELECT 5) ORDER BY 1"},
    {"select 1 intersect all select 2 intersect select 3 except all select 4",
     "(((SELECT 1) INTERSECT ALL (SELECT 2)) INTERSECT (SELECT 3)) EXCEPT ALL (SELECT 4)"},
    {"select * except (a) replace (b + 1 c) from t group by a, b with rollup qualify d",
     "SELECT * EXCEPT (a) REPLACE (b + 1 AS c) FROM t GROUP BY ROLLUP (a, b) QUALIFY d"},
    {"select 1 group by (a), cube(b, c), grouping sets ((d, e), f, ()), ()",
     "SELECT 1 GROUP BY a, CUBE (b, c), GROUPING SETS ((d, e), (f), ()), GROUPING SETS (())"},
    {"select /*+ leading(a shuffle {b c}) */ 1 from a join [shuffle] b join /*+ broadcast */ c",
     "SELECT /*+ LEADING(a {b c}) */ 1 FROM a INNER JOIN [shuffle] b INNER JOIN [broadcast] c"},
    {"select /*+ ordered */ 1 from t lateral view outer Explode(a, b) v as c, d join u",
     "SELECT /*+ ORDERED */ 1 FROM t LATERAL VIEW OUTER explode(a, b) v AS c, d INNER JOIN u"},
    {"with recursive t as (select 1) select 2", "WITH RECURSIVE t AS (SELECT 1) SELECT 2"},
    {"(select a from t limit 5) order by a", "(SELECT a FROM t LIMIT 5) ORDER BY a"},
    {"with a (x) as (select 1), b as (select 2) (with c as (select 3) select 4)",
     "WITH a (x) AS (SELECT 1), b AS (SELECT 2) (WITH c AS (SELECT 3) SELECT 4)"},
    {"select 1 limit 1 into outfile 'x_' format as PARQUET properties ('a' = 'b')",
     "SELECT 1 LIMIT 1 INTO OUTFILE 'x_' FORMAT AS parquet PROPERTIES ('a' = 'b')"},
});

TEST(Parser, Expressions) {
  for (const auto& [text, expected] : kExpressions) {
    EXPECT_EQ(toSql(*parseExpression(text)), expected);
    EXPECT_EQ(toSql(*parseExpression(expected)), expected);
  }
}

TEST(Parser, Queries) {
  for (const auto& [text, expected] : kQueries) {
    EXPECT_EQ(toSql(*parseQuery(text)), expected);
    EXPECT_EQ(toSql(*parseQuery(expected)), expected);
  }
}

TEST(Parser, KeepsTheTextAndPositionOfSelectItems) {
  const ast::QueryPtr query = parseQuery("select 'é',\n  (1  +2) /* c */ x");
  const auto& item = std::get<ast::SelectExpr>(std::get<ast::Select>(query->body).items[1]);
  EXPECT_EQ(item.text, "(1  +2)");
  EXPECT_EQ(item.expr->position.line, 2);
  EXPECT_EQ(item.expr->position.column, 4);
}

TEST(Parser, FollowsTheSqlMode) {
  constexpr std::string_view kText = R"(select "a""b" || -c || d ^ e or f)";
  EXPECT_EQ(toSql(*parseQuery(kText)), R"(SELECT 'a"b' OR (-c) OR (d ^ e) OR f)");
  EXPECT_EQ(toSql(*parseQuery(kText, SqlMode::of("ANSI_QUOTES,PIPES_AS_CONCAT"))),
            R"(SELECT (concat(`a"b`, -c, d) ^ e) OR f)");
}

TEST(Parser, GathersVariableHintsFromEverySelect) {
  std::vector<std::string> found;
  for (const auto& [variable, value] :
       parseStatement("select /*+ SET_VAR(A = 1, b = 'x y') */ (select /*+ set_var(c = -2) */ 1)")
           .variables) {
    found.push_back(variable + "=" + value);
  }
  EXPECT_THAT(found, ElementsAre("a=1", "b=x y", "c=-2"));
}

TEST(Parser, ErrorsSayWhereAndWhat) {
  for (const auto& [text, expected] : std::to_array<Case>({
           {"select 'é',\n 'é', from t\nwhere",
            "1064 Syntax error at line 2, column 7, near 'from t': expected an expression"},
           {"select (1", "column 10, at the end of the statement: expected ')'"},
           {"select 1 from a left join b", "expected ON or USING"},
           {"select 1 as order", "expected an alias (ORDER is a name only in backticks)"},
           {"select 'abc", "column 8, near ''abc': expected a closing '"},
           {"select 1 /* abc", "expected a closing */"},
           {"select 1; select 2", "near 'select 2': expected the end of the statement"},
           {"select 1 limit 99999999999999999999", "of at most 18446744073709551615"},
           {"select 1 limit 1 union select 2", "expected parentheses around the query"},
           {"select * from a.b.c.d", "a table's name of at most 3 parts"},
           {"select * from f('a'='1', 'a'='2')", "a key that was not given before"},
           {"values (1), (1, 2)", "to have 1 values"},
           {"select f() over (rows between current row and 1 preceding)", "start no later than"},
           {"select /*+ set_var(a) */ 1", "column 21, near ') ': expected '='"},
           {"select sum(*)", "expected an expression"},
           {"select 1 + not 1", "expected an expression"},
           {"selec 1", "expected a statement"},
           {"select 'caf\xE9'", "1064 SQL must be UTF-8, and the byte 0xE9 at line 1, column 12"},
           {" -- nothing", "1065"},
       })) {
    EXPECT_THAT(errorOf(text), HasSubstr(expected)) << text;
  }
}

TEST(Parser, RefusesByNameWhatTarnLacks) {
  for (const auto& [text, feature] : std::to_array<Case>({
           {"select rank() over w", "named windows"},
           {"select sum(a) over (groups 1 preceding)", "GROUPS frames"},
           {"select sum(a) filter (where b)", "FILTER"},
           {"select 1 from t group by all", "GROUP BY ALL"},
           {"select /*+ USE_MV(a) */ 1", "the hint USE_MV"},
           {"select 1 /*+ ORDERED */", "a hint other than after SELECT or JOIN"},
           {"select a collate utf8mb4_general_ci", "collations other than"},
           {"select 1 from a natural join b", "NATURAL JOIN"},
           {"select 1 from t u for version as of 1", "time travel"},
           {"select 1 from t, lateral (select 1) u", "LATERAL other than LATERAL VIEW"},
           {"select 0x41", "numbers in hexadecimal"},
           {"select a::int", "the :: operator"},
           {"select a ilike 'x'", "ILIKE"},
           {"select 1 from t where a ilike 'x'", "ILIKE"},
           {"select 1 from t offset 1", "OFFSET"},
           {"select 1 from t order by a fetch first 1 rows only", "FETCH FIRST"},
           {"select distinct on (a) b", "DISTINCT ON"},
           {"select f(a) within group (order by b)", "WITHIN GROUP"},
           {"select 1 from t tablet(1)", "TABLET"},
           {"select 1 from t, unnest(a)", "UNNEST"},
           {"select a -> '$.b'", "the -> operator"},
           {"select (a, b) in (select 1, 2)", "rows of several values"},
           {"alter materialized view v set ('a' = 'b')",
            "ALTER MATERIALIZED VIEW other than RENAME and REFRESH"},
           {"insert ignore into t values (1)", "INSERT IGNORE"},
           {"set global a = 1", "SET GLOBAL"},
           {"explain verbose select 1", "EXPLAIN VERBOSE"},
       })) {
    EXPECT_THAT(errorOf(text), HasSubstr(fmt::format("1235 Tarn does not support {}", feature)));
  }
}

TEST(Parser, RefusesEveryKindOfDeepNesting) {
  constexpr size_t kDeep = 100'000;
  const std::string tallOperand = repeat("+1", kMaxNesting / 2) + ")";
  for (const std::string& text : {
           "select " + repeat("(", kDeep),
           "select " + repeat("- ", kDeep),
           "select " + repeat("not ", kDeep),
           "select " + repeat("f(", kDeep),
           "select " + repeat("case when ", kDeep),
           "select " + repeat("[{", kDeep),
           "select a" + repeat("[1]", kDeep),
           "select " + repeat("f(x -> ", kDeep),
           "select " + repeat("f() over (order by ", kDeep),
           "select cast(a as " + repeat("array<", kDeep),
           "select /*+ leading(" + repeat("{", kDeep) + " */ 1",
           "select 1 from t" + repeat(" lateral view explode(a) v as b", kDeep),
           "select 1" + repeat(" + 1", kDeep),
           "select 1" + repeat(" is null", kDeep),
           "select (((1" + repeat(tallOperand, 3),
           repeat("(", kDeep),
           repeat("select (", kDeep),
           repeat("select 1 from (", kDeep),
           repeat("with t as (", kDeep),
           "with " + repeat("t as (select 1), ", kDeep),
           "select 1 from " + repeat("(", kDeep),
           "select 1 from t" + repeat(" join t", kDeep),
           "select 1 from t" + repeat(", t", kDeep),
           "select 1" + repeat(" union select 1 except select 1", kDeep),
       }) {
    EXPECT_THAT(errorOf(text), HasSubstr("nested too deeply")) << text.substr(0, 40);
  }
}

TEST(Parser, LongChainsStayFlat) {
  constexpr size_t kLong = 50'000;
  const ast::ExprPtr either = parseExpression("a" + repeat(" or a = 1 and b", kLong));
  EXPECT_EQ(std::get<ast::Logical>(either->node).operands.size(), kLong + 1);
  const ast::QueryPtr all = parseQuery("select 1" + repeat(" union all select 1 + 1", kLong));
  EXPECT_EQ(std::get<ast::SetOperation>(all->body).arms.size(), kLong + 1);
  EXPECT_EQ(errorOf("select 1" + repeat(" + 1", kMaxNesting - 10)), "no error");
}

// Splices valid queries at random. Each mutant is refused as a user's mistake, or parses to a tree
// that survives printing.
TEST(Parser, MutantsAreRefusedOrSurvivePrinting) {
  std::vector<std::string> seeds;
  for (const Case& expression : kExpressions) {
    seeds.push_back(fmt::format("select {}", expression.text));
  }
  for (const Case& query : kQueries) {
    seeds.emplace_back(query.text);
  }
  std::mt19937 random(1);
  size_t parsed = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string& head = seeds[random() % seeds.size()];
    const std::string& tail = seeds[random() % seeds.size()];
    std::string text = head.substr(0, random() % head.size());
    text += tail.substr(random() % tail.size());
    std::string printed;
    try {
      printed = toSql(*parseQuery(text));
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::User) << text;
      continue;
    }
    ++parsed;
    ASSERT_EQ(errorOf(printed), "no error") << text;
    ASSERT_EQ(toSql(*parseQuery(printed)), printed) << text;
  }
  EXPECT_GT(parsed, 500);
}

TEST(Script, SplitsOutsideQuotesAndComments) {
  Script script("select ';', `;` -- ;\n;; /* ; */\n  use a ; select 'open;");
  std::vector<std::string> found;
  while (const std::optional<StatementText> statement = script.next()) {
    found.push_back(fmt::format("{}:{} {} {}", statement->origin.line, statement->origin.column,
                                statement->text, statement->terminated));
  }
  EXPECT_THAT(
      found, ElementsAre("1:1 select ';', `;` true", "3:3 use a true", "3:11 select 'open; false"));
}

}  // namespace
}  // namespace tarn
