"""Fixtures that every suite shares."""

import os
import subprocess
from pathlib import Path

import pytest

from tools.places import ROOT, TARN
from tools.server import Server

CORPUS = Path(os.environ.get("TARN_CORPUS", ROOT.parent / "shared" / "corpus")).resolve()
# Long enough for any test on a busy machine; it only turns a hang into a failure.
PATIENCE_SECONDS = 120


@pytest.fixture(scope="session")
def corpus():
    """The folder of public test files, which tests read in place."""
    if not CORPUS.is_dir():
        pytest.skip(f"no corpus at {CORPUS}; set TARN_CORPUS")
    return CORPUS


@pytest.fixture
def server(tmp_path):
    """A `tarn serve` for this test alone. It works in `tmp_path`, and may also read the corpus."""
    allowed = [tmp_path, CORPUS] if CORPUS.is_dir() else [tmp_path]
    with Server(tmp_path, *(f"--allow-path={folder}" for folder in allowed)) as running:
        yield running


@pytest.fixture
def connection(server):
    """A PyMySQL connection to `server`."""
    with server.connect(read_timeout=PATIENCE_SECONDS) as opened:
        yield opened


@pytest.fixture
def query(connection):
    """Runs a statement on `connection`, and returns its rows as a list of tuples."""

    def run(sql):
        with connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    return run


@pytest.fixture
def tarn(tmp_path):
    """Runs the executable in `tmp_path`, as in tarn("sql", "-e", "SELECT 1").

    It returns the CompletedProcess, whose output is text with its line ends untouched.
    """

    def run(*arguments, stdin=""):
        done = subprocess.run(
            [TARN, *arguments],
            input=stdin.encode(),
            cwd=tmp_path,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        return subprocess.CompletedProcess(
            done.args, done.returncode, done.stdout.decode(), done.stderr.decode()
        )

    return run
