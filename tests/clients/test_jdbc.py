"""Connector/J, and the MariaDB driver that Metabase uses: metadata and server-side prepares."""

import pytest

from tools.java_host import missing_programs
from tools.jdbc import Jdbc
from tools.server import HOST

# The numbers of java.sql.Types.
BIT, BOOLEAN, BIGINT, DECIMAL, VARCHAR, LONGVARCHAR, TIMESTAMP = -7, 16, -5, 3, 12, -1, 93

SERVER_SIDE = "useServerPrepStmts=true&emulateUnsupportedPstmts=false"


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    if missing := missing_programs():
        pytest.skip(f"needs {', '.join(missing)}")
    with Jdbc(tmp_path_factory.mktemp("jdbc")) as host:
        yield host


@pytest.fixture
def connect(java, server, shop):
    opened = []

    def run(driver, options="", user="root", password=""):
        name = {"mysql": "com.mysql.cj.jdbc.Driver", "mariadb": "org.mariadb.jdbc.Driver"}[driver]
        login = java.type("java.util.Properties").new()
        login.setProperty("user", user)
        login.setProperty("password", password)
        url = f"jdbc:{driver}://{HOST}:{server.port}/shop?{options}"
        opened.append(java.type(name).new().connect(url, login))
        return opened[-1]

    yield run
    for connection in opened:
        connection.close()


def rows(result, *columns):
    """As text. By default, of all columns."""
    columns = columns or range(1, result.getMetaData().getColumnCount() + 1)
    found = []
    while result.next():
        found.append(tuple(result.getString(column) for column in columns))
    return found


METADATA_WAYS = [
    ("mysql", "useInformationSchema=false"),
    ("mysql", "useInformationSchema=true"),
    ("mariadb", ""),
]


@pytest.mark.parametrize(("driver", "options"), METADATA_WAYS)
def test_database_metadata(connect, driver, options):
    meta = connect(driver, options).getMetaData()
    assert rows(meta.getCatalogs()) == [("information_schema",), ("shop",), ("vault",)]
    assert rows(meta.getTables("shop", None, "%", ["TABLE"]), "TABLE_NAME") == [
        ("items",),
        ("secrets",),
        ("staff",),
    ]
    assert rows(meta.getTables("shop", None, "c%", None), "TABLE_NAME", "TABLE_TYPE") == [
        ("cheap", "VIEW")
    ]

    def columns(*labels):
        return rows(meta.getColumns("shop", None, "items", "%"), *labels)

    assert [(name, int(kind)) for name, kind in columns("COLUMN_NAME", "DATA_TYPE")] == [
        ("id", BIGINT),
        ("name", VARCHAR),
        ("price", DECIMAL),
        ("sold", BOOLEAN if options == "useInformationSchema=false" else BIT),
        ("seen", TIMESTAMP),
        ("note", LONGVARCHAR),
    ]
    assert columns("COLUMN_SIZE", "IS_NULLABLE", "REMARKS")[:3] == [
        ("19", "NO", ""),
        ("30", "YES", "on the label"),
        ("9", "YES", ""),
    ]
    assert columns("DECIMAL_DIGITS")[2] == ("2",)
    assert rows(meta.getPrimaryKeys("shop", None, "items"), "COLUMN_NAME", "KEY_SEQ") == [
        ("id", "1")
    ]
    indexes = meta.getIndexInfo("shop", None, "items", False, True)
    assert rows(indexes, "INDEX_NAME", "COLUMN_NAME") == [("PRIMARY", "id"), ("by_name", "name")]
    assert rows(meta.getImportedKeys("shop", None, "items")) == []
    assert rows(meta.getExportedKeys("shop", None, "items")) == []
    assert rows(meta.getProcedures("shop", None, "%")) == []
    assert rows(meta.getProcedureColumns("shop", None, "%", "%")) == []
    assert rows(meta.getFunctions("shop", None, "%")) == []


