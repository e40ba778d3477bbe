"""Seeded faults under queries and writes: no wrong answer, lost or doubled write, hang or leak.

For more faults than CI injects, set TARN_FAULTS=100. TARN_FAULT_SEED gives others.
"""

import contextlib
import itertools
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pymysql

from tests.mpp.test_stopping import running_queries
from tests.sql_text import numbers
from tools.cluster import QUICK_NODE_TIMEOUT

FAULTS = int(os.environ.get("TARN_FAULTS", "10"))
SEED = int(os.environ.get("TARN_FAULT_SEED", "1"))
# On a slow machine the faults go on until enough has been done among them, up to this many.
MOST_FAULTS = 10 * FAULTS
PATIENCE_SECONDS = 90
ROWS = 200_000
BATCH_ROWS = 3000
COUNTERS = 500
RETENTION_SECONDS = 15

JOINED = "facts a JOIN [{}] facts b ON a.k = b.v"
QUERIES = {
    f"SELECT count(*), sum(a.v) FROM {JOINED.format('shuffle')}": [(ROWS, sum(range(ROWS)))],
    f"SELECT count(*), max(b.k) FROM {JOINED.format('broadcast')}": [(ROWS, ROWS - 1)],
    "SELECT v % 3 AS g, count(DISTINCT v) FROM facts GROUP BY g ORDER BY g": [
        (group, len(range(group, ROWS, 3))) for group in range(3)
    ],
    "SELECT v FROM facts WHERE v % 5 = 0 ORDER BY v": [(v,) for v in range(0, ROWS, 5)],
}


def stream_load(text, node):
    reply = node.stream_load("db/log", text.encode())
    if reply["Status"] != "Success":
        raise OSError(reply["Message"])
    return True


def load_on_backends(text, batch, node):
    (file := node.folder / f"{batch}.tsv").write_text(text)
    with node.connect(database="db", read_timeout=PATIENCE_SECONDS) as connection:
        cursor = connection.cursor(pymysql.cursors.DictCursor)
        cursor.execute("SET enable_force_exchange = true")
        cursor.execute(f"LOAD LABEL b{batch} (DATA INFILE ('{file}') INTO TABLE log)")
        deadline, job = time.monotonic() + PATIENCE_SECONDS, {"State": ""}
        while job["State"] != "FINISHED":
            if job["State"] == "CANCELLED" or time.monotonic() > deadline:
                raise OSError(job["ErrorMsg"])
            time.sleep(0.02)
            cursor.execute(f"SHOW LOAD WHERE LABEL = 'b{batch}'")
            job = cursor.fetchone()
    return True


