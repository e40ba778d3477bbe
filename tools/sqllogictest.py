"""`./dev sqllogictest`: runs files of SQLite's sqllogictest corpus on Tarn, as the engine `mysql`.

A record that fails is put down to a rule of Doris if one of RULES explains it. It exits 1 if any
failure is unexplained, or if fewer than 99.7% of the records pass.
"""

from __future__ import annotations

import argparse
import gzip
import hashlib
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from pathlib import Path

import pymysql
from pymysql.cursors import Cursor

from tools.places import CORPUS
from tools.server import Server

ENGINE = "mysql"
TARGET_SHARE = 0.997
HASHED = re.compile(r"\d+ values hashing to [0-9a-f]{32}")
NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

# The errors by which Tarn refuses what Doris refuses, by the rule that docs/sql.md gives.
RULES = {
    "a column outside an aggregate must be grouped": re.compile(r"1055 "),
}


@dataclass(frozen=True)
class Record:
    line: int
    # "statement" and "ok" or "error"; or "query", a letter for each column, and how to sort.
    header: tuple[str, ...]
    sql: str
    expected: tuple[str, ...]


@dataclass
class Tally:
    passed: int = 0
    explained: Counter[str] = field(default_factory=Counter)
    unexplained: list[str] = field(default_factory=list)

    def records(self) -> int:
        return self.passed + self.explained.total() + len(self.unexplained)

    def add(self, other: Tally) -> None:
        self.passed += other.passed
        self.explained += other.explained
        self.unexplained += other.unexplained

    def __str__(self) -> str:
        share = self.passed / max(self.records(), 1)
        return (
            f"{self.passed} of {self.records()} pass ({share:.2%}); "
            f"{self.explained.total()} fail by a rule, {len(self.unexplained)} unexplained"
        )


def parse(text: str) -> Iterator[Record]:
    """The records that apply to ENGINE."""
    numbered = ((n, line) for n, line in enumerate(text.splitlines(), 1) if line[:1] != "#")
    for filled, group in groupby(numbered, key=lambda pair: bool(pair[1].strip())):
        if not filled:
            continue
        numbers, lines = map(list, zip(*group, strict=True))
        applies = True
        while (words := lines.pop(0).split())[0] in ("skipif", "onlyif"):
            applies &= (words[1] == ENGINE) == (words[0] == "onlyif")
        if applies and words[0] == "halt":
            return
        if applies and words[0] != "hash-threshold":
            split = lines.index("----") if "----" in lines else len(lines)
            yield Record(numbers[0], tuple(words), "\n".join(lines[:split]), (*lines[split + 1 :],))


def render(value: str | None, kind: str) -> str:
    """As the corpus writes a value: an I is cut towards zero, and an R has three decimals."""
    if value is None:
        return "NULL"
    if kind == "T":
        return re.sub(r"[^ -~]", "@", value) or "(empty)"
    match = NUMBER.match(value)
    number = Decimal(match[0] if match else 0)
    return str(int(number)) if kind == "I" else f"{float(number):.3f}"


def values_of(record: Record, rows: Iterable[tuple[str | None, ...]]) -> list[str]:
    kinds, order = record.header[1], record.header[2:3]
    rendered = [[render(*cell) for cell in zip(row, kinds, strict=True)] for row in rows]
    if order == ("rowsort",):
        rendered.sort()
    values = [value for row in rendered for value in row]
    if order == ("valuesort",):
        values.sort()
    if record.expected and HASHED.fullmatch(record.expected[0]):
        digest = hashlib.md5("".join(f"{value}\n" for value in values).encode()).hexdigest()
        return [f"{len(values)} values hashing to {digest}"]
    return values


def problem_with(record: Record, cursor: Cursor) -> str | None:
    must_fail = record.header[:2] == ("statement", "error")
    try:
        cursor.execute(record.sql)
    except pymysql.MySQLError as error:
        message = " ".join(map(str, error.args))
        return None if must_fail and "Internal error" not in message else message
    if record.header[0] == "statement":
        return "it should have failed" if must_fail else None
    if len(cursor.description or ()) != len(record.header[1]):
        return "it gave another number of columns"
    values = values_of(record, cursor.fetchall())
    return None if tuple(values) == record.expected else f"gave {values}, not {[*record.expected]}"


def read(path: Path) -> list[Record]:
    stored = path.read_bytes()
    return list(parse((gzip.decompress(stored) if path.suffix == ".gz" else stored).decode()))


def run(name: str, records: Iterable[Record], server: Server) -> Tally:
    """In a database of their own."""
    tally = Tally()
    with server.connect(conv={}, autocommit=None) as connection, connection.cursor() as cursor:
        for sql in ["DROP DATABASE IF EXISTS test FORCE", "CREATE DATABASE test", "USE test"]:
            cursor.execute(sql)
        for record in records:
            if (problem := problem_with(record, cursor)) is None:
                tally.passed += 1
            elif rule := next((rule for rule, sign in RULES.items() if sign.match(problem)), None):
                tally.explained[rule] += 1
            else:
                tally.unexplained.append(f"{name}:{record.line}: {record.sql}\n    {problem}")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev sqllogictest", description=__doc__)
    parser.add_argument(
        "paths", nargs="*", type=Path, help="files or folders; the corpus by default"
    )
    paths = parser.parse_args().paths or [CORPUS / "sqllogictest"]
    files = [f for p in paths for f in (sorted(p.rglob("*.test*")) if p.is_dir() else [p])]
    if missing := [file for file in files if not file.exists()]:
        parser.error(f"{missing[0]} does not exist")
    total = Tally()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        for file in files:
            tally = run(str(file), read(file), server)
            print(*tally.unexplained, f"{file}: {tally}", sep="\n", flush=True)
            total.add(tally)
    for rule, count in total.explained.most_common():
        print(f"{count} fail because {rule}")
    print(f"In all, {total}")
    return 1 if total.unexplained or total.passed < TARGET_SHARE * total.records() else 0


if __name__ == "__main__":
    sys.exit(main())
