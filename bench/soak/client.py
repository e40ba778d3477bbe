"""One client of the soak. It foretells every answer from a model of its own table."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import pymysql

from tools.flight import FlightSession
from tools.server import REPLY_SECONDS, Server, ask, login_of

CANCELLED = 1317
KEYS, ACCOUNTS, FILE_ROWS = 2000, 20, 200_000
ENDLESS = "SELECT count(*) FROM numbers('number' = '1000000000000000') WHERE number % 7 = 3"
SHARED = [
    "CREATE DATABASE shared",
    "CREATE TABLE shared.accounts AS "
    f"SELECT number id, CAST(0 AS BIGINT) balance FROM numbers('number' = '{ACCOUNTS}')",
    f"SELECT number n, concat('row ', number) label FROM numbers('number' = '{FILE_ROWS}') "
    "INTO OUTFILE 'numbers/' FORMAT AS PARQUET",
]


class WrongAnswer(Exception):
    pass


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise WrongAnswer(f"{what} gave {str(found)[:500]}, and not {str(expected)[:500]}")


class Client:
    """It has a user and a database of its own name."""

    def __init__(self, server: Server, number: int) -> None:
        self.server, self.name, self.chance = server, f"client{number}", random.Random(number)
        self.rows: dict[int, int] = {}
        self.counts: Counter[str] = Counter()
        self.login = login_of(self.name, "pw")
        with server.connect() as root:
            ask(root, f"CREATE USER {self.name} IDENTIFIED BY 'pw'")
            ask(root, f"CREATE DATABASE {self.name}")
            ask(root, f"CREATE TABLE {self.name}.t (k INT NOT NULL, v BIGINT) UNIQUE KEY(k)")
            for grant in (f"ALL ON {self.name}.*", "SELECT, LOAD ON shared.*", "FILE ON *.*.*"):
                ask(root, f"GRANT {grant} TO {self.name}")
        self.connection = self.connect()
        self.steps: dict[Callable[[], None], int] = {
            self.read: 10,
            self.read_files: 4,
            self.read_by_http: 3,
            self.read_by_flight: 3,
            self.insert: 6,
            self.load: 4,
            self.update: 2,
            self.delete: 2,
            self.transfer: 2,
            self.cancel: 1,
            self.hang_up: 1,
            self.alter: 1,
            self.make_view: 1,
            self.change_rights: 1,
        }

    def run(self, stop: threading.Event) -> None:
        with self.connection:
            while not stop.is_set():
                (step,) = self.chance.choices(list(self.steps), list(self.steps.values()))
                step()
                self.counts[step.__name__] += 1

    def connect(self) -> Any:
        return self.server.connect(
            user=self.name, password="pw", database=self.name, read_timeout=REPLY_SECONDS
        )

    def ask(self, sql: str) -> list[tuple[Any, ...]]:
        return ask(self.connection, sql)

    def check(self, run: Callable[[str], list[Any]]) -> None:
        least = self.chance.randrange(KEYS)
        sql = f"SELECT k, v FROM {self.name}.t WHERE k >= {least} ORDER BY k"
        expected = sorted(row for row in self.rows.items() if row[0] >= least)
        expect(sql, [tuple(row) for row in run(sql)], expected)

    def new_rows(self, most: int) -> dict[int, int]:
        keys = self.chance.sample(range(KEYS), self.chance.randint(1, most))
        rows = {key: self.chance.randrange(FILE_ROWS) for key in keys}
        self.rows |= rows
        return rows

    def read(self) -> None:
        self.ask(f"SET enable_sql_cache = {self.chance.random() < 0.5}")
        self.check(self.ask)
        expect("The balances", self.ask("SELECT sum(balance) FROM shared.accounts"), [(0,)])

    def read_files(self) -> None:
        sql = "SELECT k, label FROM t JOIN 'numbers' f ON n = v % 1000 * 100 ORDER BY k"
        expect(
            sql, self.ask(sql), sorted((k, f"row {v % 1000 * 100}") for k, v in self.rows.items())
        )

    def read_by_http(self) -> None:
        def run(sql: str) -> Any:
            reply = self.server.http("POST", "/api/query", sql.encode(), self.login)
            return reply.json()["results"][0]["rows"]

        self.check(run)

    def read_by_flight(self) -> None:
        with FlightSession(self.server, self.name, "pw") as session:
            self.check(session.rows)

    def insert(self) -> None:
        self.ask(f"INSERT INTO t (k, v) VALUES {', '.join(map(str, self.new_rows(10).items()))}")

    def load(self) -> None:
        body = "".join(f"{k}\t{v}\n" for k, v in self.new_rows(300).items()).encode()
        path = f"/api/{self.name}/t/_stream_load"
        expect("A load", self.server.http("PUT", path, body, self.login).json()["Message"], "OK")

    def update(self) -> None:
        rest = self.chance.randrange(7)
        self.ask(f"UPDATE t SET v = v + 1 WHERE k % 7 = {rest}")
        self.rows = {k: v + (k % 7 == rest) for k, v in self.rows.items()}

    def delete(self) -> None:
        rest = self.chance.randrange(5)
        self.ask(f"DELETE FROM t WHERE v % 5 = {rest}")
        self.rows = {k: v for k, v in self.rows.items() if v % 5 != rest}

    def transfer(self) -> None:
        source, target = self.chance.sample(range(ACCOUNTS), 2)
        self.ask(
            f"UPDATE shared.accounts SET balance = balance + if(id = {source}, -7, 7) "
            f"WHERE id IN ({source}, {target})"
        )

    def cancel(self) -> None:
        """A KILL that comes before the query has no effect, so it is repeated."""
        with self.connect() as victim:
            ended = threading.Event()

            def kill() -> None:
                while not ended.wait(0.02):
                    self.ask(f"KILL QUERY {victim.thread_id()}")

            killer = threading.Thread(target=kill)
            killer.start()
            try:
                expect("An endless query", ask(victim, ENDLESS), "an error")
            except pymysql.MySQLError as error:
                expect("A cancelled query", error.args[0], CANCELLED)
            finally:
                ended.set()
                killer.join()

    def hang_up(self) -> None:
        """Leaves within a transaction, and with a result that it has not read."""
        leaver = self.connect()
        ask(leaver, "BEGIN")
        ask(leaver, "INSERT INTO t (k, v) VALUES (0, -1)")
        leaver._execute_command(pymysql.constants.COMMAND.COM_QUERY, "SELECT * FROM 'numbers'")
        time.sleep(self.chance.random() / 50)
        leaver._force_close()

    def alter(self) -> None:
        self.ask("ALTER TABLE t ADD COLUMN extra INT DEFAULT '5'")
        sql = "SELECT count(*) FROM t WHERE extra = 5"
        expect(sql, self.ask(sql), [(len(self.rows),)])
        self.ask("ALTER TABLE t DROP COLUMN extra")

    def make_view(self) -> None:
        sql = "SELECT k % 10 digit, count(*) n FROM t GROUP BY 1"
        self.ask(f"CREATE MATERIALIZED VIEW m REFRESH AUTO ON MANUAL AS {sql}")
        for change in (self.read, self.insert):
            change()
            expect(
                sql, sorted(self.ask(sql)), sorted(Counter(key % 10 for key in self.rows).items())
            )
        self.ask("DROP MATERIALIZED VIEW m")

    def change_rights(self) -> None:
        policy = f"ROW POLICY p ON {self.name}.t"
        with self.server.connect() as root:
            ask(root, f"CREATE {policy} AS RESTRICTIVE TO {self.name} USING (k < 100)")
            seen = sum(key < 100 for key in self.rows)
            expect("A count under a policy", self.ask("SELECT count(*) FROM t"), [(seen,)])
            ask(root, f"DROP {policy}")
