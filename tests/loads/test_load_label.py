"""LOAD LABEL, SHOW LOAD and CANCEL LOAD."""

import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest
from pyarrow import orc

from tools.minio import sql_properties

COMMAS = "COLUMNS TERMINATED BY ','"


def show(db, clauses=""):
    with db.connection.cursor(pymysql.cursors.DictCursor) as cursor:
        cursor.execute(f"SHOW LOAD {clauses}")
        return list(cursor.fetchall())


@pytest.fixture
def run(db, eventually):
    """Starts a job, and returns its row of SHOW LOAD once it has ended."""

    def start_and_wait(inputs, rest="", label="l"):
        db.sql(f"LOAD LABEL {db.name}.{label} ({inputs}) {rest}")
        eventually(lambda: show(db)[-1]["State"] in ("FINISHED", "CANCELLED"))
        return show(db)[-1]

    return start_and_wait


def test_every_clause_in_its_order(db, run):
    db.file("n=1/a.csv", "1;a|2;b|3;c|")
    db.file("n=2/b.csv.gz", gzip.compress(b"4;d|x;e|1;f"))
    job = run(
        f"""DATA INFILE("{db.folder}/n=*/*") INTO TABLE t
        COLUMNS TERMINATED BY ";" LINES TERMINATED BY "|" FORMAT AS "csv" (id, letter)
        COLUMNS FROM PATH AS (n) SET (id = id * 10, name = concat(letter, n))
        PRECEDING FILTER id <> '1' WHERE id <> 30""",
        "PROPERTIES ('max_filter_ratio' = '0.5', 'timeout' = '77') COMMENT 'why'",
    )
    assert db.rows() == [(20, "b1", 1), (40, "d2", 2)]
    assert job.pop("TransactionId") > 0
    assert job.pop("CreateTime") <= job.pop("LoadStartTime") <= job.pop("LoadFinishTime")
    expected = {
        "Label": "l",
        "State": "FINISHED",
        "Type": "BROKER",
        "EtlInfo": "unselected.rows=3; dpp.abnorm.ALL=1; dpp.norm.ALL=2",
        "TaskInfo": "cluster:N/A; timeout(s):77; max_filter_ratio:0.5",
        "ErrorMsg": None,
        "User": "root",
        "Comment": "why",
    }
    assert {name: job[name] for name in expected} == expected
    line = (
        f"""Line 2 of '{db.folder}/n=2/b.csv.gz': Column 'id' cannot be NULL. The row is "x;e\""""
    )
    assert db.log({"ErrorURL": job["URL"]}) == [line]
    assert db.sql("SHOW LOAD WARNINGS WHERE LABEL = 'l'") == [(job["JobId"], "l", line)]


def test_formats_go_by_their_names_and_all_inputs_commit_together(db, run):
    db.sql("CREATE TABLE u (id INT, name STRING) UNIQUE KEY(id)")
    pq.write_table(pa.table({"x": [1, 2], "name": ["a", "b"]}), db.folder / "a.parquet")
    orc.write_table(pa.table({"id": [3, 4], "name": ["c", "d"]}), db.folder / "b.orc")
    db.file("c.jsonl", '{"k": 3, "gone": true}\n{"k": 4, "v": "D", "gone": false}')
    inputs = f"""DATA INFILE("{db.folder}/a.parquet") INTO TABLE t (x, name) SET (id = x + 10),
        DATA INFILE("{db.folder}/b.orc") INTO TABLE u,
        MERGE DATA INFILE("{db.folder}/c.jsonl") INTO TABLE u (id, name, gone)
            DELETE ON gone = true PROPERTIES ("jsonpaths" = '["$.k", "$.v", "$.gone"]')"""

    failed = run(f"""{inputs}, DATA INFILE("{db.file("bad.csv", "1")}") INTO TABLE t""")
    assert failed["ErrorMsg"].startswith("type:ETL_QUALITY_UNSATISFIED; msg:")
    assert (failed["State"], db.rows(), db.rows("u")) == ("CANCELLED", [], [])

    assert run(inputs)["State"] == "FINISHED"
    assert (db.rows(), db.rows("u")) == ([(11, "a", 7), (12, "b", 7)], [(4, "D")])
    with pytest.raises(pymysql.MySQLError, match=r"Label \[l\] has already been used"):
        run(inputs)
    assert db.load("1,a,1", label="l")["ExistingJobStatus"] == "FINISHED"
    assert [job["State"] for job in show(db, "ORDER BY JobId DESC")] == ["FINISHED", "CANCELLED"]
    assert len(show(db, f"FROM {db.name} WHERE LABEL LIKE 'l%' AND STATE = 'finished'")) == 1
    assert db.sql("SHOW EXPORT") == []


