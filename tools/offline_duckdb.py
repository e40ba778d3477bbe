"""DuckDB, as the peer of tests and benchmarks."""

import duckdb


def connect_duckdb() -> duckdb.DuckDBPyConnection:
    """A DuckDB in memory that downloads nothing."""
    return duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
