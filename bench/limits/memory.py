"""TPC-H SF10 under a memory limit: alone, and from many clients at once."""

import random
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.harness import engines, peers
from bench.harness.engines import Run
from bench.limits.passes import seconds, timed_pass
from bench.tpc import answers
from bench.tpc.workload import TPCH

MEGABYTE = 1024 * 1024
LIMITS = ("1GB", "256MB")
CLIENTS = 32
MIX_ROUNDS = 3


class Oracle:
    def __init__(self, database: Path, threads: int) -> None:
        duckdb = peers.open_duckdb(database, threads)
        self.queries = TPCH.queries()
        self.expected = {number: duckdb(sql) for number, sql in self.queries.items()}

    def check(self, number: int, run: Run) -> None:
        labels, rows = self.expected[number]
        order = answers.order_columns(self.queries[number], labels)
        if fault := answers.difference(run.rows, rows, order):
            raise RuntimeError(f"query {number}: {fault}")


def peak(runs: Mapping[int, Run]) -> int:
    return max(run.peak_bytes for run in runs.values()) // MEGABYTE


def throughput(database: Path, threads: int, clients: int, oracle: Oracle) -> str:
    mix = list(oracle.queries) * MIX_ROUNDS
    random.Random(1).shuffle(mix)
    with engines.serving(database, f"--threads={threads}", "--memory-limit=2GB") as server:
        connections = [engines.Tarn(server, database, page_cache=True) for _ in range(clients)]

        def work(tarn: engines.Tarn, numbers: Sequence[int]) -> int:
            runs = [(number, tarn.run(oracle.queries[number])) for number in numbers]
            for number, run in runs:
                oracle.check(number, run)
            return max(run.peak_bytes for _, run in runs)

        work(connections[0], list(oracle.queries))
        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            most = max(pool.map(work, connections, (mix[i::clients] for i in range(clients))))
        rate = len(mix) / (time.perf_counter() - start)
    return f"{rate:.2f} queries a second, peak {most // MEGABYTE} MB"


def report(threads: int) -> None:
    database = TPCH.database(10, "duckdb")
    oracle = Oracle(database, threads)
    free = timed_pass(database, f"--threads={threads}")
    print(f"TPC-H SF10 with no limit: {seconds(free):.2f} s, peak {peak(free)} MB")
    for limit in LIMITS:
        runs = timed_pass(database, f"--threads={threads}", f"--memory-limit={limit}")
        for number, run in runs.items():
            oracle.check(number, run)
        print(
            f"Under {limit}: {seconds(runs):.2f} s, {seconds(runs) / seconds(free):.2f} times as "
            f"long, peak {peak(runs)} MB; all answers are DuckDB's"
        )
    for clients in (1, CLIENTS):
        print(f"{clients} at once under 2GB: {throughput(database, threads, clients, oracle)}")
