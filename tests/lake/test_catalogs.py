"""Iceberg's hadoop catalog and Paimon's filesystem one."""

import pymysql
import pytest


def test_a_hadoop_catalog_joins_with_a_paimon_one(unpack, query):
    iceberg = unpack("iceberg/impala/v2_delete_positional")
    paimon = unpack("paimon/orc/pk_with_bitmap_dv")
    (iceberg.parent / "no_table").mkdir()
    (iceberg.parent / "broken/metadata").mkdir(parents=True)
    query(
        "CREATE CATALOG i PROPERTIES ('type' = 'iceberg', 'iceberg.catalog.type' = 'hadoop', "
        f"'warehouse' = '{iceberg.parents[1]}')"
    )
    query(f"CREATE CATALOG p PROPERTIES ('type' = 'paimon', 'warehouse' = '{paimon.parents[1]}')")
    assert query("SHOW TABLES FROM i.ice") == [("broken",), (iceberg.name,)]
    assert query("SHOW DATABASES FROM p") == sorted(
        [(paimon.parent.stem,), ("information_schema",)]
    )
    assert query(
        f"SELECT a.* FROM i.ice.{iceberg.name} a JOIN p.{paimon.parent.stem}.{paimon.name} b "
        "ON a.id = b.`key` ORDER BY 1"
    ) == [(1, "a"), (3, "c")]
    for table, message in {
        "no_table": "1146",
        "broken": "'i.ice.broken'.*no metadata file",
    }.items():
        with pytest.raises(pymysql.MySQLError, match=message):
            query(f"SELECT * FROM i.ice.{table}")


def test_another_kind_of_catalog_is_refused_by_name(query):
    for properties, message in {
        "'type' = 'iceberg', 'iceberg.catalog.type' = 'jdbc', 'uri' = 'x'": "1235.*'jdbc' is not",
        "'type' = 'paimon', 'paimon.catalog.type' = 'dlf'": "1235.*'dlf' is not",
        "'type' = 'iceberg', 'warehouse' = '.'": "'iceberg.catalog.type' is required",
    }.items():
        with pytest.raises(pymysql.MySQLError, match=message):
            query(f"CREATE CATALOG c PROPERTIES ({properties})")
