"""kill -9 among writes and refreshes never leaves a view that is called fresh and is wrong."""

import contextlib
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pymysql

from tests.views.shop import Shop, in_order
from tools.server import Server, ask

SUMS = "SELECT p, sum(n) total FROM t GROUP BY p"
GREATEST = "SELECT p, max(n) most FROM t GROUP BY p"
SETUP = [
    "CREATE TABLE t (p INT NOT NULL, n BIGINT) AUTO PARTITION BY LIST (p) ()",
    "INSERT INTO t SELECT number % 8, number FROM numbers('number' = '800')",
    f"CREATE MATERIALIZED VIEW sums AS {SUMS}",
    f"CREATE MATERIALIZED VIEW most REFRESH AUTO ON MANUAL AS {GREATEST}",
]
BUSY = [
    "INSERT INTO t SELECT 1, max(n) + 1 FROM t",
    "UPDATE t SET n = n + 1 WHERE p = 2",
    "REFRESH MATERIALIZED VIEW most AUTO",
]


def shop_on(server):
    return Shop(partial(ask, server.connect(database="d")))


def repeat(shop, sql):
    with contextlib.suppress(pymysql.OperationalError):
        while True:
            shop(sql)


def test_views_are_whole_after_each_kill(tmp_path):
    chance = random.Random(3)
    with Server(tmp_path, "--data-dir=state") as server:
        assert server.mysql("-e", ";".join(["CREATE DATABASE d", "USE d", *SETUP])).returncode == 0
    for _ in range(8):
        server = Server(tmp_path, "--data-dir=state")
        with ThreadPoolExecutor() as pool:
            try:
                shop = shop_on(server)
                assert shop.check(SUMS)["sums"] == "chosen"
                shop.check(GREATEST)
                shop("REFRESH MATERIALIZED VIEW most AUTO")
                assert in_order(shop("SELECT * FROM most")) == shop.without_views(GREATEST)
                work = [pool.submit(repeat, shop_on(server), sql) for sql in BUSY]
                time.sleep(chance.uniform(0.05, 0.3))
                assert not any(each.done() for each in work)
            finally:
                server.kill()
