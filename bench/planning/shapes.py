"""Queries that are long rather than heavy. For a size, each gives its SQL and its one value."""

from collections.abc import Callable
from dataclasses import dataclass

ROWS = 1000
"""Every query reads a table `t`, whose column `n` has the numbers below this."""


@dataclass(frozen=True)
class Shape:
    size: int
    sql: Callable[[int], str]
    value: Callable[[int], int]


def joined(separator: str, template: str, size: int) -> str:
    return separator.join(template.format(i=i, next=i + 1) for i in range(size))


def join(conditions: str, size: int) -> str:
    tables = joined(", ", "t t{i}", size)
    return f"SELECT count(*) FROM {tables} WHERE {joined(' AND ', conditions, size - 1)}"


def count_where(condition: str) -> str:
    return f"SELECT count(*) FROM t WHERE {condition}"


SHAPES = {
    "chain join": Shape(60, lambda n: join("t{i}.n + 1 = t{next}.n", n), lambda n: ROWS - n + 1),
    "star join": Shape(60, lambda n: join("t0.n = t{next}.n", n), lambda _: ROWS),
    "IN list": Shape(
        100_000, lambda n: count_where(f"n IN ({joined(', ', '{i}0', n)})"), lambda _: ROWS // 10
    ),
    "VALUES": Shape(
        10_000,
        lambda n: f"SELECT sum(a) FROM (VALUES {joined(', ', "({next}, 'x{i}')", n)}) v (a, b)",
        lambda n: n * (n + 1) // 2,
    ),
    "OR of equalities": Shape(
        5000, lambda n: count_where(joined(" OR ", "n = {i}0", n)), lambda _: ROWS // 10
    ),
    "OR of ranges": Shape(
        5000,
        lambda n: count_where(joined(" OR ", "n BETWEEN {i}0 AND {i}2", n)),
        lambda _: ROWS // 10 * 3,
    ),
    "AND": Shape(
        1000,
        lambda n: (
            f"SELECT count(*) FROM t, t u WHERE t.n = u.n AND {joined(' AND ', 't.n <> {i}0', n)}"
        ),
        lambda _: ROWS // 10 * 9,
    ),
    "UNION ALL": Shape(
        1000,
        lambda n: (
            f"SELECT count(*) FROM ({joined(' UNION ALL ', 'SELECT n FROM t WHERE n = {i}', n)}) u"
        ),
        lambda n: min(n, ROWS),
    ),
}
