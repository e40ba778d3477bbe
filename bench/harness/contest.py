"""Runs one query on every engine in turn, and checks the answers."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bench.harness.engines import Engine, Run
from bench.tpc import answers

# DuckDB's answer is the one that the others must give.
ORACLE = "duckdb"
TARNS = ("tarn", "cached")
# A peer is stopped once it has taken this many times as long as DuckDB, and these seconds more.
PATIENCE_FACTOR = 4
PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class Score:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Outcome:
    scores: Mapping[str, Score]
    """Without the peers that failed, ran out of time or gave another number of rows."""
    fault: str | None
    """What is wrong with Tarn's answer."""


def score(runs: Sequence[Run]) -> Score:
    """The first run only warms up."""
    timed = runs[1:]
    return Score(statistics.median(r.seconds for r in timed), max(r.peak_bytes for r in timed))


def hold(sql: str, engines: Mapping[str, Engine], timed_runs: int, slack: float) -> Outcome:
    """`slack` is as for answers.difference()."""
    runs: dict[str, list[Run]] = {name: [] for name in engines}
    for _ in range(1 + timed_runs):
        expected = engines[ORACLE].run(sql)
        if expected is None:
            raise RuntimeError(f"DuckDB failed on:\n{sql}")
        runs[ORACLE].append(expected)
        for name in [name for name in runs if name != ORACLE]:
            run = engines[name].run(sql, expected.seconds * PATIENCE_FACTOR + PATIENCE_SECONDS)
            if run and (name in TARNS or len(run.rows) == len(expected.rows)):
                runs[name].append(run)
            else:
                del runs[name]

    truth = runs[ORACLE][0]
    order = answers.order_columns(sql, truth.labels)
    faults = (
        answers.difference(r.rows, truth.rows, order, slack) for name in TARNS for r in runs[name]
    )
    return Outcome({name: score(runs[name]) for name in runs}, next(filter(None, faults), None))
