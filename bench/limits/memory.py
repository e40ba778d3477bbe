"""TPC-H SF10 under a memory limit: alone, and from many clients at once."""

import itertools
import random
import statistics
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from bench.harness import engines, peers
from bench.harness.engines import Run
from bench.limits.passes import seconds, timed_pass
from bench.tpc import answers
from bench.tpc.workload import TPCH
from tools.server import Server

MEGABYTE = 1024 * 1024
LIMITS = ("1GB", "256MB")
CLIENTS = 32
MIX_ROUNDS = 3
MIX_TRIALS = 6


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


class Crowd:
    """Some clients of one server, who share out a shuffled mix of the queries."""

    def __init__(self, server: Server, database: Path, clients: int, oracle: Oracle) -> None:
        self.oracle = oracle
        self.clients = [engines.Tarn(server, database, page_cache=True) for _ in range(clients)]
        self.rates: list[float] = []
        self.peak_bytes = 0
        self.ask(self.clients[0], list(oracle.queries))

    def ask(self, client: engines.Tarn, numbers: Sequence[int]) -> list[tuple[int, Run]]:
        return [(number, client.run(self.oracle.queries[number])) for number in numbers]

    def run_trial(self, seed: int) -> None:
        mix = list(self.oracle.queries) * MIX_ROUNDS
        random.Random(seed).shuffle(mix)
        count = len(self.clients)
        start = time.perf_counter()
        with ThreadPoolExecutor(count) as pool:
            shares = list(pool.map(self.ask, self.clients, (mix[i::count] for i in range(count))))
        self.rates.append(len(mix) / (time.perf_counter() - start))
        for number, run in itertools.chain(*shares):
            self.oracle.check(number, run)
            self.peak_bytes = max(self.peak_bytes, run.peak_bytes)


def report_clients(database: Path, threads: int, oracle: Oracle) -> None:
    flags = (f"--threads={threads}", "--memory-limit=2GB")
    with ExitStack() as stack:
        crowds = [
            Crowd(stack.enter_context(engines.serving(database, *flags)), database, clients, oracle)
            for clients in (1, CLIENTS)
        ]
        # Each goes first in turn, so that a drift in the machine's speed favours neither.
        for seed in range(MIX_TRIALS):
            for crowd in crowds[:: -1 if seed % 2 else 1]:
                crowd.run_trial(seed)
    for crowd in crowds:
        print(
            f"{len(crowd.clients)} at once under 2GB: {statistics.harmonic_mean(crowd.rates):.2f} "
            f"queries a second (trials: {' '.join(f'{rate:.2f}' for rate in crowd.rates)}), "
            f"peak {crowd.peak_bytes // MEGABYTE} MB; all answers are DuckDB's"
        )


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
    report_clients(database, threads, oracle)
