"""A partition's version changes with its rows, and only with those, in every kind of table."""

import datetime

import pyarrow as pa
import pymysql
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg import transforms
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.types import LongType

from tests.lake.conftest import server, without_java  # noqa: F401
from tests.lake.paimon_writer import write_paimon
from tests.lake.test_corpus import TABLES


@pytest.fixture
def renew(query, show):
    """Gives the partitions that have changed, analyzes those, and gives the rows of all."""

    def run(table="lake.db.t"):
        listing = f"SHOW TABLE STATS {table} PARTITION (*)"
        stale = [row["partition_name"] for row in show(listing) if row["is_current"] == "false"]
        if stale:
            assert "true" not in [row["is_current"] for row in show(f"SHOW TABLE STATS {table}")]
        query(f"ANALYZE TABLE {table} WITH SYNC WITH INCREMENTAL")
        rows = {row["partition_name"]: row["row_count"] for row in show(listing)}
        (whole,) = show(f"SHOW TABLE STATS {table}")
        assert (whole["row_count"], whole["is_current"]) == (sum(rows.values()), "true")
        return stale, rows

    return run


def test_own_tables(query, renew, show, columns):
    query(
        "CREATE TABLE t (k INT, v INT) PARTITION BY RANGE (k) (PARTITION a VALUES LESS THAN (10), "
        "PARTITION b VALUES LESS THAN (20), PARTITION c VALUES LESS THAN (30))"
    )
    query("INSERT INTO t VALUES (1, 5), (2, 6), (11, 6), (12, 7)")
    query("ANALYZE TABLE t PARTITION (a, c) (v) WITH SYNC")
    (row,) = show("SHOW COLUMN STATS t PARTITION (*)")
    assert (row["partition_name"], row["column_name"], row["max"]) == ("a", "v", "6")
    assert show("SHOW TABLE STATS t")[0]["new_partition"] == "true"
    query("DROP STATS t")
    assert renew("t") == (["a", "b"], {"a": 2, "b": 2})
    assert columns("t")["v"]["ndv"] == 3
    query("DELETE FROM t WHERE k = 11")
    assert renew("t") == (["b"], {"a": 2, "b": 1})
    query("DROP STATS t PARTITION (b)")
    assert columns("t")["v"]["max"] == "6"
    query("ALTER TABLE t DROP PARTITION a")
    assert renew("t") == (["b"], {"b": 1})
    with pytest.raises(pymysql.MySQLError, match="Unknown partition 'a'"):
        query("ANALYZE TABLE t PARTITION (a)")


def test_folders_of_parquet(query, renew, write, columns, tmp_path):
    first, second = "day=2025-01-01/city=a%2Fb", "day=2025-01-02/city=__HIVE_DEFAULT_PARTITION__"
    write(f"t/{first}/0.parquet", {"n": pa.array([1, 2], pa.int32())})
    write(f"t/{second}/0.parquet", {"n": pa.array([3], pa.int32())})
    assert renew() == ([first, second], {first: 2, second: 1})
    assert renew()[0] == []
    assert (columns("lake.db.t")["city"]["min"], columns("lake.db.t")["city"]["num_null"]) == (
        "a/b",
        1,
    )
    write(f"t/{second}/1.parquet", {"n": pa.array([4], pa.int32())})
    assert renew() == ([second], {first: 2, second: 2})
    write(f"t/{first}/0.parquet", {"n": pa.array([8, 9], pa.int32())})
    assert renew()[0] == [first]
    (tmp_path / f"lake/db/t/{second}/0.parquet").unlink()
    assert renew() == ([second], {first: 2, second: 1})
    # One file widens a column and adds another, and so changes the rows of all.
    write(f"t/{second}/2.parquet", {"n": [2**40], "added": ["x"]})
    assert renew()[0] == [first, second]
    assert columns("lake.db.t")["added"]["num_null"] == 3
    query(f"DROP STATS lake.db.t PARTITION ('{first}')")
    assert renew()[0] == [first]
    with pytest.raises(pymysql.MySQLError, match="Unknown partition 'day=2025'"):
        query("ANALYZE TABLE lake.db.t PARTITION (`day=2025`)")


def test_a_key_that_the_files_also_hold(renew, write):
    write("t/a=1/b=x/0.parquet", {"a": [1, 1], "n": [5, 6]})
    write("t/a=2/b=x/0.parquet", {"n": [7]})
    assert renew()[1] == {"a=1/b=x": 2, "a=2/b=x": 1}


@pytest.mark.parametrize(
    ("name", "header", "line"), [("0.csv", "n\n", "{}\n"), ("0.json", "", '{{"n": {}}}\n')]
)
def test_folders_of_text(renew, columns, tmp_path, name, header, line):
    def put(partition, values):
        (tmp_path / "lake/db/t" / partition).mkdir(parents=True, exist_ok=True)
        text = header + "".join(map(line.format, values))
        (tmp_path / "lake/db/t" / partition / name).write_text(text)

    # This file is sampled, and less of it as the table gains files.
    put("p=1", range(100_000, 500_000))
    put("p=2", [1])
    assert renew() == (["p=1", "p=2"], {"p=1": 400_000, "p=2": 1})
    put("p=3", [2, 3])
    assert renew()[0] == ["p=3"]
    put("p=2", [0.5])
    assert renew()[0] == ["p=1", "p=2", "p=3"]
    assert float(columns("lake.db.t")["n"]["min"]) == 0.5


