import pytest

from tools.offline_duckdb import connect_duckdb


@pytest.fixture
def export(query):
    """Runs a query INTO OUTFILE, and returns FileNumber, TotalRows, FileSize and URL."""

    def run(select, format="PARQUET", path="out/t_", **properties):
        pairs = ", ".join(f"{key!r} = {value!r}" for key, value in properties.items())
        return query(f"{select} INTO OUTFILE '{path}' FORMAT AS {format} PROPERTIES ({pairs})")[0]

    return run


@pytest.fixture
def left(tmp_path):
    """The paths in the folder `out`, hidden ones too, in the order of their numbers."""
    return lambda: sorted(tmp_path.glob("out/*"), key=lambda path: (len(path.name), path.name))


@pytest.fixture
def peer():
    with connect_duckdb() as connection:
        yield connection
