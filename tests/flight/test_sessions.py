"""Logins, tickets, streams and their ends."""

import base64
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc
import pymysql
import pytest
from pyarrow import flight

from tests.sql_text import numbers
from tools.cluster import Cluster
from tools.flight import FlightSession, command, dial, message
from tools.server import Server


def select_numbers(count):
    return f"SELECT number FROM {numbers(count)}"


ENDLESS_ROWS = select_numbers(10**15)


def total(reader):
    return pc.sum(reader.read_all()["number"]).as_py()


def is_refused(call):
    try:
        call()
    except (flight.FlightUnauthenticatedError, flight.FlightUnavailableError, pymysql.Error):
        return True
    return False


def other_sessions(server):
    return int(server.mysql(script="status\n").stdout.partition("Threads: ")[2].split()[0]) - 1


def test_a_login_needs_the_password_and_a_call_needs_the_token(server, query, adbc):
    query("CREATE USER ada IDENTIFIED BY 'sé:same'")
    with adbc("ada", "sé:same").cursor() as cursor:
        assert cursor.execute("SELECT user()").fetchall() == [("'ada'@'127.0.0.1'",)]
    for user, password in [("ada", ""), ("ada", "guess"), ("nobody", "guess")]:
        with pytest.raises(flight.FlightUnauthenticatedError, match=f"1045.*user '{user}'"):
            FlightSession(server, user, password)
    info = flight.FlightDescriptor.for_command(command("CommandGetSqlInfo"))
    with dial(server) as client:
        for header in (None, b"Bearer ", b"Bearer " + b"0" * 64, b"Basic ***", b"root"):
            options = flight.FlightCallOptions(headers=[(b"authorization", header)] * bool(header))
            with pytest.raises(flight.FlightUnauthenticatedError, match="Log in"):
                client.get_flight_info(info, options)


def test_a_token_opens_no_connection_after_a_new_password(server, query, eventually):
    query("CREATE USER clerk IDENTIFIED BY 'old'")
    session = FlightSession(server, "clerk", "old")
    query("SET PASSWORD FOR clerk = 'new'")

    def is_refused():
        session.client.close()
        time.sleep(0.2)
        session.client = dial(server)
        try:
            session.query("SELECT 1")
        except flight.FlightUnauthenticatedError as error:
            return "password has changed" in str(error)

    eventually(is_refused)


def test_a_client_that_sends_its_password_with_each_call_has_one_session(session):
    header = (b"authorization", b"Basic " + base64.b64encode(b"root:"))
    session.options = flight.FlightCallOptions(headers=[header])
    session.query("SET @kept = 7")
    assert session.rows("SELECT @kept") == [(7,)]


def test_a_ticket_and_a_handle_are_good_only_in_their_session(server, session):
    info = session.start("SELECT 1 AS one")
    prepare = command("ActionCreatePreparedStatementRequest", "SELECT 2 AS two")
    # The handle is the result's first field, of 32 bytes, after the name of its type.
    handle = session.act("CreatePreparedStatement", prepare).partition(b"\x0a\x20")[2][:32]
    with FlightSession(server) as other:
        with pytest.raises(KeyError, match="no result for the ticket"):
            other.fetch(info).read_all()
        with pytest.raises(KeyError, match="no prepared statement"):
            other.ask("CommandPreparedStatementQuery", handle)
        # The token counts, and not the connection.
        other.options = session.options
        assert other.fetch(info).read_all().to_pylist() == [{"one": 1}]
        with pytest.raises(KeyError, match="good once"):
            session.fetch(info).read_all()
        prepared = session.ask("CommandPreparedStatementQuery", handle)
        assert session.fetch(prepared).read_all().to_pylist() == [{"two": 2}]
    # Leaving the block has closed that token's session.
    with pytest.raises(flight.FlightUnauthenticatedError, match="Log in again"):
        session.query("SELECT 1")


def test_a_later_statement_keeps_a_small_result_and_fails_a_large_one(session):
    waiting = session.start(select_numbers(1_000_000))
    begun = session.fetch(session.start(select_numbers(2_000_000)))
    large = session.fetch(session.start(ENDLESS_ROWS))
    assert session.rows("SELECT 1") == [(1,)]
    assert total(begun) == sum(range(2_000_000))
    assert total(session.fetch(waiting)) == sum(range(1_000_000))
    with pytest.raises(pa.ArrowInvalid, match="Another statement began .* 16"):
        large.read_all()


