"""Finding Java, and where code may come from."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.places import TARN
from tools.server import Server

H2 = {"jdbc_url": "jdbc:h2:mem:", "driver_url": "h2.jar", "driver_class": "org.h2.Driver"}


@pytest.fixture
def refusal(tarn, drivers, create_catalog):
    """What a new process says to an H2 catalog, after it has run a query that needs no Java."""

    def run(*flags):
        done = tarn("sql", "--format=csv", *flags, "-e", f"SELECT 7 n; {create_catalog('c', H2)}")
        assert (done.returncode, done.stdout) == (1, "n\n7\n")
        return done.stderr

    return run


def test_without_java_it_says_what_to_install(refusal, drivers, monkeypatch, tmp_path):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs Java 17 or later, and Tarn found none" in refusal(f"--jdbc-drivers-dir={drivers}")


def test_java_home_comes_before_the_path(refusal, drivers, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert f"no '{tmp_path}/lib/server/libjvm.so'" in refusal(f"--jdbc-drivers-dir={drivers}")


def test_a_java_that_does_not_start_is_an_error(refusal, drivers, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
    assert "Java did not start" in refusal(f"--jdbc-drivers-dir={drivers}")


def test_without_a_drivers_folder_nothing_is_loaded(refusal):
    assert "start Tarn with --jdbc-drivers-dir" in refusal()


def test_without_the_module_it_says_how_to_build_it(drivers, create_catalog, tmp_path):
    command = ["sql", f"--jdbc-drivers-dir={drivers}", "-e", create_catalog("c", H2)]
    done = subprocess.run([shutil.copy(TARN, tmp_path), *command], capture_output=True, text=True)
    assert f"no '{tmp_path}/java/tarn-bridge.jar'" in done.stderr


def test_a_heap_in_which_java_could_not_start_is_refused(tarn):
    done = tarn("sql", "--java-heap=1MB", "-e", "SELECT 1")
    assert (done.returncode, "at least 64" in done.stderr) == (2, True)


def test_a_jar_is_named_as_doris_does_and_its_checksum_is_checked(query, drivers, create_catalog):
    md5 = hashlib.md5((drivers / "h2.jar").read_bytes()).hexdigest()
    for url in [
        "h2.jar",
        f"{drivers}/h2.jar",
        f"file://{drivers}/h2.jar",
        f"file:{drivers}/h2.jar",
    ]:
        query(create_catalog("named", {**H2, "driver_url": url, "checksum": md5.upper()}))
        assert query("SHOW DATABASES FROM named") == [("PUBLIC",), ("information_schema",)]
        query("DROP CATALOG named")


def test_no_path_leads_out_of_the_folder(failure, drivers, create_catalog):
    sibling = drivers.with_name(f"{drivers.name}-too")
    sibling.mkdir()
    outside = shutil.copy(drivers / "h2.jar", sibling)
    (drivers / "link").symlink_to(outside)
    (drivers / "folder").symlink_to(sibling)
    for url in [f"../{sibling.name}/h2.jar", outside, f"file://{outside}", "link", "folder/h2.jar"]:
        error = failure(create_catalog("c", {**H2, "driver_url": url}))
        assert f"leads out of the drivers folder. Copy the jar into '{drivers}'" in error


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"driver_url": "https://127.0.0.1:1/h2.jar"}, "Tarn downloads no code"),
        ({"driver_url": "absent.jar"}, "'driver_url' names 'absent.jar'"),
        ({"driver_url": ""}, "needs 'driver_url'"),
        ({"driver_class": ""}, "and 'driver_class'"),
        ({"driver_url": "hsqldb.jar"}, "'hsqldb.jar' is not a jar with the class 'org.h2.Driver'"),
        ({"driver_class": "org.h2.tools.Shell"}, "does not implement java.sql.Driver"),
        ({"driver_class": "tarn.bridge.Batches"}, "is not a jar with the class"),
        ({"checksum": "0" * 32}, "The MD5 of 'h2.jar' is "),
        ({"jdbc_url": "jdbc:other:x"}, "does not take this 'jdbc_url'"),
        ({"jdbc_url": "jdbc:oracle:thin:scott/tiger@127.0.0.1:1:x"}, "must not hold the password"),
    ],
)
def test_a_driver_that_cannot_be_used_is_refused(failure, create_catalog, change, message):
    assert message in failure(create_catalog("c", {**H2, **change}))


def test_each_jar_has_its_own_classes(query, drivers, create_catalog):
    """H2 keeps its databases in memory in a static field."""
    shutil.copy(drivers / "h2.jar", drivers / "twin")
    url = "jdbc:h2:mem:static;DB_CLOSE_DELAY=-1"
    query(create_catalog("maker", {**H2, "jdbc_url": f"{url};INIT=CREATE SCHEMA IF NOT EXISTS s"}))
    query(create_catalog("same_jar", {**H2, "jdbc_url": url}))
    query(create_catalog("other_jar", {**H2, "jdbc_url": url, "driver_url": "twin"}))
    assert ("S",) in query("SHOW DATABASES FROM same_jar")
    assert ("S",) not in query("SHOW DATABASES FROM other_jar")


def test_a_replaced_jar_serves_its_connections_and_is_then_closed(
    query, server, drivers, create_catalog, eventually
):
    def replace():
        Path(shutil.copy(drivers / "h2.jar", drivers / "draft")).replace(jar)

    def old_jar_is_open():
        links = Path(f"/proc/{server.process.pid}/fd").iterdir()
        return f"{jar} (deleted)" in map(os.path.realpath, links)

    jar = drivers / "changing.jar"
    url = "jdbc:h2:mem:static;DB_CLOSE_DELAY=-1"
    replace()
    properties = {**H2, "jdbc_url": url, "driver_url": jar.name}
    table = "INIT=CREATE TABLE IF NOT EXISTS t AS SELECT 7 n"
    query(create_catalog("old", {**properties, "jdbc_url": f"{url};{table}"}))
    # That leaves a connection in the pool. What it runs next needs classes that are not yet loaded.
    assert query("SHOW TABLES FROM old.PUBLIC") == [("T",)]
    replace()
    query(create_catalog("new", properties))
    assert query("SELECT * FROM old.PUBLIC.T WHERE N > 0") == [(7,)]
    assert query("SHOW TABLES FROM new.PUBLIC") == []
    assert old_jar_is_open()
    query("DROP CATALOG old")
    # A server lets go of a catalog at the next statement.
    query("SELECT 1")
    eventually(lambda: not old_jar_is_open())


def test_sql_cannot_write_into_the_folder_even_if_it_is_allowed(failure, drivers):
    assert str(drivers) in failure(f"SELECT 1 INTO OUTFILE 'file://{drivers}/new_' FORMAT AS CSV")
    assert not list(drivers.glob("*new_*"))


def test_a_server_with_java_stops_cleanly_and_starts_without_its_driver(
    drivers, create_catalog, tmp_path
):
    flags = [f"--data-dir={tmp_path}/state"]
    with Server(tmp_path, *flags, f"--jdbc-drivers-dir={drivers}") as first, first.connect() as one:
        one.query(create_catalog("kept", H2))
    with Server(tmp_path, *flags) as second:
        assert "Catalog 'kept'" in second.mysql("-e", "SHOW DATABASES FROM kept").stderr
