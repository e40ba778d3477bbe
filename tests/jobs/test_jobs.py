"""CREATE JOB and its kin, on a single node."""

import time
from datetime import datetime, timedelta

import pyarrow.parquet as pq
import pymysql
import pytest

from tests.catalog.test_catalogs import edit_store
from tools.server import Server

NOW = "ON SCHEDULE AT CURRENT_TIMESTAMP DO"
OFTEN = "ON SCHEDULE EVERY 1 SECOND STARTS CURRENT_TIMESTAMP DO"
ENDLESS = "INSERT INTO t SELECT count(*) FROM numbers('number' = '60') WHERE sleep(1 + number * 0)"


@pytest.fixture
def server(tmp_path):
    """sleep() holds a worker, so it has some to spare."""
    with Server(tmp_path, "--data-dir=state", "--threads=8") as running:
        yield running


@pytest.fixture
def query(server):
    """On a new connection each time, so that it outlasts a restart."""

    def run(*statements):
        with server.connect() as connection, connection.cursor() as cursor:
            for sql in ("CREATE DATABASE IF NOT EXISTS d", "USE d", *statements):
                cursor.execute(sql)
            return list(cursor.fetchall())

    run("CREATE TABLE t (n INT)")
    return run


@pytest.fixture
def tasks(query):
    return lambda columns="Status": query(
        f"SELECT {columns} FROM tasks('type' = 'insert') ORDER BY TaskId"
    )


@pytest.fixture
def job(query):
    return lambda columns: query(f"SELECT {columns} FROM jobs('type' = 'insert')")[0]


def test_a_job_runs_once_in_its_creators_settings(query, tasks, job, eventually):
    query(
        "CREATE TABLE u (s STRING)",
        "SET time_zone = 'Asia/Tokyo', sql_mode = 'PIPES_AS_CONCAT', exec_mem_limit = '1GB'",
        "CREATE JOB j ON SCHEDULE AT CURRENT_TIMESTAMP COMMENT 'why' DO "
        "INSERT INTO u VALUES (@@time_zone || '!'), (@@exec_mem_limit)",
    )
    eventually(lambda: job("Status") == ("FINISHED",))
    assert sorted(query("SELECT s FROM u")) == [(str(2**30),), ("Asia/Tokyo!",)]
    assert tasks("JobName, Status, RowCount, ErrorMsg, User") == [("j", "SUCCESS", 2, "", "root")]
    assert job("ExecuteType, SucceedTaskCount, Comment, NextTime") == ("ONE_TIME", 1, "why", None)


def test_a_repeating_job_keeps_a_table_in_step(query, job, eventually):
    new_rows = "SELECT n FROM t WHERE n > (SELECT coalesce(max(n), 0) FROM copy)"
    query("CREATE TABLE copy (n INT)", f"CREATE JOB j {OFTEN} INSERT INTO copy {new_rows}")
    for n in (1, 2):
        query(f"INSERT INTO t VALUES ({n})")
        eventually(lambda n=n: (n,) in query("SELECT n FROM copy"))
    assert query("SELECT n FROM copy ORDER BY n") == [(1,), (2,)]
    assert job("ExecuteType, Status") == ("RECURRING", "RUNNING")


def test_times_are_in_the_sessions_zone(query, job):
    schedule = "EVERY 36 HOUR STARTS '2999-01-01 09:00:00' ENDS '2999-02-01 09:00:00'"
    query("SET time_zone = '+09:00'", f"CREATE JOB j ON SCHEDULE {schedule} DO {ENDLESS}")
    shown = query("SET time_zone = 'UTC'", "SELECT RecurringStrategy, NextTime FROM jobs()")
    assert shown == [(schedule.replace("09:", "00:").replace("'", ""), datetime(2999, 1, 1))]


def test_the_first_time_lies_ahead(query, job):
    query(f"CREATE JOB j ON SCHEDULE EVERY 1 WEEK DO {ENDLESS}")
    created, due = job("CreateTime, NextTime")
    assert due - created == timedelta(weeks=1)
    query("DROP JOB WHERE jobName = 'j'")
    starts = "STARTS '2001-01-01 00:00:00'"
    query(
        "SET time_zone = 'UTC'", f"CREATE JOB j ON SCHEDULE EVERY 36500 DAY {starts} DO {ENDLESS}"
    )
    assert job("NextTime") == (datetime(2001, 1, 1) + timedelta(days=36500),)


