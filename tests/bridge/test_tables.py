"""Names, types and INSERT through each driver. The values are those of the files in schemas/."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from tools.loopback import HOST
from tools.mysql import Mysql

UUID = "00000000-0000-0000-0000-00000000000a"
LAST_OF_1969 = datetime(1969, 12, 31, 23, 59, 59, 999999)
# For each column of `types`: its type, and its value in a session at +08:00.
TYPES = {
    "h2": {
        "bo": ("boolean", 1),
        "ti": ("tinyint", -128),
        "si": ("smallint", 32767),
        "bi": ("bigint", -(2**63)),
        "re": ("float", 1.5),
        "db": ("double", 0.1),
        "de": ("decimal(38,10)", Decimal("-1234567890123456789012345678.0123456789")),
        "huge": ("text", str(10**49)),
        "df": ("text", "1.25"),
        "ch": ("text", "é  "),
        "cl": ("text", "long 😀"),
        "bin": ("varbinary", b"\x00\xff"),
        "da": ("date", date(1582, 10, 10)),
        "tm": ("text", "01:02:03.004"),
        "ts": ("datetime(6)", LAST_OF_1969),
        "tz": ("datetime(6)", datetime(2024, 6, 1, 18)),
        "uu": ("text", UUID),
        "js": ("text", '{"a":1}'),
        "en": ("text", "off"),
    },
    "oracle": {
        "n2": ("tinyint", 99),
        "n4": ("smallint", 9999),
        "n9": ("int", -999999999),
        "n18": ("bigint", 10**18 - 1),
        "n38": ("largeint", "9" * 38),
        "de": ("decimal(5,2)", Decimal("1.5")),
        "free": ("text", "1.25"),
        "bd": ("double", 0.1),
        "vc": ("text", "é "),
        "empty": ("text", None),
        "raw": ("varbinary", b"\x00\xff"),
        "da": ("datetime", datetime(2024, 6, 1, 12, 30, 45)),
        "ts": ("datetime(6)", datetime(2024, 6, 1, 12, 30, 45, 1)),
    },
    "sqlserver": {
        "bi": ("boolean", 1),
        "ti": ("smallint", 127),
        "mo": ("decimal(19,4)", Decimal("922337203685477.5807")),
        "sm": ("decimal(10,4)", Decimal("-1.5")),
        "nv": ("text", "é "),
        "bin": ("varbinary", b"\x00\xff"),
        "da": ("date", date(2024, 6, 1)),
        "dt": ("datetime(6)", datetime(2024, 6, 1, 12, 30, 45, 123456)),
    },
    "derby": {
        "bo": ("boolean", 0),
        "si": ("smallint", -32768),
        "de": ("decimal(31,31)", Decimal("1E-31")),
        "ch": ("text", "é  "),
        "lv": ("text", "long"),
        "cl": ("text", "longer 😀"),
        "bin": ("varbinary", b"\x00\xff"),
        "da": ("date", date(1, 1, 1)),
        "tm": ("text", "01:02:03"),
        "ts": ("datetime(6)", datetime(2024, 3, 10, 2, 30, 0, 123456)),
    },
    "generic": {
        "bo": ("boolean", 1),
        "ti": ("tinyint", -128),
        "de": ("decimal(5,2)", Decimal("1.5")),
        "vc": ("text", "é "),
        "ts": ("datetime(6)", datetime(2024, 6, 1, 12, 30, 45, 123000)),
    },
    "postgres": {
        "bo": ("boolean", 1),
        "si": ("smallint", -32768),
        "inf": ("double", float("-inf")),
        "de": ("decimal(20,3)", Decimal("1.5")),
        "free": ("text", str(10**40)),
        "tx": ("text", "long 😀"),
        "bin": ("varbinary", b"\x00\xff"),
        "bt": ("text", "1"),
        "da": ("date", date(1582, 10, 10)),
        "tm": ("text", "01:02:03.000004"),
        "ts": ("datetime(6)", LAST_OF_1969),
        "tz": ("datetime(6)", datetime(2024, 6, 1, 18)),
        "uu": ("text", UUID),
        "js": ("text", '{"a": 1}'),
        "en": ("text", "sad"),
    },
}


def test_each_type_is_read_and_written(database, query):
    expected = TYPES[database]
    described = {name: kind for name, kind, *_ in query("DESC types") if name != "ar"}
    assert described == {name: kind for name, (kind, _) in expected.items()}

    query("SET time_zone = '+08:00'")
    names = ", ".join(f"`{name}`" for name in expected)
    row = tuple(value for _, value in expected.values())
    assert query(f"SELECT {names} FROM types") == [row]

    query(f"INSERT INTO types ({names}) SELECT {names} FROM types")
    query(f"INSERT INTO types ({names}) VALUES ({', '.join(['NULL'] * len(row))})")
    rows = query(f"SELECT {names} FROM types ORDER BY 1")
    assert rows == [(None,) * len(row), row, row]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("far FROM h2.shop.misfits", "'FAR': A value lies outside the years 0 to 9999"),
        ("half FROM h2.shop.misfits", "column 'HALF'; caused by Its text has half of a UTF-16"),
        ("ar FROM h2.shop.types", "integer array"),
        ("far FROM postgres.shop.misfits", "'far': A value lies outside the years 0 to 9999"),
        ("never FROM postgres.shop.misfits", "'never': A value lies outside the years 0 to 9999"),
        ("nan FROM postgres.shop.misfits", "Cannot read column 'nan'"),
    ],
)
def test_a_value_that_tarn_has_no_place_for_is_an_error(catalogs, failure, column, message):
    assert message in failure(f"SELECT {column}")


def test_only_users_schemas_tables_and_views_are_listed(database, query):
    usual = {"public", "app", "system_lobs"}
    listed = {name for (name,) in query(f"SHOW DATABASES FROM {database}")}
    assert listed - usual == {"information_schema", "shop"}
    tables = {name for (name,) in query("SHOW TABLES")} - {"misfits", "endless"}
    assert tables == {"a_b", "axb", "samples", "target", "targets", "types"}


def test_names_are_not_patterns_and_are_quoted(database, query):
    odd = '`it\'s "odd" ?`'
    assert [row[0] for row in query("DESC a_b")] == [odd.strip("`")]
    query("INSERT INTO a_b VALUES (1), (2)")
    assert query(f"SELECT {odd} FROM a_b WHERE {odd} > 1") == [(2,)]


def test_an_insert_is_one_transaction(database, query, failure):
    query("SET batch_size = 100")
    query("INSERT INTO target (id) SELECT number FROM numbers('number' = '250')")
    assert query("SELECT count(*), min(note), max(note) FROM target") == [(250, "none", "none")]

    # Only the last row, in the tenth batch, repeats a key.
    falling = "SELECT 1248 - number, 'new' FROM numbers('number' = '1000')"
    assert f"Catalog '{database}'" in failure(f"INSERT INTO target {falling}")
    assert query("SELECT count(*), max(id) FROM targets") == [(250, 249)]


def test_an_embedded_database_keeps_what_a_script_inserts(tarn, drivers, create_catalog, tmp_path):
    """H2 writes a commit to its file only later, or as it closes."""
    url = f"jdbc:h2:{tmp_path}/db;WRITE_DELAY=600000;INIT=CREATE TABLE IF NOT EXISTS t (n INT)"
    create = create_catalog(
        "c", {"jdbc_url": url, "driver_url": "h2.jar", "driver_class": "org.h2.Driver"}
    )
    for sql in ["INSERT INTO c.PUBLIC.T VALUES (7)", "SELECT n FROM c.PUBLIC.T"]:
        done = tarn("sql", f"--jdbc-drivers-dir={drivers}", "--format=csv", "-e", f"{create};{sql}")
    assert done.stdout.split()[1:] == ["7"]


def test_a_database_with_backticks_and_no_schemas(create_catalog, query, tmp_path):
    with Mysql(tmp_path) as mysql, mysql.connect(autocommit=True) as direct:
        direct.query("CREATE DATABASE shop")
        direct.query("CREATE TABLE shop.t (`a``b` BIGINT UNSIGNED, tiny TINYINT(1), y YEAR)")
        direct.query(f"INSERT INTO shop.t VALUES ({2**64 - 1}, 2, 1970)")
        login = {
            "jdbc_url": f"jdbc:mysql://{HOST}:{mysql.port}/shop",
            "user": "root",
            "driver_url": "mysql-connector-j.jar",
            "driver_class": "com.mysql.cj.jdbc.Driver",
            "use_jdbc_driver": "true",
            "only_specified_database": "true",
        }
        query(create_catalog("my", login))
        assert query("SHOW DATABASES FROM my") == [("information_schema",), ("shop",)]
        query("INSERT INTO my.shop.t SELECT * FROM my.shop.t")
        assert query("SELECT * FROM my.shop.t WHERE `a``b` > 0") == [(str(2**64 - 1), 2, 1970)] * 2
        assert query("SELECT count(*) FROM my.shop.t WHERE y = 70") == [(0,)]
        query("DROP CATALOG my")
