"""Seeded predicates over a table in a file, and the rows that must pass them."""

import operator
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
from pymysql.converters import escape_string

from tests.files.random_tables import assert_rows_equal, python_values, sql_order

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
SCAN_SWITCHES = [
    "enable_statistics_pruning",
    "enable_late_materialization",
    "enable_dictionary_execution",
    "enable_predicate_pushdown",
    "enable_page_cache",
]


def literal(value):
    if isinstance(value, float):
        return f"CAST('{value!r}' AS DOUBLE)"
    if isinstance(value, datetime):
        return f"TIMESTAMP '{value.isoformat(' ')}'"
    if isinstance(value, date):
        return f"DATE '{value}'"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return f"'{escape_string(value)}'" if isinstance(value, str) else str(value)


def random_predicate(rng, table):
    """SQL, and for each row whether it is TRUE."""
    name = rng.choice(table.column_names)
    values = python_values(table[name])
    present = [value for value in values if value is not None]
    form = rng.choice([*COMPARISONS, "IN", "IS NULL", "IS NOT NULL"])
    if not present or isinstance(present[0], bytes) or form.startswith("IS"):
        wanted = form == "IS NULL"
        sql = f"{name} IS {'' if wanted else 'NOT '}NULL"
        return sql, [(value is None) == wanted for value in values]
    if form == "IN":
        items = rng.choices(present, k=3)
        keys = [sql_order(item) for item in items]
        sql = f"{name} IN ({', '.join(map(literal, items))})"
        return sql, [value is not None and sql_order(value) in keys for value in values]
    bound = rng.choice([min(present, key=sql_order), max(present, key=sql_order), *present[::97]])
    holds = COMPARISONS[form]
    return f"{name} {form} {literal(bound)}", [
        value is not None and holds(sql_order(value), sql_order(bound)) for value in values
    ]


def check_random_filters(rng, query, path, table):
    for _ in range(12):
        predicates = [random_predicate(rng, table) for _ in range(rng.choice([1, 1, 2, 3]))]
        where = " AND ".join(sql for sql, _ in predicates)
        passes = [all(row) for row in zip(*(truths for _, truths in predicates), strict=True)]
        columns = ["id", *rng.sample(table.column_names[1:], 3)]
        expected = table.select(columns).filter(pa.array(passes))
        query(f"SET batch_size = {rng.choice([33, 1000, 4096])}")
        for off in [None, rng.choice(SCAN_SWITCHES)]:
            query("SET " + ", ".join(f"{name} = {name != off}" for name in SCAN_SWITCHES))
            sql = f"SELECT {', '.join(columns)} FROM '{path}' WHERE {where} ORDER BY id"
            print(off, sql)
            assert_rows_equal(query(sql), expected)


def check_nested_rows(rng, query, exported, path, table, middle):
    """Reads all rows, scattered ones, and only the row `middle` and the last."""
    query(f"SET batch_size = {rng.choice([33, 4096])}")
    ids = range(table.num_rows)
    for where, rows in {
        "TRUE": ids,
        "id % 7 > 3": [row for row in ids if row % 7 > 3],
        f"id IN ({middle}, {ids[-1]})": [middle, ids[-1]],
    }.items():
        select = f"SELECT * FROM '{path}' WHERE {where} ORDER BY id"
        assert_rows_equal(exported(select), table.take(list(rows)))
