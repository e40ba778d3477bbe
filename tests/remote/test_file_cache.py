"""The disk cache, through restarts, damage and replaced files."""

import contextlib
import random

import pytest

from tools.server import Server

PLAIN = {"compression": "none", "use_dictionary": False}
MEGABYTE = 1 << 20


def write_values(bucket, seed):
    """Writes 4 MB, of the same size for every seed, and returns their sum."""
    rng = random.Random(seed)
    values = [rng.getrandbits(40) for _ in range(MEGABYTE // 2)]
    bucket.write("t.parquet", {"x": values}, row_group_size=100_000, **PLAIN)
    return sum(values)


@pytest.fixture
def start(bucket, tmp_path, counter):
    """Starts a server, and gives a function that sums the table. It ends with kill -9."""

    @contextlib.contextmanager
    def running(*flags):
        server = Server(tmp_path, *flags)
        cursor = server.connect().cursor()
        cursor.execute("SET enable_page_cache = false, enable_file_cache = true")

        def scan(explain=""):
            """The sum, or the counter that is named; and the number of reads from the store."""
            bucket.proxy.requests.clear()
            sql = f"SELECT sum(x) FROM {bucket.table('t.parquet')}"
            cursor.execute(f"EXPLAIN ANALYZE {sql}" if explain else sql)
            rows = cursor.fetchall()
            reads = sum(request.is_ranged for request in bucket.proxy.requests)
            return (counter(rows, explain) if explain else rows[0][0]), reads

        try:
            yield scan
        finally:
            server.kill()

    return running


def test_it_outlives_a_killed_server_and_never_serves_a_replaced_file(bucket, start):
    total = write_values(bucket, 1)
    with start("--data-dir=state") as scan:
        assert scan()[0] == total
        hits, reads = scan("file cache hits")
        assert (hits >= 4 * MEGABYTE // 65536, reads) == (True, 0)
    with start("--data-dir=state") as scan:
        assert scan() == (total, 0)
        total = write_values(bucket, 2)
        assert scan()[0] == total
        assert scan() == (total, 0)


def test_without_a_folder_it_lasts_as_long_as_the_process(bucket, start):
    total = write_values(bucket, 1)
    for _ in range(2):
        with start() as scan:
            assert scan()[1] > 0
            assert scan() == (total, 0)


def test_it_keeps_to_its_size(bucket, start, tmp_path):
    total = write_values(bucket, 1)
    for megabytes in (3, 2):
        with start("--file-cache-dir=cache", f"--file-cache-size={megabytes}MB") as scan:
            assert [scan()[0], scan()[0]] == [total, total]
            assert scan("file cache misses")[0] > 0
        used = sum(path.stat().st_blocks * 512 for path in (tmp_path / "cache").iterdir())
        assert (megabytes - 1) * MEGABYTE < used <= megabytes * MEGABYTE


def test_damaged_blocks_are_fetched_again(bucket, start, tmp_path):
    total = write_values(bucket, 1)
    with start("--file-cache-dir=cache", "--file-cache-size=32MB") as scan:
        scan()
        (path,) = (tmp_path / "cache").iterdir()
        rng = random.Random(1)
        with path.open("r+b") as file:
            for _ in range(300):
                file.seek(rng.randrange(path.stat().st_size))
                file.write(rng.randbytes(1))
        result, reads = scan()
        assert (result, reads > 0) == (total, True)
        assert scan() == (total, 0)
        path.write_bytes(b"")
        assert scan()[0] == total


def test_it_is_off_by_default(bucket, query):
    bucket.write("t.parquet", {"x": [1]})
    for _ in range(2):
        bucket.proxy.requests.clear()
        assert query(f"SELECT x FROM {bucket.table('t.parquet')}") == [(1,)]
        assert any(request.is_ranged for request in bucket.proxy.requests)
