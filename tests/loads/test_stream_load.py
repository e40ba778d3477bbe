"""Stream Load's headers and its reply. What is expected follows Doris's manual."""

import bz2
import gzip
import io
import json
import shutil
import subprocess
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from tools.server import HOST

TWO = [(1, "a", 2), (3, "b", 4)]
KEYED = "CREATE TABLE u (id INT, name STRING) UNIQUE KEY(id)"


def test_curl_gets_the_reply_of_doris(db):
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")
    path = db.file("rows.tsv", "1\ta\t2\n3\tb\t4\n")
    url = f"http://{HOST}:{db.server.http_port}/api/{db.name}/t/_stream_load"
    headers = ["-H", "label:first", "-H", "comment:hello", "-H", "Expect:100-continue"]
    command = ["curl", "-qsSv", "--noproxy", "*", "--location-trusted", "-u", "root:", *headers]
    done = subprocess.run([*command, "-T", path, url], capture_output=True, text=True, check=True)
    assert "< HTTP/1.1 100 Continue" in done.stderr
    assert '"Status": "Success"' in done.stdout
    reply = json.loads(done.stdout)
    for step in ["Load", "BeginTxn", "StreamLoadPut", "ReadData", "WriteData", "CommitAndPublish"]:
        assert reply.pop(f"{step}TimeMs") >= 0
    assert reply.pop("TxnId") > 0
    assert reply == {
        "Label": "first",
        "Comment": "hello",
        "TwoPhaseCommit": "false",
        "Status": "Success",
        "Message": "OK",
        "NumberTotalRows": 2,
        "NumberLoadedRows": 2,
        "NumberFilteredRows": 0,
        "NumberUnselectedRows": 0,
        "LoadBytes": 12,
    }
    assert db.rows() == TWO


