"""A server that keeps an audit log, and clients of its HTTP port."""

import json
from urllib.parse import urlencode

import pytest

from tools.server import Server, login_of


class Client:
    """Sends one user's requests."""

    def __init__(self, server, user="root", password=""):
        self.server = server
        self.login = login_of(user, password)

    def http(self, method, path, body=None, headers=None):
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        return self.server.http(method, path, body, self.login | (headers or {}))

    def query(self, sql, **parameters):
        return self.http("POST", f"/api/query?{urlencode(parameters)}", sql)

    def run(self, sql, **parameters):
        """The last result of a script that must succeed."""
        reply = self.query(sql, **parameters).json()
        assert reply["code"] == 0, reply["msg"]
        return reply["results"][-1]

    def data(self, path):
        reply = self.http("GET", path).json()
        assert reply["code"] == 0, reply["msg"]
        return reply["data"]

    def running(self):
        return [entry for entry in self.data("/api/statements") if entry["state"] == "running"]


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, "--data-dir=state") as running:
        yield running
    assert "Internal error" not in running.log.read_text()


@pytest.fixture
def client_of():
    return Client


@pytest.fixture
def root(server):
    """Root's client, once it has made shop.items."""
    client = Client(server)
    client.run(
        "CREATE DATABASE shop; CREATE TABLE shop.items (id INT, name VARCHAR(9)) UNIQUE KEY (id);"
        "INSERT INTO shop.items VALUES (1, 'pen'), (2, 'ink')"
    )
    return client


@pytest.fixture
def clerk(server, root):
    """The client of a user who has no privileges."""
    root.run("CREATE USER clerk IDENTIFIED BY 'sesame'")
    return Client(server, "clerk", "sesame")
