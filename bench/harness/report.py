"""Runs a workload on Tarn and its peers in turn, on the same files with the same threads."""

import argparse
import os
import statistics
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import distributions, version
from pathlib import Path
from typing import Protocol

from bench.harness import contest, engines, peers
from bench.harness.contest import ORACLE, TARNS, Outcome, Score
from bench.harness.peers import PEERS
from bench.tpc.workload import WRITERS

MEGABYTE = 1024 * 1024
TITLES = {"tarn": "Tarn", "cached": "Tarn cached"} | {n: p.title for n, p in PEERS.items()}


class Suite(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def query_numbers(self) -> range: ...
    @property
    def slack(self) -> Mapping[int, float]: ...
    def database(self, scale: float, writer: str) -> Path: ...
    def queries(self) -> dict[int, str]: ...


def parse_options(suite: Suite) -> argparse.Namespace:
    def query_numbers(text: str) -> list[int]:
        numbers = [int(number) for number in text.split(",")]
        if not set(numbers) <= set(suite.query_numbers):
            raise argparse.ArgumentTypeError(f"the queries are 1 to {suite.query_numbers[-1]}")
        return numbers

    def peer_names(text: str) -> list[str]:
        if not set(text.split(",")) <= set(PEERS):
            raise argparse.ArgumentTypeError(f"the peers are {', '.join(PEERS)}")
        return [name for name in PEERS if name in text.split(",") or name == ORACLE]

    parser = argparse.ArgumentParser(prog=f"./dev bench {suite.name}", description=__doc__)
    parser.add_argument("--sf", type=float, default=1, help="scale factor (default: 1)")
    parser.add_argument(
        "--queries", type=query_numbers, default=suite.query_numbers, help="such as 1,6,18"
    )
    parser.add_argument(
        "--peers", type=peer_names, default=list(PEERS), help=f"default: {','.join(PEERS)}"
    )
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each (default: 3)")
    parser.add_argument("--threads", type=int, default=os.process_cpu_count())
    parser.add_argument(
        "--writer",
        choices=WRITERS,
        default="duckdb",
        help="who writes the files: duckdb, with Snappy (default), or pyarrow, with ZSTD",
    )
    options = parser.parse_args()
    if min(options.sf, options.runs, options.threads) <= 0:
        parser.error("--sf, --runs and --threads must be above zero")
    return options


def versions(names: Iterable[str]) -> str:
    packages = dict.fromkeys(PEERS[name].package for name in names)
    found = {"duckdb": version("duckdb")}
    if len(packages) > 1:
        found |= {d.name: d.version for d in distributions(path=[str(peers.packages())])}
    return ", ".join(f"{package} {found[package]}" for package in packages)


def print_row(first: object, cells: Iterable[str], last: str = "") -> None:
    print(f"{first:>5}", *(f"{cell:>15}" for cell in cells), f" {last}".rstrip(), flush=True)


def cell(score: Score | None) -> str:
    return f"{score.seconds:.3f} {score.peak_bytes // MEGABYTE:>5}" if score else "-"


def total(name: str, outcomes: Collection[Outcome]) -> Score | None:
    scores = [outcome.scores[name] for outcome in outcomes if name in outcome.scores]
    if len(scores) < len(outcomes):
        return None
    return Score(sum(s.seconds for s in scores), max(s.peak_bytes for s in scores))


def print_ratios(title: str, names: Sequence[str], outcomes: dict[int, Outcome]) -> None:
    """Tarn's times over the best of some peers', on the queries that any of those answered."""
    best = {
        number: min(times)
        for number, outcome in outcomes.items()
        if (times := [outcome.scores[name].seconds for name in names if name in outcome.scores])
    }
    if not best:
        return
    cells = []
    for tarn in TARNS:
        ratios = {number: outcomes[number].scores[tarn].seconds / best[number] for number in best}
        worst = max(ratios, key=ratios.__getitem__)
        mean = statistics.geometric_mean(ratios.values())
        cells.append(f"{mean:.2f}, at worst {ratios[worst]:.2f} (query {worst})")
    print(f"{title:<22} {len(best):>7}   {cells[0]:<34} {cells[1]}")


def main(suite: Suite) -> int:
    options = parse_options(suite)
    queries = suite.queries()
    database = suite.database(options.sf, options.writer)
    print(
        f"{suite.title} SF{options.sf:g}, files by {options.writer}, {options.threads} threads; "
        f"{versions(options.peers)}\nSeconds (the median of {options.runs} after one warm-up run) "
        "and peak MB. Only 'Tarn cached' has Tarn's page cache on.\n"
    )
    names = [*TARNS, *options.peers]
    print_row("query", (TITLES[name] for name in names), "Tarn's answer")
    outcomes = {}
    with ExitStack() as stack:
        running: dict[str, engines.Engine] = {}
        for name in TARNS:
            server = stack.enter_context(engines.serving(database, f"--threads={options.threads}"))
            running[name] = engines.Tarn(server, database, page_cache=name == "cached")
        for name in options.peers:
            peer = engines.PeerProcess(name, database, options.threads)
            running[name] = stack.enter_context(closing(peer))
        for number in options.queries:
            outcome = outcomes[number] = contest.hold(
                queries[number], running, options.runs, suite.slack.get(number, 0)
            )
            verdict = f"WRONG: {outcome.fault}" if outcome.fault else "same"
            print_row(number, (cell(outcome.scores.get(name)) for name in names), verdict)

    wrong = sum(outcome.fault is not None for outcome in outcomes.values())
    totals = (cell(total(name, outcomes.values())) for name in names)
    print_row("all", totals, f"{wrong} WRONG" if wrong else "same")
    print("\nGeometric mean of the ratios of Tarn's time to a peer's:\n")
    print(f"{'peer':<22} {'queries':>7}   {'page cache off':<34} page cache on")
    for name in options.peers:
        print_ratios(TITLES[name], [name], outcomes)
    if len(readers := [name for name in options.peers if PEERS[name].reads_parquet]) > 1:
        print_ratios("best on each query", readers, outcomes)
    return 1 if wrong else 0
