"""One server for the tests that leave it as they found it, with a new database for each."""

import http.client
import itertools

import pytest

from tools.server import HOST, REPLY_SECONDS, ROOT_LOGIN, Server, ask

NUMBERS = itertools.count()


class Database:
    """A database of its own, with the table t (id, name, n)."""

    def __init__(self, server, folder):
        self.server, self.name = server, f"d{next(NUMBERS)}"
        self.folder = folder / self.name
        self.folder.mkdir()
        self.connection = server.connect(local_infile=True, read_timeout=REPLY_SECONDS)
        self.sql(f"CREATE DATABASE {self.name}")
        self.sql(f"USE {self.name}")
        self.sql("CREATE TABLE t (id INT NOT NULL, name VARCHAR(5), n TINYINT DEFAULT 7)")

    def sql(self, statement):
        return ask(self.connection, statement)

    def rows(self, table="t"):
        return self.sql(f"SELECT * FROM {table} ORDER BY 1")

    def file(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def load(self, body, table="t", **headers):
        """By Stream Load, with commas between fields."""
        body = body.encode() if isinstance(body, str) else body
        headers = {"column_separator": ",", **headers}
        return self.server.stream_load(f"{self.name}/{table}", body, **headers)

    def loaded(self, body, table="t", **headers):
        """The table's rows after a load that must succeed."""
        reply = self.load(body, table, **headers)
        assert (reply["Status"], reply["Message"]) == ("Success", "OK")
        return self.rows(table)

    def begin(self, start, **headers):
        """Sends the first chunk of a load into t, and returns the open connection."""
        connection = http.client.HTTPConnection(HOST, self.server.http_port, timeout=REPLY_SECONDS)
        connection.putrequest("PUT", f"/api/{self.name}/t/_stream_load")
        for name, value in {"Authorization": ROOT_LOGIN, **headers}.items():
            connection.putheader(name, value)
        connection.endheaders(start)
        return connection

    def log(self, reply):
        """The lines at a reply's ErrorURL."""
        origin = f"http://{HOST}:{self.server.http_port}"
        assert reply["ErrorURL"].startswith(origin)
        page = self.server.http("GET", reply["ErrorURL"].removeprefix(origin))
        assert page.headers["Content-Type"].startswith("text/plain")
        return page.body.decode().splitlines()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loads")
    with Server(folder, "--threads=3") as running:
        yield running, folder
    assert "Internal error" not in running.log.read_text()


@pytest.fixture
def db(shared_server):
    database = Database(*shared_server)
    yield database
    database.connection.close()


@pytest.fixture
def db_in():
    """Makes such a database in another server."""
    return Database
