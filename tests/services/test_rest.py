"""Iceberg REST catalogs: SeaweedFS's, with pyiceberg as the other client."""

import itertools
import random
import socket
from urllib.parse import parse_qsl

import pyarrow as pa
import pymysql
import pytest
from pyiceberg.catalog.rest import RestCatalog

from tests.docs.pages import examples_of
from tests.lake.rows import rows_of
from tests.lake.sample_rows import SCALARS, random_rows
from tests.services.gateway import Gateway
from tools.minio import ACCESS_KEY, REGION, SECRET_KEY, sql_properties
from tools.seaweed import BUCKET, Seaweed

REST = {"type": "iceberg", "iceberg.catalog.type": "rest"}
NAMESPACE_NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def seaweed(tmp_path_factory):
    with Seaweed(tmp_path_factory.mktemp("seaweed")) as running:
        yield running


@pytest.fixture
def gateway(seaweed):
    with Gateway(seaweed.catalog_port) as running:
        yield running


@pytest.fixture
def store_keys(seaweed):
    """In Iceberg's spelling."""
    return {
        "s3.endpoint": seaweed.store_properties()["s3.endpoint"],
        "s3.region": REGION,
        "s3.access-key-id": ACCESS_KEY,
        "s3.secret-access-key": SECRET_KEY,
        "s3.path-style-access": "true",
    }


@pytest.fixture
def other(seaweed, store_keys):
    return RestCatalog(
        "c", uri=f"http://127.0.0.1:{seaweed.catalog_port}", prefix=BUCKET, **store_keys
    )


@pytest.fixture
def namespace(other):
    name = f"n{next(NAMESPACE_NUMBERS)}"
    other.create_namespace(name)
    return name


@pytest.fixture
def table(other, namespace):
    """`t`, which has the id 1."""
    created = other.create_table(f"{namespace}.t", pa.schema({"id": pa.int64()}))
    created.append(pa.table({"id": [1]}))
    return created


@pytest.fixture
def connect(seaweed, gateway, create_catalog, query, namespace):
    """Tarn uses the namespace, through the gateway unless it is told otherwise."""

    def run(properties=None, store=None):
        place = {"uri": gateway.uri, "iceberg.rest.prefix": BUCKET}
        store = seaweed.store_properties() if store is None else store
        create_catalog("r", REST | place | store | (properties or {}))
        query(f"USE r.{namespace}")

    return run


def ids_in(table):
    return sorted(table.refresh().scan().to_arrow()["id"].to_pylist())


def test_each_reads_what_the_other_writes(seaweed, other, namespace, connect, query, check):
    connect({"uri": f"http://127.0.0.1:{seaweed.catalog_port}/"})
    rows = random_rows(random.Random(8), range(40), SCALARS)
    table = other.create_table(f"{namespace}.t", rows.schema)
    table.append(rows)
    check("t", rows)
    table.delete("n < 0")
    with table.update_schema() as update:
        update.rename_column("word", "term")
    check("t", table.scan().to_arrow())

    query("CREATE TABLE u PARTITION BY LIST (bucket(2, id)) () AS SELECT * FROM t")
    query("DELETE FROM u WHERE id < 10")
    query("UPDATE u SET id = id + 100")
    query("INSERT INTO t SELECT * FROM u")
    copied = other.load_table(f"{namespace}.u").scan().to_arrow()
    assert rows_of(copied) == rows_of(table.refresh().scan("id >= 100").to_arrow())
    assert ids_in(table) == sorted(
        i
        for row in rows.to_pylist()
        if (row["n"] or 0) >= 0
        for i in ([row["id"]] if row["id"] < 10 else [row["id"], row["id"] + 100])
    )


def test_databases_and_tables_come_and_go(other, connect, query):
    connect()
    query("CREATE DATABASE made")
    query("CREATE DATABASE IF NOT EXISTS made")
    query("CREATE TABLE made.t (a INT)")
    assert other.list_tables("made") == [("made", "t")]
    for sql, message in {
        "CREATE TABLE made.t (a INT)": "1050",
        "SELECT * FROM made.u": "1146",
        "SELECT * FROM absent.t": "1049",
        "SELECT * FROM made.`..`": "cannot be a name",
    }.items():
        with pytest.raises(pymysql.MySQLError, match=message):
            query(sql)
    query("DROP DATABASE made FORCE")
    assert ("made",) not in other.list_namespaces()


