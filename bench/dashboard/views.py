"""A roll-up from a materialized view, and its refresh after a change to one partition."""

import statistics
from functools import partial

from pymysql.cursors import Cursor

from bench.dashboard.sales import DAYS, append
from bench.harness.peers import through_cursor
from bench.harness.timing import milliseconds

ROUNDS = 11
APPENDED_ROWS = 1000
VIEW = """
    CREATE MATERIALIZED VIEW daily REFRESH AUTO ON MANUAL AS
    SELECT day, shop, count(*) AS sales, sum(amount) AS revenue FROM sales GROUP BY day, shop"""
ROLL_UP = "SELECT shop, count(*), sum(amount) FROM sales GROUP BY shop ORDER BY shop"


def measure(cursor: Cursor) -> bool:
    """Prints the medians, and returns whether the answers agree."""
    execute = through_cursor(cursor)
    times: dict[str, list[float]] = {"table": [], "view": [], "COMPLETE": [], "AUTO": []}
    agree = True
    cursor.execute(VIEW)
    for _ in range(ROUNDS):
        for method in ("COMPLETE", "AUTO"):
            append(cursor, APPENDED_ROWS)
            refresh = partial(cursor.execute, f"REFRESH MATERIALIZED VIEW daily {method}")
            times[method].append(milliseconds(refresh, 1))
        answers = []
        for source in ("table", "view"):
            cursor.execute(f"SET enable_materialized_view_rewrite = {source == 'view'}")
            answers.append(execute(ROLL_UP))
            times[source].append(milliseconds(partial(execute, ROLL_UP), 3))
        agree &= answers[0] == answers[1]
    cursor.execute("DROP MATERIALIZED VIEW daily")
    table, view, complete, partly = map(statistics.median, times.values())
    print(f"a roll-up: {table:.2f} ms, or {view:.2f} ms from a view: {table / view:.0f} times")
    print(
        f"a refresh: {complete:.1f} ms in full, {partly:.1f} ms for 1 of {DAYS} partitions: "
        f"{partly / complete:.1%}"
    )
    return agree
