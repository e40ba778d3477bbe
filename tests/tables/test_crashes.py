"""kill -9 at random moments, and a disk that fails, under writers of every kind and compaction.

Every write is a batch of rows with one number. An acknowledged batch must be there once, any other
whole or not at all, and at the end no file may be left that nothing refers to.
TARN_KILLS=250 makes a longer run.
"""

import errno
import http.client
import itertools
import os
import random
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pymysql
import pytest

from tools.places import BUILD
from tools.server import Server

ROWS = 40
SETUP = """CREATE DATABASE d; USE d;
    CREATE TABLE plain (batch INT, n INT);
    CREATE TABLE keyed (batch INT, n INT, copies INT SUM) AGGREGATE KEY(batch, n)
        AUTO PARTITION BY LIST(n) () DISTRIBUTED BY HASH(batch);
    CREATE TABLE moved (batch INT, n INT) DUPLICATE KEY(n)"""
NUMBERS = f"FROM numbers('number' = '{ROWS}')"
STATEMENTS = {
    "values": lambda batch: [
        "INSERT INTO plain VALUES " + ", ".join(f"({batch}, {n})" for n in range(ROWS))
    ],
    "labelled": lambda batch: [
        f"INSERT INTO plain WITH LABEL l{batch} SELECT {batch}, number {NUMBERS}"
    ],
    "file": lambda batch: [f"LOAD DATA INFILE 'rows.csv' INTO TABLE plain (n) SET batch = {batch}"],
    "job": lambda batch: [
        f"""LOAD LABEL l{batch} (
            DATA INFILE('rows.csv') INTO TABLE plain (n) SET (batch = {batch}) WHERE n < 10,
            DATA INFILE('rows.csv') INTO TABLE moved (n) SET (batch = {batch}) WHERE n >= 10)"""
    ],
    "merged": lambda batch: [f"INSERT INTO keyed SELECT {batch}, number % 2, 1 {NUMBERS}"],
    "transaction": lambda batch: [
        "BEGIN",
        f"INSERT INTO plain SELECT {batch}, number {NUMBERS} WHERE number < 10",
        f"INSERT INTO moved SELECT -1, number {NUMBERS}",
        "DELETE FROM moved WHERE batch = -1 AND n < 10",
        f"UPDATE moved SET batch = {batch} WHERE batch = -1",
        "COMMIT",
    ],
}
LOADS = ["stream", "two phases"]
KINDS = [*STATEMENTS, *LOADS]
EVERYTHING = """SELECT batch, 1 FROM plain UNION ALL SELECT batch, copies FROM keyed
    UNION ALL SELECT batch, 1 FROM moved"""


class LoadFailed(Exception):
    pass


def load(server, batch, kind):
    """By Stream Load, as a client that goes on from wherever an earlier attempt ended.

    Returns whether that one had committed.
    """
    body = "".join(f"{batch}\t{n}\n" for n in range(ROWS)).encode()
    phases = str(kind == "two phases")
    reply = server.stream_load("d/plain", body, label=f"l{batch}", two_phase_commit=phases)
    if reply["Status"] == "Fail":
        raise LoadFailed(reply["Message"])
    if reply.get("ExistingJobStatus") == "FINISHED":
        return True
    assert reply.get("ExistingJobStatus") != "RUNNING"
    if kind == "two phases":
        settled = server.settle("d", "commit", label=f"l{batch}")
        if settled["status"] != "Success":
            raise LoadFailed(settled["msg"])
    return False


def await_job(cursor, batch):
    while not cursor.execute(f"SHOW LOAD WHERE LABEL = 'l{batch}' AND STATE = 'FINISHED'"):
        if cursor.execute(f"SHOW LOAD WHERE LABEL = 'l{batch}' AND STATE = 'CANCELLED'"):
            raise LoadFailed(cursor.fetchone())
        time.sleep(0.002)


