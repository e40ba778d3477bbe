"""The .test files give their rows on three backends, with exchanges forced."""

import re
from dataclasses import replace

import pytest

from tests.sql.test_sql import FILES, run_file
from tools import sql_test
from tools.places import CORPUS

FORCED = {"enable_force_exchange": "true"}
BROADCAST = {**FORCED, "join_distribution": "broadcast"}
SHUFFLE = {**FORCED, "join_distribution": "shuffle"}
STRAINED = {**SHUFFLE, "batch_size": sql_test.TINY_BATCH_ROWS, sql_test.FORCE_SPILL: "true"}


class ClusterRunner(sql_test.Runner):
    def variations_for(self, record):
        if record.rows is None:
            moves_rows = re.match(
                r"(?i)SELECT|WITH|INSERT|UPDATE|DELETE|CREATE TABLE.* SELECT", record.sql
            )
            return [FORCED if moves_rows else {}]
        return [{}] if "once" in record.flags else [FORCED, BROADCAST, SHUFFLE, STRAINED]

    def run(self, record):
        # On one node, a few rows keep their order even without being asked to.
        is_ordered = "ORDER BY" in record.sql.upper()
        super().run(record if is_ordered else replace(record, flags=record.flags | {"rowsort"}))


@pytest.mark.parametrize("name", FILES)
def test_file(name, start_cluster, tmp_path, request):
    folders = [tmp_path, CORPUS] if CORPUS.is_dir() else [tmp_path]
    flags = [f"--shared-path={folder}" for folder in folders]
    frontend = start_cluster("all", "backend", "backend", flags=flags).frontend
    run_file(name, frontend, ClusterRunner, request)