def test_the_prefix_comes_from_the_service_and_lists_in_pages(gateway, create_catalog, query):
    answers = {
        "/v1/config?warehouse=a%20b": {
            "defaults": {"prefix": "no"},
            "overrides": {"prefix": "p/q"},
        },
        "/v1/p/q/namespaces": {"namespaces": [["z"]], "next-page-token": "1&2"},
        "/v1/p/q/namespaces?pageToken=1%262": {"namespaces": [["a"]], "next-page-token": None},
        "/v1/p/q/namespaces?parent=a": {"namespaces": [["a", "b/c"]]},
        "/v1/p/q/namespaces/a%1Fb%2Fc/tables": {"identifiers": [{"name": "t"}]},
    }
    gateway.answer = lambda request: (200, answers.get(request.target, {}))
    nested = {"iceberg.rest.nested-namespace-enabled": "true"}
    create_catalog("r", REST | {"iceberg.rest.uri": gateway.uri, "warehouse": "a b"} | nested)
    assert query("SHOW DATABASES FROM r") == [("a",), ("a.b/c",), ("information_schema",), ("z",)]
    assert query("SHOW TABLES FROM r.`a.b/c`") == [("t",)]


def test_oauth2_tokens_are_kept_renewed_and_never_shown(gateway, table, connect, query):
    granted = []

    def answer(request):
        if request.target == "/v1/oauth/tokens":
            form = dict(parse_qsl(request.body.decode()))
            login = {"client_id": "me", "client_secret": "hu&sh:1", "scope": "catalog"}
            if form != login | {"grant_type": "client_credentials"}:
                return 401, {"error": "invalid_client", "error_description": "no such client"}
            granted.append(f"token-{len(granted)}")
            return 200, {"access_token": granted[-1], "token_type": "bearer", "expires_in": 3600}
        is_valid = request.headers["authorization"] == f"Bearer {granted[-1]}"
        return request.forward() if is_valid else (401, {"error": {"message": "expired"}})

    gateway.answer = answer
    connect(
        {"iceberg.rest.security.type": "oauth2", "iceberg.rest.oauth2.credential": "me:hu&sh:1"}
    )
    assert query("SELECT * FROM t") == [(1,)]
    assert len(granted) == 1
    granted.append("another client's")
    query("INSERT INTO t VALUES (2)")
    assert ids_in(table) == [1, 2]
    assert "hu&sh" not in str(query("SHOW CREATE CATALOG r"))
    query("ALTER CATALOG r SET PROPERTIES ('iceberg.rest.oauth2.credential' = 'me:wrong')")
    with pytest.raises(
        pymysql.MySQLError, match=f"{gateway.uri} answered HTTP 401: no such client"
    ):
        query("SELECT * FROM t")


@pytest.mark.parametrize("place", ["config", "storage-credentials"])
def test_vended_keys(gateway, table, connect, query, store_keys, place):
    def answer(request):
        status, body = request.forward()
        if request.headers["x-iceberg-access-delegation"] and "metadata" in body:
            wrong = store_keys | {"s3.secret-access-key": "for another table"}
            offers = [
                {"prefix": "s3://", "config": wrong},
                {"prefix": table.location(), "config": store_keys},
                {"prefix": f"{table.location()}-more", "config": wrong},
            ]
            body[place] = store_keys if place == "config" else offers
        return status, body

    gateway.answer = answer
    connect({"iceberg.rest.vended-credentials-enabled": "true"}, store={})
    query("INSERT INTO t SELECT id + 1 FROM t")
    assert ids_in(table) == [1, 2]


def test_glue_is_signed(seaweed, gateway, table, namespace, create_catalog, query):
    def answer(request):
        if not (request.signed_scope() or "").endswith(f"/{REGION}/glue/aws4_request"):
            return 403, {"message": "The signature does not match"}
        if request.target == "/iceberg/v1/config?warehouse=12%3Aa%2Fb":
            return 200, {"defaults": {"prefix": "catalogs/12%3Aa"}, "overrides": {}}
        return request.forward(
            request.target.replace("/iceberg/v1/catalogs/12%3Aa", f"/v1/{BUCKET}")
        )

    gateway.answer = answer
    glue = {"endpoint": gateway.uri, "region": REGION, "catalog_id": "12:a/b"}
    kind = {"type": "iceberg", "iceberg.catalog.type": "glue"}
    create_catalog(
        "g", kind | seaweed.store_properties() | {f"glue.{k}": v for k, v in glue.items()}
    )
    query(f"INSERT INTO g.{namespace}.t VALUES (2)")
    assert ids_in(table) == [1, 2]
    query("ALTER CATALOG g SET PROPERTIES ('glue.access_key' = 'a', 'glue.secret_key' = 'wrong')")
    with pytest.raises(pymysql.MySQLError, match="1227.*signature does not match"):
        query("SHOW DATABASES FROM g")


