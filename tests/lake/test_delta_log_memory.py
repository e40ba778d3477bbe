"""Replaying a Delta log reserves memory for the files that are live, not for all there were."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LIMIT_MB = 32


@pytest.fixture
def read_after_churn(tarn, tmp_path):
    """Reads a table whose log has added more than the limit of statistics, for other files."""

    def run(removes):
        log = tmp_path / "table" / "_delta_log"
        log.mkdir(parents=True)
        data = log.parent / "live.parquet"
        pq.write_table(pa.table({"id": [7]}), data)
        field = {"name": "id", "type": "long", "nullable": True, "metadata": {}}
        schema = json.dumps({"type": "struct", "fields": [field]})
        commits = [
            [
                {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}},
                {"metaData": {"id": "a", "schemaString": schema, "partitionColumns": []}},
                {"add": {"path": data.name, "size": data.stat().st_size}},
            ]
        ]
        stats = '{"numRecords": 1}'.ljust(1 << 20)
        for number in range(LIMIT_MB + 8):
            commits.append([{"add": {"path": f"{number}.parquet", "size": 9, "stats": stats}}])
            if removes:
                commits.append([{"remove": {"path": f"{number}.parquet"}}])
        for version, actions in enumerate(commits):
            (log / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)))
        limit = f"--memory-limit={LIMIT_MB}MB"
        return tarn("sql", limit, "--format=csv", "-e", f"SELECT id FROM '{log.parent}'")

    return run


def test_removed_files_give_their_memory_back(read_after_churn):
    done = read_after_churn(removes=True)
    assert (done.stderr, done.stdout.split()) == ("", ["id", "7"])


def test_live_files_count_against_the_limit(read_after_churn):
    assert "Out of memory" in read_after_churn(removes=False).stderr
