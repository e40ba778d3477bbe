"""The calls of Doris's connector for Flink, replayed as its source makes them."""

import json
import re

# What its ResponseUtil looks for.
LABEL_EXISTS = r"Label \[(.*)\] has already been used, relate to txn \[(\d+)\]"
COMMITTED = r"transaction \[(\d+)\] is already (COMMITTED|committed|VISIBLE|visible), not pre-commi"
SINK = {
    "Expect": "100-continue",
    "two_phase_commit": "true",
    "format": "json",
    "read_json_by_line": "true",
    "hidden_columns": "__DORIS_DELETE_SIGN__",
}


def load(client, label, rows):
    body = [b"\n".join(json.dumps(row).encode() for row in rows)] if rows else b""
    return client.http("PUT", "/api/shop/items/_stream_load", body, SINK | {"label": label}).json()


def settle(client, operation, transaction):
    headers = {"Expect": "100-continue", "txn_operation": operation, "txn_id": str(transaction)}
    return client.http("PUT", "/api/shop/_stream_load_2pc", b"", headers).json()


def test_it_finds_where_to_load_and_whether_it_may_delete(server, root, clerk):
    assert clerk.data("/api/backends?is_alive=true") == {
        "backends": [{"ip": "127.0.0.1", "http_port": server.http_port, "is_alive": True}]
    }
    tunnelled = clerk.http("GET", "/api/backends", headers={"Host": "localhost:7"}).json()
    assert tunnelled["data"]["backends"] == [{"ip": "localhost", "http_port": 7, "is_alive": True}]
    schema = root.data("/api/shop/items/_schema")
    assert (schema["status"], schema["keysType"]) == (200, "UNIQUE_KEYS")
    assert root.data("/api/internal/shop/items/_schema") == schema
    for table in ["items", "absent"]:
        assert clerk.http("GET", f"/api/shop/{table}/_schema").status == 403


def test_it_recovers_from_a_checkpoint(root, clerk, query):
    root.run("GRANT LOAD ON shop.items TO clerk")
    changes = [
        {"id": 1, "name": "pen", "__DORIS_DELETE_SIGN__": "1"},
        {"id": 3, "name": "nib", "__DORIS_DELETE_SIGN__": "0"},
    ]
    saved = load(clerk, "job_0_1", changes)["TxnId"]
    assert settle(clerk, "commit", saved)["status"] == "Success"
    lost = load(clerk, "job_0_2", [{"id": 4, "name": "lost", "__DORIS_DELETE_SIGN__": "0"}])

    # After a restart it commits what its checkpoint has, and probes later labels with no rows.
    assert re.search(COMMITTED, settle(clerk, "commit", saved)["msg"])
    probe = load(clerk, "job_0_2", [])
    assert (probe["Status"], probe["TwoPhaseCommit"]) == ("Label Already Exists", "true")
    assert probe["ExistingJobStatus"] == "PRECOMMITTED"
    assert re.search(LABEL_EXISTS, probe["Message"]).groups() == ("job_0_2", str(lost["TxnId"]))
    assert settle(clerk, "abort", lost["TxnId"])["status"] == "Success"
    assert settle(clerk, "abort", load(clerk, "job_0_3", [])["TxnId"])["status"] == "Success"
    assert load(clerk, "job_0_1", [])["ExistingJobStatus"] == "FINISHED"

    again = load(clerk, "job_0_2", [{"id": 4, "name": "found", "__DORIS_DELETE_SIGN__": "0"}])
    settle(clerk, "commit", again["TxnId"])
    assert query("SELECT * FROM shop.items ORDER BY id") == [(2, "ink"), (3, "nib"), (4, "found")]


def test_it_follows_its_sources_schema(root, clerk):
    def may(client, column, *, drop):
        body = {"isDropColumn": drop, "columnName": column}
        return client.http("GET", "/api/enable_light_schema_change/shop/items", body)

    def execute(statement, database="shop"):
        reply = root.http("POST", f"/api/query/default_cluster/{database}", {"stmt": statement})
        assert reply.json()["code"] == 0, reply.json()
        return reply.json()["data"]

    assert may(root, "size", drop=False).json()["code"] == 0
    execute("ALTER TABLE `shop`.`items` ADD COLUMN `size` INT DEFAULT '0' COMMENT 'new'")
    execute("ALTER TABLE `shop`.`items` MODIFY COLUMN `size` BIGINT")
    execute("ALTER TABLE `shop`.`items` RENAME COLUMN `size` `width`")
    assert may(root, "name", drop=True).json()["code"] == 0
    execute("ALTER TABLE `shop`.`items` DROP COLUMN `name`")
    assert execute("SELECT * FROM items ORDER BY id")["data"] == [[1, 0], [2, 0]]
    refused = may(root, "ID", drop=True)
    assert (refused.status, refused.json()["code"]) == (200, 1)
    assert may(clerk, "size", drop=False).status == 403

    execute("CREATE DATABASE IF NOT EXISTS copy", "information_schema")
    exists = """SELECT COLUMN_NAME FROM information_schema.`COLUMNS`
        WHERE TABLE_SCHEMA = 'shop' AND TABLE_NAME = 'items' AND COLUMN_NAME = 'width'"""
    assert execute(exists)["data"] == [["width"]]