@pytest.mark.parametrize("table", ["v INT) UNIQUE KEY(k)", "v INT REPLACE) AGGREGATE KEY(k)"])
def test_later_rows_and_later_files_win(db, run, table):
    db.sql(f"CREATE TABLE u (k INT, {table}")
    first = db.file("z.csv", "".join(f"{row % 3},{row}\n" for row in range(600_000)))
    run(f"""DATA INFILE("{first}", "{db.file("a.csv", "0,-1")}") INTO TABLE u {COMMAS}""")
    assert db.rows("u") == [(0, -1), (1, 599_998), (2, 599_999)]

    rows = pa.table({"k": [row % 2 for row in range(300_000)], "v": range(300_000)})
    pq.write_table(rows, db.folder / "p.parquet", row_group_size=20_000)
    run(f"""DATA INFILE("{db.folder}/p.parquet") INTO TABLE u""", label="m")
    assert db.rows("u") == [(0, 299_998), (1, 299_999), (2, 599_999)]


def test_a_rejected_row_of_parquet_is_named_by_its_file_and_number(db, run):
    for name, wide in [("a", 25_000), ("b", 7)]:
        rows = pa.table({"id": range(30_000), "n": [300 * (n == wide) for n in range(30_000)]})
        pq.write_table(rows, db.folder / f"{name}.parquet", row_group_size=10_000)
    run(f'DATA INFILE("{db.folder}") INTO TABLE t', "PROPERTIES ('strict_mode' = 'true')")
    reason = "Column 'n' of type tinyint cannot hold the value '300'"
    assert [row[2] for row in db.sql("SHOW LOAD WARNINGS WHERE LABEL = 'l'")] == [
        f"Row 25001 of '{db.folder}/a.parquet': {reason}",
        f"Row 8 of '{db.folder}/b.parquet': {reason}",
    ]


def test_a_job_can_be_cancelled_or_time_out(db, run, eventually):
    path = db.file("rows.csv", "1\n")
    slow = f'DATA INFILE("{path}") INTO TABLE t (id) SET (n = sleep(id * 60))'
    db.sql(f"LOAD LABEL l ({slow})")
    eventually(lambda: show(db)[0]["State"] == "LOADING")
    with pytest.raises(pymysql.MySQLError, match="already been used"):
        db.sql(f"LOAD LABEL l ({slow})")
    db.sql("CANCEL LOAD WHERE LABEL = 'l'")
    assert show(db)[0]["ErrorMsg"].startswith("type:USER_CANCEL")
    with pytest.raises(pymysql.MySQLError, match="No load job was cancelled"):
        db.sql("CANCEL LOAD WHERE LABEL = 'l'")
    assert run(slow, "PROPERTIES ('timeout' = '1')")["ErrorMsg"].startswith("type:TIMEOUT")
    assert db.loaded("2,b,2", label="l") == [(2, "b", 2)]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("l (DATA INFILE('{}') INTO TABLE t) WITH BROKER b ('a' = 'b')", "use WITH S3"),
        ("l (DATA INFILE('{}') NEGATIVE INTO TABLE t)", "NEGATIVE"),
        ("l (DATA INFILE('{}.gone') INTO TABLE t)", "gone"),
        ("l (DATA INFILE('{}') INTO TABLE t WHERE x = 1)", "Unknown column 'x'"),
        ("l (DATA INFILE('{}') INTO TABLE other.t)", "database of its label"),
        ("l (DATA INFILE('{}') INTO TABLE t COLUMNS FROM PATH AS (n))", "no folder 'n="),
        ("l (DATA INFILE('{}') INTO TABLE t PROPERTIES ('enclosed' = 'x'))", "mean 'enclose'"),
        ("l (DATA INFILE('{}') INTO TABLE t) PROPERTIES ('enclose' = 'x')", "their DATA INFILE"),
        ("l (DATA INFILE('{}') INTO TABLE t) PROPERTIES ('partial_columns' = 'true')", "partial"),
        ("`a b` (DATA INFILE('{}') INTO TABLE t)", "A label has"),
    ],
)
def test_mistakes_are_refused_before_there_is_a_job(db, statement, words):
    with pytest.raises(pymysql.MySQLError, match=words):
        db.sql("LOAD LABEL " + statement.format(db.file("rows.csv", "1")))
    assert show(db) == []


