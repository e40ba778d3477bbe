"""java_scanner(), with the classes in scanners/."""

import datetime
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.docs.pages import examples_of
from tools.minio import sql_properties
from tools.places import ROOT


def scanner(name, **properties):
    every = {"jar": "scanners.jar", "class": f"scanners.{name}", **properties}
    return f"java_scanner({sql_properties(every)})"


def test_all_rows_of_all_splits_are_read(query):
    squares = scanner("Squares", below="20001")
    assert query(f"SELECT count(*) FROM {squares}") == [(20001,)]
    assert query(f"SELECT sum(square) FROM {squares}") == [(sum(n * n for n in range(20001)),)]
    assert query(f"SELECT label, square FROM {squares} WHERE square = 400000000") == [
        ("20000 squared", 400000000)
    ]


def test_a_replaced_jar_has_its_own_resources(query, drivers):
    for release in ("first", "second"):
        draft = drivers / "draft"
        shutil.copy(drivers / "scanners.jar", draft)
        with zipfile.ZipFile(draft, "a") as jar:
            jar.writestr("column.txt", f"{release}_name")
        draft.replace(drivers / "named.jar")
        assert query(f"SELECT {release}_name FROM {scanner('Resource', jar='named.jar')}") == []


def test_a_limit_stops_an_endless_class(query):
    assert len(query(f"SELECT square FROM {scanner('Squares', below=str(2**62))} LIMIT 3")) == 3


def test_the_profile_has_the_classs_counters_and_unused_columns_are_not_made(query):
    def profile(column):
        rows = query(f"EXPLAIN ANALYZE SELECT max({column}) FROM {scanner('Squares', below='901')}")
        return "\n".join(row[0] for row in rows)

    assert re.search(r"squares computed\W+901\b", profile("square"))
    assert "Java read time" in profile("square")
    assert not re.search(r"squares computed\W+[1-9]", profile("label"))


def test_nested_types_and_other_units_of_time(query, failure):
    shapes = scanner("Shapes")
    second = datetime.datetime(1969, 12, 31, 23, 59, 59)
    assert query(f"SELECT list, pairs, point, seconds, nanos FROM {shapes}") == [
        (None,) * 5,
        ("[7, null]", "{1:2}", '{"x":3}', second, second.replace(microsecond=999999)),
    ]
    assert query(f"SELECT struct_element(point, 'x') FROM {shapes}") == [(None,), (3,)]
    assert "uint64" in failure(f"SELECT other FROM {shapes}")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("throw", "IllegalStateException: no feed; caused by java.io.IOException: line down"),
        ("count", "read() returned 4097, and not 0 to 4096"),
        ("bytes", "Column 't': Invalid UTF8"),
        ("hoard", "Start Tarn with a larger --java-heap"),
    ],
)
def test_a_fault_fails_the_query_and_closes_the_object(
    failure, tmp_path, eventually, fault, message
):
    error = failure(f"SELECT max(t) FROM {scanner('Faulty', fault=fault, folder=str(tmp_path))}")
    assert "Scanner 'scanners.Faulty': " in error
    assert message in error
    eventually((tmp_path / "closed").exists)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (scanner("Absent"), "'scanners.jar' is not a jar with the class 'scanners.Absent'"),
        (scanner("Scripts"), "does not implement tarn.scanner.JavaScanner"),
        (scanner("Squares", below="many"), 'NumberFormatException: For input string: "many"'),
        (scanner("Squares", checksum="0" * 32), "and 'checksum' says 00000"),
        (scanner("Squares", jar="../scanners.jar"), "leads out of the drivers folder"),
        (scanner("Faulty", fault="twins"), "two columns that are named 't'"),
        ("java_scanner('jar' = 'scanners.jar')", "'class'"),
    ],
)
def test_a_class_that_cannot_be_used_is_refused(failure, table, message):
    assert message in failure(f"SELECT * FROM {table}")


def test_kill_interrupts_a_class_that_waits(server, connection, failure, tmp_path, eventually):
    hanging = scanner("Faulty", fault="hang", folder=str(tmp_path))
    with ThreadPoolExecutor() as pool, server.connect() as other:
        error = pool.submit(failure, f"SELECT max(t) FROM {hanging}")
        eventually((tmp_path / "waiting").exists)
        other.query(f"KILL QUERY {connection.thread_id()}")
        assert "interrupted" in error.result()
    eventually((tmp_path / "closed").exists)


def test_java_keeps_out_of_the_output_and_leaves_no_file(tarn, drivers, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f"-Djava.io.tmpdir={tmp_path}")
    sql = f"SELECT t FROM {scanner('Faulty', fault='print')}"
    done = tarn("sql", f"--jdbc-drivers-dir={drivers}", "--format=csv", "-e", sql)
    assert (done.returncode, done.stdout) == (0, "t\na\n")
    assert "chatter" in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_manual_shows_the_class_that_is_tested():
    source = (ROOT / "tests/bridge/scanners/Squares.java").read_text()
    assert source[source.index("public class") :] in (ROOT / "docs/java-bridge.md").read_text()


def test_the_example_of_the_manual_runs(query):
    (select,) = examples_of("java-bridge.md", {"squares.jar": "scanners.jar"})
    assert query(select) == [(sum(n * n for n in range(1000)),)]
