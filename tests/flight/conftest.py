"""The real ADBC driver, and pyarrow's Flight client."""

import contextlib
import importlib
import sys

import pytest

from tools.flight import FlightSession
from tools.places import cached_packages
from tools.server import HOST


@pytest.fixture(scope="session")
def dbapi():
    sys.path.append(str(cached_packages("adbc")))
    return importlib.import_module("adbc_driver_flightsql.dbapi")


@pytest.fixture
def adbc(dbapi, server):
    """Opens a connection of the ADBC driver to `server`, as in adbc("ada", "secret")."""
    with contextlib.ExitStack() as opened:

        def connect(user="root", password=""):
            login = {"username": user, "password": password}
            uri = f"grpc://{HOST}:{server.flight_port}"
            return opened.enter_context(dbapi.connect(uri, db_kwargs=login, autocommit=True))

        yield connect


@pytest.fixture
def cursor(adbc):
    with adbc().cursor() as opened:
        yield opened


@pytest.fixture
def session(server):
    with FlightSession(server) as opened:
        yield opened
