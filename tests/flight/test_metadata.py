"""The calls that describe the server and its tables."""

import pyarrow as pa
import pytest

from tools.flight import FlightSession


@pytest.fixture(autouse=True)
def tables(query, create_lake):
    for sql in (
        create_lake,
        "CREATE DATABASE own",
        "CREATE TABLE own.sales (day DATE NOT NULL, shop VARCHAR(9) COMMENT 'Where', "
        "total DECIMAL(12, 2), tags ARRAY<STRING>) UNIQUE KEY (day, shop)",
        "CREATE VIEW own.days AS SELECT day FROM own.sales",
        "CREATE USER ada",
        "GRANT SELECT_PRIV(day, total) ON internal.own.sales TO ada",
    ):
        query(sql)


def listed(session, name, *fields):
    info = session.ask(name, *fields)
    table = session.fetch(info).read_all()
    table.validate(full=True)
    assert table.schema == info.schema
    return [tuple(row.values()) for row in table.to_pylist()]


def objects(connection):
    return {
        f"{catalog['catalog_name']}.{database['db_schema_name']}.{table['table_name']}": (
            table["table_type"],
            [column["column_name"] for column in table["table_columns"]],
        )
        for catalog in connection.adbc_get_objects().read_all().to_pylist()
        for database in catalog["catalog_db_schemas"]
        for table in database["db_schema_tables"]
        if table["table_type"] != "SYSTEM TABLE"
    }


def test_the_driver_lists_what_its_user_may_see(adbc):
    assert objects(adbc()) == {
        "internal.own.days": ("VIEW", ["day"]),
        "internal.own.sales": ("TABLE", ["day", "shop", "total", "tags"]),
        "lake.hr.staff": ("TABLE", ["id"]),
        "lake.shop.items": ("TABLE", ["id", "name"]),
        "lake.shop.orders": ("TABLE", ["item"]),
    }
    assert objects(adbc("ada")) == {"internal.own.sales": ("TABLE", ["day", "total"])}


def test_a_tables_schema_has_its_declared_types(adbc):
    schema = adbc().adbc_get_table_schema("sales", db_schema_filter="own")
    assert schema.types == [pa.date32(), pa.string(), pa.decimal128(12, 2), pa.list_(pa.string())]
    assert [field.nullable for field in schema] == [False, True, True, True]

    def facts(column, *names):
        return [schema.field(column).metadata[b"ARROW:FLIGHT:SQL:" + name] for name in names]

    assert facts("shop", b"TYPE_NAME", b"PRECISION", b"REMARKS") == [b"VARCHAR", b"9", b"Where"]
    assert facts("total", b"TYPE_NAME", b"PRECISION", b"SCALE") == [b"DECIMAL", b"12", b"2"]


def test_listings_take_their_filters(server, session):
    assert listed(session, "CommandGetCatalogs") == [("internal",), ("lake",)]
    assert listed(session, "CommandGetDbSchemas", "lake", "%h_p") == [("lake", "shop")]
    assert listed(session, "CommandGetDbSchemas", "") == []
    assert listed(session, "CommandGetTables", "lake", "shop", "%r%") == [
        ("lake", "shop", "orders", "TABLE")
    ]
    assert listed(session, "CommandGetTables", None, "own", None, "VIEW") == [
        ("internal", "own", "days", "VIEW")
    ]
    with FlightSession(server, "ada") as ada:
        assert listed(ada, "CommandGetCatalogs") == [("internal",)]
        assert listed(ada, "CommandGetTables", "lake") == []
        # The ticket of another's listing shows no more than one's own.
        assert ada.fetch(session.ask("CommandGetDbSchemas", "lake")).read_all().num_rows == 0


def test_a_unique_key_is_a_primary_key_for_one_who_sees_all_its_columns(server, session):
    keys = session.fetch(session.ask("CommandGetPrimaryKeys", None, "own", "sales")).read_all()
    assert keys.select(["column_name", "key_sequence"]).to_pydict() == {
        "column_name": ["day", "shop"],
        "key_sequence": [1, 2],
    }
    for table in ("items", "missing"):
        assert listed(session, "CommandGetPrimaryKeys", "lake", "shop", table) == []
    for call in ("CommandGetImportedKeys", "CommandGetExportedKeys", "CommandGetCrossReference"):
        assert listed(session, call, None, "own", "sales") == []
    with FlightSession(server, "ada") as ada:
        assert listed(ada, "CommandGetPrimaryKeys", None, "own", "sales") == []


def test_the_server_describes_itself(adbc, tarn):
    connection = adbc()
    info = connection.adbc_get_info()
    assert info["vendor_name"] == "Tarn"
    assert info["vendor_version"] == tarn("--version").stdout.strip()
    assert connection.adbc_get_table_types() == ["SYSTEM TABLE", "TABLE", "VIEW"]


def test_each_listed_type_can_be_declared_at_its_size(session, query):
    types = session.fetch(session.ask("CommandGetXdbcTypeInfo")).read_all().to_pylist()
    order = [(kind["data_type"], kind["type_name"]) for kind in types]
    assert order == sorted(order)

    def declared(kind):
        most = {"scale": kind["maximum_scale"]}
        sizes = [str(most.get(name, kind["column_size"])) for name in kind["create_params"] or []]
        return f"c_{kind['type_name']} {kind['type_name']}" + f"({','.join(sizes)})" * bool(sizes)

    query(f"CREATE TABLE own.every ({', '.join(map(declared, types))})")
    ((*_, serialized),) = listed(session, "CommandGetTables", None, "own", "every", None, True)
    names = [
        field.metadata[b"ARROW:FLIGHT:SQL:TYPE_NAME"].decode()
        for field in pa.ipc.read_schema(pa.py_buffer(serialized))
    ]
    assert names == [kind["type_name"] for kind in types]
    jdbc_integer = 4
    assert [row[0] for row in listed(session, "CommandGetXdbcTypeInfo", jdbc_integer)] == ["INT"]
