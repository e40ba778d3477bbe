"""Sends a table's rows to `mysql --quick`, from Tarn and from a MySQL server in turn."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from bench.clients.ratios import report
from bench.harness.timing import seconds
from tools.mysql import Mysql
from tools.server import HOST, Server

TABLE = """
    CREATE TABLE orders (
        id BIGINT NOT NULL, customer INT, price DECIMAL(12, 2), weight DOUBLE, ordered_on DATE,
        shipped_at DATETIME, status VARCHAR(10), note VARCHAR(32)
    )"""
# Both engines make the same values of these, and print them alike.
VALUES = """
    SELECT i, nullif(i % 1000, 0), i % 99991 * 0.01, i * 0.125e0,
        DATE '2020-01-01' + INTERVAL i % 2000 DAY,
        TIMESTAMP '2020-01-01 00:00:00' + INTERVAL i SECOND, concat('state ', i % 5),
        left(sha2(CAST(i AS CHAR), 256), 32)
    FROM ({}) numbers"""
THOUSAND = 1000
# Room for the whole table, which MySQL then reads from memory.
BUFFER_BYTES_PER_ROW = 160


def fill_tarn(server: Server, rows: int) -> None:
    numbers = f"SELECT number AS i FROM numbers('number' = '{rows}')"
    with server.connect() as connection:
        for sql in ["CREATE DATABASE d", "USE d", TABLE]:
            connection.query(sql)
        connection.query(f"INSERT INTO orders {VALUES.format(numbers)}")


def fill_mysql(mysql: Mysql, rows: int) -> None:
    numbers = f"SELECT n + {{0}} AS i FROM thousand WHERE n + {{0}} < {rows}"
    with mysql.connect() as connection:
        for sql in [
            "ALTER INSTANCE DISABLE INNODB REDO_LOG",
            "CREATE DATABASE d",
            "USE d",
            TABLE,
            "CREATE TABLE thousand (n BIGINT)",
            f"INSERT INTO thousand VALUES {', '.join(f'({n})' for n in range(THOUSAND))}",
        ]:
            connection.query(sql)
        for start in range(0, rows, THOUSAND):
            connection.query(f"INSERT INTO orders {VALUES.format(numbers.format(start))}")
        connection.commit()


def client(port: int) -> list[str]:
    login = ["--no-defaults", f"--host={HOST}", f"--port={port}", "--user=root", "--database=d"]
    options = ["--ssl-mode=DISABLED", "--quick", "--batch", "--skip-column-names"]
    return ["mysql", *login, *options, "--execute=SELECT * FROM orders"]


def fingerprint(port: int) -> tuple[int, int]:
    """The number of lines that the client prints, and a sum of them in which order has no part."""
    count = total = 0
    with subprocess.Popen(client(port), stdout=subprocess.PIPE) as reader:
        for line in reader.stdout or ():
            count += 1
            total += hash(line)
    return count, total


def fetch_seconds(port: int) -> float:
    return seconds(lambda: subprocess.run(client(port), stdout=subprocess.DEVNULL, check=True))


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=10_000_000, help="(default: 10000000)")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each (default: 3)")


def run(options: argparse.Namespace) -> int:
    buffer_pool = f"--innodb-buffer-pool-size={2**24 + options.rows * BUFFER_BYTES_PER_ROW}"
    with (
        tempfile.TemporaryDirectory() as folder,
        Mysql(Path(folder), buffer_pool) as mysql,
        Server(Path(folder)) as server,
    ):
        fill_tarn(server, options.rows)
        fill_mysql(mysql, options.rows)
        # This also warms both.
        ours, theirs = fingerprint(server.port), fingerprint(mysql.port)
        if ours != theirs or ours[0] != options.rows:
            print("Tarn's rows differ from MySQL's")
            return 1
        times = [
            (fetch_seconds(server.port), fetch_seconds(mysql.port)) for _ in range(options.runs)
        ]
    report(options.rows, ("Tarn", "MySQL"), times)
    return 0
