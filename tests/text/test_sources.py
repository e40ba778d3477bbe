"""Compressed files, several files as one table, and files that are not in memory."""

import bz2
import gzip
import os
import re
import zlib
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

CODECS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "zstd": zstandard.compress,
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
    "deflate": zlib.compress,
}
COUNT = 30_000
TOTALS = [(COUNT, COUNT * (COUNT - 1) // 2, COUNT * len("é\nx".encode()))]
SUMS = "count(*), sum(n), sum(length(s))"
TEXTS = {
    "csv": "n,s\n" + "".join(f'{n},"é\nx"\n' for n in range(COUNT)),
    "json": "".join(f'{{"n": {n}, "s": "é\\nx"}}\n' for n in range(COUNT)),
}


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("codec", CODECS)
def test_compressed_members_are_one_text(codec, kind, files):
    text = TEXTS[kind].encode()
    packed = b"".join(map(CODECS[codec], [text[:1001], b"", text[1001:]]))
    files.write(f"t.{kind}.{codec}", packed)
    files.write("bare", packed)
    assert files.rows(f"t.{kind}.{codec}", SUMS) == TOTALS
    files.run("SET batch_size = 3")
    assert files.rows("bare", SUMS, compress_type=codec.upper()) == TOTALS


@pytest.mark.parametrize("codec", CODECS)
def test_a_damaged_stream_is_an_error(codec, files):
    packed = CODECS[codec](TEXTS["csv"].encode())
    for content, cause in [
        (packed[:-1], "truncated"),
        (packed[: len(packed) // 2], "truncated"),
        (packed + b"more than padding", "corrupt"),
    ]:
        files.write(f"t.csv.{codec}", content)
        assert re.search(f"{codec}': its .* data is {cause}", files.error(f"t.csv.{codec}", SUMS))


@pytest.mark.parametrize("encoding", ["utf-16be", "gb18030"])
def test_a_character_may_lie_across_two_pieces(encoding, files):
    files.write("t.csv", TEXTS["csv"].encode(encoding))
    files.run("SET batch_size = 5")
    assert files.rows("t.csv", SUMS, encoding=encoding) == TOTALS


def test_files_merge_by_name_and_their_types_widen(files):
    files.write("d/0.csv", "")
    files.write("d/1.csv", "id,x,code,at,late\n1,1,1.50,2024-01-01,\n")
    files.write(
        "d/2.csv.gz", gzip.compress(b"AT;code;ID;x;late;more\n2024-01-02 03:04;a;2;0,5;7;y")
    )
    assert files.rows("d", "*", "ORDER BY id") == [
        (1, 1.0, "1.50", datetime(2024, 1, 1), None, None),
        (2, 0.5, "a", datetime(2024, 1, 2, 3, 4), 7, "y"),
    ]


def test_partition_folders_are_columns_and_are_pruned(files):
    for year in range(2020, 2026):
        files.write(f"d/year={year}/part-0", f"n,m\n{year - 2020},0\n")
    assert files.rows("d", "*", "WHERE year > 2023 AND n < 5") == [(4, 0, 2024)]
    assert files.rows("d", "max(year)", format="auto") == [(2025,)]
    assert files.rows("d", "max(year)", format="csv", path_partition_keys="year") == [("2025",)]
    plan = files.run(f"EXPLAIN ANALYZE SELECT n FROM {files.source('d')} WHERE year > 2023")
    assert re.search(r"files pruned by partition\D+4\b", str(plan))


@pytest.mark.parametrize(
    ("suffix", "holding", "lacking"),
    [("csv", "n,day\n10,1\n", "n\n20\n"), ("json", '{"n": 10, "day": 1}', '{"n": 20}')],
)
def test_a_folder_gives_the_column_that_only_other_files_hold(files, suffix, holding, lacking):
    files.write(f"d/day=1/0.{suffix}", holding)
    files.write(f"d/day=2/0.{suffix}", lacking)
    assert files.rows("d", "*", "ORDER BY n") == [(10, 1), (20, 2)]


def test_content_tells_where_a_name_does_not(files):
    files.write("lines", ' [ {"n": 1} ]')
    files.write("T.TXT", "[n]\n1\n")
    pq.write_table(pa.table({"n": [1]}), files.folder / "columnar.csv")
    for name in ["lines", "T.TXT", "columnar.csv"]:
        assert files.rows(name) == [(1,)]


def test_a_changed_file_is_described_anew(files):
    for text, rows in [("a\n1\n", [(1,)]), ("a,b\nx,2\n", [("x", 2)])]:
        files.write("t.csv", text)
        assert files.rows("t.csv") == rows


def test_rows_are_estimated_from_the_sample(files):
    files.write("t.csv", "n\n" + "1234567\n" * 100_000)
    plan = files.run(f"EXPLAIN SELECT n FROM {files.source('t.csv', sample_bytes=1)}")
    estimate = re.search(r"\(estimated ([\d,]+)", str(plan))[1]
    assert int(estimate.replace(",", "")) == pytest.approx(100_000, rel=0.01)


def test_what_is_not_in_memory_is_fetched_ahead(files):
    files.write("t.csv", TEXTS["csv"])
    files.run("SET batch_size = 16")
    source = files.source("t.csv")
    files.run(f"DESC {source}")

    def evict():
        with (files.folder / "t.csv").open() as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    evict()
    if "pieces fetched" not in str(files.run(f"EXPLAIN ANALYZE SELECT {SUMS} FROM {source}")):
        pytest.skip("this file system keeps files in memory")
    evict()
    assert files.rows("t.csv", SUMS) == TOTALS
    evict()
    assert len(files.rows("t.csv", "n", "LIMIT 3")) == 3


def test_a_catalog_shows_text_files_as_tables(files):
    files.write("shop/orders.csv", "n\n1\n")
    files.write("shop/events.jsonl.gz", gzip.compress(b'{"n": 2}'))
    files.write("shop/notes.txt", "n\n3\n")
    files.run(f"CREATE CATALOG texts PROPERTIES ('type'='files', 'warehouse'={files.source('')})")
    assert files.run("SHOW TABLES FROM texts.shop") == [("events",), ("orders",)]
    assert files.run("SELECT * FROM texts.shop.orders, texts.shop.events") == [(1, 2)]
    files.write("office/People.CSV", "n\n4\n")
    files.write("office/Rooms.TSV.gz", gzip.compress(b"n\n5\n"))
    assert files.run("SHOW TABLES FROM texts.office") == [("People",), ("Rooms",)]
    assert files.run("SELECT * FROM texts.office.People, texts.office.Rooms") == [(4, 5)]


@pytest.mark.parametrize("compression", ["plain", "gz", "bz2", "zstd", "lz4frame"])
def test_an_export_reads_back(compression, files):
    select = (
        """SELECT 1 AS n, 'a\\t"b"\\n' AS s UNION ALL SELECT 2, '\\\\N' UNION ALL SELECT 3, NULL"""
    )
    files.run(
        f"{select} INTO OUTFILE '{files.folder}/out/' FORMAT AS CSV_WITH_NAMES"
        f" PROPERTIES ('compress_type' = '{compression}')"
    )
    assert files.rows("out", "*", "ORDER BY n") == [(1, 'a\t"b"\n'), (2, "\\N"), (3, None)]
