"""Long queries give their answers. Deep ones run or are refused, and never end the server."""

import resource

import pymysql
import pytest

from bench.planning.shapes import ROWS, SHAPES, joined
from tools.server import Server, ask

TABLE = f"WITH t (n) AS (SELECT number FROM numbers('number' = '{ROWS}')) "

# Each level adds 1 to the value.
NESTINGS = {
    "parentheses": ("SELECT {} FROM (SELECT 0 AS n) t", "(1 + {})", "n"),
    "calls": ("SELECT {} FROM (SELECT 0 AS n) t", "coalesce({} + 1, 0)", "n"),
    "cases": ("SELECT {} FROM (SELECT 0 AS n) t", "CASE WHEN n = 0 THEN {} + 1 END", "n"),
    "derived tables": ("{}", "SELECT n + 1 AS n FROM ({}) t WHERE n >= 0", "SELECT 0 AS n"),
    "aggregates": ("{}", "SELECT max(n) + 1 AS n FROM ({}) t", "SELECT 0 AS n"),
    "windows": ("{}", "SELECT max(n) OVER () + 1 AS n FROM ({}) t", "SELECT 0 AS n"),
    "subqueries": ("SELECT {} FROM (SELECT 0 AS n) t", "(SELECT {} + 1)", "n"),
}


def nested(name, depth):
    whole, level, inner = NESTINGS[name]
    before, after = level.split("{}")
    return whole.format(before * depth + inner + after * depth)


@pytest.mark.parametrize("name", SHAPES)
def test_a_long_query(name, query):
    shape = SHAPES[name]
    assert query(TABLE + shape.sql(shape.size)) == [(shape.value(shape.size),)]


@pytest.mark.parametrize("name", NESTINGS)
def test_nesting_runs_right_up_to_its_limit(name, query):
    accepted, refused = 100, 2000
    assert query(nested(name, accepted)) == [(accepted,)]
    while refused - accepted > 1:
        depth = (accepted + refused) // 2
        try:
            assert query(nested(name, depth)) == [(depth,)]
            accepted = depth
        except pymysql.MySQLError as error:
            assert "the limit is 1000 levels" in str(error)
            refused = depth
    assert refused < 2000


@pytest.mark.parametrize(
    ("start", "separator", "item"),
    [
        ("SELECT 0 EXCEPT ", " EXCEPT ", "SELECT {next}"),
        ("SELECT 0 WHERE ", " AND ", "{i} IN (SELECT {i})"),
    ],
)
def test_a_flat_list_that_stacks_up_joins_has_a_limit(start, separator, item, query):
    assert query(start + joined(separator, item, 1200)) == [(0,)]
    with pytest.raises(pymysql.MySQLError, match="too complex: the limit is 2500 joins"):
        query(start + joined(separator, item, 20_000))


@pytest.mark.parametrize("size", [1 << 20, resource.RLIM_INFINITY])
def test_depth_does_not_depend_on_the_stack_that_the_process_is_given(size, tmp_path, tarn):
    sql = "SELECT 0 WHERE " + joined(" AND ", "{i} IN (SELECT {i})", 1200)
    before = resource.getrlimit(resource.RLIMIT_STACK)
    if before[1] != resource.RLIM_INFINITY:
        pytest.skip("the size of a stack has a hard limit")
    resource.setrlimit(resource.RLIMIT_STACK, (size, before[1]))
    try:
        assert tarn("sql", "--format=csv", stdin=sql).stdout == "0\n0\n"
        with Server(tmp_path) as server:
            assert ask(server.connect(), sql) == [(0,)]
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, before)


def test_lambdas_over_each_other_do_not_double(query):
    sql = "array_filter(x -> x > n, " * 60 + "[n, n + 1]" + ")" * 60
    assert query(f"SELECT {sql} FROM (SELECT 0 AS n) t") == [("[1]",)]


def doubling_tables(first, levels):
    step = "c{next} AS (SELECT a.n + 1 AS n FROM c{i} a JOIN c{i} b USING (n))"
    return f"WITH c0 AS ({first}), {joined(', ', step, levels)} SELECT n FROM c{levels}"


def test_tables_that_each_read_the_last_twice_are_computed_once(query):
    assert query(doubling_tables("SELECT 0 AS n", 60)) == [(60,)]


def test_a_plan_that_doubles_at_each_level_is_refused(query):
    with pytest.raises(pymysql.MySQLError, match="has over 200 steps"):
        query(f"SELECT ({doubling_tables('SELECT m AS n', 60)}) FROM (SELECT 0 AS m) t")


def test_a_plan_has_a_limit_on_its_columns(query):
    wide = f"WITH t AS (SELECT {joined(', ', '{i} AS c{i}', 1000)}) "
    with pytest.raises(pymysql.MySQLError, match="too complex: the limit is 2000000 columns"):
        query(wide + joined(" UNION ALL ", "SELECT c0 FROM t", 2000))


def test_types_nest_up_to_their_limit(query):
    assert query(f"SELECT array_size({'[' * 128}1{']' * 128})") == [(1,)]
    with pytest.raises(pymysql.MySQLError, match="may nest 128 deep"):
        query(f"SELECT {'[' * 129}1{']' * 129}")


@pytest.mark.parametrize("level", ["nullif({}, 1)", "({} BETWEEN 0 AND 1)", "({} IN (n, n + 1))"])
def test_an_expression_that_doubles_at_each_level_is_refused(level, query):
    before, after = level.split("{}")
    with pytest.raises(pymysql.MySQLError, match="The expression is too complex"):
        query(f"SELECT {before * 60} n {after * 60} FROM (SELECT 0 AS n) t")
