"""Seeded Arrow tables, and the comparison of their values with what a client receives."""

import math
import struct
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa

EPOCH = datetime(1970, 1, 1)
NANOS_IN = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}

FLAT_TYPES = [
    pa.bool_(),
    *(pa.int8(), pa.int16(), pa.int32(), pa.int64()),
    *(pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()),
    *(pa.float32(), pa.float64()),
    *(pa.decimal128(*digits) for digits in [(2, 1), (9, 2), (12, 0), (18, 4), (19, 3), (38, 10)]),
    pa.date32(),
    *(pa.timestamp(unit) for unit in ["ms", "us", "ns"]),
    pa.timestamp("us", tz="UTC"),
    *(pa.string(), pa.binary(), pa.binary(3), pa.binary(20)),
]


def random_integer(rng, low, high):
    """Of any magnitude, and often at an end of the range."""
    if rng.random() < 0.1:
        return rng.choice([low, high, 0])
    return rng.randint(low, high) >> rng.randrange(high.bit_length())


def random_value(rng, kind):
    """A value that `pa.array` takes for a flat type. A timestamp is a count of its unit."""
    if pa.types.is_boolean(kind):
        return rng.random() < 0.5
    if pa.types.is_signed_integer(kind):
        return random_integer(rng, -(1 << (kind.bit_width - 1)), (1 << (kind.bit_width - 1)) - 1)
    if pa.types.is_unsigned_integer(kind):
        return random_integer(rng, 0, (1 << kind.bit_width) - 1)
    if pa.types.is_floating(kind):
        odd = [math.nan, math.inf, -math.inf, 0.0, -0.0]
        return rng.choice(odd) if rng.random() < 0.03 else as_float32(rng.gauss(0, 1000))
    if pa.types.is_decimal(kind):
        largest = 10**kind.precision - 1
        return Decimal(f"{random_integer(rng, -largest, largest)}e-{kind.scale}")
    if pa.types.is_date(kind):
        return date.fromordinal(rng.randint(date.min.toordinal(), date.max.toordinal()))
    if pa.types.is_timestamp(kind):
        return random_integer(rng, -(9 * 10**18), 9 * 10**18) // NANOS_IN[kind.unit]
    if pa.types.is_fixed_size_binary(kind):
        return rng.randbytes(kind.byte_width)
    # Sizes lie on both sides of what a string view holds inline.
    size = rng.choice([0, 1, 4, 5, 11, 12, 13, 40, rng.randrange(300)])
    if pa.types.is_binary(kind):
        return rng.randbytes(size)
    return "".join(rng.choices("aab'%é日😀 ", k=size))


def random_array(rng, kind, rows):
    """Few or many distinct values, sorted or not, with no, some or long runs of NULLs."""
    pool = [random_value(rng, kind) for _ in range(rng.choice([1, 3, 50, max(rows, 1)]))]
    values = rng.choices(pool, k=rows)
    if rng.random() < 0.4:
        values.sort(key=sql_order)
    null_share = rng.choice([0, 0, 0.02, 0.5, 0.98, 1])
    run = rng.choice([1, 1, 70, 700])
    for start in range(0, rows, run):
        if rng.random() < null_share:
            values[start : start + run] = [None] * min(run, rows - start)
    return pa.array(values, kind)


# DuckDB reads an Arrow table's nested fixed-size binaries wrongly, so it could not write them.
LEAF_TYPES = [
    kind
    for kind in FLAT_TYPES
    if not pa.types.is_timestamp(kind) and not pa.types.is_fixed_size_binary(kind)
]


def random_nested_type(rng, leaves=LEAF_TYPES, depth=3):
    def child(name):
        nests = depth > 1 and rng.random() < 0.5
        kind = random_nested_type(rng, leaves, depth - 1) if nests else rng.choice(leaves)
        return pa.field(name, kind, nullable=rng.random() < 0.7)

    return rng.choice(
        [
            lambda: pa.list_(child("element")),
            lambda: pa.map_(rng.choice([pa.string(), pa.int32()]), child("value")),
            lambda: pa.struct([child(name) for name in "abc"[: rng.randint(1, 3)]]),
        ]
    )()


def random_nested_value(rng, field):
    kind = field.type
    if field.nullable and rng.random() < 0.2:
        return None
    size = rng.choice([0, 1, 1, 2, 3, 9])
    if pa.types.is_map(kind):
        keys = {random_value(rng, kind.key_type): None for _ in range(size)}
        return [(key, random_nested_value(rng, kind.item_field)) for key in keys]
    if pa.types.is_list(kind):
        return [random_nested_value(rng, kind.value_field) for _ in range(size)]
    if pa.types.is_struct(kind):
        return {child.name: random_nested_value(rng, child) for child in kind}
    return random_value(rng, kind)


def random_nested_array(rng, kind, rows):
    field = pa.field("", kind, nullable=rng.random() < 0.7)
    return pa.array([random_nested_value(rng, field) for _ in range(rows)], kind)


def random_table(rng, kinds, rows, make_array=random_array):
    """Its first column, `id`, numbers the rows. A column without NULLs may be a required one."""
    arrays = [pa.array(range(rows), pa.int32()), *(make_array(rng, kind, rows) for kind in kinds)]
    names = ["id", *(f"c{i}" for i in range(len(kinds)))]
    fields = [
        pa.field(name, array.type, nullable=array.null_count > 0 or rng.random() < 0.5)
        for name, array in zip(names, arrays, strict=True)
    ]
    return pa.table(arrays, schema=pa.schema(fields))


def as_float32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def sql_order(value):
    """A key under which NaN is the greatest number and equals itself."""
    return (1, 0) if value != value else (0, value)


def python_values(column):
    """As PyMySQL would give them in UTC: timestamps are cut to microseconds and have no zone."""
    if not pa.types.is_timestamp(column.type):
        return column.to_pylist()
    nanos = NANOS_IN[column.type.unit]
    return [
        None if count is None else EPOCH + timedelta(microseconds=count * nanos // 1000)
        for count in column.cast(pa.int64()).to_pylist()
    ]


def comparable(value, kind):
    """A form in which equality is exact: NaN equals NaN, and -0 differs from 0."""
    if value is None:
        return None
    if pa.types.is_map(kind):
        return [(comparable(k, kind.key_type), comparable(v, kind.item_type)) for k, v in value]
    if pa.types.is_list(kind):
        return [comparable(item, kind.value_type) for item in value]
    if pa.types.is_struct(kind):
        return {field.name: comparable(value[field.name], field.type) for field in kind}
    if pa.types.is_floating(kind):
        return repr(value if kind == pa.float64() else as_float32(value))
    # LARGEINT travels as text.
    return int(value) if pa.types.is_integer(kind) else value


def assert_rows_equal(rows, table):
    """`rows` are what a client received, in the order of the Arrow table's."""
    assert len(rows) == table.num_rows
    for position, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        received = [comparable(row[position], field.type) for row in rows]
        expected = [comparable(value, field.type) for value in python_values(column)]
        assert received == expected, f"column {field.name} of type {field.type}"
