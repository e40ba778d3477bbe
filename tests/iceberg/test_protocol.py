"""The calls of the REST catalog."""

import re
from urllib.parse import quote_plus

import pyarrow as pa
import pytest
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError, UnauthorizedError

from tools.places import ROOT

TABLE = "/iceberg/v1/namespaces/d/tables/t"


def test_namespaces_and_tables(lake):
    lake.sql("CREATE DATABASE empty; CREATE TABLE t (k INT)")
    catalog = lake.catalog()
    assert catalog.list_namespaces() == [("d",), ("empty",)]
    assert catalog.list_namespaces("d") == []
    assert catalog.load_namespace_properties("d") == {}
    assert (catalog.list_tables("d"), catalog.list_tables("empty")) == ([("d", "t")], [])
    assert [catalog.namespace_exists(name) for name in ["d", "no", "d.t"]] == [True, False, False]
    assert [catalog.table_exists(name) for name in ["d.t", "d.no", "no.t"]] == [True, False, False]
    for call in [catalog.list_namespaces, catalog.list_tables, catalog.load_namespace_properties]:
        with pytest.raises(NoSuchNamespaceError, match="Unknown database 'no'"):
            call("no")
    with pytest.raises(NoSuchTableError, match="Unknown table 'd.no'"):
        catalog.load_table("d.no")


def test_names_stay_names(lake):
    name = 'a/b %41+"湖"?'
    lake.sql(f"CREATE TABLE `{name}` AS SELECT 1 AS `{name}`")
    assert lake.catalog().list_tables("d") == [("d", name)]
    assert lake.load(name).scan().to_arrow().to_pylist() == [{name: 1}]
    as_java_sends_it = f"/iceberg/v1/namespaces/d/tables/{quote_plus(name)}"
    assert lake.server.http("HEAD", as_java_sends_it).status == 204


@pytest.mark.parametrize(("user", "password"), [("root", "wrong"), ("nobody", "")])
def test_a_wrong_login(user, password, lake):
    with pytest.raises(UnauthorizedError):
        lake.catalog(user, password)


def test_nothing_can_be_written(lake):
    lake.sql("CREATE TABLE t AS SELECT 1 AS k")
    with pytest.raises(NotImplementedError, match="does not support"):
        lake.catalog().create_table("d.new", pa.schema([("k", pa.int32())]))
    for method, path in [
        ("POST", "/iceberg/v1/namespaces"),
        ("POST", "/iceberg/v1/tables/rename"),
        ("POST", TABLE),
        ("DELETE", TABLE),
        ("DELETE", "/iceberg/v1/namespaces/d"),
    ]:
        reply = lake.server.http(method, path, b"{}")
        error = reply.json()["error"]
        assert (reply.status, error["code"], error["type"]) == (403, 403, "ForbiddenException")
        assert "read-only" in error["message"]
    lake.check([(1,)])


@pytest.mark.parametrize("path", ["", "/", "/v2/config", "/v1/namespaces/d/views", "/v1//%ff%"])
def test_a_path_that_is_no_call(path, lake):
    reply = lake.server.http("GET", f"/iceberg{path}")
    assert (reply.status, "/v1/config lists" in reply.json()["error"]["message"]) == (400, True)


def test_without_a_data_directory(server):
    reply = server.http("GET", "/iceberg/v1/config")
    assert (reply.status, "--data-dir" in reply.json()["error"]["message"]) == (400, True)


def test_the_manuals_example(lake, capsys):
    lake.sql("CREATE DATABASE shop; CREATE TABLE shop.orders AS SELECT 4711 AS id")
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/iceberg.md").read_text(), re.S)
    assert re.findall(r"://([^/]*)", example) == ["127.0.0.1:8030"]
    exec(example.replace(":8030", f":{lake.server.http_port}"), {})
    assert "4711" in capsys.readouterr().out
