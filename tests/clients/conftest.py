"""What every client finds on the server: a shop, and a user with narrow grants."""

from functools import partial

import pytest

from tools.server import ask

SHOP = [
    "CREATE DATABASE shop",
    "USE shop",
    """CREATE TABLE items (
        id BIGINT NOT NULL, name VARCHAR(30) DEFAULT 'new' COMMENT 'on the label',
        price DECIMAL(9, 2), sold BOOLEAN, seen DATETIME(3), note TEXT
    ) UNIQUE KEY(id) COMMENT 'for sale'""",
    "CREATE INDEX by_name ON items (name) USING INVERTED",
    """INSERT INTO items VALUES (1, 'pen', 1.50, true, '2024-02-29 01:02:03.25', 'né 🙂'),
        (2, 'ink', 12.00, false, NULL, NULL), (3, 'pad', NULL, NULL, '1969-12-31 23:59:59', '')""",
    "CREATE TABLE staff (id INT, name TEXT, wage INT) UNIQUE KEY(id)",
    "INSERT INTO staff VALUES (7, 'Grace', 100)",
    "CREATE TABLE secrets (word TEXT)",
    "CREATE VIEW cheap AS SELECT id, name FROM items WHERE price < 10",
    "CREATE DATABASE vault",
    "CREATE TABLE vault.gold (bars INT)",
    "CREATE USER ada IDENTIFIED BY 'open sesame'",
    "GRANT SELECT_PRIV ON shop.items TO ada",
    "GRANT SELECT_PRIV(name) ON shop.staff TO ada",
]


@pytest.fixture
def shop(query):
    """Fills `server`. The connection of `query` is then in the database."""
    for statement in SHOP:
        query(statement)


@pytest.fixture
def ada():
    """The login of a user who may read `items`, and the column `name` of `staff`."""
    return {"user": "ada", "password": "open sesame"}


@pytest.fixture
def as_ada(server, shop, ada):
    """Like `query`, for that user."""
    with server.connect(database="shop", **ada) as connection:
        yield partial(ask, connection)
