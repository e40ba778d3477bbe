"""Doris's real connector for Spark, whose classes load rows without a Spark cluster.

Its format `arrow` is left out: in this release it calls a method that Spark lacks.
"""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from tools.java_host import JavaHost, missing_programs
from tools.server import HOST

ROWS = 500
TABLE = """CREATE TABLE shop.sales
    (id BIGINT, name STRING, price DECIMAL(20, 2), day DATE, `at` DATETIME(6))"""


class Connector(JavaHost):
    def __init__(self, folder):
        options = ["-Duser.timezone=UTC", "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED"]
        super().__init__("Connector", folder, options, {})

    def ask(self, command, argument, options):
        return self._send(command, argument, *(f"doris.{k}={v}" for k, v in options.items()))


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    if missing := missing_programs():
        pytest.skip(f"it needs {', '.join(missing)}")
    with Connector(tmp_path_factory.mktemp("connector")) as running:
        yield running


@pytest.fixture
def spark(host, server, root, clerk):
    """Runs a command of the host as a user who may only load shop.sales."""
    root.run(f"{TABLE}; GRANT LOAD ON shop.sales TO clerk")
    usual = {
        "fenodes": f"{HOST}:{server.http_port}",
        "user": "clerk",
        "password": "sesame",
        "table.identifier": "shop.sales",
    }
    return lambda command, argument, options=None: host.ask(
        command, argument, usual | (options or {})
    )


def rows_of_host(count):
    return [
        (
            n,
            f"é{n}" if n % 3 else None,
            Decimal(n) / 100,
            date(1970, 1, 1) + timedelta(days=n),
            datetime(1970, 1, 1) + timedelta(hours=n),
        )
        for n in range(count)
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sink.properties.format": "json", "sink.properties.compress_type": "gzip"},
        {"sink.auto-redirect": "false", "sink.properties.group_commit": "async_mode"},
        {"fe.auto.fetch": "true", "sink.properties.column_separator": r"\x01"},
    ],
    ids=["csv", "json", "by backends", "by frontends"],
)
def test_it_loads(spark, query, options):
    spark("load", ROWS, options)
    assert query("SELECT * FROM shop.sales ORDER BY id") == rows_of_host(ROWS)


def test_it_commits_and_aborts_in_a_second_phase(spark, query):
    options = {"sink.enable-2pc": "true"}
    dropped, kept = spark("load", 5, options), spark("load", 3, options)
    assert query("SELECT * FROM shop.sales") == []
    spark("abort", dropped, options)
    spark("commit", kept, options)
    assert query("SELECT * FROM shop.sales ORDER BY id") == rows_of_host(3)


def test_it_understands_each_type_of_a_schema(spark, root):
    types = {
        "BOOLEAN": "boolean",
        "TINYINT": "tinyint",
        "SMALLINT": "smallint",
        "INT": "int",
        "BIGINT": "bigint",
        "LARGEINT": "string",
        "FLOAT": "float",
        "DOUBLE": "double",
        "DECIMAL(9, 2)": "decimal(9,2)",
        "DECIMAL(18, 0)": "decimal(18,0)",
        "DECIMAL(38, 10)": "decimal(38,10)",
        "DATE": "date",
        "DATETIME(3)": "timestamp",
        **dict.fromkeys(["CHAR(2)", "VARCHAR(9)", "STRING", "JSON", "ARRAY<INT>"], "string"),
    }
    columns = ", ".join(f"c{n} {name}" for n, name in enumerate(types))
    root.run(f"CREATE TABLE shop.wide ({columns}); GRANT LOAD ON shop.wide TO clerk")
    assert spark("types", "shop.wide").split() == [
        f"c{n}:{name}" for n, name in enumerate(types.values())
    ]


def test_it_is_refused_another_table(spark, query):
    with pytest.raises(RuntimeError, match="403"):
        spark("types", "shop.items")
    with pytest.raises(RuntimeError):
        spark("load", 1, {"table.identifier": "shop.items", "write.fields": "id,name,a,b,c"})
    assert query("SELECT count(*) FROM shop.items") == [(2,)]
