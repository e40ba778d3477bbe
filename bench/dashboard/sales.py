"""The table that a dashboard reads, and its queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from pymysql.cursors import Cursor

from tools.server import Server

DAYS = 100
# Fixed once, so that a run across midnight compares answers for the same days.
TODAY = f"DATE '{date.today()}'"
TABLE = """
    CREATE TABLE sales (day DATE NOT NULL, shop INT, item INT, amount DECIMAL(9, 2))
    AUTO PARTITION BY RANGE (date_trunc(day, 'day')) ()"""
QUERIES = {
    "the last seven days": f"""
        SELECT day, count(*), sum(amount) FROM sales
        WHERE day > {TODAY} - INTERVAL 7 DAY GROUP BY day ORDER BY day""",
    "the best ten shops": """
        SELECT shop, sum(amount) FROM sales GROUP BY shop ORDER BY 2 DESC, shop LIMIT 10""",
}


def append(cursor: Cursor, rows: int, days: int = 1) -> None:
    """Spreads the rows over today and the days before."""
    cursor.execute(f"""
        INSERT INTO sales
        SELECT {TODAY} - INTERVAL (number % {days}) DAY,
               number % 37, number % 1009, number % 9973 / 100
        FROM numbers('number' = '{rows}')""")


@contextmanager
def serve_sales(rows: int) -> Iterator[Cursor]:
    """A new server that has the table."""
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), "--data-dir=state") as server,
        server.connect() as connection,
    ):
        cursor = connection.cursor()
        for sql in ("CREATE DATABASE d", "USE d", TABLE):
            cursor.execute(sql)
        append(cursor, rows, DAYS)
        cursor.execute("ADMIN COMPACT TABLE sales")
        yield cursor
