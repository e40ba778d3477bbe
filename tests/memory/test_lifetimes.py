"""Rows that wait in an export's queue keep alive what they point into. It takes ASan to be sure."""

import pyarrow.parquet as pq


def test_the_keys_of_many_groups_outlast_their_aggregation(query, tmp_path):
    text, groups = "too long to be inline", 300_000
    query(
        f"SELECT concat('{text}', number) AS t FROM numbers('number' = '{groups}') GROUP BY 1"
        f" INTO OUTFILE '{tmp_path}/out/' FORMAT AS PARQUET"
    )
    written = pq.read_table(tmp_path / "out")["t"].to_pylist()
    assert sorted(written) == sorted(f"{text}{number}" for number in range(groups))
