"""Queries on real clusters. tests/cluster has how their nodes join and leave."""

import pytest

from tests.cluster.conftest import start_cluster  # noqa: F401
from tools.cluster import Cluster
from tools.places import cache_folder


@pytest.fixture(scope="session")
def shared_cluster(postgres, tmp_path_factory):
    """A frontend and three backends, which share the tests' folders and the cache."""
    folders = [tmp_path_factory.getbasetemp(), cache_folder()]
    flags = ["--threads=2", *(f"--shared-path={folder}" for folder in folders)]
    roles = ["frontend", "backend", "backend", "backend"]
    folder = tmp_path_factory.mktemp("cluster")
    with Cluster(folder, roles, flags, postgres=postgres) as running:
        yield running


@pytest.fixture
def connection(shared_cluster):
    """To that cluster, in a new database, with exchanges forced."""
    with shared_cluster.frontend.connect(read_timeout=120) as opened:
        cursor = opened.cursor()
        cursor.execute("CREATE DATABASE db")
        cursor.execute("USE db")
        cursor.execute("SET enable_force_exchange = true")
        yield opened
    shared_cluster.frontend.query("DROP DATABASE db FORCE")
    shared_cluster.frontend.query("DROP CATALOG IF EXISTS lake")