def test_iceberg(renew, tmp_path):
    def rows(*months):
        days = [datetime.date(2025, month, 9) for month in months]
        return pa.table({"day": days, "n": range(len(days))})

    catalog = SqlCatalog("c", uri="sqlite://", warehouse=f"file://{tmp_path}/lake")
    catalog.create_namespace("db")
    table = catalog.create_table("db.t", rows(1).schema)
    table.append(rows(1))
    with table.update_spec() as spec:
        spec.add_field("day", transforms.IdentityTransform(), "day")
    table.append(rows(1, 2, 2))
    january, february = "day=2025-01-09", "day=2025-02-09"
    assert renew()[1] == {january: 1, february: 2, "unpartitioned": 1}
    table.append(rows(1))
    assert renew()[0] == [january]
    table.delete("n = 2")
    assert renew() == ([february], {january: 2, february: 1, "unpartitioned": 1})
    with table.transaction() as change:
        change.set_properties(owner="nobody")
    assert renew()[0] == []
    with table.update_schema() as change:
        change.delete_column("n")
    with table.update_schema() as change:
        change.add_column("n", LongType())
    assert renew()[0] == [january, february, "unpartitioned"]


def test_delta(renew, tmp_path):
    folder = tmp_path / "lake/db/t"
    write_deltalake(folder, pa.table({"p": ["a", "a", "b"], "n": [1, 2, 3]}), partition_by=["p"])
    assert renew()[1] == {"p=a": 2, "p=b": 1}
    write_deltalake(folder, pa.table({"p": ["c"], "n": [4]}), mode="append")
    assert renew()[0] == ["p=c"]
    DeltaTable(folder).delete("n = 1")
    DeltaTable(folder).create_checkpoint()
    assert renew() == (["p=a"], {"p=a": 1, "p=b": 1, "p=c": 1})


@pytest.mark.parametrize("kind", ["csv", "delta", "iceberg"])
def test_bounds_let_a_view_serve_for_the_partitions_that_have_not_changed(query, tmp_path, kind):
    def rows(*days):
        days *= 100
        return pa.table({"day": [datetime.date(2025, 1, day) for day in days], "n": days})

    def append_csv(table):
        for day in set(table["n"].to_pylist()):
            (partition := folder / f"day=2025-01-0{day}").mkdir(parents=True, exist_ok=True)
            (partition / f"{len(table)}.csv").write_text("n\n" + f"{day}\n" * 100)

    def append_delta(table):
        write_deltalake(folder, table, partition_by=["day"], mode="append")

    folder = tmp_path / "lake/db/t"
    append = append_csv if kind == "csv" else append_delta
    if kind == "iceberg":
        catalog = SqlCatalog("c", uri="sqlite://", warehouse=f"file://{tmp_path}/lake")
        catalog.create_namespace("db")
        table = catalog.create_table("db.t", rows(1).schema)
        with table.update_spec() as spec:
            spec.add_field("day", transforms.IdentityTransform(), "day")
        append = table.append
    append(rows(*range(1, 9)))
    totals = "SELECT day, count(n) AS total FROM lake.db.t GROUP BY day"
    query(f"CREATE MATERIALIZED VIEW v PARTITION BY (day) AS {totals}")
    append(rows(3))
    assert "chosen in part" in str(query(f"EXPLAIN {totals}"))
    assert [total for _, total in sorted(query(totals))] == [100, 100, 200, *[100] * 5]


def test_paimon_with_merges(query, renew, columns, tmp_path):
    steps = [
        pa.table({"p": [1, 1, 2], "k": [1, 2, 1], "n": [10, 20, 30]}),
        pa.table({"p": [2, 3], "k": [1, 1], "n": [5, 1]}),
    ]
    options = {"bucket": "1", "merge-engine": "aggregation", "fields.n.aggregate-function": "sum"}
    write_paimon(
        tmp_path / "lake", steps, partition_keys=["p"], primary_keys=["p", "k"], options=options
    )
    table, newest = "lake.`d.db`.t", tmp_path / "lake/d.db/t/snapshot/snapshot-2"
    newest.rename(tmp_path / "later")
    assert renew(table)[1] == {"p=1": 2, "p=2": 1}
    (tmp_path / "later").rename(newest)
    assert renew(table) == (["p=2", "p=3"], {"p=1": 2, "p=2": 1, "p=3": 1})
    assert columns(table)["n"]["max"] == "35"


def test_the_partitions_of_the_corpus_hold_each_row_once(query, columns, unpack):
    """The scans of these tables are checked against their manifest in tests/lake."""
    partitioned = []
    for number, name in enumerate(TABLES):
        folder = unpack(name)
        properties = f"'type' = 'files', 'warehouse' = '{folder.parent.parent}'"
        query(f"CREATE CATALOG c{number} PROPERTIES ({properties})")
        table = f"c{number}.`{folder.parent.name}`.`{folder.name}`"
        try:
            if len(query(f"SHOW TABLE STATS {table} PARTITION (*)")) > 1:
                partitioned.append(name)
        except pymysql.MySQLError as error:
            assert "is not partitioned" in error.args[1]
            continue
        query(f"ANALYZE TABLE {table} WITH SYNC")
        found = columns(table)
        counts = (f"count(*), count(*) - count(`{c}`), count(DISTINCT `{c}`)" for c in found)
        (expected,) = query(f"SELECT {', '.join(counts)} FROM {table}")
        assert expected == tuple(
            row[figure] for row in found.values() for figure in ("count", "num_null", "ndv")
        ), name
    for kind in ("iceberg", "delta/dv", "paimon", "hudi/cow", "hudi/mor"):
        assert any(name.startswith(kind) for name in partitioned), kind
