import itertools
from contextlib import ExitStack

import pytest

from tools.proxy import Relay
from tools.server import Server, ask


class Node(Server):
    def __init__(self, folder, *flags):
        folder.mkdir()
        super().__init__(folder, "--cluster-port=0", "--drain-timeout=0", "--threads=2", *flags)

    def ask(self, sql, database="d"):
        """On a connection of its own, so that any thread may."""
        with self.connect(database=database) as connection:
            return ask(connection, sql)

    def maintains(self):
        return "This node now compacts" in self.log.read_text()


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def start(url, tmp_path):
    """Starts one more node of the test's cluster."""
    numbers = itertools.count()
    with ExitStack() as running:

        def run(*flags, url=url, warehouse=tmp_path / "warehouse"):
            place = [f"--warehouse={warehouse}"] if warehouse else []
            node = Node(tmp_path / f"node-{next(numbers)}", f"--metadata-url={url}", *place, *flags)
            running.callback(node.kill)
            return node

        yield run


@pytest.fixture
def first(start, eventually):
    """A node that has the maintenance lease, and has made `d.t (k, v)` with a unique key."""
    node = start()
    node.ask("CREATE DATABASE d", database=None)
    node.ask("CREATE TABLE t (k INT, v INT) UNIQUE KEY(k)")
    eventually(node.maintains)
    return node


@pytest.fixture
def second(first, start):
    return start(warehouse=None)


@pytest.fixture
def relay(postgres):
    with Relay(postgres.port) as running:
        yield running


@pytest.fixture
def relayed_url(url, postgres, relay):
    return url.replace(f":{postgres.port}/", f":{relay.port}/")


@pytest.fixture
def files(tmp_path):
    return lambda: sorted(tmp_path.glob("warehouse/[0-9]*/*"))