class Ledger:
    """What was sent, and what was acknowledged."""

    def __init__(self):
        self.numbers = itertools.count()
        self.sent, self.acknowledged, self.failures = {}, set(), []

    def write(self, server, kind, stop):
        """Until `stop` is set, or until the server is gone."""
        try:
            cursor = server.connect(database="d").cursor()
            while not stop.is_set():
                self.attempt(server, cursor, kind)
        except (
            pymysql.OperationalError,
            pymysql.InterfaceError,
            http.client.HTTPException,
            OSError,
        ):
            assert server.process.wait(60) == -9

    def attempt(self, server, cursor, kind):
        batch = next(self.numbers)
        self.sent[batch] = kind
        try:
            if kind in LOADS:
                assert not load(server, batch, kind)
            else:
                for sql in STATEMENTS[kind](batch) if kind else ["ADMIN COMPACT TABLE plain"]:
                    cursor.execute(sql)
            if kind == "job":
                await_job(cursor, batch)
        except LoadFailed as error:
            self.failures.append(str(error))
        except pymysql.MySQLError as error:
            cursor.execute("ROLLBACK")
            self.failures.append(str(error))
        else:
            self.acknowledged |= set() if kind is None else {batch}

    def run(self, server, meanwhile):
        """Writes for as long as `meanwhile` takes."""
        stop = threading.Event()
        with ThreadPoolExecutor(len(KINDS) + 1) as pool:
            writers = [pool.submit(self.write, server, k, stop) for k in [*KINDS, None]]
            try:
                meanwhile()
            finally:
                stop.set()
        for writer in writers:
            writer.result()

    def check(self, server):
        with server.connect(database="d") as connection, connection.cursor() as cursor:
            cursor.execute(f"SELECT batch, sum(n) FROM ({EVERYTHING}) t(batch, n) GROUP BY batch")
            rows = dict(cursor.fetchall())
            assert self.acknowledged <= rows.keys() <= self.sent.keys()
            assert set(rows.values()) <= {ROWS}
            # A client in doubt sends its labelled write again, which then is there once.
            for batch, kind in self.sent.items():
                if kind in LOADS and batch not in self.acknowledged:
                    assert load(server, batch, kind) == (batch in rows)
                    self.acknowledged.add(batch)
                if kind == "labelled" and batch not in self.acknowledged:
                    try:
                        cursor.execute(*STATEMENTS[kind](batch))
                        assert batch not in rows
                    except pymysql.MySQLError as error:
                        assert (batch in rows, "already been used" in str(error)) == (True, True)
                    self.acknowledged.add(batch)

    def has_acknowledged_every_kind(self, first_batch=0):
        batches = self.acknowledged.copy()
        return {self.sent[batch] for batch in batches if batch >= first_batch} == set(KINDS)


def orphans(folder):
    with closing(sqlite3.connect(folder / "metadata.sqlite")) as store:
        known = set(itertools.chain(*store.execute("SELECT path, deletes_path FROM data_files")))
    warehouse = folder / "warehouse"
    return {str(path.relative_to(warehouse)) for path in warehouse.glob("*/*")} - known


@pytest.fixture
def ledger(tmp_path):
    """Checks once more at the end, in a server that is left in peace."""
    (tmp_path / "rows.csv").write_text("".join(f"{n}\n" for n in range(ROWS)))
    with Server(tmp_path, "--data-dir=state") as server:
        assert server.mysql(script=SETUP).returncode == 0
    yield (kept := Ledger())
    with Server(tmp_path, "--data-dir=state") as server:
        kept.check(server)
    assert kept.has_acknowledged_every_kind()
    assert orphans(tmp_path / "state") == set()


def test_kills_at_random_moments(ledger, tmp_path, eventually):
    rng = random.Random(1)
    for kill in range(int(os.environ.get("TARN_KILLS", "15"))):
        server = Server(tmp_path, "--data-dir=state", f"--retention={rng.choice([1, 86400])}")

        def kill_soon(process=server.process, waits=kill % 3 == 0):
            # On a slow machine, the other kills all come before some kinds have been written.
            first_batch = next(ledger.numbers)
            eventually(lambda: not waits or ledger.has_acknowledged_every_kind(first_batch))
            time.sleep(rng.uniform(0, 0.4))
            process.kill()

        try:
            ledger.check(server)
            ledger.run(server, kill_soon)
        finally:
            server.kill()
    assert ledger.failures == []


@pytest.mark.parametrize(
    ("number", "percent", "words"),
    [(errno.EIO, 3, "Input/output error"), (errno.ENOSPC, 100, "No space left on device")],
)
def test_a_disk_that_fails(number, percent, words, ledger, tmp_path, monkeypatch, eventually):
    switch = tmp_path / "switch"
    with monkeypatch.context() as patch:
        patch.setenv("LD_PRELOAD", str(BUILD / "libfailing_disk.so"))
        patch.setenv("FAILING_DISK", str(tmp_path / "state"))
        patch.setenv("FAILING_DISK_SWITCH", str(switch))
        server = Server(tmp_path, "--data-dir=state")

    def fail_for_a_while():
        time.sleep(0.1)
        switch.write_text(f"{number} {percent}")
        time.sleep(0.1)
        switch.unlink()
        return any(words in failure for failure in ledger.failures)

    def fail_now_and_then():
        for _ in range(15):
            fail_for_a_while()
        eventually(fail_for_a_while)

    with server:
        ledger.run(server, fail_now_and_then)
        before = len(ledger.failures)
        with server.connect(database="d") as connection:
            for kind in KINDS:
                ledger.attempt(server, connection.cursor(), kind)
        assert len(ledger.failures) == before
    assert not any("Internal error" in failure for failure in ledger.failures)