@pytest.mark.parametrize(("driver", "options"), METADATA_WAYS)
def test_metadata_for_a_user_with_narrow_grants(connect, ada, driver, options):
    meta = connect(driver, options, **ada).getMetaData()
    assert rows(meta.getCatalogs()) == [("information_schema",), ("shop",)]
    assert rows(meta.getColumns("shop", None, "s%", "%"), "TABLE_NAME", "COLUMN_NAME") == [
        ("staff", "name")
    ]


@pytest.mark.parametrize("driver", ["mysql", "mariadb"])
def test_server_side_prepares(java, connect, driver):
    connection = connect(driver, SERVER_SIDE)
    insert = connection.prepareStatement("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)")
    assert "Server" in java.type("java.util.Objects").toString(insert.getClass())
    for number in (10, 11, 12):
        insert.setLong(1, 2**40 + number)
        insert.setString(2, f"it's {number}")
        insert.setBigDecimal(3, java.type("java.math.BigDecimal").new(f"-{number}.25"))
        insert.setBoolean(4, number == 11)
        insert.setTimestamp(5, java.type("java.sql.Timestamp").valueOf("2024-02-29 01:02:03.125"))
        insert.setNull(6, VARCHAR)
        insert.addBatch()
    insert.executeBatch()

    select = connection.prepareStatement("SELECT * FROM items WHERE id > ? ORDER BY id LIMIT ?")
    assert select.getParameterMetaData().getParameterCount() == 2
    assert select.getMetaData().getColumnLabel(3) == "price"
    assert select.getMetaData().getScale(3) == 2
    # The second execution sends no types.
    for number in (10, 11):
        select.setLong(1, 2**40 + number - 1)
        select.setInt(2, 1)
        result = select.executeQuery()
        assert result.next()
        assert result.getLong("id") == 2**40 + number
        assert result.getString("name") == f"it's {number}"
        assert result.getBigDecimal("price").toString() == f"-{number}.25"
        assert result.getBoolean("sold") == (number == 11)
        assert result.getTimestamp("seen").toString() == "2024-02-29 01:02:03.125"
        assert result.getString("note") is None
        assert not result.next()


@pytest.mark.parametrize("driver", ["mysql", "mariadb"])
def test_streams_are_sent_ahead_as_long_data(java, connect, query, driver):
    text, data = "né " * 50_000, bytes(range(256)) * 1000
    query("CREATE TABLE files (text TEXT, data VARBINARY)")
    insert = connect(driver, SERVER_SIDE).prepareStatement("INSERT INTO files VALUES (?, ?)")
    insert.setCharacterStream(1, java.type("java.io.StringReader").new(text))
    insert.setBinaryStream(2, java.type("java.io.ByteArrayInputStream").new(data))
    assert insert.executeUpdate() == 1
    insert.setString(1, "short")
    insert.setBytes(2, b"\xff")
    assert insert.executeUpdate() == 1
    assert query("SELECT * FROM files ORDER BY 1") == [(text, data), ("short", b"\xff")]


def open_cursor(connection, count):
    select = connection.prepareStatement(f'SELECT number FROM numbers("number" = "{count}")')
    select.setFetchSize(100)
    return select.executeQuery()


def test_a_cursor_outlasts_other_statements(connect):
    connection = connect("mysql", "useCursorFetch=true")
    connection.createStatement().execute("SET batch_size = 64")
    first, second = open_cursor(connection, 300), open_cursor(connection, 250)
    assert rows(connection.createStatement().executeQuery("SELECT 1")) == [("1",)]
    for cursor, count in [(second, 250), (first, 300)]:
        assert sorted(int(number) for (number,) in rows(cursor)) == list(range(count))


def test_a_cursor_computes_only_what_is_fetched(connect):
    connection = connect("mysql", "useCursorFetch=true")
    endless = open_cursor(connection, 10**15)
    assert all(endless.next() for _ in range(250))
    endless.getStatement().close()
    assert rows(connection.createStatement().executeQuery("SELECT 1")) == [("1",)]
