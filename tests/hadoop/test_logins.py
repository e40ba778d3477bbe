"""Who Tarn is to HDFS and to the metastore, and tickets that end."""

import time

import pyarrow as pa
import pymysql
import pytest

from tests.hadoop.conftest import Folder
from tools.hadoop import HOST, PRIVATE_KEY, USER
from tools.kdc import REALM

TICKET_SECONDS = 4


def login(kdc, name, **options):
    """The properties of a new principal."""
    return {
        "hadoop.kerberos.principal": f"{name}@{REALM}",
        "hadoop.kerberos.keytab": str(kdc.add(name, **options)),
    }


def test_two_principals_share_no_login_and_no_cache(kdc, folder, query):
    name = f"bob-{folder.scheme}"
    bob = login(kdc, name)
    folder.put_table("a.parquet", pa.table({"n": [1]}))
    folder.hadoop.give(folder.path("a.parquet"), name)
    query("SET enable_file_cache = true, enable_page_cache = true")
    for _ in range(2):
        assert query(f"SELECT n FROM {folder.table('a.parquet', bob)}") == [(1,)]
        with pytest.raises(pymysql.MySQLError, match=f"a.parquet.*Permission denied: user={USER}"):
            query(f"SELECT n FROM {folder.table('a.parquet')}")
    assert kdc.logins(name) == 1


def test_two_principals_share_no_key(kdc, kerberized, query):
    frank = login(kdc, "frank")
    folder = Folder(kerberized, "hdfs")
    kerberized.encrypt(folder.root, PRIVATE_KEY)
    folder.put("a.csv", b"n\n1\n")
    assert query(f"SELECT n FROM {folder.table('a.csv')}") == [(1,)]
    with pytest.raises(pymysql.MySQLError, match="a.csv.*frank.*not authorized"):
        query(f"SELECT n FROM {folder.table('a.csv', frank)}")


def test_a_name_on_trust(trusting, kerberized, scheme, query):
    folder = Folder(trusting, scheme)
    folder.put("a.csv", b"n\n1\n")
    trusting.give(folder.path("a.csv"), "carol")
    assert query(f"SELECT n FROM {folder.table('a.csv', {'hadoop.username': 'carol'})}") == [(1,)]
    with pytest.raises(pymysql.MySQLError, match=f"Permission denied: user={USER}"):
        query(f"SELECT n FROM {folder.table('a.csv')}")

    guarded = Folder(kerberized, scheme)
    simple = {"hadoop.security.authentication": "simple", "hadoop.username": "hdfs"}
    with pytest.raises(pymysql.MySQLError, match=f"(?i){guarded.url()}.*kerberos"):
        query(f"SELECT * FROM {guarded.table('', simple)}")


def test_a_wrong_keytab(kdc, kerberized, query, create_catalog):
    wrong = login(kdc, "dave")
    kdc.change_key("dave")
    failure = f"Kerberos login as 'dave@{REALM}' with the keytab '.*dave.keytab' failed"
    for folder in (Folder(kerberized, "webhdfs"), Folder(kerberized, "hdfs")):
        with pytest.raises(pymysql.MySQLError, match=f"{folder.url()}.*{failure}"):
            query(f"SELECT * FROM {folder.table('', wrong)}")
    catalog = create_catalog(kerberized.catalog_properties() | wrong)
    with pytest.raises(pymysql.MySQLError, match=f"{kerberized.metastore_uri}.*{failure}"):
        query(f"SHOW DATABASES FROM {catalog}")


def test_tickets_are_renewed_until_the_kdc_is_away(
    kdc, kerberized, query, create_catalog, eventually
):
    """All three ways are in one test, so that they wait together."""
    attempts = {}
    for scheme in ("webhdfs", "hdfs"):
        folder = Folder(kerberized, scheme)
        folder.put("a.csv", b"n\n1\n")
        own = login(kdc, f"brief-{scheme}", ticket_seconds=TICKET_SECONDS)
        attempts[f"brief-{scheme}"] = f"SELECT n FROM {folder.table('a.csv', own)}"
    own = login(kdc, "brief-hive", ticket_seconds=TICKET_SECONDS)
    catalog = create_catalog(kerberized.catalog_properties() | own)
    query(f"CREATE DATABASE {catalog}.brief")
    # Only a change takes a new connection, and with it a ticket.
    attempts["brief-hive"] = f"CREATE DATABASE IF NOT EXISTS {catalog}.brief"

    def all_have_renewed():
        time.sleep(0.3)
        for sql in attempts.values():
            query(sql)
        return min(map(kdc.logins, attempts)) > 1

    eventually(all_have_renewed)
    kdc.kill()
    try:
        time.sleep(TICKET_SECONDS)
        for name, sql in attempts.items():
            with pytest.raises(pymysql.MySQLError, match=f"://.*Kerberos login as '{name}@"):
                query(sql)
    finally:
        kdc.start()
    for sql in attempts.values():
        query(sql)


def test_the_metastore_has_a_login_of_its_own(kdc, kerberized, query, create_catalog):
    erin = kdc.add("erin")
    catalog = create_catalog(
        {
            "type": "hms",
            "hive.metastore.uris": kerberized.metastore_uri,
            "hive.metastore.authentication.type": "kerberos",
            "hive.metastore.service.principal": f"hive/{HOST}@{REALM}",
            "hive.metastore.client.principal": f"erin@{REALM}",
            "hive.metastore.client.keytab": str(erin),
        }
    )
    assert ("default",) in query(f"SHOW DATABASES FROM {catalog}")
    assert kdc.logins("erin") == 1


def test_a_metastore_that_is_not_the_expected_one(kerberized, query, create_catalog):
    for changes, message in (
        ({"hive.metastore.service.principal": f"nobody/_HOST@{REALM}"}, "not found in Kerberos"),
        ({"hive.metastore.service.principal": f"hdfs/_HOST@{REALM}"}, "does not take the Kerberos"),
        ({"hive.metastore.sasl.enabled": "false"}, ""),
    ):
        catalog = create_catalog(kerberized.catalog_properties() | changes)
        with pytest.raises(pymysql.MySQLError, match=f"{kerberized.metastore_uri}.*{message}"):
            query(f"SHOW DATABASES FROM {catalog}")
