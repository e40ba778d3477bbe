import pyarrow.parquet as pq
import pytest


@pytest.fixture
def exported(query, tmp_path):
    """A query's rows as pyarrow reads its export. Unlike a client, it gets nested values whole."""

    def run(select):
        ((*_, url),) = query(f"{select} INTO OUTFILE 'exported/' FORMAT AS PARQUET")
        (path,) = tmp_path.glob(url)
        return [tuple(row.values()) for row in pq.read_table(path).to_pylist()]

    return run
