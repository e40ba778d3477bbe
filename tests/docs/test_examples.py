"""The `sql` blocks of the other pages, and the README's commands.

All must parse. Those that need no other server also run, page by page, on the fixtures below.
The pages about other servers run in those servers' suites, in tests that call examples_of().
"""

import re

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest

from tests.docs.pages import PAGES, TUTORIAL, blocks_of, statements_of
from tools.places import ROOT

# A statement with one of these names another server or a jar, and must never run.
OUTSIDE = re.compile(r"://|java_scanner\(")
# Their examples read from the catalogs that such statements create.
ON_OTHER_SERVERS = {
    "catalogs.md",
    "elasticsearch.md",
    "hdfs.md",
    "java-bridge.md",
    "jdbc.md",
    "storage.md",
}

SHOP = ["CREATE DATABASE shop", "USE shop"]
LAKE = "CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = 'data/lake')"
ORDERS = "CREATE TABLE orders AS SELECT * FROM 'lake/orders'"
SALES = "CREATE TABLE sales AS SELECT * FROM 'sales'"
ICEBERG = "PROPERTIES ('type' = 'iceberg', 'iceberg.catalog.type' = 'hadoop', 'warehouse' = 'ice')"
# What each page takes for granted.
GIVEN = {
    "access.md": [
        *SHOP,
        ORDERS,
        "CREATE DATABASE hr",
        "CREATE TABLE hr.desks (login INT, region INT)",
    ],
    "architecture.md": [LAKE],
    "caches.md": [*SHOP, SALES],
    "export.md": [*SHOP, ORDERS],
    "jobs.md": [
        *SHOP,
        ORDERS,
        f"CREATE CATALOG shop {ICEBERG}",
        "CREATE DATABASE shop.public",
        "CREATE TABLE shop.public.orders AS SELECT * FROM orders",
    ],
    "lake-writes.md": [f"CREATE CATALOG ice {ICEBERG}"],
    "materialized-views.md": [
        *SHOP,
        LAKE,
        "CREATE TABLE sales AS SELECT * EXCEPT (region) FROM 'sales'",
    ],
    "sql.md": [*SHOP, "CREATE TABLE edges AS SELECT 1 AS source, 2 AS target"],
    "statistics.md": [LAKE],
}
# These need a Hive metastore, or a table with the history of their dates and names.
NEEDING_MORE = re.compile(r"hive\.shop\.|FOR TIME AS OF|\.metadata\.json")


def runnable(page):
    if page.name in ON_OTHER_SERVERS:
        return []
    return [s for s in statements_of(page) if not OUTSIDE.search(s) and not NEEDING_MORE.search(s)]


@pytest.fixture
def files(tmp_path):
    """The files that the examples name."""
    day = pa.array([20_000], pa.date32())
    orders = {"id": [1], "product_id": [1], "quantity": [2], "customer": [3], "year": [2025]}
    orders |= {"region": ["east"], "status": ["new"], "ordered_on": day, "due": day}
    orders["placed_at"] = day.cast(pa.timestamp("us"))
    sales = {"day": day, "region": ["east"], "amount": [5], "buyer": [3], "store": [1]}
    tables = {
        "orders/a.parquet": orders,
        "lake/orders/a.parquet": orders,
        "data/lake/sales/orders/a.parquet": orders,
        "data/lake/shop/orders/a.parquet": orders,
        "data/lake/shop/products/a.parquet": {"product_id": [1], "category": ["a"], "price": [60]},
        "data/lake/shop/stores/a.parquet": {"store": [1], "region": ["east"]},
        "sales/a.parquet": sales,
        "sales/2024/a.parquet": sales,
    }
    for name, columns in tables.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name)
    for name in ["events", "ice", "logs"]:
        (tmp_path / name).mkdir()
    (tmp_path / "orders.csv").write_text("id,day\n1,01/02/2024\n2,13/02/2024\n")
    (tmp_path / "logs/a.jsonl.gz").write_bytes(pa.compress(b'{"id": 1}\n', "gzip"))
    with (tmp_path / "events/a.avro").open("wb") as file:
        schema = {"type": "record", "name": "event", "fields": [{"name": "id", "type": "int"}]}
        fastavro.writer(file, schema, [{"id": 1}])


def parse_error(query, statement):
    """An open quote keeps it from running. The parenthesis must be the first thing wrong."""
    with pytest.raises(pymysql.MySQLError) as caught:
        query(f"{statement}\n) `")
    message = caught.value.args[1]
    last_line = statement.count("\n") + 2
    expected = rf"Syntax error at line {last_line}, column 1, .*: expected the end of the statement"
    return None if re.fullmatch(expected, message) else message


def test_every_statement_parses(query):
    statements = [statement for page in PAGES for statement in statements_of(page)]
    errors = {statement: parse_error(query, statement) for statement in statements}
    assert errors
    assert {statement: error for statement, error in errors.items() if error} == {}


@pytest.mark.parametrize("statement", ["SELECT 1 FROM", "SELECT (1", "DROP TABLE [IF EXISTS] t"])
def test_what_does_not_parse_is_noticed(query, statement):
    assert parse_error(query, statement)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != TUTORIAL and runnable(page)], ids=lambda p: p.name
)
def test_the_examples_run(page, files, tarn, tmp_path):
    statements = [*GIVEN.get(page.name, []), *runnable(page)]
    script = ";\n".join(statements).replace("'/data/", f"'{tmp_path}/data/")
    done = tarn("sql", stdin=script)
    assert (done.returncode, done.stderr) == (0, "")
    # A comment on a line of its own shows a line of the output.
    for block in blocks_of(page):
        for shown in re.findall("^-- (.*)", block.text, re.MULTILINE):
            assert shown in done.stdout


def test_the_readmes_queries_run(files, server, tarn, tmp_path):
    pq.write_table(pa.table({"amount": [5]}), tmp_path / "sales.parquet")
    (tmp_path / "orders/a.csv.gz").write_bytes(pa.compress(b"id,amount\n1,5\n", "gzip"))
    commands = "".join(block.text for block in blocks_of(ROOT / "README.md"))
    in_the_shell = re.findall(r'tarn sql -e "([^"]*)"', commands)
    (on_the_server,) = re.findall(r'^mysql .* -e "([^"]*)"', commands, re.MULTILINE)
    assert in_the_shell
    for statement in in_the_shell:
        assert "amount" in tarn("sql", "-e", statement).stdout
    assert not OUTSIDE.search(on_the_server)
    done = server.mysql(script=on_the_server.replace("'/data/", f"'{tmp_path}/data/"))
    assert (done.stderr, done.stdout) == ("", "count(*)\n1\n")
