"""What the partition cache did for a query."""

from typing import NamedTuple

from tests.sql_text import sum_counter


class Counts(NamedTuple):
    """Of files."""

    hits: int
    misses: int
    stores: int


def counts_of(query, sql):
    """Runs it."""
    profile = query(f"EXPLAIN ANALYZE {sql}")
    return Counts(*(sum_counter(profile, f"partition cache {name}") for name in Counts._fields))
