"""Each query with the result cache off, and as a hit."""

from functools import partial

from pymysql.cursors import Cursor

from bench.dashboard.sales import QUERIES
from bench.harness.peers import through_cursor
from bench.harness.timing import milliseconds

COLUMNS = "{:<22} {:>12} {:>10}"


def measure(cursor: Cursor) -> bool:
    """Prints the times, and returns whether the answers agree."""
    execute = through_cursor(cursor)
    agree = True
    print(COLUMNS.format("result cache", "uncached ms", "cached ms"))
    for name, sql in QUERIES.items():
        times, answers = [], []
        for is_cached, runs in ((False, 21), (True, 1001)):
            cursor.execute(f"SET enable_sql_cache = {is_cached}")
            times.append(milliseconds(partial(execute, sql), runs))
            answers.append(execute(sql))
        print(COLUMNS.format(name, *(f"{time:.2f}" for time in times)))
        agree &= answers[0] == answers[1]
    cursor.execute("SET enable_sql_cache = false")
    return agree
