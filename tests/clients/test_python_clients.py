"""Runs the tests in this folder's with_*.py, each file in a process that has its client."""

from pathlib import Path

import pytest

from tests.clients.python_clients import pytest_with_clients

FILES = sorted(Path(__file__).parent.glob("with_*.py"))


@pytest.mark.parametrize("file", FILES, ids=[file.stem for file in FILES])
def test_client(file, tmp_path):
    options = ["--quiet", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={tmp_path}/run"]
    pytest_with_clients(*options, file)
