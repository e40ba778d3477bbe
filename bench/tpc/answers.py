"""Checks Tarn's answer to a benchmark's query against DuckDB's."""

import math
import re
from collections import Counter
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


def order_columns(sql: str, labels: Sequence[str]) -> list[int]:
    """The positions of the columns that a query's last ORDER BY names.

    If it sorts by anything else, there is no telling which rows tie, so it gives all positions.
    """
    _, found, clause = sql.upper().rpartition("ORDER BY")
    names = [label.upper() for label in labels]
    positions = []
    for key in clause.split(",") if found else []:
        match = SORT_KEY.fullmatch(key.strip())
        if match and match["name"].isdigit():
            positions.append(int(match["name"]) - 1)
        elif match and names.count(match["name"]) == 1:
            positions.append(names.index(match["name"]))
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
        in_place = all(map(same_row, actual, expected, repeat(slack)))
        if not in_place and Counter(map(tuple, actual)) != Counter(map(tuple, expected)):
            return f"from row {start + 1}, Tarn gave {actual[:3]}, and DuckDB {expected[:3]}"
        start += len(expected)
    return None
