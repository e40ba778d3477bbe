"""A small shop, and users to let into it."""

import contextlib

import pytest

from tests.access.shop import SHOP, User


@pytest.fixture
def log_in(server):
    """Opens a connection as a user, as in log_in("clerk", "password")."""
    with contextlib.ExitStack() as opened:
        yield lambda *login, **options: opened.enter_context(User(server, *login, **options))


@pytest.fixture
def root(log_in):
    """Root's connection, once it has made the shop."""
    user = log_in("root")
    user.script(SHOP)
    return user


@pytest.fixture
def user_with(root, log_in):
    """Makes a user, as in user_with("clerk", "SELECT ON shop.orders"), and logs it in."""

    def make(name, *grants):
        root(f"CREATE USER {name}")
        for grant in grants:
            root(f"GRANT {grant} TO {name}")
        return log_in(name)

    return make
