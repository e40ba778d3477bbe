"""Each of Tarn's types, on its way to a client and as a parameter."""

import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.files.random_tables import (
    FLAT_TYPES,
    assert_rows_equal,
    random_nested_array,
    random_nested_type,
    random_table,
)

LARGEST = 2**127 - 1
MOMENT = datetime(2024, 2, 29, 23, 59, 58, 123456)
VALUES = [
    ("NULL", pa.null(), None),
    ("TRUE", pa.bool_(), True),
    ("CAST(-128 AS TINYINT)", pa.int8(), -128),
    ("CAST(300 AS SMALLINT)", pa.int16(), 300),
    ("CAST(70000 AS INT)", pa.int32(), 70000),
    ("CAST(-5 AS BIGINT)", pa.int64(), -5),
    (f"CAST('{LARGEST}' AS LARGEINT)", pa.string(), str(LARGEST)),
    ("CAST(1.5 AS FLOAT)", pa.float32(), 1.5),
    ("CAST(0.1 AS DOUBLE)", pa.float64(), 0.1),
    ("CAST(-1.25 AS DECIMAL(9, 2))", pa.decimal128(9, 2), Decimal("-1.25")),
    ("CAST(-1.25 AS DECIMAL(38, 10))", pa.decimal128(38, 10), Decimal("-1.25")),
    ("DATE '0001-01-01'", pa.date32(), date(1, 1, 1)),
    (f"CAST('{MOMENT}' AS DATETIME(6))", pa.timestamp("us"), MOMENT),
    ("CAST('-100:00:01' AS TIME)", pa.duration("us"), -timedelta(hours=100, seconds=1)),
    ("'naïve, and longer than twelve bytes'", pa.string(), "naïve, and longer than twelve bytes"),
    ("X'00FF'", pa.binary(), b"\x00\xff"),
    ("""CAST('{"a": [1]}' AS JSON)""", pa.string(), '{"a":[1]}'),
    ("to_bitmap(1)", pa.binary(), None),
    ("hll_hash('a')", pa.binary(), None),
    ("array()", pa.list_(pa.null()), []),
    ("array('a', NULL)", pa.list_(pa.string()), ["a", None]),
    ("array(CAST(7 AS LARGEINT))", pa.list_(pa.string()), ["7"]),
    ("map()", pa.map_(pa.int8(), pa.null()), []),
    (
        "map('k', array(TRUE), 'n', NULL)",
        pa.map_(pa.string(), pa.list_(pa.bool_())),
        [("k", [True]), ("n", None)],
    ),
    (
        "named_struct('a', 'x', 'b', named_struct('c', FALSE))",
        pa.struct({"a": pa.string(), "b": pa.struct({"c": pa.bool_()})}),
        {"a": "x", "b": {"c": False}},
    ),
]


def test_each_type_arrives_as_its_arrow_type_in_both_clients(session, cursor):
    items = ", ".join(f"if(number = 1, NULL, {sql}), {sql}" for sql, _, _ in VALUES)
    sql = f'SELECT {items} FROM numbers("number" = "3")'
    expected = [
        pa.chunked_array([column], kind)
        for _, kind, value in VALUES
        for column in ([value, None, value], [value] * 3)
    ]
    for table in (session.query(sql), cursor.execute(sql).fetch_arrow_table()):
        table.validate(full=True)
        assert table.columns == expected


def test_random_files_arrive_as_pyarrow_wrote_them(session, tmp_path):
    for seed in range(6):
        rng = random.Random(seed)
        table = (
            random_table(rng, [random_nested_type(rng) for _ in range(5)], 400, random_nested_array)
            if seed % 2
            else random_table(rng, FLAT_TYPES, 400)
        )
        pq.write_table(table, tmp_path / f"{seed}.parquet", use_dictionary=seed < 3)
        session.query(f"SET batch_size = {rng.choice([7, 100, 4096])}")
        rows = session.rows(f"SELECT * FROM '{seed}.parquet' WHERE id % 5 > 0")
        kept = table.take([row for row in range(table.num_rows) if row % 5])
        assert_rows_equal(sorted(rows, key=lambda row: row[0]), kept)


def test_what_arrow_cannot_hold_is_an_error_that_names_the_column(session):
    with pytest.raises(pa.ArrowInvalid, match="Column 'm': A map has a NULL key"):
        session.query("SELECT map('a', 1, NULL, 2) AS m")
    with pytest.raises(pa.ArrowInvalid, match="Column 's': Invalid UTF8"):
        session.query("SELECT unhex('61FF') AS s")
    hidden = "if(number = 0, NULL, map(nullif(number, 0), 'v'))"
    assert session.rows(f'SELECT {hidden} FROM numbers("number" = "2")') == [(None,), ([(1, "v")],)]


def test_long_values_fit_the_messages_that_a_client_takes(cursor):
    """One batch is 40 MB, and the driver takes 16."""
    cursor.execute("""SELECT concat(number, repeat('x', 10000)) FROM numbers("number" = "4000")""")
    assert cursor.fetchall() == [(f"{number}{'x' * 10000}",) for number in range(4000)]


PARAMETERS = [
    (pa.array([None]), None),
    (pa.array([True]), True),
    (pa.array([255], pa.uint8()), 255),
    (pa.array([2**64 - 1], pa.uint64()), str(2**64 - 1)),
    (pa.array([-(2**63)]), -(2**63)),
    (pa.array([0.1]), 0.1),
    (pa.array([Decimal("-1.50")], pa.decimal256(50, 2)), Decimal("-1.50")),
    (pa.array([date(2024, 2, 29)], pa.date64()), date(2024, 2, 29)),
    (pa.array([MOMENT], pa.timestamp("ns")), MOMENT),
    (pa.array([MOMENT.replace(tzinfo=UTC)]), MOMENT + timedelta(hours=8)),
    (pa.array([time(1, 2, 3)], pa.time32("s")), timedelta(hours=1, minutes=2, seconds=3)),
    (pa.array([timedelta(days=-2)]), timedelta(days=-2)),
    (pa.array(["'; DROP TABLE t; -- ?\\"], pa.large_string()), "'; DROP TABLE t; -- ?\\"),
    (pa.array(["é"]).dictionary_encode(), "é"),
    (pa.array([b"\xff\x00"], pa.binary(2)), b"\xff\x00"),
    (pa.array([[1, None]]), [1, None]),
    (pa.array([[]]), []),
    (pa.array([{"a": "x"}]), {"a": "x"}),
]


def test_each_arrow_type_is_a_parameter(cursor):
    cursor.execute("SET time_zone = '+08:00'")
    arrays = [array for array, _ in PARAMETERS]
    bound = pa.record_batch(arrays, names=[str(place) for place in range(len(arrays))])
    cursor.execute(f"SELECT {', '.join('?' * len(arrays))}", bound)
    assert cursor.fetchall() == [tuple(value for _, value in PARAMETERS)]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (pa.array([(1, 2, 3)], pa.month_day_nano_interval()), "month_day_nano_interval is not"),
        (pa.array([timedelta(days=40)]), "A value is out of the range of time"),
        (pa.array([10**7], pa.date32()), "outside the years"),
    ],
)
def test_a_parameter_that_fits_no_type_is_named(cursor, array, message):
    with pytest.raises(cursor.connection.Error, match=f"Parameter 2: .*{message}"):
        cursor.execute("SELECT ?, ?", pa.record_batch({"a": [1], "b": array}))
