import pyarrow.parquet as pq
import pymysql
import pytest

from tests.sql_text import sum_counter


@pytest.fixture
def exported_table(query, tmp_path):
    """A result as pyarrow reads its export. Unlike a client, it gets nested values whole."""

    def run(select):
        ((*_, url),) = query(f"{select} INTO OUTFILE 'exported/' FORMAT AS PARQUET")
        (path,) = tmp_path.glob(url)
        return pq.read_table(path)

    return run


@pytest.fixture
def exported(exported_table):
    """The same, as rows."""
    return lambda select: [tuple(row.values()) for row in exported_table(select).to_pylist()]


@pytest.fixture
def counter(query):
    """Runs a query, and sums a counter over its profile."""

    def run(name, select):
        return sum_counter(query(f"EXPLAIN ANALYZE {select}"), name)

    return run


@pytest.fixture
def check_mutations(server):
    """Queries copies of a file with a few bytes changed. Each gives rows or a named error."""

    def check(rng, path, rows, conditions=()):
        original = path.read_bytes()
        # Text that is no longer UTF-8 is passed on as it is, so the client must not decode it.
        cursor = server.connect(use_unicode=False, conv={}, autocommit=None).cursor()
        # A change in the schema may also rename the column that a condition tests.
        causes = ["cannot read", *(["Unknown column 'id'"] if conditions else [])]
        refused = 0
        for attempt in range(250):
            mutated = bytearray(original)
            for _ in range(rng.choice([1, 1, 4])):
                mutated[rng.randrange(len(mutated))] = rng.choice([0, 0xFF, rng.randrange(256)])
            name = f"m{attempt}{path.suffix}"
            (path.parent / name).write_bytes(mutated)
            try:
                cursor.execute(f"SELECT * FROM '{name}'")
                for condition in conditions:
                    cursor.execute(f"SELECT * FROM '{name}' WHERE {condition}")
            except pymysql.MySQLError as error:
                refused += 1
                assert any(cause in str(error) for cause in [name, *causes]), error
                assert "Internal error" not in str(error)
        assert refused > 0
        assert cursor.execute(f"SELECT * FROM '{path.name}'") == rows

    return check