@pytest.fixture
def on_first_commit(gateway):
    def arrange(answer):
        pending = [answer]
        gateway.answer = lambda request: (
            pending.pop()(request) if request.method == "POST" and pending else request.forward()
        )

    return arrange


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("INSERT INTO t VALUES (2)", [1, 2, 7]),
        ("UPDATE t SET id = id + 1", [2, 7]),
        ("INSERT OVERWRITE TABLE t VALUES (2)", [2]),
        ("INSERT OVERWRITE TABLE t SELECT id + 1 FROM t", [2, 8]),
    ],
)
def test_a_commit_that_loses_follows_the_winner(
    table, connect, query, on_first_commit, sql, expected
):
    def overtake(request):
        table.append(pa.table({"id": [7]}))
        return request.forward()

    connect()
    on_first_commit(overtake)
    query(sql)
    assert ids_in(table) == expected


def test_a_lost_answer_neither_doubles_nor_loses_rows(table, connect, query, on_first_commit):
    connect()
    for status, value in ((None, 2), (409, 3), (504, 4), (400, 6), (302, 7)):
        on_first_commit(
            lambda request, status=status: request.forward() and status and (status, {})
        )
        query(f"INSERT INTO t VALUES ({value})")
    held = []
    on_first_commit(held.append)
    with pytest.raises(pymysql.MySQLError, match="unknown whether the write .* was committed"):
        query("INSERT INTO t VALUES (5)")
    held.pop().forward()
    assert ids_in(table) == [1, 2, 3, 4, 5, 6, 7]
    on_first_commit(lambda _: (403, {"error": {"message": "read-only"}}))
    with pytest.raises(pymysql.MySQLError, match="1227.*read-only"):
        query("INSERT INTO t VALUES (8)")


@pytest.mark.parametrize("body", [{"error": 502}, {"error": True}, {"error": ["upstream"]}])
def test_a_gateways_own_error_does_not_undo_a_commit(table, connect, query, on_first_commit, body):
    connect()
    on_first_commit(lambda request: request.forward() and (502, body))
    query("INSERT INTO t VALUES (2)")
    assert ids_in(table) == [1, 2]


def test_a_busy_service_is_asked_again(gateway, table, connect, query):
    connect()
    statuses = [429, 503]
    gateway.answer = lambda request: (statuses.pop(), {}) if statuses else request.forward()
    assert query("SELECT * FROM t") == [(1,)]


def test_a_dead_or_silent_service_is_named(query, create_catalog, dead_port):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name, port, message in (
            ("dead", dead_port, "connect"),
            ("silent", silent.getsockname()[1], "timed out"),
        ):
            uri = f"http://127.0.0.1:{port}"
            create_catalog(name, REST | {"uri": uri, "iceberg.rest.socket-timeout-ms": "200"})
            with pytest.raises(pymysql.MySQLError, match=f"catalog at {uri}: .*{message}"):
                query(f"SELECT * FROM {name}.d.t")


def test_bad_properties(create_catalog, tmp_path):
    usable = REST | {"uri": "http://127.0.0.1:1"}
    for properties, message in (
        (REST, "'iceberg.rest.uri' is required"),
        (usable | {"uri": tmp_path.as_uri()}, "begins with http"),
        (usable | {"uri": "http://me:hush@127.0.0.1:1"}, "no user or password"),
        (usable | {"iceberg.rest.security.type": "oauth2"}, "takes either"),
        (usable | {"iceberg.rest.sigv4-enabled": "true"}, "signing-region' is required"),
    ):
        with pytest.raises(pymysql.MySQLError, match=message):
            create_catalog("c", properties)


def test_the_example_of_the_manual_runs(spark, seaweed, gateway, other, query):
    spark.run(
        "CREATE DATABASE spark_catalog.manual",
        "CREATE TABLE spark_catalog.manual.orders STORED AS PARQUET AS SELECT 2 AS item_id",
    )
    other.create_namespace("manual")
    items = pa.table({"item_id": [1, 2], "name": ["ink", "pen"]})
    other.create_table("manual.items", items.schema).append(items)
    # Most catalogs tell their clients these, but SeaweedFS does not.
    more = sql_properties({"iceberg.rest.prefix": BUCKET} | seaweed.store_properties())
    own = {
        "thrift://metastore:9083": spark.uri,
        "'http://catalog:8181'": f"'{gateway.uri}', {more}",
        ".shop.": ".manual.",
    }
    results = [query(statement) for statement in examples_of("catalogs.md", own)]
    assert results[-1] == [(2, "pen")]
