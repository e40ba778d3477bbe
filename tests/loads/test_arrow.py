"""Stream Load of Arrow's streaming format, as pyarrow writes it."""

import random
from datetime import UTC, datetime

import pyarrow as pa


def stream_of(table, **options):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=5000)
    return sink.getvalue().to_pybytes()


def test_fields_go_by_name_in_each_stream_of_the_body(db):
    rows = pa.table({"unused": [b""] * 6000, "NAME": ["a", None] * 3000, "id": range(6000)})
    body = stream_of(rows) + stream_of(rows.slice(0, 0)) + stream_of(rows, compression="zstd")
    expected = [(n, None if n % 2 else "a", 7) for n in range(6000) for _ in range(2)]
    assert db.loaded(body, format="arrow") == expected
    assert db.loaded(b"", format="arrow") == expected


def test_an_instant_is_stored_in_the_loads_zone(db):
    db.sql("CREATE TABLE times (instant DATETIME(6), plain DATETIME(6))")
    noon = datetime(2024, 7, 1, 12)
    body = stream_of(pa.table({"instant": [noon.replace(tzinfo=UTC)], "plain": [noon]}))
    rows = db.loaded(body, "times", format="arrow", timezone="Europe/Berlin")
    assert rows == [(datetime(2024, 7, 1, 14), noon)]


def test_a_rejected_row_has_its_number_in_the_body(db):
    body = stream_of(pa.table({"id": [1, 2]})) + stream_of(pa.table({"id": [3, None]}))
    assert "4" in db.log(db.load(body, format="arrow"))[0].split(":")[0]


def test_what_cannot_be_loaded_is_named(db):
    ids = stream_of(pa.table({"id": [1]}))
    for body, words in [
        (b"1,a,2\n", "no valid Arrow stream"),
        (ids[:-20], "no valid Arrow stream"),
        (ids + stream_of(pa.table({"id": ["1"]})), "differ in their schemas"),
        (stream_of(pa.table({"other": [1]})), "none of the columns to load. It has other"),
        (stream_of(pa.table({"id": pa.array([1], pa.duration("s"))})), "duration[s]"),
    ]:
        assert words in db.load(body, format="arrow")["Message"]
    assert db.rows() == []


def test_a_damaged_stream_is_never_an_internal_error(db):
    original = stream_of(pa.table({"id": range(20), "name": ["abc", None] * 10}))
    chance = random.Random(1)
    for _ in range(150):
        damaged = bytearray(original)
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        assert "Internal" not in db.load(bytes(damaged), format="arrow")["Message"]
