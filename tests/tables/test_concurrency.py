"""Seeded random writes, compactions, ALTERs and reads at the same time, against a model.

Transfers keep the sum of the balances at zero in every snapshot, and each adds one to the sum of
the moves. Besides, each writer owns some keys, whose rows it can foretell.
"""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

from tools.server import Server, ask

ACCOUNTS, WRITERS, STEPS = 6, 4, 70
CONFLICT = 1213


class Writer:
    def __init__(self, connection, number, rng, is_unique):
        self.connection, self.owner, self.rng, self.is_unique = connection, number, rng, is_unique
        self.moves, self.rows = 0, {}
        self.ids = itertools.count(1000 * number)

    def put(self, id_, value):
        ask(
            self.connection,
            f"INSERT INTO t (id, owner, balance, moves) VALUES ({id_}, {self.owner}, {value}, 0)",
        )

    def insert(self):
        id_ = next(self.ids)
        self.put(id_, id_ % 7)
        self.rows[id_] = id_ % 7

    def replace(self):
        id_, value = self.rng.choice(list(self.rows)), self.rng.randrange(100)
        if self.is_unique:
            self.put(id_, value)
        else:
            ask(self.connection, f"UPDATE t SET balance = {value} WHERE id = {id_}")
        self.rows[id_] = value

    def delete(self):
        id_ = self.rng.choice(list(self.rows))
        ask(self.connection, f"DELETE FROM t WHERE id = {id_}")
        del self.rows[id_]

    def transfer(self):
        source, target = self.rng.sample(range(ACCOUNTS), 2)
        ask(
            self.connection,
            f"UPDATE t SET balance = balance + if(id = {source}, -7, 7), "
            f"moves = moves + (id = {source}) WHERE id IN ({source}, {target})",
        )
        self.moves += 1

    def transaction(self):
        source, target = self.rng.choices(range(ACCOUNTS), k=2)
        id_, commits = next(self.ids), self.rng.random() < 0.8
        try:
            ask(self.connection, "BEGIN")
            self.put(id_, 1)
            ask(
                self.connection, f"UPDATE t SET balance = balance + 3 WHERE id IN ({source}, {id_})"
            )
            ask(
                self.connection,
                f"UPDATE t SET balance = balance - 3, moves = moves + 1 WHERE id = {target}",
            )
            ask(self.connection, "COMMIT" if commits else "ROLLBACK")
        except pymysql.MySQLError as error:
            assert error.args[0] == CONFLICT, error
            ask(self.connection, "ROLLBACK")
            return
        if commits:
            self.moves += 1
            self.rows[id_] = 4

    def alter(self):
        name = f"c{self.owner}"
        has_it = ask(self.connection, f"SHOW COLUMNS FROM t LIKE '{name}'")
        change = f"DROP COLUMN {name}" if has_it else f"ADD COLUMN {name} INT DEFAULT 5 AFTER owner"
        ask(self.connection, f"ALTER TABLE t {change}")

    def compact(self):
        try:
            ask(self.connection, "ADMIN COMPACT TABLE t")
        except pymysql.MySQLError as error:
            assert error.args[0] == CONFLICT, error

    def run(self):
        steps = [self.insert, self.transfer, self.transaction, self.alter, self.compact]
        for _ in range(STEPS):
            self.rng.choice(steps + [self.insert, self.replace, self.delete] * bool(self.rows))()
            rows = ask(self.connection, "SELECT owner, id, balance FROM t")
            assert sorted(id_ for owner, id_, _ in rows if owner == 0) == list(range(ACCOUNTS))
            assert sum(balance for owner, _, balance in rows if owner == 0) == 0
            own = sorted(row[1:] for row in rows if row[0] == self.owner)
            assert own == sorted(self.rows.items())
        return self


@pytest.mark.parametrize("model", ["DUPLICATE", "UNIQUE"])
@pytest.mark.parametrize("layout", ["", "AUTO PARTITION BY LIST(owner) () DISTRIBUTED BY HASH(id)"])
def test_readers_see_one_snapshot_and_no_update_is_lost(model, layout, tmp_path):
    with Server(tmp_path, "--data-dir=state") as server:
        setup = f"""CREATE DATABASE d;
            CREATE TABLE d.t (id INT, owner INT, balance INT, moves INT)
                {model} KEY(id, owner) {layout};
            INSERT INTO d.t SELECT number, 0, 0, 0 FROM numbers('number' = '{ACCOUNTS}')"""
        assert server.mysql(script=setup).returncode == 0
        writers = [
            Writer(
                server.connect(database="d"),
                n,
                random.Random(f"{model}{layout}{n}"),
                model == "UNIQUE",
            )
            for n in range(1, WRITERS + 1)
        ]
        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(Writer.run, writers))
        totals = ask(writers[0].connection, "SELECT sum(moves), count(*) FROM t")
        assert totals == [
            (sum(w.moves for w in writers), ACCOUNTS + sum(len(w.rows) for w in writers))
        ]
        assert ask(writers[0].connection, "SHOW VERSIONS FROM t WHERE Operation = 'compaction'")
        assert "Cannot tidy" not in server.log.read_text()


def test_concurrent_merges_count_every_row(tmp_path):
    with Server(tmp_path, "--data-dir=state") as server:
        setup = """CREATE DATABASE d; CREATE TABLE d.t (k INT, n INT SUM) AGGREGATE KEY(k)
            AUTO PARTITION BY LIST(k) ()"""
        assert server.mysql(script=setup).returncode == 0

        def work(verb):
            with server.connect() as connection:
                for step in range(30):
                    ask(connection, "INSERT INTO d.t " + verb.format(f"{step // 10}, 1"))

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(work, ["VALUES ({})", "VALUES ({})", "SELECT {}"] * 2))
        with server.connect() as connection:
            assert ask(connection, "SELECT * FROM d.t ORDER BY k") == [(0, 60), (1, 60), (2, 60)]
