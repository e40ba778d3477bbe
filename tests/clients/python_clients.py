"""Runs the Python clients that cannot share a process with other tests.

They bring pandas, whose mere presence changes the values that pyarrow gives, and their own versions
of OpenSSL and protobuf.
"""

import os
import subprocess
import sys

from tools.places import ROOT, cached_packages

NO_TELEMETRY = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
# Connector/Python's C library loads only after the toolchain's C++ library, which sqlite3 brings,
# and before pyarrow.
PYTEST = "import sqlite3, _mysql_connector, pytest; raise SystemExit(pytest.main())"


def pytest_with_clients(*arguments):
    """Runs pytest with those clients on its path, and fails with its output unless it succeeds."""
    packages = cached_packages("mysql_clients")
    done = subprocess.run(
        [sys.executable, "-c", PYTEST, *arguments],
        cwd=ROOT,
        env=os.environ | NO_TELEMETRY | {"PYTHONPATH": str(packages)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
