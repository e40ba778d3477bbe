"""The ways to name files: paths, patterns, local(), the files catalog, and --allow-path."""

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest

from tools.server import Server


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


@pytest.fixture
def sales(tmp_path):
    names = [
        "a.parquet",
        "b.parquet",
        "2024/c.parquet",
        "2024/05/d",
        "_tmp/e.parquet",
        ".f.parquet",
    ]
    for n, name in enumerate(names):
        write(tmp_path / "sales" / name, n=[n])
    (tmp_path / "sales" / "_SUCCESS").touch()


@pytest.mark.usefixtures("sales")
def test_paths_and_patterns(query, tmp_path):
    for source, expected in {
        "'sales/a.parquet'": [0],
        f"'file://{tmp_path}/sales/b.parquet'": [1],
        "'sales'": [0, 1, 2, 3],
        "'sales/*.parquet'": [0, 1],
        "'sales/**/*.parquet'": [0, 1, 2],
        "'sales/{a,2024/c,a}.parquet'": [0, 2],
        "'sales/_tmp'": [4],
        "local('file_path' = 'sales/[b-z].parquet', 'format' = 'PARQUET', 'backend_id' = '1')": [1],
    }.items():
        assert query(f"SELECT n FROM {source} ORDER BY n") == [(n,) for n in expected], source


@pytest.mark.usefixtures("sales")
def test_bad_arguments_are_named(query):
    for source, message in {
        "local('format' = 'parquet')": "'file_path' is required",
        "local('file_path' = 'sales', 'fromat' = 'orc')": "Did you mean 'format'",
        "local('file_path' = 'sales', 'format' = 'xml')": "Format 'xml' is not supported",
        "local('filepath' = 'sales')": "Did you mean 'file_path'",
        "numbers('number' = '-1')": "must be zero or more",
        "numbers('number' = '1.5')": "must be a whole number",
    }.items():
        with pytest.raises(pymysql.MySQLError, match=message):
            query(f"SELECT * FROM {source}")


def test_numbers(query):
    assert query("SELECT * FROM numbers('number' = '0')") == []
    assert query("SELECT * FROM numbers('number' = '2', 'const_value' = '-7')") == [(-7,), (-7,)]
    rows = 3_000_001
    assert query(f"SELECT count(*), sum(number) FROM numbers('number' = '{rows}')") == [
        (rows, rows * (rows - 1) // 2)
    ]


def test_columns_are_merged_by_name(query, tmp_path):
    write(tmp_path / "t/1.parquet", id=[1], a=["x"], later=[None])
    write(tmp_path / "t/2.parquet", b=[2.5], ID=[2], later=[True])
    assert query("SELECT * FROM 't' ORDER BY id") == [(1, "x", None, None), (2, None, 1, 2.5)]
    assert query("SELECT id FROM 't' WHERE a IS NULL") == [(2,)]
    assert query("SELECT id FROM 't' WHERE b > 0") == [(2,)]
    write(tmp_path / "t/3.parquet", a=[1])
    with pytest.raises(pymysql.MySQLError, match="'a' is text in 't/1.parquet' but bigint in 't/3"):
        query("SELECT id FROM 't'")


def test_a_lake_table_is_not_read_as_plain_files(query, tmp_path):
    write(tmp_path / "all/t/part-0.parquet", n=[1])
    (tmp_path / "all/t/_delta_log").mkdir()
    for source in ["'all'", "local('file_path' = 'all/t', 'format' = 'parquet')"]:
        with pytest.raises(pymysql.MySQLError, match="1235.*is a Delta Lake table"):
            query(f"SELECT * FROM {source}")
    with pytest.raises(pymysql.MySQLError, match="holds no commit"):
        query("SELECT * FROM 'all/t'")


def test_the_files_catalog_shows_what_the_folder_holds_now(query, create_lake, warehouse):
    query(create_lake)
    write(warehouse / "shop/regions.parquet", r=[5])
    write(warehouse / "shop/orders/2024/more.parquet", item=[3])
    (warehouse / "shop/notes.txt").touch()
    assert query("SHOW TABLES FROM lake.shop") == [("items",), ("orders",), ("regions",)]
    assert query("SELECT r, sum(item) FROM lake.shop.regions, lake.shop.orders GROUP BY r") == [
        (5, 7)
    ]
    with pytest.raises(pymysql.MySQLError, match="1146"):
        query("SELECT * FROM lake.shop.`../hr/staff`")


def test_a_tables_folder_is_rivalled_only_by_a_parquet_file(query, create_lake, warehouse):
    query(create_lake)
    (warehouse / "hr/staff.csv").write_text("id\n8\n")
    assert query("SELECT id FROM lake.hr.staff") == [(7,)]
    write(warehouse / "hr/staff.parquet", id=[9])
    with pytest.raises(pymysql.MySQLError, match="rename one of them"):
        query("SELECT id FROM lake.hr.staff")


def test_the_server_touches_only_allowed_folders(tmp_path):
    write(tmp_path / "open/t.parquet", n=[1])
    write(tmp_path / "opening/t.parquet", n=[2])
    (tmp_path / "open/link").symlink_to(tmp_path / "opening")
    with (
        Server(tmp_path, "--allow-path=open", "--data-dir=open/data") as server,
        server.connect() as connection,
        connection.cursor() as cursor,
    ):
        cursor.execute("SELECT n FROM 'open/*.parquet'")
        assert cursor.fetchall() == ((1,),)
        for sql in [
            "SELECT * FROM 'opening/t.parquet'",
            "SELECT * FROM 'opening/missing.parquet'",
            "SELECT * FROM 'open/../opening/t.parquet'",
            "SELECT * FROM 'open/link/t.parquet'",
            "SELECT * FROM 'open/data/metadata.sqlite'",
            "SELECT 1 INTO OUTFILE 'opening/x_' FORMAT AS PARQUET",
            "SELECT 1 INTO OUTFILE 'open/data/x_' FORMAT AS PARQUET",
            "CREATE CATALOG c PROPERTIES ('type' = 'files', 'warehouse' = 'opening')",
        ]:
            with pytest.raises(pymysql.MySQLError, match="1227.*is denied"):
                cursor.execute(sql)