def test_a_file_outside_the_allowed_folders_is_refused(db, tmp_path):
    (path := tmp_path / "rows.csv").write_text("1")
    with pytest.raises(pymysql.MySQLError, match="allow-path"):
        db.sql(f"LOAD LABEL l (DATA INFILE('{path}') INTO TABLE t)")
    assert show(db) == []


def test_files_in_s3(db, run, minio):
    bucket = minio.new_bucket()
    for part in range(3):
        minio.put(f"{bucket}/csv/n={part}/rows.csv", f"{part},c".encode())
    pq.write_table(pa.table({"id": [9], "name": ["p"]}), db.folder / "rows")
    minio.put(f"{bucket}/parquet/n=9/rows.parquet", (db.folder / "rows").read_bytes())
    job = run(
        f"""DATA INFILE("s3://{bucket}/csv/*/*") INTO TABLE t {COMMAS} COLUMNS FROM PATH AS (n),
        DATA INFILE("s3://{bucket}/parquet") INTO TABLE t COLUMNS FROM PATH AS (n)""",
        f"WITH S3 ({sql_properties(minio.properties())})",
    )
    assert job["ErrorMsg"] is None
    assert db.rows() == [(0, "c", 0), (1, "c", 1), (2, "c", 2), (9, "p", 9)]


def test_the_shell_waits_for_its_jobs(tarn, tmp_path):
    (tmp_path / "good.csv").write_text("1\n2\n")
    (tmp_path / "bad.csv").write_text("1\t2\n")
    script = """CREATE DATABASE d; CREATE TABLE d.t (id INT);
        LOAD LABEL d.good (DATA INFILE('good.csv') INTO TABLE t);
        LOAD LABEL d.bad (DATA INFILE('bad.csv') INTO TABLE t)"""
    done = tarn("sql", "--data-dir=state", "-e", script)
    assert done.returncode == 1
    assert "in the load 'bad'" in done.stderr
    assert "Line 1 of 'bad.csv': It has 2 fields, not 1" in done.stderr
    total = tarn("sql", "--data-dir=state", "--format=csv", "-e", "SELECT sum(id) s FROM d.t")
    assert total.stdout == "s\n3\n"


def test_a_field_from_the_path_wins_over_a_column_of_its_name(db, run):
    pq.write_table(pa.table({"id": [1], "n": [9]}), db.file("n=3/a.parquet", ""))
    run(f"DATA INFILE('{db.folder}/n=3/a.parquet') INTO TABLE t COLUMNS FROM PATH AS (n)")
    assert db.rows() == [(1, None, 3)]


def test_files_that_differ_in_a_column_with_a_default_load_apart(db, run):
    pq.write_table(pa.table({"id": [1], "n": [9]}), db.folder / "a.parquet")
    pq.write_table(pa.table({"id": [2]}), db.folder / "b.parquet")
    with pytest.raises(pymysql.MySQLError, match=r"is in '.*a\.parquet' but not in '.*b\.parquet'"):
        run(f"DATA INFILE('{db.folder}/*') INTO TABLE t")
    run(", ".join(f"DATA INFILE('{db.folder}/{name}.parquet') INTO TABLE t" for name in "ab"))
    assert db.rows() == [(1, None, 9), (2, None, 7)]
