"""`tarn sql` with a script: its input, its output formats and its exit status."""

import csv
import io
import json
import signal
import subprocess
from decimal import Decimal

import pytest

from tools.places import TARN

AWKWARD = r"""SELECT 'a,"b"' AS `x,y`, 'tab\t line\n back\\' AS t, '' AS e, NULL AS n, -1.50 AS d"""
SCRIPT = "-- Two statements.\nSELECT 'é\n;' AS a; # one\nSELECT 2 AS b -- no semicolon\n"


def test_a_table_is_aligned_by_what_the_terminal_shows(tarn):
    sql = r"""SELECT * FROM (VALUES ('数据', 5), ('é', 1000), ('a\n\Z', NULL)) t (name, n)
              ORDER BY n NULLS LAST"""
    assert tarn("sql", "-e", sql).stdout.splitlines() == [
        "+---------+------+",
        "| name    | n    |",
        "+---------+------+",
        "| 数据    |    5 |",
        "| é       | 1000 |",
        r"| a\n\x1A | NULL |",
        "+---------+------+",
    ]


def test_a_table_of_several_pages_has_every_row_and_one_header(tarn):
    sql = 'SELECT number AS n FROM numbers("number" = "1000000") ORDER BY n'
    lines = tarn("sql", "-e", sql).stdout.splitlines()
    assert [int(line.strip("| ")) for line in lines[3:-1]] == list(range(1_000_000))


def test_csv(tarn):
    printed = tarn("sql", "--format=csv", "-e", AWKWARD).stdout
    assert list(csv.reader(io.StringIO(printed))) == [
        ["x,y", "t", "e", "n", "d"],
        ['a,"b"', "tab\t line\n back\\", "", "", "-1.50"],
    ]
    assert printed.endswith(',"",,-1.50\n')


def test_tsv(tarn):
    header, row = tarn("sql", "--format=tsv", "-e", AWKWARD).stdout.splitlines()
    assert header == "x,y\tt\te\tn\td"
    assert row.split("\t") == ['a,"b"', r"tab\t line\n back\\", "", r"\N", "-1.50"]


def test_jsonl(tarn):
    sql = AWKWARD + ", 1 < 2 AS b, DATE '2024-01-02' AS day, 1e100 AS f"
    sql += ", [map('a\"', 1), NULL] AS list, to_json('x') AS j, hll_hash(1) AS h"
    printed = tarn("sql", "--format=jsonl", "-e", sql).stdout
    assert json.loads(printed, parse_float=Decimal) == {
        "x,y": 'a,"b"',
        "t": "tab\t line\n back\\",
        "e": "",
        "n": None,
        "d": Decimal("-1.50"),
        "b": True,
        "day": "2024-01-02",
        "f": Decimal("1e100"),
        "list": [{'a"': 1}, None],
        "j": "x",
        "h": None,
    }
    assert "Give one an alias" in tarn("sql", "--format=jsonl", "-e", "SELECT 1 a, 2 a").stderr


@pytest.mark.parametrize(
    ("form", "printed"),
    [("table", "+---+\n| a |\n+---+\n"), ("csv", "a\n"), ("tsv", "a\n"), ("jsonl", "")],
)
def test_a_result_without_rows(tarn, form, printed):
    assert tarn("sql", "--format", form, "-e", "SELECT 1 AS a WHERE false").stdout == printed


@pytest.mark.parametrize("saved", [SCRIPT, "\ufeff" + SCRIPT, SCRIPT.replace("\n", "\r\n")])
def test_a_script_from_a_file_or_a_pipe(tarn, tmp_path, saved):
    (tmp_path / "script.sql").write_bytes(saved.encode())
    expected = 'a\n"é\n;"\nb\n2\n'
    assert tarn("sql", "--format=csv", "-f", "script.sql").stdout == expected
    assert tarn("sql", "--format=csv", stdin=saved).stdout == expected


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_script_in_another_encoding_is_refused(tarn, tmp_path, encoding):
    (tmp_path / "script.sql").write_bytes(SCRIPT.encode(encoding))
    done = tarn("sql", "-f", "script.sql")
    assert (done.returncode, done.stdout) == (1, "")
    assert "must be UTF-8" in done.stderr


def test_a_script_stops_at_its_first_error(tarn):
    done = tarn("sql", "--format=csv", stdin="SELECT 1 AS a;\n\nSELECT 2,\n  FROM t;\nSELECT 3;")
    assert (done.returncode, done.stdout) == (1, "a\n1\n")
    assert done.stderr == (
        "ERROR 1064 (42000) at line 3: "
        "Syntax error at line 4, column 3, near 'FROM t': expected an expression\n"
    )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-f", "missing.sql"], 1, "Cannot read missing.sql: No such file"),
        (["-f", "."], 1, "Is a directory"),
        (["-f", "a.sql", "-e", "SELECT 1"], 2, "excludes"),
        (["--format", "xml"], 2, "xml not in"),
        (["--memory-limit", "lots"], 2, "'lots' is not a size"),
        (["--memory-limit", "99999999999TB"], 2, "is not a size"),
        (["--threads", "0"], 2, "--threads"),
    ],
)
def test_bad_arguments(tarn, arguments, status, message):
    done = tarn("sql", *arguments)
    assert done.returncode == status
    assert message in done.stderr


def test_without_a_data_directory_it_leaves_nothing_behind(
    tarn, tmp_path, create_lake, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    before = set(tmp_path.rglob("*"))
    assert tarn("sql", "-e", f"{create_lake}; SELECT * FROM lake.hr.staff").returncode == 0
    assert set(tmp_path.rglob("*")) == before


def test_sessions_start_in_the_hosts_time_zone(tarn, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Kolkata")
    sql = "SELECT @@time_zone AS zone, timestampdiff(MINUTE, utc_timestamp(), now()) AS ahead"
    assert tarn("sql", "--format=csv", "-e", sql).stdout == "zone,ahead\nAsia/Kolkata,330\n"


def test_output_that_cannot_be_written_is_an_error():
    command = ["sh", "-c", '"$0" sql -e "SELECT 1" >/dev/full', TARN]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "No space left on device" in done.stderr


def test_ctrl_c_ends_a_script(endless_query, eventually, is_computing):
    command = [TARN, "sql", "-e", f"{endless_query}; SELECT 1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            eventually(lambda: is_computing(process))
            process.send_signal(signal.SIGINT)
            printed, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, printed) == (1, b"")
    assert b"ERROR 1317" in errors


def test_long_and_deep_statements_run_up_to_the_limit(tarn):
    script = f"""
        SELECT {" + ".join(["number"] * 990)} AS a FROM numbers("number" = "2") WHERE number = 1;
        SELECT {"(" * 450}1{")" * 450} AS b;
        {"SELECT c FROM (" * 150}SELECT 1 AS c{") t" * 150};
        SELECT count(*) AS d FROM numbers("number" = "9000")
        WHERE {" OR ".join(f"number = {n}" for n in range(5000))};
        SELECT count(*) AS e FROM ({" UNION ALL ".join(["SELECT 1"] * 3000)}) t;
        SELECT {" + ".join(["1"] * 2000)};
    """
    done = tarn("sql", "--format=csv", stdin=script)
    assert done.stdout.split() == ["a", "990", "b", "1", "c", "1", "d", "5000", "e", "3000"]
    assert "nested too deeply" in done.stderr