class Clients:
    """Each call goes to some frontend. It may fail, but neither hang nor be wrong."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.stop = threading.Event()
        self.outcomes = Counter()
        self.acknowledged = set()
        self.batches = itertools.count()
        self.increments = Counter()

    def attempt(self, kind, rng, work):
        frontend = rng.choice([node for node in self.cluster.nodes if node.is_frontend])
        started = time.monotonic()
        try:
            result = work(frontend)
        except (pymysql.MySQLError, OSError) as error:
            assert time.monotonic() - started < PATIENCE_SECONDS, f"a {kind} hung"
            assert "Internal error" not in str(error)
            self.outcomes[kind, "failed"] += 1
            time.sleep(0.05)
            return None
        self.outcomes[kind, "done"] += 1
        return result

    def execute(self, kind, rng, sql):
        def work(frontend):
            with frontend.connect(database="db", read_timeout=PATIENCE_SECONDS) as connection:
                cursor = connection.cursor()
                cursor.execute("SET enable_force_exchange = true")
                cursor.execute(sql)
                return list(cursor.fetchall())

        return self.attempt(kind, rng, work)

    def read(self, rng):
        sql = rng.choice(list(QUERIES))
        assert self.execute("query", rng, sql) in (None, QUERIES[sql]), sql

    def check_batches(self, rng):
        """Those that were acknowledged are there, and any that is there is whole, and once."""
        expected = set(self.acknowledged)
        sql = "SELECT batch, count(*), count(DISTINCT n) FROM log GROUP BY batch"
        if (rows := self.execute("query", rng, sql)) is not None:
            assert {row[1:] for row in rows} <= {(BATCH_ROWS, BATCH_ROWS)}
            assert expected <= {row[0] for row in rows}
        return rows is not None

    def write(self, rng):
        batch = next(self.batches)
        kind = rng.choice(["insert", "stream load", "load"])
        if kind == "insert":
            sql = f"INSERT INTO log SELECT {batch}, v FROM facts WHERE v < {BATCH_ROWS}"
            is_done = self.execute(kind, rng, sql) is not None
        else:
            text = "".join(f"{batch}\t{n}\n" for n in range(BATCH_ROWS))
            load = (
                partial(load_on_backends, text, batch)
                if kind == "load"
                else partial(stream_load, text)
            )
            is_done = self.attempt(kind, rng, load)
        if is_done:
            self.acknowledged.add(batch)
        time.sleep(0.05)

    def increment(self, rng):
        """Adds 1 to every counter, by a merge under their key or by an UPDATE."""
        sql = rng.choice(
            ["INSERT INTO counters SELECT k, c + 1 FROM counters", "UPDATE counters SET c = c + 1"]
        )
        self.increments[self.execute("increment", rng, sql) is not None] += 1
        rows = self.execute("query", rng, "SELECT c, count(*) FROM counters GROUP BY c")
        if rows is not None:
            ((value, counters),) = rows
            assert counters == COUNTERS
            assert self.increments[True] <= value <= self.increments.total()

    def have_done_enough(self):
        kinds = ("query", "insert", "stream load", "load", "increment")
        return all(self.outcomes[kind, "done"] >= FAULTS / 2 for kind in kinds)

    def repeat(self, action, seed):
        rng = random.Random(seed)
        while not self.stop.is_set():
            action(rng)


def inject(kind, cluster, rng):
    node = rng.choice(cluster.nodes)
    begin, end = {
        "kill": (node.kill, node.start),
        "freeze": (node.freeze, node.thaw),
        "cut": (node.link.cut, node.link.mend),
        "black hole": (node.link.black_hole, node.link.mend),
        "postgres": (
            lambda: cluster.postgres.stop(crash=rng.random() < 0.5),
            cluster.postgres.start,
        ),
    }[kind]
    begin()
    # Some are over before any node has noticed.
    time.sleep(rng.choice([0.1, 0.5, 1.5 * QUICK_NODE_TIMEOUT]))
    end()
    time.sleep(rng.uniform(0.2, 1))


def count_of(node, kind):
    return len(list(Path(f"/proc/{node.process.pid}/{kind}").iterdir()))


def logged_rows_on_disk(cluster):
    """None while there is a draft, or a file goes away."""
    files = list(cluster.folder.glob("warehouse/*/*"))
    if any(file.name.startswith(".") for file in files):
        return None
    with contextlib.suppress(OSError):
        footers = [pq.read_metadata(file) for file in files if file.suffix == ".parquet"]
        return sum(footer.num_rows for footer in footers if "batch" in footer.schema.names)
    return None


def test_faults(start_cluster, eventually):
    roles = ["frontend", "all", "backend", "backend"]
    flags = ["--threads=1", f"--retention={RETENTION_SECONDS}"]
    cluster = start_cluster(*roles, flags=flags, links=True, node_timeout=QUICK_NODE_TIMEOUT)
    for sql in (
        "CREATE DATABASE db",
        "CREATE TABLE db.log (batch INT, n INT)",
        "CREATE TABLE db.counters UNIQUE KEY(k) AS "
        f"SELECT number AS k, number * 0 AS c FROM {numbers(COUNTERS)}",
        "CREATE TABLE db.facts DISTRIBUTED BY HASH(k) BUCKETS 6 AS "
        f"SELECT number AS k, (number * 7) % {ROWS} AS v FROM {numbers(ROWS)}",
    ):
        cluster.frontend.query(sql)
    rng, clients = random.Random(SEED), Clients(cluster)
    kinds = itertools.cycle(["kill", "freeze", "cut", "black hole", "postgres"])
    with ThreadPoolExecutor(4) as pool:
        actions = [clients.read, clients.check_batches, clients.write, clients.increment]
        running = [pool.submit(clients.repeat, action, rng.random()) for action in actions]
        try:
            for count, kind in enumerate(itertools.islice(kinds, MOST_FAULTS)):
                has_ended = any(client.done() for client in running)
                if has_ended or (count >= FAULTS and clients.have_done_enough()):
                    break
                inject(kind, cluster, rng)
        finally:
            clients.stop.set()
        for client in running:
            client.result()

    assert all(node.is_running for node in cluster.nodes)
    cluster.settle()
    assert clients.check_batches(rng)
    print(dict(clients.outcomes))
    assert clients.have_done_enough()

    eventually(lambda: running_queries(cluster.frontend) == [0, 0, 0])
    count = "SELECT count(*) AS n FROM db.log"
    eventually(lambda: [{"n": logged_rows_on_disk(cluster)}] == cluster.frontend.query(count))
    for node in cluster.nodes:
        eventually(lambda node=node: max(count_of(node, "fd"), count_of(node, "task")) < 64)
