"""Seeded small tables, full of repeats, NULLs and awkward values."""

import math
import random
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pyarrow as pa

# The sizes differ so that either side of a join may build.
TABLE_ROWS = {"t0": 0, "t1": 1, "t2": 4, "t3": 7, "t4": 12, "t5": 60}


@dataclass(frozen=True)
class Kind:
    """Values that a query may compare and mix with each other."""

    type: pa.DataType
    values: tuple
    literals: tuple


INT = Kind(pa.int64(), tuple(range(5)), ("0", "1", "2", "3", "4"))
EXTREME = Kind(
    pa.int64(),
    (-(2**63), -(2**63) + 1, -1, 0, 2**32, 2**63 - 2, 2**63 - 1),
    ("-9223372036854775807", "0", "4294967296", "9223372036854775807"),
)
# Their sums are exact in any order.
DOUBLE = Kind(
    pa.float64(),
    (-math.inf, -1.5, -0.0, 0.0, 0.5, 2.0, math.inf, math.nan, -math.nan),
    ("-1.5e0", "0e0", "2e0", "CAST('NaN' AS DOUBLE)"),
)
DECIMAL = Kind(
    pa.decimal128(20, 2),
    tuple(
        map(Decimal, ["-999999999999999999.99", "-0.01", "0.00", "1.50", "99999999999999999.99"])
    ),
    ("-0.01", "0.00", "1.50"),
)
TEXT = Kind(
    pa.string(),
    ("", " ", "a", "A", "é", "日本", "a long shared start 1", "a long shared start 2", "🙂" * 4),
    ("''", "'a'", "'é'", "'a long shared start 2'"),
)
DATE = Kind(
    pa.date32(),
    (date(1, 1, 1), date(1969, 12, 31), date(1970, 1, 1), date(2024, 2, 29), date(9999, 12, 31)),
    ("DATE '1970-01-01'", "DATE '2024-02-29'"),
)

# `k` is unique, and `c` is an INT among BIGINTs. Those two are never NULL.
COLUMNS = {
    "k": INT,
    "a": INT,
    "b": INT,
    "c": INT,
    "e": EXTREME,
    "f": DOUBLE,
    "m": DECIMAL,
    "s": TEXT,
    "d": DATE,
}


def make_tables(seed):
    rng = random.Random(seed)

    def column(name, rows):
        kind = COLUMNS[name]
        if name == "k":
            return pa.array(range(rows), kind.type)
        if name == "c":
            return pa.array(rng.choices(kind.values, k=rows), pa.int32())
        nulls = rng.choice([0, 0.2, 0.2, 0.5])
        values = [None if rng.random() < nulls else rng.choice(kind.values) for _ in range(rows)]
        return pa.array(values, kind.type)

    return {
        table: pa.table({name: column(name, rows) for name in COLUMNS})
        for table, rows in TABLE_ROWS.items()
    }
