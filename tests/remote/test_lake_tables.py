"""Lake tables that were copied to a bucket give the rows that they give locally."""

import pytest

from tests.lake.conftest import server, without_java  # noqa: F401


@pytest.mark.parametrize(
    "name",
    [
        "iceberg/impala/v2_delete_pos_and_multi_eq_ids",
        "iceberg/impala/v3_deletion_vectors",
        "iceberg/impala/mixed_file_format_test",
        "delta/dv-partitioned-with-checkpoint",
        "delta/v2-checkpoint-json",
        "paimon/parquet/pk_09",
        "paimon/orc/pk_table_partial_update",
        "paimon/orc/append_with_empty_partition",
        "hudi/mor_avro/v8_trips_8i3u1d",
        "hudi/mor_parquet/v6_nonpartitioned",
    ],
)
def test_a_copied_table(name, unpack, bucket, query):
    folder = unpack(name)
    for path in folder.rglob("*"):
        if path.is_file():
            bucket.put(f"d/t/{path.relative_to(folder)}", path.read_bytes())
    expected = sorted(query(f"SELECT * FROM '{folder}'"), key=repr)
    assert expected
    catalog = bucket.properties({"type": "files", "warehouse": bucket.url()})
    query(f"CREATE CATALOG c PROPERTIES ({catalog})")
    function = bucket.table("d/t", {"format": "auto"})
    for source in [function, function, "c.d.t", "c.d.t"]:
        assert sorted(query(f"SELECT * FROM {source}"), key=repr) == expected
        assert query(f"SELECT count(*) FROM {source}") == [(len(expected),)]
