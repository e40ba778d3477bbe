"""A part of SQLite's sqllogictest corpus. `./dev sqllogictest` runs all of it."""

import pytest

from tools import sqllogictest
from tools.places import CORPUS

FOLDER = CORPUS / "sqllogictest"
NAMES = sorted(str(path.relative_to(FOLDER)) for path in FOLDER.rglob("*.test*"))
QUERIES_OF_A_FILE = 1000


@pytest.mark.usefixtures("corpus")
@pytest.mark.parametrize("name", NAMES)
def test_queries_spread_over_each_file(name, server):
    records = sqllogictest.read(FOLDER / name)
    step = max(1, len(records) // QUERIES_OF_A_FILE)
    chosen = [r for n, r in enumerate(records) if n % step == 0 or r.header[0] == "statement"]
    tally = sqllogictest.run(name, chosen, server)
    assert tally.unexplained == []
    assert tally.passed > 0


def test_the_runner_tells_right_from_wrong(server):
    # The hash is md5sum's, of the lines 1 and 2.
    script = """
query IRT valuesort
SELECT -7 / 2, 1 / 3, ''
----
(empty)
-3
0.333

query I rowsort
SELECT 2 UNION ALL SELECT 1
----
2 values hashing to 6ddb4095eb719e2a9f0a3f95677d24e0

skipif mysql # not compatible
statement ok
nonsense

onlyif mysql
query I nosort
SELECT 1
----
2

statement error
SELECT 1

query II nosort
SELECT number, count(*) FROM numbers("number" = "1")

halt

statement ok
nonsense
"""
    tally = sqllogictest.run("script", sqllogictest.parse(script), server)
    assert (tally.passed, tally.explained.total()) == (2, 1)
    assert [problem.split(":")[1] for problem in tally.unexplained] == ["18", "24"]
