"""Reads and runs the .test files that tests/sql/README.md describes."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

import pymysql
from pymysql.cursors import Cursor

HEADER = re.compile(r"statement ok|statement error (?P<error>\S.*)|query(?P<flags>( \w+)*)")
QUERY_FLAGS = {"rowsort", "once"}
SEPARATOR = "----"
# So small that a few rows already span batches.
TINY_BATCH_ROWS = 3
# Taken for scripts that were written for Doris.
WITHOUT_EFFECT = {"enable_parallel_outfile", "enable_profile"}
FORCE_SPILL = "enable_force_spill"
PARTITION_CACHE = "enable_partition_cache"

type Variation = Mapping[str, object]


class SqlTestError(Exception):
    """A record is malformed, or Tarn did not do what it says."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"{line}: {message}")


@dataclass(frozen=True)
class Record:
    line: int
    sql: str
    error: str | None = None
    rows: tuple[str, ...] | None = None
    flags: frozenset[str] = frozenset()


def parse_record(number: int, header: str, body: list[str]) -> Record:
    match = HEADER.fullmatch(header)
    if not match or not body:
        raise SqlTestError(number, "expected 'statement ok|error TEXT' or 'query', and then SQL")
    if match["flags"] is None:
        return Record(number, "\n".join(body), error=match["error"])
    flags = frozenset(match["flags"].split())
    if not flags <= QUERY_FLAGS:
        raise SqlTestError(number, f"a query's flags are {' and '.join(sorted(QUERY_FLAGS))}")
    if SEPARATOR not in body:
        raise SqlTestError(number, f"a query needs a line '{SEPARATOR}' above its rows")
    split = body.index(SEPARATOR)
    return Record(number, "\n".join(body[:split]), rows=tuple(body[split + 1 :]), flags=flags)


def parse(text: str) -> list[Record]:
    records = []
    numbered = enumerate((line.rstrip() for line in text.split("\n")), start=1)
    for filled, group in groupby(numbered, key=lambda pair: bool(pair[1])):
        block = list(group) if filled else []
        while block and block[0][1].startswith("#"):
            del block[0]
        if block:
            records.append(parse_record(*block[0], [line for _, line in block[1:]]))
    if not records:
        raise SqlTestError(1, "the file has no records")
    return records


def show_cell(cell: str | bytes | None) -> str:
    if cell is None:
        return "NULL"
    text = cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell
    return text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t") or "(empty)"


def with_each_switch(cursor: Cursor) -> list[Variation]:
    cursor.execute(r"SHOW VARIABLES LIKE 'enable\_%'")
    switches = [
        name for name, is_on in cursor.fetchall() if is_on == "true" and name not in WITHOUT_EFFECT
    ]
    return [
        {},
        {"batch_size": TINY_BATCH_ROWS},
        {FORCE_SPILL: "true"},
        {FORCE_SPILL: "true", "batch_size": TINY_BATCH_ROWS},
        # The second run merges what the first has kept.
        {PARTITION_CACHE: "true", "batch_size": TINY_BATCH_ROWS},
        {PARTITION_CACHE: "true"},
        *({switch: "false"} for switch in switches),
        dict.fromkeys(switches, "false"),
    ]


class Runner:
    """Runs records on one connection, which must hand over values as the server's own text."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.variations = with_each_switch(cursor)

    def variations_for(self, record: Record) -> list[Variation]:
        varied = record.rows is not None and "once" not in record.flags
        return self.variations if varied else [{}]

    def run(self, record: Record) -> None:
        for settings in self.variations_for(record):
            with self.changed(settings):
                problem = self.problem_with(record)
            if problem:
                changes = "".join(f"SET {name} = {value};\n" for name, value in settings.items())
                raise SqlTestError(record.line, f"\n{changes}{record.sql}\n\n{problem}")

    @contextmanager
    def changed(self, settings: Variation) -> Iterator[None]:
        before = {}
        for name, value in settings.items():
            self.cursor.execute(f"SELECT @@{name}")
            before[name] = self.cursor.fetchall()[0][0]
            self.cursor.execute(f"SET {name} = '{value}'")
        yield
        if self.cursor.connection.open:
            for name, value in before.items():
                self.cursor.execute(f"SET {name} = '{value}'")

    def problem_with(self, record: Record) -> str | None:
        try:
            self.cursor.execute(record.sql)
        except pymysql.MySQLError as error:
            message = " ".join(map(str, error.args))
            if record.error is None:
                return f"failed: {message}"
            if record.error in message and "Internal error" not in message:
                return None
            return f"expected an error with: {record.error}\nbut it failed with: {message}"
        if record.error is not None:
            return f"expected an error with: {record.error}\nbut it succeeded"
        if record.rows is None:
            return None
        expected = list(record.rows)
        actual = [" | ".join(map(show_cell, row)).rstrip() for row in self.cursor.fetchall()]
        if "rowsort" in record.flags:
            expected.sort()
            actual.sort()
        return "\n".join(difflib.unified_diff(expected, actual, "expected", "actual", lineterm=""))
