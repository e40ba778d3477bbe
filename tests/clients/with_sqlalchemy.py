"""SQLAlchemy's reflection and pandas, through the MySQL dialect and through pydoris."""

from datetime import datetime

import pandas as pd
import pymysql
import pytest
import sqlalchemy as sa

from tools.server import HOST

# pydoris asks for mysqlclient, which has no build that pip can install without a compiler.
pymysql.install_as_MySQLdb()


@pytest.fixture(params=["mysql+pymysql", "mysql+mysqlconnector", "doris"])
def engine_for(request, server, shop):
    engines = []

    def make(user="root", password=None):
        url = sa.URL.create(request.param, user, password, HOST, server.port, "internal.shop")
        engines.append(sa.create_engine(url))
        return engines[-1]

    yield make
    for engine in engines:
        engine.dispose()


def test_reflection(engine_for):
    inspector = sa.inspect(engine_for())
    assert inspector.get_schema_names() == ["information_schema", "shop", "vault"]
    assert inspector.get_table_names() == ["items", "secrets", "staff"]
    assert inspector.get_table_names("vault") == ["gold"]
    assert inspector.get_view_names() == ["cheap"]
    assert inspector.has_table("items")
    assert not inspector.has_table("nothing")
    columns = inspector.get_columns("items")
    kinds = {
        "id": sa.BigInteger,
        "name": sa.String,
        "price": sa.Numeric,
        "sold": sa.Boolean,
        "seen": sa.DateTime,
        "note": sa.Text,
    }
    assert [column["name"] for column in columns] == list(kinds)
    assert [c["name"] for c in columns if not isinstance(c["type"], kinds[c["name"]])] == []
    assert [column["name"] for column in columns if not column["nullable"]] == ["id"]
    assert columns[1]["type"].length == 30
    assert (columns[2]["type"].precision, columns[2]["type"].scale) == (9, 2)
    assert [column["name"] for column in inspector.get_columns("cheap")] == ["id", "name"]


@pytest.mark.parametrize("engine_for", ["doris"], indirect=True)
def test_pydoris_also_reflects_indexes_and_comments(engine_for):
    inspector = sa.inspect(engine_for())
    assert [
        (i["name"], i["column_names"], i["unique"]) for i in inspector.get_indexes("items")
    ] == [
        ("PRIMARY", ["id"], True),
        ("by_name", ["name"], False),
    ]
    assert inspector.get_table_comment("items") == {"text": "for sale"}


def test_a_reflected_table_is_queried_by_a_user_with_narrow_grants(engine_for, ada):
    engine = engine_for(**ada)
    assert sa.inspect(engine).get_table_names() == ["items", "staff"]
    items = sa.Table("items", sa.MetaData(), autoload_with=engine)
    with engine.connect() as connection:
        select = sa.select(items.c.name).where(items.c.price > 1).order_by(items.c.id).offset(1)
        assert connection.execute(select).all() == [("ink",)]


def test_a_data_frame_goes_in_and_comes_out(engine_for):
    engine = engine_for()
    frame = pd.DataFrame(
        {
            "n": [1, 2**40],
            "x": [1.5, None],
            "word": ["it's", "数据"],
            "flag": [True, False],
            "at": pd.to_datetime([datetime(2024, 2, 29, 1, 2, 3), None]),
        }
    )
    assert frame.to_sql("frame", engine) == 2
    frame.to_sql("frame", engine, if_exists="replace", index=False)
    frame.to_sql("frame", engine, if_exists="append", index=False, method="multi")
    twice = frame.loc[[0, 0, 1, 1]].reset_index(drop=True)
    for source in ["frame", "SELECT * FROM frame"]:
        read = pd.read_sql(source, engine).sort_values("n", ignore_index=True)
        pd.testing.assert_frame_equal(read.astype({"flag": bool}), twice, check_dtype=False)
