"""The page cache serves a second read, and never an old or a converted value."""

from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq


def counters(query, sql):
    return " ".join(line for (line,) in query(f"EXPLAIN ANALYZE {sql}"))


def test_a_second_scan_reads_nothing(query, tmp_path):
    pq.write_table(pa.table({"n": range(100_000)}), tmp_path / "t.parquet")
    sql = "SELECT sum(n) FROM 't.parquet'"
    assert "bytes read" in counters(query, sql)
    assert "bytes read" not in counters(query, sql)
    assert query(sql) == [(99_999 * 100_000 // 2,)]
    query("SET enable_page_cache = false")
    assert "bytes read" in counters(query, sql)


def test_preparing_large_pages_takes_little_of_a_querys_memory(query, tmp_path):
    rows, names = 1_000_000, [f"c{i}" for i in range(20)]
    values = pa.array([0, 1, 1, None] * (rows // 4), pa.int32())
    table = pa.table(dict.fromkeys(names, values))
    pq.write_table(table, tmp_path / "t.parquet", max_rows_per_page=rows)
    query("SET exec_mem_limit = '32MB'")
    sums = ", ".join(f"sum({name})" for name in names)
    assert query(f"SELECT {sums} FROM 't.parquet'") == [(rows // 2,) * len(names)]


def test_a_replaced_file_is_read_anew(query, tmp_path):
    for value in (1, 2):
        pq.write_table(pa.table({"n": [value]}), tmp_path / "t.parquet")
        assert query("SELECT sum(n) FROM 't.parquet'") == [(value,)]


def test_it_holds_instants_before_their_zone(query, tmp_path):
    pq.write_table(pa.table({"t": [datetime(2024, 1, 1, tzinfo=UTC)]}), tmp_path / "t.parquet")
    for hours in (0, 8):
        query(f"SET time_zone = '+0{hours}:00'")
        assert query("SELECT hour(t) FROM 't.parquet'") == [(hours,)]
