"""Estimates of columns whose tables know nothing of their values."""

import re

import pytest


@pytest.mark.parametrize("test", ["state = 's3'", "state IN ('s3', 's4')"])
def test_a_text_column_is_not_taken_for_a_key(query, tmp_path, test):
    lines = (f"{row},s{row % 10}\n" for row in range(10_000))
    (tmp_path / "t.csv").write_text("id,state\n" + "".join(lines))
    plan = str(query(f"EXPLAIN ANALYZE SELECT id FROM 't.csv' WHERE {test}"))
    counts = re.search(r"estimated ([\d,]+), actual ([\d,]+)", plan).groups()
    estimate, actual = (int(count.replace(",", "")) for count in counts)
    assert actual / 10 <= estimate <= actual * 10
