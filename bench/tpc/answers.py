"""Checks Tarn's answer to a benchmark's query against DuckDB's."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby, repeat

Row = Sequence[object]

# DuckDB averages and divides decimals in DOUBLE, so that much of its answer may be noise.
DOUBLE_NOISE = 1e-12
SORT_KEY = re.compile(r"(\w+\.)?(?P<name>\w+)(\s+(ASC|DESC|NULLS|FIRST|LAST|LIMIT|\d+))*\s*;?")


def same_value(ours: object, theirs: object, slack: float) -> bool:
    if isinstance(ours, Decimal) and isinstance(theirs, float):
        # Doris's quotients are decimals, cut off at a fixed scale.
        last_digit = 10.0 ** int(ours.as_tuple().exponent)
        return abs(float(ours) - theirs) <= last_digit + slack + abs(theirs) * DOUBLE_NOISE
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=DOUBLE_NOISE)
    return ours == theirs


def same_row(ours: Row, theirs: Row, slack: float) -> bool:
    return len(ours) == len(theirs) and all(map(same_value, ours, theirs, repeat(slack)))


def same_rows(ours: Sequence[Row], theirs: Sequence[Row], slack: float) -> bool:
    """In any order. It is quick if the order is nearly the same."""
    unmatched = list(reversed(ours))
    for row in theirs:
        places = reversed(range(len(unmatched)))
        place = next((i for i in places if same_row(unmatched[i], row, slack)), None)
        if place is None:
            return False
        del unmatched[place]
    return not unmatched


def label_of(name: str, sql: str, labels: Sequence[str]) -> str:
    """The label under which a query selects a column."""
    aliases = re.findall(rf"(?:SELECT|,)\s+(?:\w+\.)?{name}\s+(?:AS\s+)?(\w+)\s*,", sql)
    return next((label for label in [name, *aliases] if label in labels), name)


def order_columns(sql: str, labels: Sequence[str]) -> list[int]:
    """The positions of the columns that a query's last ORDER BY names.

    If it sorts by anything else, there is no telling which rows tie, so it gives all positions.
    """
    _, found, clause = sql.upper().rpartition("ORDER BY")
    names = [label.upper() for label in labels]
    positions = []
    for key in clause.split(",") if found else []:
        match = SORT_KEY.fullmatch(key.strip())
        label = label_of(match["name"], sql.upper(), names) if match else ""
        if label.isdigit():
            positions.append(int(label) - 1)
        elif names.count(label) == 1:
            positions.append(names.index(label))
        else:
            return list(range(len(labels)))
    return positions


def difference(
    ours: Sequence[Row], theirs: Sequence[Row], order: Sequence[int], slack: float = 0
) -> str | None:
    """What is wrong with our rows, if anything. Rows that tie on `order` may swap places.

    `slack` is how much further than by its last digit a DECIMAL may be from DuckDB's DOUBLE.
    """
    if len(ours) != len(theirs):
        return f"Tarn gave {len(ours)} rows, and DuckDB {len(theirs)}"
    start = 0
    for _, tied in groupby(theirs, key=lambda row: [row[column] for column in order]):
        expected = list(tied)
        actual = ours[start : start + len(expected)]
        if not same_rows(actual, expected, slack):
            return f"from row {start + 1}, Tarn gave {actual[:3]}, and DuckDB {expected[:3]}"
        start += len(expected)
    return None
