"""What is kept of statements and loads, who sees it, the audit log and the metrics."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest

from tests.clients.test_statement_protocol import Statement
from tools.flight import FlightSession
from tools.server import Server
from tools.web_tools import import_web_tools


def audit_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_query_keeps_its_plan_and_what_each_operator_did(root, query, tmp_path):
    pq.write_table(pa.table({"n": range(1000)}), tmp_path / "n.parquet", row_group_size=100)
    sql = "SELECT n % 2, count(*) FROM 'n.parquet' WHERE n >= 750 GROUP BY 1"
    query(sql)
    latest = root.data("/api/statements")[0]
    assert (latest["text"], latest["state"], latest["rows"]) == (sql, "finished", 2)

    operators = root.data(f"/api/statements/{latest['id']}")["plan"]["operators"]
    assert [operator["depth"] for operator in operators] == list(range(len(operators)))
    assert operators[0]["profile"]["rows"] == 2
    scan = operators[-1]
    counters = {counter["name"]: counter["value"] for counter in scan["profile"]["counters"]}
    assert scan["title"].startswith("Scan")
    assert (scan["profile"]["rows"], counters["row groups pruned"]) == (250, 7)


def test_the_outcome_is_the_one_that_the_client_was_told(root, connection):
    root.run("SELECT * FROM numbers('number' = '90000') LIMIT 80000", limit=10)
    root.query("SELECT unhex('ff')")
    with pytest.raises(pymysql.MySQLError):
        Statement(connection, "SELECT * FROM shop.nothing")
    unprepared, unsent, cut = root.data("/api/statements")[:3]
    assert [entry["state"] for entry in (cut, unsent, unprepared)] == [
        "finished",
        "failed",
        "failed",
    ]
    assert "UTF-8" in str(unsent)
    assert unprepared["text"] == "SELECT * FROM shop.nothing"


def test_a_value_that_flight_cannot_send_fails_its_statement(server, root):
    with FlightSession(server) as session, pytest.raises(pa.ArrowInvalid):
        session.query("SELECT unhex('ff') AS s")
    latest = root.data("/api/statements")[0]
    assert (latest["state"], "Column 's'" in latest["error"]) == ("failed", True)


def test_only_a_prepare_that_fails_is_listed_and_only_once(server, root, clerk):
    with server.connect(user="clerk", password="sesame") as connection:
        before = len(root.data("/api/statements"))
        Statement(connection, "SELECT ?")
        for sql in ["SELEC ?", "SELECT ? FROM shop.items"]:
            with pytest.raises(pymysql.MySQLError):
                Statement(connection, sql)
    assert [
        (entry["text"], entry["state"]) for entry in root.data("/api/statements")[:-before]
    ] == [
        ("SELECT ? FROM shop.items", "denied"),
        ("SELEC ?", "failed"),
    ]


def test_a_query_reports_its_warnings(root, create_lake, warehouse):
    (warehouse / "shop" / "orders" / "data.parquet").write_bytes(b"PAR1 and then nothing")
    root.run(create_lake)
    (warning,) = root.run("SELECT column_name FROM lake.information_schema.columns")["warnings"]
    assert warning.startswith("Table 'shop.orders'")


def test_a_write_keeps_its_plan(root):
    write = root.run("INSERT INTO shop.items SELECT id + 2, name FROM shop.items")
    statement = root.data(f"/api/statements/{write['id']}")
    assert statement["rows"] == 2
    assert "TableWrite" in [operator["title"] for operator in statement["plan"]["operators"]]


def test_users_see_and_cancel_only_what_they_oversee(root, clerk, query, endless_query, eventually):
    own = clerk.run("SELECT 1")["id"]
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(query, endless_query)
        eventually(lambda: any(e.get("progress", {}).get("rows") for e in root.running()))
        path = f"/api/statements/{root.running()[0]['id']}"
        seen = [entry["id"] for entry in clerk.data("/api/statements")]
        refused = clerk.http("GET", path).status, clerk.http("POST", f"{path}/cancel").status
        state = root.data(path)["state"]
        root.http("POST", f"{path}/cancel")
        with pytest.raises(pymysql.OperationalError, match="1317"):
            outcome.result()
    assert (seen, refused, state) == ([own], (404, 404), "running")
    assert root.data(path)["state"] == "cancelled"
    assert root.data(f"/api/statements/{own}")["user"] == "clerk"


def test_only_the_latest_thousand_are_kept_and_only_their_beginnings(root):
    first = root.run("SELECT 1")["id"]
    root.run("SELECT 2;" * 999)
    assert root.http("GET", f"/api/statements/{first}").status == 200
    long = root.run(f"SELECT '{'é' * 10_000}' AS x")["id"]
    assert root.http("GET", f"/api/statements/{first}").status == 404
    assert len(root.data("/api/statements")) == 1000
    assert root.data(f"/api/statements/{long}")["text"] == f"SELECT '{'é' * 4092}..."


def test_no_secret_is_kept(root, tmp_path):
    secret = "hunter" + "2" * 20
    s3 = f"'uri' = 's3://b/k', 's3.endpoint' = 'http://127.0.0.1:1', 's3.secret_key' = '{secret}"
    for sql in [
        f"CREATE USER ada IDENTIFIED BY '{secret}'",
        f"CREATE USER ada IDENTIFIED {secret}",
        f"CREATE CATALOG c PROPERTIES ('type' = 'none', {s3}')",
        f"CREATE CATALOG c PROPERTIES ({s3}",
        f"CREATE CATALOG c PROPERTIES ('type' = 'none', {s3}{'x' * 9000}')",
        f"SELECT hex(aes_encrypt(concat(name, 'a'), '{secret}')) FROM shop.items",
        f"SELECT id FROM shop.items WHERE AES_DECRYPT(name, concat('a', '{secret}')) IS NULL",
        f"SELECT aes_encrypt('text', 'key', '{secret}', 'AES_128_CBC') IS NULL",
        f"SELECT aes_encrypt('text' 'key' FROM, '{secret}'",
    ]:
        root.query(sql)
    kept = [root.data(f"/api/statements/{entry['id']}") for entry in root.data("/api/statements")]
    assert "CREATE USER ada IDENTIFIED BY '***'" in [statement["text"] for statement in kept]
    assert "aes_encrypt('text', '***', '***', 'AES_128_CBC')" in json.dumps(kept)
    assert "hunter" not in json.dumps(kept) + (tmp_path / "state/audit.jsonl").read_text()


def test_the_audit_log_has_outcomes_denials_loads_and_failed_logins(
    server, root, clerk, client_of, tmp_path
):
    log = tmp_path / "state/audit.jsonl"
    before = len(audit_of(log))
    root.run('SELECT "two\nlines" FROM items', database="shop")
    root.query("SELEC 1")
    clerk.query("DROP TABLE shop.items")
    clerk.http("PUT", "/api/shop/items/_stream_load", "3\tx")
    clerk.http("GET", "/api/names?catalog=internal&database=shop")
    root.data("/api/names")
    server.stream_load("shop/items", b"3\tx", label="first")
    client_of(server, "clerk", "guess").query("SELECT 1")
    with pytest.raises(pymysql.OperationalError):
        server.connect(user='no"body', password="guess")

    lines = audit_of(log)[before:]
    assert [(e["event"], e["user"], e["state"], e.get("text"), e.get("rows")) for e in lines] == [
        ("statement", "root", "finished", 'SELECT "two\nlines" FROM items', 2),
        ("statement", "root", "failed", "SELEC 1", 0),
        ("statement", "clerk", "denied", "DROP TABLE shop.items", 0),
        ("statement", "clerk", "denied", "Stream Load into shop.items", 0),
        ("statement", "clerk", "denied", "SHOW FULL TABLES FROM internal.shop", 0),
        ("statement", "root", "finished", "Stream Load into shop.items with label first", 1),
        ("login", "clerk", "denied", None, None),
        ("login", 'no"body', "denied", None, None),
    ]
    assert [line.get("code") for line in lines] == [None, 1064, 1142, 1142, 1044, None, 1045, 1045]
    assert (lines[0]["host"], lines[0]["database"]) == ("127.0.0.1", "shop")
    assert abs(datetime.fromisoformat(lines[0]["time"]) - datetime.now(UTC)) < timedelta(hours=1)
    assert "guess" not in log.read_text()
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_the_audit_log_has_the_ends_of_jobs(root, tmp_path, eventually):
    def ends():
        lines = audit_of(tmp_path / "state/audit.jsonl")
        return sorted(
            (e["label"], e["event"], e["user"], e["table"], e["state"], e["rows"], "error" in e)
            for e in lines
            if e["event"] != "statement"
        )

    (tmp_path / "good.csv").write_text("7\ta\n8\tb\n9\tc\n")
    (tmp_path / "bad.csv").write_text("7\ta\tb\tc\n")
    root.run(f"EXPORT TABLE shop.items TO 'file://{tmp_path}/out_' PROPERTIES ('label' = 'out')")
    for name in ["good", "bad"]:
        root.run(f"LOAD LABEL shop.{name} (DATA INFILE ('{name}.csv') INTO TABLE items)")
    eventually(lambda: len(ends()) == 3)
    assert ends() == [
        ("bad", "load", "root", "items", "failed", 0, True),
        ("good", "load", "root", "items", "finished", 3, False),
        ("out", "export", "root", "items", "finished", 2, False),
    ]


def test_a_full_audit_log_is_rotated_and_sql_reaches_neither_file(tmp_path, client_of):
    log = tmp_path / "audit.csv"
    with log.open("w") as full:
        full.truncate(100 << 20)
    with Server(tmp_path, "--audit-log=audit.csv") as server:
        root = client_of(server)
        root.run("SELECT 1")
        assert [line["text"] for line in audit_of(log)] == ["SELECT 1"]
        assert (tmp_path / "audit.1.csv").stat().st_size == 100 << 20
        for name in ["audit.csv", "audit.1.csv"]:
            assert root.query(f"SELECT * FROM '{name}'").status == 403
        assert root.query("SELECT * FROM 'audit*.csv'").status >= 400


def test_an_audit_log_that_cannot_be_opened_stops_the_start(tarn):
    done = tarn("serve", "--mysql-port=0", "--http-port=0", "--flight-port=0", "--audit-log=.")
    assert (done.returncode, "Cannot open the audit log" in done.stderr) == (1, True)


def test_loads_of_each_kind_are_listed_for_those_who_oversee_them(
    server, root, clerk, tmp_path, eventually
):
    (tmp_path / "rows.csv").write_text("7\ta\n8\tb\n")
    server.stream_load("shop/items", b"3\tx\nbad", label="half", max_filter_ratio="0.5")
    server.stream_load("shop/items", b"5\tz\nbad", label="none")
    for label in ["waits", "settled"]:
        server.stream_load("shop/items", b"4\ty", label=label, two_phase_commit="true")
    server.settle("shop", "commit", label="settled")
    root.run("LOAD LABEL shop.job (DATA INFILE ('rows.csv') INTO TABLE items)")
    eventually(lambda: root.data("/api/loads")[0]["state"] == "finished")
    assert [
        (load["label"], load["kind"], load["state"], load["rows"], load["rejectedRows"])
        for load in root.data("/api/loads")
    ] == [
        ("job", "LOAD LABEL", "finished", 2, 0),
        ("settled", "Stream Load", "finished", 1, 0),
        ("waits", "Stream Load", "prepared", 1, 0),
        ("none", "Stream Load", "failed", 0, 1),
        ("half", "Stream Load", "finished", 1, 1),
    ]
    assert clerk.data("/api/loads") == []


def test_names_are_those_that_the_user_sees(root, clerk):
    root.run("CREATE VIEW shop.`a/b ``c` AS SELECT 1 AS `x y`")
    root.run("GRANT SELECT (id) ON shop.items TO clerk")
    shop = "/api/names?catalog=internal&database=shop"
    items = {"name": "items", "type": "table"}
    assert root.data(shop) == [{"name": "a/b `c", "type": "view"}, items]
    assert root.data(f"{shop}&table=a/b+`c")[0]["name"] == "x y"
    assert clerk.data(shop) == [items]
    assert clerk.data(f"{shop}&table=items") == [{"name": "id", "type": "int"}]


def test_health_needs_no_login_and_metrics_do(server, clerk, client_of):
    import_web_tools()
    from prometheus_client.parser import text_string_to_metric_families

    def samples():
        families = text_string_to_metric_families(clerk.http("GET", "/metrics").body.decode())
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    stranger = client_of(server, "stranger")
    assert stranger.http("GET", "/api/health").json()["code"] == 0
    assert stranger.http("HEAD", "/api/health").status == 200
    before = samples()
    assert stranger.http("GET", "/metrics").status == 401
    clerk.query("SELECT 1 UNION SELECT 2; SELECT sleep(0.11); SELECT * FROM shop.items")
    after = samples()
    grown = {key: after[key] - before[key] for key in after}
    assert grown["tarn_statements_total", "finished"] == 2
    assert grown["tarn_statements_total", "denied"] == 1
    assert grown["tarn_statement_rows_total",] == 3
    assert grown["tarn_failed_logins_total",] == 1
    assert grown["tarn_statement_duration_seconds_bucket", "+Inf"] == 3
    assert grown["tarn_statement_duration_seconds_bucket", "0.1"] <= 2
    assert grown["tarn_statement_duration_seconds_sum",] >= 0.11
