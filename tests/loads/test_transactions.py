"""A Stream Load commits whole and at most once: labels, two phases, and clients that fail."""

import json
import re
import select
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.server import ROOT_LOGIN, Server

CHUNKED = {"Transfer-Encoding": "chunked"}
# What Doris's Flink and Spark connectors look for.
START = "errCode = 2, detailMessage = "
LABEL_EXISTS = START + r"Label \[(.*)\] has already been used, relate to txn \[(\d+)\]"
COMMITTED = START + r"transaction \[(\d+)\] is already (visible|VISIBLE), not pre-committed."


def chunk(text):
    return b"%x\r\n%s\r\n" % (len(text), text)


def state_of(db, label):
    """What a commit of the label says. It does nothing to a load that is not prepared."""
    return db.server.settle(db.name, "commit", label=label)["msg"]


def is_running(db, label):
    return "is prepare" in state_of(db, label)


def test_a_label_is_held_from_the_start_of_its_load(db, eventually):
    first = db.begin(chunk(b"1\ta\t1\n"), label="l", **CHUNKED)
    eventually(lambda: is_running(db, "l"))
    assert db.load("2,b,2", label="l")["ExistingJobStatus"] == "RUNNING"
    first.send(chunk(b""))
    done = json.load(first.getresponse())
    first.close()
    again = db.load("2,b,2\n" * 2_000_000, label="l")
    assert (again["Status"], again["ExistingJobStatus"]) == ("Label Already Exists", "FINISHED")
    assert re.fullmatch(LABEL_EXISTS, again["Message"]).groups() == ("l", str(done["TxnId"]))
    assert (again["TxnId"], db.rows()) == (-1, [(1, "a", 1)])


def test_of_many_loads_with_one_label_one_commits(db):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: db.load(f"{n},a,1", label=f"l{n % 4}"), range(32)))
    assert sum(reply["Status"] == "Success" for reply in replies) == 4
    assert sorted(row[0] % 4 for row in db.rows()) == [0, 1, 2, 3]


@pytest.mark.parametrize("framing", [CHUNKED, {"Content-Length": "99000000"}])
def test_a_cut_connection_commits_nothing(db, eventually, framing):
    rows = b"1\ta\t1\n" * 1_500_000
    cut = db.begin(chunk(rows) if framing == CHUNKED else rows, label="l", **framing)
    eventually(lambda: is_running(db, "l"))
    cut.close()
    eventually(lambda: "not found" in state_of(db, "l"))
    assert db.loaded("2,b,2", label="l") == [(2, "b", 2)]


def test_malformed_chunks_commit_nothing(db):
    client = db.begin(chunk(b"1\ta\t1\n") + b"zz\r\n", **CHUNKED)
    assert "chunks" in json.load(client.getresponse())["Message"]
    assert db.rows() == []


def test_a_load_that_fails_early_answers_a_client_that_sends_it_all(db):
    body = b'1,"a"b,1\n' + b"1,a,1\n" * 5_000_000
    assert "line 1 has text after a closing quote" in db.load(body, enclose='"')["Message"]


def test_a_load_ends_at_its_timeout(db, eventually):
    client = db.begin(chunk(b"1\ta\t1\n"), label="l", timeout="1", **CHUNKED)

    def is_answered():
        client.send(chunk(b"1\ta\t1\n"))
        return select.select([client.sock], [], [], 0.2)[0]

    eventually(is_answered)
    reply = json.load(client.getresponse())
    client.close()
    assert (reply["Status"], db.rows()) == ("Fail", [])
    assert "timeout" in reply["Message"]


def test_one_connection_carries_many_loads(db):
    client = db.begin(b"0\ta\t0", label="l0", **{"Content-Length": "5"})
    statuses = [json.load(client.getresponse())["Status"]]
    socket = client.sock
    for number in (0, 1):
        headers = {"Authorization": ROOT_LOGIN, "label": f"l{number}"}
        client.request("PUT", f"/api/{db.name}/t/_stream_load", b"1\tb\t1", headers)
        statuses.append(json.load(client.getresponse())["Status"])
    assert (statuses, client.sock) == (["Success", "Label Already Exists", "Success"], socket)
    client.close()


def test_two_phases(db):
    reply = db.load("1,a,1", two_phase_commit="true")
    number = str(reply["TxnId"])
    assert (reply["Status"], reply["TwoPhaseCommit"], db.rows()) == ("Success", "true", [])
    assert db.load("", label=reply["Label"])["ExistingJobStatus"] == "PRECOMMITTED"
    assert db.server.settle(db.name, "commit", txn_id=number) == {
        "status": "Success",
        "msg": f"transaction [{number}] commit successfully.",
    }
    for operation in ("commit", "abort"):
        again = db.server.settle(db.name, operation, txn_id=number)
        assert (again["status"], re.fullmatch(COMMITTED, again["msg"])[1]) == ("Fail", number)
    assert db.rows() == [(1, "a", 1)]


