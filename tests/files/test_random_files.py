"""Seeded random Parquet files from two writers, read whole and through filters."""

import random
import re
from datetime import datetime, time, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.files.random_filters import check_nested_rows, check_random_filters
from tests.files.random_tables import (
    FLAT_TYPES,
    assert_rows_equal,
    random_nested_array,
    random_nested_type,
    random_table,
)
from tools.offline_duckdb import connect_duckdb


def encodings_of(kind):
    if pa.types.is_boolean(kind):
        return ["PLAIN", "RLE"]
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return ["PLAIN", "BYTE_STREAM_SPLIT"]
    if pa.types.is_fixed_size_binary(kind):
        return ["PLAIN", "BYTE_STREAM_SPLIT", "DELTA_BYTE_ARRAY"]
    if kind in (pa.string(), pa.binary()):
        return ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]
    return ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"]


def write_with_pyarrow(rng, table, path):
    options = {
        "compression": rng.choice(["none", "snappy", "snappy", "zstd", "gzip", "brotli", "lz4"]),
        "data_page_version": rng.choice(["1.0", "2.0"]),
        "data_page_size": rng.choice([1, 300, 5000, 1 << 20]),
        "write_batch_size": rng.choice([7, 100, 1024]),
        "row_group_size": rng.choice([97, 1000, 1 << 20]),
        "store_decimal_as_integer": rng.random() < 0.5,
        "write_statistics": rng.random() < 0.9,
        "write_page_index": rng.random() < 0.6,
        "write_page_checksum": rng.random() < 0.5,
    }
    if rng.random() < 0.5:
        plain = [f for f in table.schema if not pa.types.is_nested(f.type) and f.type != pa.bool_()]
        options["bloom_filter_options"] = {field.name: {"ndv": 1000} for field in plain}
    if rng.random() < 0.5:
        # A small limit makes the writer give up on its dictionary in mid-chunk.
        options["dictionary_pagesize_limit"] = rng.choice([200, 1 << 20])
        options["use_deprecated_int96_timestamps"] = rng.random() < 0.3
    else:
        options["use_dictionary"] = False
        flat = [field for field in table.schema if not pa.types.is_nested(field.type)]
        options["column_encoding"] = {f.name: rng.choice(encodings_of(f.type)) for f in flat}
    pq.write_table(table, path, **options)


def write_with_duckdb(rng, table, path):
    options = [
        f"COMPRESSION {rng.choice(['uncompressed', 'snappy', 'zstd', 'gzip', 'lz4_raw'])}",
        f"PARQUET_VERSION {rng.choice(['V1', 'V2'])}",
        f"ROW_GROUP_SIZE {rng.choice([2048, 100000])}",
    ]
    with connect_duckdb() as peer:
        peer.register("source", table)
        peer.execute(f"COPY source TO '{path}' (FORMAT parquet, {', '.join(options)})")


@pytest.mark.parametrize(
    ("write", "seed"),
    [(write_with_pyarrow, seed) for seed in range(24)]
    + [(write_with_duckdb, seed) for seed in range(8)],
)
def test_every_value_and_filter(write, seed, query, tmp_path):
    rng = random.Random(f"{write.__name__} {seed}")
    rows = rng.choice([1, 65, 1500, 1500, 5000])
    write(rng, random_table(rng, rng.sample(FLAT_TYPES, 12), rows), tmp_path / "t.parquet")
    table = pq.read_table(tmp_path / "t.parquet")
    for cached in (False, True):
        query(f"SET enable_page_cache = {cached}")
        assert_rows_equal(query("SELECT * FROM 't.parquet' ORDER BY id"), table)

    check_random_filters(rng, query, "t.parquet", table)


@pytest.mark.parametrize(
    ("write", "seed"),
    [(write_with_pyarrow, seed) for seed in range(16)]
    + [(write_with_duckdb, seed) for seed in range(4)],
)
def test_nested_values(write, seed, query, exported, tmp_path):
    rng = random.Random(f"nested {write.__name__} {seed}")
    kinds = [random_nested_type(rng) for _ in range(5)]
    table = random_table(rng, kinds, 400, random_nested_array)
    write(rng, table, tmp_path / "t.parquet")
    check_nested_rows(rng, query, exported, "t.parquet", table, middle=250)


