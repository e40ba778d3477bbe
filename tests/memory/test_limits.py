"""What happens at the limits of memory, disk and time, and that the server carries on."""

import re
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pymysql
import pytest

from tests.memory.conftest import ROWS
from tools.server import Server, ask

# It spills for hours.
ENDLESS_SORT = 'SELECT number FROM numbers("number" = "1000000000000") ORDER BY number % 1009, 1'


@pytest.fixture
def spill_dir(tmp_path):
    (tmp_path / "spill").mkdir()
    return tmp_path / "spill"


@pytest.fixture
def server(tmp_path, spill_dir, big):
    flags = ["--memory-limit=96MB", f"--spill-dir={spill_dir}", f"--allow-path={big.parent}"]
    with Server(tmp_path, "--threads=2", *flags) as running:
        yield running


@pytest.fixture
def spill_files(server, spill_dir):
    """Counts the files in the spill folder that the server has open. They have no names."""

    def count():
        descriptors = Path(f"/proc/{server.process.pid}/fd").iterdir()
        return sum(link.resolve().is_relative_to(spill_dir) for link in descriptors)

    return count


def reserves_memory(server):
    (amount,) = re.findall(r"Memory reserved: (.*)", server.mysql("--execute=status").stdout)
    return amount != "0 B"


def run_alone(server, sql):
    with server.connect() as connection:
        return ask(connection, sql)


def test_query_timeout(server, query, spill_files):
    query("SET query_timeout = 1")
    with pytest.raises(pymysql.MySQLError, match=r"3024.*query_timeout of 1 s"):
        query(ENDLESS_SORT)
    assert (spill_files(), reserves_memory(server)) == (0, False)
    assert query("SELECT 1") == [(1,)]


@pytest.mark.parametrize("ending", ["kill", "hang up"])
def test_stopping_a_query_frees_its_memory_and_files(ending, server, spill_files, eventually):
    victim = server.connect()
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(victim.query, ENDLESS_SORT)
        eventually(spill_files)
        assert reserves_memory(server)
        if ending == "kill":
            run_alone(server, f"KILL QUERY {victim.thread_id()}")
        else:
            victim._sock.shutdown(socket.SHUT_RDWR)
        assert isinstance(outcome.exception(), pymysql.MySQLError)
    eventually(lambda: not spill_files() and not reserves_memory(server))


def test_a_full_disk_fails_only_its_query(server, query, spill_dir, spill_files):
    # A limit on the size of files stands in for a full disk, which only root could mount.
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    with pytest.raises(pymysql.MySQLError, match=f"Cannot spill to '{spill_dir}': File too large"):
        query(ENDLESS_SORT)
    assert (spill_files(), reserves_memory(server)) == (0, False)
    assert list(spill_dir.iterdir()) == []
    assert query("SELECT 1") == [(1,)]


def test_what_cannot_fit_names_the_limit(query, big):
    query("SET exec_mem_limit = '64KB'")
    with pytest.raises(pymysql.MySQLError, match=r"1037.*Out of memory.*exec_mem_limit"):
        query(f"SELECT max(name) FROM '{big}'")


def test_many_clients_take_turns(server, big, oracle):
    statements = [
        f"SELECT count(DISTINCT name) FROM '{big}'",
        f"SELECT count(*), max(b.name) FROM '{big}' a JOIN '{big}' b ON a.key = b.id",
        f"SELECT name FROM '{big}' WHERE id = 777777",
        f"SELECT id FROM '{big}' ORDER BY name, id LIMIT 2 OFFSET 500000",
    ]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda sql: run_alone(server, sql), statements * 4))
    assert answers == [oracle(sql) for sql in statements] * 4


def test_a_short_query_passes_the_long_ones_in_line(server, spill_files, eventually, big):
    victims = [server.connect() for _ in range(5)]
    with ThreadPoolExecutor(len(victims)) as pool:
        for victim in victims:
            pool.submit(victim.query, ENDLESS_SORT)
        # Each takes half of what long queries may have, so the other three wait.
        eventually(lambda: spill_files() == 2)
        assert run_alone(server, f"SELECT key FROM '{big}' WHERE id = 1") == [(7919,)]
        assert spill_files() == 2
        for victim in victims:
            run_alone(server, f"KILL {victim.thread_id()}")


def test_time_in_the_queue_counts_towards_the_timeout(server, query, spill_files, eventually):
    victims = [server.connect() for _ in range(2)]
    with ThreadPoolExecutor(len(victims)) as pool:
        for victim in victims:
            pool.submit(victim.query, ENDLESS_SORT)
        eventually(lambda: spill_files() == 2)
        query("SET query_timeout = 1")
        with pytest.raises(pymysql.MySQLError, match=r"3024.*waiting for other queries"):
            query(ENDLESS_SORT)
        for victim in victims:
            run_alone(server, f"KILL {victim.thread_id()}")


def test_clients_that_stop_reading_hold_up_nobody(server, query, big):
    # Far more than the result's queue and the socket take.
    rows = 300_000
    idle = [server.connect().cursor(pymysql.cursors.SSCursor) for _ in range(6)]
    for cursor in idle:
        cursor.execute(f"SELECT name FROM '{big}' WHERE id < {rows}")
    assert query(f"SELECT count(DISTINCT id) FROM '{big}'") == [(ROWS,)]
    assert [len(cursor.fetchall()) for cursor in idle] == [rows] * len(idle)


def test_a_batch_of_wide_strings_need_not_fit(query):
    # A join repeats the one string without copying it. The 4,000 copies would take 400 MB.
    rows = query(
        "SELECT count(DISTINCT number), max(length(text)) FROM (SELECT number, text,"
        ' row_number() OVER (PARTITION BY number) AS place FROM numbers("number" = "4000"),'
        ' (SELECT max(repeat(\'x\', 100000 + number)) AS text FROM numbers("number" = "1")) one'
        ") wide WHERE place = 1"
    )
    assert rows == [(4000, 100_000)]


def test_sleep_ends_with_its_query(server):
    # The client gives up before the sleep would be over.
    with (
        server.connect(init_command="SET query_timeout = 1", read_timeout=50) as connection,
        pytest.raises(pymysql.MySQLError, match="3024"),
    ):
        connection.query("SELECT sleep(60)")
