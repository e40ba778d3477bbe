"""The medians of short waits, beside DuckDB's where it has the like."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.harness import engines, peers
from bench.harness.timing import milliseconds
from bench.tpc.workload import TPCH
from tools.places import TARN
from tools.server import Server

STATEMENTS = {
    "SELECT 1": "SELECT 1",
    "a row of orders by its key": "SELECT * FROM orders WHERE o_orderkey = 31000001",
    "LIMIT 10 of lineitem": "SELECT * FROM lineitem LIMIT 10",
}
# Each runs for several seconds.
LONG_QUERIES = {
    "join": "SELECT max(a.l_comment) FROM lineitem a JOIN lineitem b USING (l_orderkey, l_partkey)",
    "aggregation": "SELECT count(DISTINCT l_comment, l_partkey) FROM lineitem",
    "sort": "SELECT l_comment FROM lineitem ORDER BY l_partkey LIMIT 1 OFFSET 50000000",
    "window": "SELECT max(s) FROM (SELECT sum(l_tax) OVER (ORDER BY l_partkey) s FROM lineitem) t",
}
KILLS = 6
# A query that takes gigabytes is still getting quicker on its third run.
TRIAL_RUNS = 4


def time_to_stop(server: Server, sql: str, after: float) -> float:
    with (
        server.connect(database="lake.tpch") as victim,
        server.connect() as killer,
        ThreadPoolExecutor() as pool,
    ):
        _, [(session,)] = peers.through_cursor(victim.cursor())("SELECT connection_id()")
        outcome = pool.submit(victim.query, sql)
        time.sleep(after)
        start = time.perf_counter()
        killer.query(f"KILL QUERY {session}")
        if outcome.exception() is None:
            raise RuntimeError("the query ended before it was killed")
        # The answer to this comes once the query's memory is free.
        victim.query("SELECT 1")
        return (time.perf_counter() - start) * 1000


def report(threads: int) -> None:
    database = TPCH.database(10, "duckdb")
    duckdb = peers.open_duckdb(database, threads)
    with engines.serving(database, f"--threads={threads}") as server:
        tarn = engines.Tarn(server, database, page_cache=True).execute
        for title, sql in STATEMENTS.items():
            ours, theirs = (milliseconds(partial(run, sql), 200) for run in (tarn, duckdb))
            print(f"{title}: {ours:.3f} ms through PyMySQL; DuckDB in process {theirs:.3f} ms")
        for title, sql in LONG_QUERIES.items():
            # The kills are spread over the first two thirds of its quickest run.
            seconds = min(milliseconds(partial(tarn, sql), 1) for _ in range(TRIAL_RUNS)) / 1000
            moments = (seconds * 2 / 3 * (kill + 1) / KILLS for kill in range(KILLS))
            worst = max(time_to_stop(server, sql, after) for after in moments)
            print(f"KILL QUERY during one {title} of {seconds:.1f} s: {worst:.0f} ms at worst")

    commands = (
        [str(TARN), "sql", "-e", "SELECT 1"],
        [sys.executable, "-c", "import duckdb; print(duckdb.sql('SELECT 1').fetchall())"],
    )
    ours, theirs = (milliseconds(partial(subprocess.check_output, c), 10) for c in commands)
    print(
        f"From process start to the first answer: {ours:.0f} ms; DuckDB in Python {theirs:.0f} ms"
    )
