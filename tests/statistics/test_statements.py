"""What ANALYZE collects of small tables, where all of it is exact, and how long that is kept."""

import sqlite3
from contextlib import closing

import pyarrow as pa
import pymysql
import pytest

from tools.server import Server

FIGURES = ("count", "ndv", "num_null", "min", "max", "data_size")


@pytest.fixture
def pets(query):
    query("CREATE TABLE pets (id INT, kind STRING, tags ARRAY<INT>)")
    query("INSERT INTO pets VALUES (1, 'cat', []), (2, 'cat', []), (3, 'yak', []), (4, NULL, [])")


@pytest.mark.usefixtures("pets")
class TestPets:
    def test_counts_bounds_and_frequent_values(self, query, show, columns):
        assert show("SHOW TABLE STATS pets") == []
        query("ANALYZE TABLE pets WITH SYNC")
        found = columns("pets")
        assert list(found) == ["id", "kind"]
        assert [found["id"][name] for name in FIGURES] == [4, 4, 0, "1", "4", 16]
        assert [found["kind"][name] for name in FIGURES] == [4, 2, 1, "cat", "yak", 9]
        assert found["kind"]["hot_values"] == "cat:0.5;yak:0.25"
        assert (found["kind"]["method"], found["kind"]["trigger"]) == ("FULL", "MANUAL")

    def test_a_table_says_whether_it_has_changed_since(self, query, show):
        def state():
            (row,) = show("SHOW TABLE STATS pets")
            return row["row_count"], row["updated_rows"], row["is_current"]

        query("INSERT INTO pets VALUES (5, 'ant', [])")
        query("ANALYZE TABLE pets WITH SYNC")
        query("ADMIN COMPACT TABLE pets")
        assert state() == (5, 0, "true")
        query("UPDATE pets SET kind = 'owl' WHERE id = 1")
        assert state() == (5, 0, "false")
        query("DELETE FROM pets WHERE id < 3")
        assert state() == (5, 2, "false")
        query("ANALYZE TABLE pets WITH SYNC WITH INCREMENTAL")
        assert state() == (3, 0, "true")

    def test_by_column(self, query, columns):
        query("ANALYZE TABLE pets (KIND) WITH SYNC")
        assert list(columns("pets")) == ["kind"]
        query("ANALYZE TABLE pets (id) WITH SYNC")
        assert list(columns("pets (id)")) == ["id"]
        query("DROP STATS pets (kind)")
        assert list(columns("pets")) == ["id"]
        query("DROP STATS pets")
        assert columns("pets") == {}

    def test_they_follow_a_rename_and_not_a_name_or_another_type(self, query, columns):
        query("ANALYZE TABLE pets WITH SYNC")
        query("ALTER TABLE pets RENAME animals")
        query("CREATE TABLE pets (id INT)")
        assert columns("pets") == {}
        query("ALTER TABLE animals MODIFY COLUMN id BIGINT")
        assert list(columns("animals")) == ["kind"]

    def test_a_database_leaves_out_its_views(self, query, columns):
        query("CREATE VIEW v AS SELECT 1 AS one")
        query("CREATE TABLE empty (n INT)")
        query("ANALYZE DATABASE d WITH SYNC WITH SAMPLE PERCENT 10")
        assert columns("pets")["id"]["count"] == 4
        assert [columns("empty")["n"][name] for name in FIGURES] == [0, 0, 0, None, None, 0]

    @pytest.mark.parametrize(
        ("sql", "code", "message"),
        [
            ("ANALYZE TABLE pet", 1146, "Did you mean 'pets'"),
            ("ANALYZE TABLE pets (kinds)", 1054, "Did you mean 'kind'"),
            ("ANALYZE TABLE pets (tags)", 1235, "array<int>, of which there are no statistics"),
            ("ANALYZE TABLE pets PARTITION (p)", 1105, "is not partitioned"),
            ("ANALYZE TABLE v", 1347, "is a view"),
            ("ANALYZE TABLE 'a.parquet'", 1235, "through a catalog"),
            ("ANALYZE TABLE pets WITH SAMPLE PERCENT 101", 1210, "from 1 to 100"),
            ("ANALYZE TABLE pets WITH SAMPLE ROWS 0", 1210, "above 0"),
            ("ANALYZE TABLE pets WITH PERIOD 5", 1235, "WITH PERIOD"),
            ("ANALYZE DATABASE e", 1049, "Did you mean 'd'|Unknown database"),
            ("ANALYZE pets", 1064, "TABLE or DATABASE"),
            ("KILL ANALYZE 1", 1105, "No ANALYZE job 1"),
        ],
    )
    def test_errors(self, query, sql, code, message):
        query("CREATE VIEW v AS SELECT 1 AS one")
        with pytest.raises(pymysql.MySQLError, match=message) as error:
            query(sql)
        assert error.value.args[0] == code