def test_a_job_finishes_at_its_end(query, job, eventually):
    def is_created_in_time():
        ((end,),) = query("SELECT now() + INTERVAL 2 SECOND")
        try:
            query(f"CREATE JOB j {OFTEN[:-2]} ENDS '{end}' DO INSERT INTO t VALUES (1)")
        except pymysql.Error as error:
            assert "would never run" in str(error)
            return False
        return True

    eventually(is_created_in_time)
    eventually(lambda: job("Status") == ("FINISHED",))
    assert 1 <= len(query("SELECT n FROM t")) == job("SucceedTaskCount")[0] <= 3


def test_runs_never_overlap(query, eventually):
    # Two at once would see the same count.
    query(f"CREATE JOB j {OFTEN} INSERT INTO t SELECT if(sleep(1.6), count(*), 0) FROM t")
    eventually(lambda: len(query("SELECT n FROM t")) >= 3)
    assert query("SELECT n FROM t ORDER BY n LIMIT 3") == [(0,), (1,), (2,)]


def test_pause_and_resume(query, tasks, job, eventually):
    query(f"CREATE JOB j {OFTEN} INSERT INTO t VALUES (1)", "PAUSE JOB WHERE jobname = 'j'")
    before = len(tasks())
    time.sleep(1.5)
    assert (len(tasks()), job("Status, NextTime")) == (before, ("PAUSED", None))
    query("RESUME JOB WHERE jobname = 'j'")
    eventually(lambda: len(tasks()) > before)


def test_a_failure_is_shown_and_the_job_goes_on(query, tasks, job, eventually):
    query(f"CREATE JOB j {OFTEN} INSERT INTO t SELECT n FROM later")
    eventually(lambda: job("FailedTaskCount") >= (1,))
    assert "[later] does not exist" in tasks("ErrorMsg")[0][0]
    query("CREATE TABLE later AS SELECT 1 AS n")
    eventually(lambda: ("SUCCESS",) in tasks())


def test_an_error_that_quotes_bytes_is_text(query, tasks, eventually):
    query(f"CREATE JOB j {NOW} INSERT INTO t SELECT unhex('41ff')")
    eventually(lambda: tasks() == [("FAILED",)])
    assert "A?" in tasks("ErrorMsg")[0][0]


def test_cancel_task_and_drop_job_stop_a_run(query, tasks, job, eventually):
    query(f"CREATE JOB j {NOW} {ENDLESS}")
    eventually(tasks)
    ((task,),) = tasks("TaskId")
    cancel = f"CANCEL TASK WHERE jobName = 'j' AND taskId = {task}"
    query(cancel)
    eventually(lambda: job("CanceledTaskCount") == (1,))
    assert tasks("Status, ErrorMsg") == [("CANCELED", "It was cancelled by CANCEL TASK")]
    with pytest.raises(pymysql.Error, match="is not running a task"):
        query(cancel)

    # Only four run at once, so the last would wait for a minute if the others ran on.
    query("DROP JOB WHERE jobName = 'j'", *(f"CREATE JOB j{i} {NOW} {ENDLESS}" for i in range(4)))
    eventually(lambda: len(tasks()) == 4)
    query(f"CREATE JOB last {NOW} INSERT INTO t VALUES (-1)")
    query(*(f"DROP JOB WHERE jobName = 'j{i}'" for i in range(4)))
    eventually(lambda: tasks() == [("SUCCESS",)])
    assert query("SELECT n FROM t") == [(-1,)]


@pytest.mark.parametrize(
    "export",
    [
        "EXPORT TABLE t TO 'out/' PROPERTIES ('format' = 'parquet')",
        "SELECT * FROM t INTO OUTFILE 'out/' FORMAT AS PARQUET",
    ],
)
def test_a_job_exports(query, tasks, eventually, tmp_path, export):
    query("INSERT INTO t VALUES (1), (2)", f"CREATE JOB j {NOW} {export}")
    eventually(lambda: tasks("Status, RowCount") == [("SUCCESS", 2)])
    assert sorted(pq.read_table(tmp_path / "out")["n"].to_pylist()) == [1, 2]


