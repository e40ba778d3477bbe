"""A client ends its file with an empty packet, which may come just as a piece has filled up."""

import pytest

MIB = 1 << 20


@pytest.mark.parametrize("size", [5 * MIB, 6 * MIB], ids=["the head", "a later piece"])
def test_a_last_row_without_a_line_end_is_loaded(db, size):
    row, last = "1,abc,1\n", "2,last,2"
    rows = (size - len(last)) // len(row)
    path = db.file("rows.csv", row * rows + last)
    assert path.stat().st_size == size
    db.sql(f"LOAD DATA LOCAL INFILE '{path}' INTO TABLE t COLUMNS TERMINATED BY ','")
    assert db.sql("SELECT id, count(*) FROM t GROUP BY id ORDER BY id") == [(1, rows), (2, 1)]