def test_the_extremes_of_each_type_come_back_from_the_store(query, columns):
    extremes = {
        "BOOLEAN": ("0", "1"),
        "TINYINT": ("-128", "127"),
        "SMALLINT": ("-32768", "32767"),
        "BIGINT": (str(-(2**63)), str(2**63 - 1)),
        "LARGEINT": (str(-(2**126)), str(2**126)),
        "DECIMAL(9, 2)": ("-0.50", "9999999.99"),
        "DECIMAL(38, 1)": ("-1.5", "9" * 37 + ".9"),
        "FLOAT": ("-0.5", "1.25"),
        "DOUBLE": ("-Infinity", "NaN"),
        "DATE": ("0001-01-01", "9999-12-31"),
        "DATETIME(3)": ("1969-12-31 23:59:59.999", "2038-01-19 03:14:08.001"),
        "STRING": ("", "é" * 100),
    }
    query(f"CREATE TABLE t ({', '.join(f'c{i} {kind}' for i, kind in enumerate(extremes))})")
    for row in [*zip(*extremes.values(), strict=True)] * 2:
        query(f"INSERT INTO t VALUES {row}")
    query("ANALYZE TABLE t WITH SYNC")
    found = [(row["min"], row["max"], row["ndv"]) for row in columns("t").values()]
    assert found == [(*pair, 2) for pair in extremes.values()]


def test_long_text_is_counted_whole_and_kept_cut_at_a_character(query, write, columns):
    write("t/0.parquet", {"s": ["x" + "€" * 5000 + str(n) for n in range(3)], "b": [b"\xff"] * 3})
    query("ANALYZE TABLE lake.db.t WITH SYNC")
    found = columns("lake.db.t")
    assert (found["s"]["ndv"], found["s"]["max"]) == (3, "x" + "€" * 85)
    assert found["s"]["hot_values"] == ""
    assert found["b"]["hot_values"] == "0xFF:1"


def test_a_table_that_fails_leaves_the_others_their_turn(query, write, columns, tmp_path):
    write("a/0.parquet", {"n": [1]})
    write("b/0.parquet", {"n": [1]})
    (tmp_path / "lake/db/a/0.parquet").write_bytes(b"PAR1 and no more")
    with pytest.raises(pymysql.MySQLError, match="Cannot analyze 'a'.*0.parquet"):
        query("ANALYZE DATABASE lake.db WITH SYNC")
    assert list(columns("lake.db.b")) == ["n"]