@pytest.mark.parametrize(("is_killed", "status"), [(False, "CANCELED"), (True, "FAILED")])
def test_jobs_survive_a_restart(server, query, tasks, eventually, is_killed, status):
    query(f"CREATE JOB j {OFTEN} {ENDLESS}")
    eventually(tasks)
    if is_killed:
        server.kill()
    assert server.stop() == (-9 if is_killed else 0)
    server.start()
    eventually(lambda: tasks() == [(status,), ("RUNNING",)])
    assert "stopped" in tasks("ErrorMsg")[0][0]


def test_times_that_were_missed_make_one_run(server, query, tasks, eventually, tarn):
    server.stop()
    create = (
        "CREATE JOB j ON SCHEDULE EVERY 1 DAY STARTS CURRENT_TIMESTAMP DO INSERT INTO d.t SELECT 1"
    )
    assert tarn("sql", "--data-dir=state", "-e", create).returncode == 0
    week = timedelta(weeks=1) // timedelta(microseconds=1)
    edit_store(
        server.folder,
        f"UPDATE jobs SET due_at = due_at - {week}, starts_at = starts_at - {week}",
    )
    server.start()
    eventually(lambda: tasks() == [("SUCCESS",)])
    assert query("SELECT NextTime > now() FROM jobs()") == [(1,)]


def test_secrets_are_not_shown(server, query, job):
    place = f"'uri' = 's3://b/k', 's3.endpoint' = 'http://{server.host}:{server.http_port}'"
    files = f"s3({place}, 's3.access_key' = 'a', 's3.secret_key' = 'hidden')"
    query(f"CREATE JOB j ON SCHEDULE AT '2999-01-01' DO INSERT INTO t SELECT * FROM {files}")
    assert job("ExecuteSql")[0].endswith("'s3.secret_key' = '******')")


def test_what_is_refused(query):
    insert = "DO INSERT INTO t VALUES (1)"
    query(f"CREATE JOB daily ON SCHEDULE EVERY 1 DAY {insert}")
    query(f"CREATE JOB IF NOT EXISTS daily ON SCHEDULE AT '2001-01-01' {insert}")
    query("DROP JOB IF EXISTS WHERE jobName = 'none'")
    for sql, message in [
        (f"CREATE JOB daily ON SCHEDULE EVERY 1 DAY {insert}", "already exists"),
        (f"CREATE JOB j ON SCHEDULE AT '2001-01-01' {insert}", "would never run"),
        (f"CREATE JOB j ON SCHEDULE EVERY 1 DAY ENDS '2001-01-01' {insert}", "would never run"),
        (f"CREATE JOB j ON SCHEDULE AT 'noon' {insert}", "is not a time"),
        (f"CREATE JOB j ON SCHEDULE EVERY 0 DAY {insert}", "from a second"),
        (f"CREATE JOB j ON SCHEDULE EVERY {2**62} WEEK {insert}", "from a second"),
        (f"CREATE JOB j ON SCHEDULE EVERY 1 MONTH {insert}", "HOUR, DAY or WEEK"),
        (f"CREATE JOB j {NOW} SELECT 1", "A job runs an INSERT"),
        (f"CREATE JOB j {NOW} DROP TABLE t", "A job runs an INSERT"),
        (f"CREATE JOB j {NOW} INSERT INTO none VALUES (1)", "does not exist"),
        (f"CREATE JOB j {NOW} INSERT INTO t SELECT @n", "no @variables"),
        (f"CREATE JOB j {OFTEN} INSERT INTO t WITH LABEL one SELECT 1", "A label serves once"),
        ("PAUSE JOB WHERE jobName = 'dayly'", "Did you mean 'daily'"),
        ("SELECT * FROM jobs('type' = 'other')", "take only"),
    ]:
        with pytest.raises(pymysql.Error, match=message):
            query(sql)
    assert query("SELECT Name FROM jobs()") == [("daily",)]