CSV = b"1,a,2\n3,b,4\n"
LINES = b'{"id": 1, "name": "a", "n": 2}\n{"n": 4, "NAME": "b", "id": "3", "more": [1]}\n'
ARRAY = b'[{"id": 1, "name": "a", "n": 2},\n {"id": 3, "name": "b", "n": 4}]'
JSON = {"format": "json"}
SPELLINGS = {
    "no last newline": (CSV[:-1], {}),
    "as Windows saves it": (b"\xef\xbb\xbf1,a,2\r\n\r\n3,b,4\r\n", {}),
    "UTF-16": (CSV.decode().encode("utf-16"), {}),
    "chunks": ([b"1,a", b",2\n3", b",b,4\n"], {}),
    "hex separator": (CSV.replace(b",", b"\x01"), {"column_separator": r"\x01"}),
    "long delimiters": (b"1||a||2@@3||b||4", {"column_separator": "||", "line_delimiter": "@@"}),
    "escaped newline": (CSV, {"line_delimiter": r"\n"}),
    "skipped lines": (b"title\nid,name,n\n" + CSV, {"skip_lines": "2"}),
    "names": (b"x,y,z\n" + CSV, {"format": "csv_with_names"}),
    "types": (b"x,y,z\nint,string,int\n" + CSV, {"format": "CSV_WITH_NAMES_AND_TYPES"}),
    "trimmed quotes": (b'"1","a",2\n3,"b","4"', {"trim_double_quotes": "true"}),
    "gzip": (gzip.compress(CSV), {"compress_type": "gz"}),
    "bzip2 unannounced": (bz2.compress(CSV), {}),
    "reordered": (b"2,x,a,1\n4,x,b,3", {"columns": "n, skipped, `name`, ID"}),
    "tuning": (CSV, {"send_batch_parallelism": "4", "partial_columns": "false", "where": ""}),
    "JSON lines": (LINES, {**JSON, "read_json_by_line": "true"}),
    "JSON lines unannounced": (gzip.compress(LINES), JSON),
    "JSON array": (ARRAY, {**JSON, "strip_outer_array": "true"}),
    "JSON root": (b'{"data": ' + ARRAY + b"}", {**JSON, "json_root": "$.data"}),
    "JSON paths": (
        b'{"k": [1, 2], "u": {"v": "a"}}\n{"k": [3, 4], "u": {"v": "b"}}',
        {**JSON, "jsonpaths": '["$.u.v", "$.k[0]", "$.k[1]"]', "columns": "name, id, n"},
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_same_rows_in_every_spelling(db, spelling):
    body, headers = SPELLINGS[spelling]
    assert db.loaded(body, **headers) == TWO


def test_quotes_escapes_nulls_and_encodings(db):
    body = "1,'a,\nb',1\n2,'c\\'d',\\N\n3,,3\n4,\\N,4\n5,é,5".encode("cp1252")
    assert db.loaded(body, enclose="'", escape="\\", encoding="windows-1252") == [
        (1, "a,\nb", 1),
        (2, "c'd", None),
        (3, "", 3),
        (4, None, 4),
        (5, "é", 5),
    ]


def test_an_empty_body_loads_nothing_and_takes_its_label(db):
    assert db.loaded("", label="none") == []
    assert db.load(CSV, label="none")["Status"] == "Label Already Exists"


def test_mappings_see_fields_and_earlier_mappings_and_where_sees_columns(db):
    reply = db.load(
        "1,a\n2,b\n3,c\n",
        columns="id, x, id = id * 10, t = upper(x), name = concat(t, id)",
        where="id > 10 AND x <> 'c' AND n = 7",
    )
    assert (reply["NumberLoadedRows"], reply["NumberUnselectedRows"]) == (1, 2)
    assert db.rows() == [(20, "B20", 7)]


def test_mappings_alone_keep_the_tables_columns_as_fields(db):
    assert db.loaded(CSV, columns="n = n + id") == [(1, "a", 3), (3, "b", 7)]


def test_a_percent_sign_in_a_header_stays_one(db):
    assert db.loaded("1,x41,0\n2,A,0\n", where="name LIKE '%41%'") == [(1, "x41", 0)]


def test_every_type_from_text(db):
    db.sql(
        "CREATE TABLE a (b BOOLEAN, l LARGEINT, d DECIMAL(20, 2), f DOUBLE, day DATE, "
        "at DATETIME(3), list ARRAY<INT>, j JSON)"
    )
    body = f'true|{10**30 + 1}|1.005|1e3|2024-02-29|2024-02-29 01:02:03.5|[1, 2]|{{"k": 1}}'
    moment = datetime.fromisoformat("2024-02-29 01:02:03.5")
    db.loaded(body, "a", column_separator="|", strict_mode="true")
    assert db.sql("SELECT b, l, d, f, day, at, list[2], j FROM a") == [
        (1, str(10**30 + 1), Decimal("1.01"), 1000.0, date(2024, 2, 29), moment, 2, '{"k":1}')
    ]


def test_values_of_json(db):
    db.sql(
        "CREATE TABLE j (id INT, flag TINYINT, note STRING DEFAULT 'none', "
        "s STRUCT<a: INT, b: STRING>, list ARRAY<STRING>)"
    )
    rows = [
        {"id": 1, "flag": True, "s": {"a": 1, "b": "é\n"}, "list": ["x,y"]},
        {"id": 2, "flag": False, "note": None, "list": '["z"]'},
    ]
    db.loaded(json.dumps(rows), "j", format="json", strict_mode="true")
    assert db.sql("SELECT id, flag, note, s.b, list[1] FROM j ORDER BY id") == [
        (1, 1, "none", "é\n", "x,y"),
        (2, 0, None, None, "z"),
    ]


def test_the_time_zone_governs_text_and_functions(db):
    db.sql("CREATE TABLE z (a DATETIME, b DATETIME)")
    headers = {"timezone": "Asia/Tokyo", "columns": "a, x, b = from_unixtime(x)"}
    nine = datetime.fromisoformat("1970-01-01 09:00:00")
    assert db.loaded("1970-01-01T00:00:00Z,0", "z", **headers) == [(nine, nine)]


def test_bitmaps_aggregate(db):
    db.sql("CREATE TABLE v (k INT, hits INT SUM, who BITMAP BITMAP_UNION) AGGREGATE KEY(k)")
    db.loaded("1,5\n1,6\n1,5\n", "v", columns="k, u, hits = 1, who = to_bitmap(u)")
    assert db.sql("SELECT k, hits, bitmap_count(who) FROM v") == [(1, 3, 2)]


@pytest.mark.parametrize(("name", "write"), [("parquet", pq.write_table), ("orc", orc.write_table)])
def test_columnar_bodies_match_by_name(db, name, write):
    for first in (1, 3):
        body = io.BytesIO()
        write(pa.table({"NAME": ["a", "too long"], "more": [0, 0], "id": [first, 2]}), body)
        reply = db.load(body.getvalue(), format=name, max_filter_ratio="0.5")
        assert db.log(reply)[0].startswith("Row 2 of 'the body': Data too long for column 'name'")
    assert db.rows() == [(1, "a", 7), (3, "a", 7)]
    assert "the body" in db.load(CSV, format=name)["Message"]


def test_later_lines_win_under_a_unique_key(db):
    db.sql(KEYED)
    body = "".join(f"{line % 3},{line}\n" for line in range(900_000))
    assert db.loaded(body, "u") == [(0, "899997"), (1, "899998"), (2, "899999")]


@pytest.mark.parametrize(
    ("body", "headers", "left"),
    [
        ("1\n", {"merge_type": "DELETE", "columns": "id"}, [(2, "b")]),
        (
            "1,x,1\n2,y,0\n3,z,\\N\n",
            {"merge_type": "merge", "columns": "id, name, gone", "delete": "gone = 1"},
            [(2, "y"), (3, "z")],
        ),
        ("1,x,1\n1,y,0\n2,z,1\n", {"hidden_columns": "__DORIS_DELETE_SIGN__"}, [(1, "y")]),
        (
            '{"id": 1, "__DORIS_DELETE_SIGN__": "1"}\n{"id": 2, "name": "c"}',
            {**JSON, "hidden_columns": "__DORIS_DELETE_SIGN__"},
            [(2, "c")],
        ),
        ("2,D\n", {"columns": "id, op, __DORIS_DELETE_SIGN__ = op = 'D'"}, [(1, "a")]),
    ],
)
def test_deletes(db, body, headers, left):
    db.sql(KEYED)
    db.sql("INSERT INTO u VALUES (1, 'a'), (2, 'b')")
    assert db.loaded(body, "u", **headers) == left


def test_a_sequence_column_outranks_the_order_of_lines(db):
    db.sql(
        "CREATE TABLE s (id INT, v INT) UNIQUE KEY(id) "
        "PROPERTIES ('function_column.sequence_col' = 'v')"
    )
    assert db.loaded("1,9\n1,2\n", "s", **{"function_column.sequence_col": "V"}) == [(1, 9)]
    other = db.load("1,9\n", "s", **{"function_column.sequence_col": "id"})
    assert "which is 'v'" in other["Message"]


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        ({"partial_columns": "true"}, "'partial_columns' is 'true', and Tarn does not support"),
        ({"unique_key_update_mode": "UPDATE_FIXED_COLUMNS"}, "partial updates"),
        ({"negative": "true"}, "'negative'"),
        ({"temporary_partitions": "p"}, "temporary partitions"),
        ({"format": "avro"}, "json, parquet or orc, not 'avro'"),
        ({"compress_type": "lzo"}, "'compress_type'"),
        ({"max_filter_ratio": "nan"}, "a number from 0 to 1"),
        ({"strict_mode": "yes"}, "true or false"),
        ({"timeout": "0"}, "from 1 to 259200"),
        ({"timezone": "Mars/Olympus"}, "Mars/Olympus"),
        ({"label": "a b"}, "A label has up to 128"),
        ({"partitions": "p9"}, "p9"),
        ({"merge_type": "MERGE"}, "needs a delete condition"),
        ({"merge_type": "DELETE"}, "Only a UNIQUE KEY table"),
        ({"hidden_columns": "__DORIS_SEQUENCE_COL__"}, "which is not set"),
        ({"columns": "id, name, ID"}, "'ID' is given twice"),
        ({"columns": "x, name, n"}, "'id' is NOT NULL and has no default"),
        ({"columns": "id, x, n, nmae = x"}, "Did you mean 'name'"),
        ({"columns": "id, name, x, n = y"}, "Unknown column 'y'"),
        ({"columns": "id, name, x, n = sum(x)"}, "aggregate"),
        ({"where": "id IN (SELECT 1)"}, "subquery"),
        ({"where": "1) UNION SELECT (1"}, "The header 'where'"),
        ({"where": "true; DROP TABLE t"}, "The header 'where'"),
        ({**JSON, "jsonpaths": '["$.a", "$.b"]', "columns": "id"}, "2 paths"),
        ({"Content-Type": "multipart/form-data; boundary=x"}, "curl -T"),
    ],
)
def test_what_is_refused_is_named(db, headers, words):
    reply = db.load(CSV, **headers)
    assert reply["Status"] == "Fail"
    assert words in reply["Message"]
    assert db.rows() == []


def test_wrong_tables_and_methods(db):
    db.sql("CREATE VIEW v AS SELECT 1 a")
    db.sql("CREATE TABLE `a b` (x INT)")
    assert "is a view" in db.load("1", "v")["Message"]
    assert "nowhere" in db.load("1", "nowhere")["Message"]
    assert db.load("1", "a%20b")["Status"] == "Success"
    assert db.server.http("POST", f"/api/{db.name}/t/_stream_load", CSV).status == 405