def test_they_outlast_a_restart_but_not_their_table_or_catalog(tarn, write, tmp_path):
    def run(sql):
        done = tarn("sql", "--data-dir=state", "--format=csv", "-e", sql)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def kept():
        with closing(sqlite3.connect(tmp_path / "state/metadata.sqlite")) as store:
            return sorted(
                name for (name,) in store.execute("SELECT column_name FROM column_statistics")
            )

    write("f/0.parquet", {"f": [1]})
    write("g/0.parquet", {"g": [1]})
    run(
        f"CREATE CATALOG c PROPERTIES ('type' = 'files', 'warehouse' = '{tmp_path}/lake');"
        "CREATE DATABASE d; CREATE TABLE d.t AS SELECT 7 AS own;"
        "ANALYZE TABLE d.t; ANALYZE DATABASE c.db"
    )
    assert "\nown,t,1,1,0," in run("SHOW COLUMN STATS d.t")
    assert run("SHOW ANALYZE").count("FINISHED") == 3
    (tmp_path / "lake/db/g").rename(tmp_path / "gone")
    for sql, left in {
        "SELECT 1": ["f", "g", "own"],
        "DROP EXPIRED STATS": ["f", "own"],
        "DROP TABLE d.t FORCE": ["f"],
        "DROP CATALOG c": [],
    }.items():
        run(sql)
        assert kept() == left, sql


def test_the_new_words_are_still_names(query):
    query("CREATE TABLE stats (sample INT, sync INT, histogram INT, expired INT)")
    query("ANALYZE TABLE stats (sample, sync) WITH SYNC")
    assert len(query("SHOW COLUMN CACHED STATS stats")) == 2


def test_a_server_can_start_its_sessions_without_automatic_collection(tmp_path, query):
    assert query("SELECT @@enable_auto_analyze") == [(1,)]
    (tmp_path / "other").mkdir()
    with Server(tmp_path / "other", "--no-auto-analyze") as other:
        assert other.mysql("-N", "-e", "SELECT @@enable_auto_analyze").stdout == "0\n"


def test_a_column_does_not_inherit_those_of_its_name(query, columns):
    query("CREATE TABLE r (k INT, a INT, c INT)")
    query("INSERT INTO r VALUES (1, 1, NULL)")
    query("ANALYZE TABLE r WITH SYNC")
    query("ALTER TABLE r DROP COLUMN c")
    query("ALTER TABLE r RENAME COLUMN a c")
    assert list(columns("r")) == ["k"]


def test_instants_are_not_estimated_from_another_zone(query, write, estimate):
    tenths = pa.array(range(0, 10**10, 10**5), pa.timestamp("us", "UTC"))
    write("times/0.parquet", {"at": tenths})
    query("SET time_zone = '+08:00'")
    query("ANALYZE TABLE lake.db.times WITH SYNC")
    query("SET time_zone = 'UTC'")
    rows = estimate("SELECT at FROM lake.db.times WHERE at < '1970-01-01 02:00:00'")
    assert rows == pytest.approx(72_000, rel=0.1)


def test_a_sample_of_one_partition_is_sized_by_that_one(query, columns):
    query("CREATE TABLE big (p INT NOT NULL, n BIGINT) AUTO PARTITION BY LIST (p) ()")
    query("""INSERT INTO big SELECT if(number < 30, number + 1, 0), number
        FROM numbers('number' = '1000000')""")
    (name,) = [row[1] for row in query("SHOW PARTITIONS FROM big WHERE RowCount > 1")]
    query(f"ANALYZE TABLE big PARTITION ({name}) WITH SYNC WITH SAMPLE ROWS 50000")
    assert columns("big")["n"]["method"] == "SAMPLE"


def test_damaged_statistics_fail_no_query(tarn, tmp_path):
    def run(script):
        return tarn("sql", "--data-dir=state", "--format=tsv", "-e", script)

    run("""CREATE DATABASE d; CREATE TABLE d.t AS SELECT number n FROM numbers('number' = '9');
        ANALYZE TABLE d.t WITH SYNC""")
    with closing(sqlite3.connect(tmp_path / "state/metadata.sqlite", autocommit=True)) as store:
        store.execute("UPDATE column_statistics SET spread = 'x'")
    assert run("SELECT count(*) c FROM d.t JOIN d.t u USING (n) WHERE n > 1").stdout == "c\n7\n"
    assert "are damaged" in run("SHOW COLUMN STATS d.t").stderr
