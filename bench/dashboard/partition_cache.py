"""Each query as the first after an append to today, with the partition cache off and on."""

import statistics
from functools import partial

from pymysql.cursors import Cursor

from bench.dashboard.sales import QUERIES, append
from bench.harness.peers import through_cursor
from bench.harness.timing import milliseconds

ROUNDS = 21
APPENDED_ROWS = 1000
COLUMNS = "{:<22} {:>12} {:>10} {:>7}"


def measure(cursor: Cursor) -> bool:
    """Prints the times, and returns whether the answers agree."""
    execute = through_cursor(cursor)

    def use_cache(is_cached: bool) -> None:
        cursor.execute(f"SET enable_partition_cache = {is_cached}")

    agree = True
    print(COLUMNS.format("partition cache", "uncached ms", "cached ms", "ratio"))
    for name, sql in QUERIES.items():
        times: dict[bool, list[float]] = {False: [], True: []}
        for _ in range(ROUNDS):
            for is_cached, own in times.items():
                append(cursor, APPENDED_ROWS)
                use_cache(is_cached)
                own.append(milliseconds(partial(execute, sql), 1))
            answer = execute(sql)
            use_cache(False)
            agree &= answer == execute(sql)
        uncached, cached = map(statistics.median, times.values())
        print(COLUMNS.format(name, f"{uncached:.2f}", f"{cached:.2f}", f"{uncached / cached:.1f}"))
    return agree