def test_nested_values_reach_a_client_as_text(query, tmp_path):
    kinds = {
        "a": pa.list_(pa.list_(pa.int32())),
        "m": pa.map_(pa.string(), pa.int64()),
        "s": pa.struct({"x": pa.int8(), "y": pa.list_(pa.string())}),
    }
    values = {
        "a": [[[1, None], [], None], None],
        "m": [[], [("k", 1), ("j", None)]],
        "s": [{"x": None, "y": ["z"]}, None],
    }
    pq.write_table(pa.table(values, pa.schema(kinds)), tmp_path / "t.parquet")
    assert [row[1] for row in query("DESC 't.parquet'")] == [
        "array<array<int>>",
        "map<text,bigint>",
        "struct<x:tinyint,y:array<text>>",
    ]
    assert query("SELECT * FROM 't.parquet'") == [
        ("[[1, null], [], null]", "{}", '{"x":null, "y":["z"]}'),
        (None, '{"k":1, "j":null}', None),
    ]


def test_times_of_day(query, tmp_path):
    last = time(23, 59, 59, 999000)
    kinds = [pa.time32("ms"), pa.time64("us"), pa.time64("ns")]
    columns = {kind.unit: pa.array([time(), None, last], kind) for kind in kinds}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    expected = [timedelta(), None, timedelta(days=1, milliseconds=-1)]
    assert query("SELECT * FROM 't.parquet'") == [(value,) * 3 for value in expected]
    assert query("SELECT count(*) FROM 't.parquet' WHERE ms > '12:00:00' AND us = ns") == [(1,)]


def test_one_large_row_group_is_shared_among_workers(query, tmp_path):
    rows = 400_000
    table = pa.table(
        {"n": range(rows), "s": [None if n % 3 else f"{n % 1000}" for n in range(rows)]}
    )
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=rows, data_page_size=10_000)
    query("SET parallel_pipeline_task_num = 2")
    assert query("SELECT count(*), sum(n), count(s) FROM 't.parquet'") == [
        (rows, rows * (rows - 1) // 2, (rows + 2) // 3)
    ]
    assert query("SELECT n FROM 't.parquet' WHERE s = '999' ORDER BY n") == [
        (n,) for n in range(999, rows, 3000)
    ]


@pytest.mark.parametrize("batch_size", [1, 33, 1000])
def test_rows_that_pass_in_bursts_all_arrive(batch_size, query, tmp_path):
    """A scan reads further ahead while nothing passes, and then finds more than a batch."""
    passes = [row % 12_000 >= 7000 for row in range(36_000)]
    table = pa.table({"id": range(len(passes)), "passes": passes})
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=20_000)
    query(f"SET batch_size = {batch_size}")
    assert query("SELECT id FROM 't.parquet' WHERE passes ORDER BY id") == [
        (row,) for row, kept in enumerate(passes) if kept
    ]


@pytest.mark.parametrize(("pruning", "groups_read"), [(True, 1), (False, 10)])
def test_statistics_prune_row_groups(pruning, groups_read, query, tmp_path):
    pq.write_table(pa.table({"n": range(1000)}), tmp_path / "t.parquet", row_group_size=100)
    query(f"SET enable_statistics_pruning = {pruning}")
    profile = query("EXPLAIN ANALYZE SELECT * FROM 't.parquet' WHERE n BETWEEN 310 AND 320")
    assert re.search(rf"row groups read {groups_read}\b", str(profile))


@pytest.mark.parametrize("pruning", [True, False])
def test_instants_read_in_the_sessions_zone(pruning, query, tmp_path):
    # New York's clocks went from 02:00 back to 01:00 at 06:00 UTC on that day.
    instants = [datetime(2024, 11, 3, 5, 50), datetime(2024, 11, 3, 6, 10)]
    columns = {
        "instant": pa.array(instants, pa.timestamp("us", tz="UTC")),
        "wall": pa.array(instants, pa.timestamp("us")),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    query(f"SET time_zone = 'America/New_York', enable_statistics_pruning = {pruning}")
    assert query("SELECT * FROM 't.parquet' WHERE instant < '2024-11-03 01:30:00'") == [
        (datetime(2024, 11, 3, 1, 10), instants[1])
    ]
    assert query("SELECT * FROM 't.parquet' WHERE instant > '2024-11-03 01:30:00'") == [
        (datetime(2024, 11, 3, 1, 50), instants[0])
    ]