def test_an_aborted_load_frees_its_label(db):
    number = str(db.load("1,a,1", two_phase_commit="true", label="l")["TxnId"])
    db.sql(f"CREATE DATABASE other_{db.name}")
    assert "not found" in db.server.settle(f"other_{db.name}", "abort", txn_id=number)["msg"]
    assert db.server.settle(db.name, "abort", label="l")["msg"] == "label [l] abort successfully."
    for operation in ("commit", "abort"):
        assert f"[{number}] not found" in db.server.settle(db.name, operation, txn_id=number)["msg"]
    assert db.loaded("2,b,2", label="l") == [(2, "b", 2)]
    assert "commit or abort" in db.server.settle(db.name, "undo", label="l")["msg"]
    assert "txn_id or label" in db.server.settle(db.name, "commit")["msg"]


def test_commits_that_are_sent_together_count_once(db):
    db.sql("CREATE TABLE sums (k INT, v INT SUM) AGGREGATE KEY(k)")
    with ThreadPoolExecutor(4) as pool:
        for number in range(10):
            db.load("1,1", "sums", two_phase_commit="true", label=f"l{number}")
            replies = list(pool.map(state_of, [db] * 4, [f"l{number}"] * 4))
            assert sum(bool(re.fullmatch(COMMITTED, reply)) for reply in replies) == 3, replies
    assert db.rows("sums") == [(1, 10)]


def test_labels_and_prepared_loads_outlive_a_kill(tmp_path, db_in, eventually):
    server = Server(tmp_path, "--data-dir=state")
    try:
        db = db_in(server, tmp_path)
        db.sql("CREATE TABLE u (id INT, v INT) UNIQUE KEY(id)")
        db.loaded("1,1\n2,2", "u", label="done")
        signs = {"hidden_columns": "__DORIS_DELETE_SIGN__"}
        prepared = db.load("1,0,1\n2,20,0", "u", two_phase_commit="true", **signs)
        halfway = db.begin(chunk(b"1\ta\t1\n"), label="cut", **CHUNKED)
        eventually(lambda: is_running(db, "cut"))
    finally:
        server.kill()
    halfway.close()
    with Server(tmp_path, "--data-dir=state") as db.server:
        db.connection = db.server.connect(database=db.name)
        assert db.load("9,9", "u", label="done")["ExistingJobStatus"] == "FINISHED"
        assert db.loaded("3,3", "u", label="cut") == [(1, 1), (2, 2), (3, 3)]
        settled = db.server.settle(db.name, "commit", txn_id=str(prepared["TxnId"]))
        assert (settled["status"], db.rows("u")) == ("Success", [(2, 20), (3, 3)])


def test_a_body_far_larger_than_the_memory_limit(tmp_path, db_in):
    piece = b"".join(b"%d,%s\n" % (number, b"%0200d" % number) for number in range(5000))
    with Server(tmp_path, "--memory-limit=64MB") as server:
        db = db_in(server, tmp_path)
        db.sql("CREATE TABLE big (id INT, padding STRING) DUPLICATE KEY(id)")
        reply = db.load((piece for _ in range(300)), "big")
        assert (reply["Message"], reply["LoadBytes"]) == ("OK", 300 * len(piece))
        assert db.sql("SELECT count(*), sum(id) FROM big") == [(1_500_000, 300 * sum(range(5000)))]


def test_the_server_stops_in_the_midst_of_a_load(server, tmp_path, db_in, eventually):
    db = db_in(server, tmp_path)
    client = db.begin(chunk(b"1\ta\t1\n"), label="l", **CHUNKED)
    eventually(lambda: is_running(db, "l"))
    assert server.stop() == 0
    client.close()


def test_a_request_without_a_body_keeps_its_label_free(db):
    connection = db.begin(b"", label="l")
    assert "has no body" in json.load(connection.getresponse())["Message"]
    connection.close()
    assert db.loaded("1,a,1", label="l") == [(1, "a", 1)]


def test_a_prepared_load_whose_table_is_gone_gives_up_its_label(db):
    db.load("1,a,1", label="l", two_phase_commit="true")
    db.sql("DROP TABLE t")
    db.sql("CREATE TABLE t (id INT)")
    assert "a table was dropped meanwhile" in state_of(db, "l")
    assert db.loaded("2", label="l") == [(2,)]


def test_a_load_into_a_table_dropped_by_force_leaves_no_file(db_in, tmp_path, eventually):
    with Server(tmp_path, "--data-dir=state") as server:
        db = db_in(server, tmp_path)
        connection = db.begin(chunk(b"1\ta\t1\n"), label="l", **CHUNKED)
        eventually(lambda: is_running(db, "l"))
        db.sql("DROP TABLE t FORCE")
        connection.send(chunk(b""))
        assert json.load(connection.getresponse())["Status"] == "Fail"
        connection.close()
        assert list((tmp_path / "state" / "warehouse").glob("*/*")) == []
