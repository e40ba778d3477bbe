"""How what Tarn knows of a metastore is renewed, and what happens when that is away."""

import socket

import pymysql
import pytest

from tests.postgres.conftest import start, url  # noqa: F401
from tools.minio import sql_properties
from tools.proxy import Relay


@pytest.fixture
def add_partition(spark, database):
    """The table `t` has one partition, and this adds another."""
    spark.run("CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT 1 a, 0 p")
    return lambda p: spark.run(f"INSERT INTO t VALUES (1, {p})")


def test_refresh_shows_new_partitions_and_new_files_need_none(query, add_partition, database):
    def count():
        return query("SELECT count(*) FROM t")[0][0]

    assert count() == 1
    add_partition(0)
    assert count() == 2
    for p, subject in enumerate(["TABLE t", f"DATABASE {database}", "CATALOG h"], start=1):
        add_partition(p)
        assert count() == p + 1
        query(f"REFRESH {subject}")
        assert count() == p + 2


@pytest.mark.usefixtures("add_partition")
def test_a_refresh_or_a_write_reaches_the_other_frontends(spark, database, hms, start, tmp_path):  # noqa: F811
    one, other = (start(f"--allow-path={tmp_path.parent}") for _ in range(2))
    one.ask(f"CREATE CATALOG h PROPERTIES ({sql_properties(hms)})", database=None)
    home = f"h.{database}"

    def count():
        return other.ask("SELECT count(*) FROM t", home)[0][0]

    for p, subject in enumerate(["TABLE t", f"DATABASE {database}", "CATALOG h"], start=1):
        assert count() == p
        spark.run(f"INSERT INTO t VALUES (1, {p})")
        assert count() == p
        one.ask(f"REFRESH {subject}", home)
    assert count() == 4
    one.ask("INSERT INTO t VALUES (1, 4)", home)
    assert count() == 5


def test_partitions_are_renewed_by_time(query, add_partition, eventually):
    query("ALTER CATALOG h SET PROPERTIES ('metadata_refresh_interval_sec' = '1')")
    assert query("SELECT max(p) FROM t") == [(0,)]
    add_partition(1)
    eventually(lambda: query("SELECT max(p) FROM t") == [(1,)])


def test_events_renew_only_their_table(spark, query, add_partition, database, hms, create_catalog):
    spark.run("CREATE TABLE other USING parquet PARTITIONED BY (p) AS SELECT 1 a, 0 p")
    with Relay(spark.port) as relay:
        following = {
            "hive.metastore.uris": f"thrift://127.0.0.1:{relay.port}",
            "hive.enable_hms_events_incremental_sync": "true",
            "hive.hms_events_batch_size_per_rpc": "2",
            "metadata_refresh_interval_sec": "3600",
        }
        create_catalog("live", hms | following)
        query(f"USE live.{database}")
        assert query("SELECT t.p FROM t, other") == [(0,)]
        for p in (1, 2, 3):
            add_partition(p)
        spark.run("ALTER TABLE t DROP PARTITION (p = 0)")
        spark.run("ALTER TABLE t PARTITION (p = 3) RENAME TO PARTITION (p = 9)")
        relay.sent.clear()
        assert query("SELECT t.p FROM t, other ORDER BY 1") == [(1,), (2,), (9,)]
        assert relay.sent.count(b"get_partition_names") == 1


def test_the_next_address_is_tried_and_a_cut_connection_is_made_again(
    spark, query, create_catalog, dead_port
):
    with Relay(spark.port) as relay:
        uris = f"thrift://127.0.0.1:{dead_port}, thrift://127.0.0.1:{relay.port}"
        create_catalog("h", {"type": "hms", "hive.metastore.uris": uris, "hadoop.username": "etl"})
        assert ("default",) in query("SHOW DATABASES FROM h")
        relay.cut()
        assert ("default",) in query("SHOW DATABASES FROM h")


def test_a_dead_or_silent_metastore_is_named_and_blocks_nothing_else(
    query, create_catalog, dead_port
):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name, port, message in (
            ("dead", dead_port, "cannot be reached"),
            ("silent", silent.getsockname()[1], "did not answer in time"),
        ):
            uri = f"thrift://127.0.0.1:{port}"
            timeout = {"hive.metastore.client.socket.timeout": "1"}
            create_catalog(name, {"type": "hms", "hive.metastore.uris": uri} | timeout)
            with pytest.raises(pymysql.MySQLError, match=f"{uri} {message}"):
                query(f"SELECT * FROM {name}.d.t")
        assert len(query("SHOW CATALOGS")) == 3


def test_another_kind_of_server_is_named(server, query, create_catalog):
    uri = f"thrift://127.0.0.1:{server.port}"
    create_catalog("h", {"type": "hms", "hive.metastore.uris": uri})
    with pytest.raises(pymysql.MySQLError, match=f"Hive metastore at {uri}"):
        query("SHOW DATABASES FROM h")


def test_bad_properties(create_catalog):
    usable = {"type": "hms", "hive.metastore.uris": "thrift://127.0.0.1:1"}
    for properties, message in (
        ({"type": "hms"}, "'hive.metastore.uris' is required"),
        (usable | {"hive.metastore.uris": "127.0.0.1:9083"}, "thrift://host:9083"),
        (usable | {"hive.metastore.uris": "thrift://127.0.0.1"}, "thrift://host:9083"),
        (usable | {"metadata_refresh_interval_sec": "-1"}, "from 0 to"),
        (usable | {"hive.metastore.type": "dlf"}, "1235.*'dlf' is not supported"),
        (usable | {"hadoop.kerberos.principle": "a"}, "Did you mean 'hadoop.kerberos.principal"),
    ):
        with pytest.raises(pymysql.MySQLError, match=message):
            create_catalog("c", properties)