def test_threads_may_share_a_session(session):
    def run(count):
        return total(session.fetch(session.start(select_numbers(count))))

    counts = range(1, 100_000, 499)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, counts)) == [count * (count - 1) // 2 for count in counts]


def test_a_slow_reader_holds_back_its_query_until_it_is_hung_up_on(
    server, session, eventually, is_computing
):
    reader = session.fetch(session.start(ENDLESS_ROWS))
    eventually(lambda: not is_computing(server.process))
    # Far more than all the buffers on the way hold, so the query must have woken again.
    rows = 0
    while rows < 20_000_000:
        rows += reader.read_chunk().data.num_rows
    reader.cancel()

    patience = 3
    session.query(f"SET net_write_timeout = {patience}")
    session.query(f"SET wait_timeout = {patience}")
    may_end_at = time.monotonic() + patience
    stalled = session.fetch(session.start(ENDLESS_ROWS))
    assert other_sessions(server) == 1 or time.monotonic() >= may_end_at
    eventually(lambda: other_sessions(server) == 0)
    with pytest.raises(flight.FlightUnavailableError):
        stalled.read_all()


def test_a_query_stops_when_its_call_or_its_flight_is_cancelled(
    server, cursor, session, endless_query, eventually, is_computing
):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(cursor.execute, endless_query)
        eventually(lambda: is_computing(server.process))
        cursor.adbc_cancel()
        assert running.exception().status_code.name == "CANCELLED"
    eventually(lambda: not is_computing(server.process))
    assert cursor.execute("SELECT 1").fetchall() == [(1,)]

    info = session.start(f"{ENDLESS_ROWS} WHERE number % 100000000000000 < 50000")
    reader = session.fetch(info)
    cancelled = 1
    assert session.act("CancelFlightInfo", message(info.serialize())) == message(cancelled)
    with pytest.raises(flight.FlightCancelledError, match="client cancelled"):
        # Not read_all(), which takes any cancellation for a Ctrl-C.
        list(reader)
    eventually(lambda: not is_computing(server.process))


def test_kill_reaches_a_session(server, session, query, endless_query, eventually, is_computing):
    ((session_id,),) = session.rows("SELECT connection_id()")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(session.start, endless_query)
        eventually(lambda: is_computing(server.process))
        query(f"KILL QUERY {session_id}")
        assert "ERROR 1317" in str(running.exception())
    query(f"KILL {session_id}")
    with pytest.raises(flight.FlightUnauthenticatedError, match="killed"):
        session.query("SELECT 1")
    eventually(lambda: other_sessions(server) == 1)


def test_a_session_counts_against_its_user_while_it_has_a_connection(server, query, eventually):
    query("CREATE USER ada")
    query("SET PROPERTY FOR ada 'max_user_connections' = '1'")
    session = FlightSession(server, "ada")
    session.query("SET @kept = 7")
    assert is_refused(lambda: server.connect(user="ada"))
    with pytest.raises(flight.FlightUnavailableError, match="ERROR 1226"):
        FlightSession(server, "ada")

    session.client.close()
    eventually(lambda: not is_refused(lambda: server.connect(user="ada").close()))
    session.client = dial(server)
    eventually(lambda: not is_refused(lambda: session.query("SELECT 1")))
    assert session.rows("SELECT @kept") == [(7,)]
    assert is_refused(lambda: server.connect(user="ada"))


def test_sessions_have_a_limit_and_those_left_behind_make_room(tmp_path, eventually):
    with Server(tmp_path, "--max-connections=2") as server:
        left = FlightSession(server)
        with FlightSession(server) as staying:

            def log_in():
                staying.client.authenticate_basic_token("root", "")

            with pytest.raises(flight.FlightUnavailableError, match="sessions: the limit is 2"):
                log_in()
            left.client.close()
            eventually(lambda: not is_refused(log_in))
            assert staying.rows("SELECT 1") == [(1,)]
            staying.options = left.options
            assert is_refused(lambda: staying.query("SELECT 1"))


def test_sigterm_stops_the_server_whatever_its_clients_do(
    server, session, endless_query, eventually, is_computing
):
    with FlightSession(server) as other, ThreadPoolExecutor() as pool:
        stalled = other.fetch(other.start(ENDLESS_ROWS))
        eventually(lambda: not is_computing(server.process))
        running = pool.submit(session.start, endless_query)
        eventually(lambda: is_computing(server.process))
        assert server.stop() == 0
        assert isinstance(running.exception(), flight.FlightError)
        with pytest.raises(flight.FlightError):
            list(stalled)


def test_frontends_show_their_ports_and_drain(postgres, tmp_path, eventually):
    with Cluster(tmp_path, ["all", "frontend"], postgres=postgres) as cluster:
        staying, leaving = cluster.nodes
        shown = [row["ArrowFlightSqlPort"] for row in staying.query("SHOW FRONTENDS")]
        assert shown == [staying.flight_port, leaving.flight_port]
        with FlightSession(leaving) as session:
            reader = session.fetch(session.start(select_numbers(20_000_000)))
            leaving.terminate()
            eventually(lambda: "Draining" in leaving.log.read_text())
            with pytest.raises(flight.FlightUnavailableError, match="stopping"):
                session.query("SELECT 1")
            assert total(reader) == 20_000_000 * 19_999_999 // 2
            assert leaving.wait() == 0
