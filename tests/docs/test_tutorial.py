"""docs/tutorial.md, run from the page itself. A `text` block is the output of the block before."""

import os
import re
import shlex
import signal
import subprocess
import zipfile
from contextlib import ExitStack

import pytest

from tests.docs.pages import TUTORIAL, blocks_of
from tools.offline_duckdb import connect_duckdb
from tools.places import ROOT, TARN, cached_packages
from tools.postgres import PASSWORD, USER
from tools.server import REPLY_SECONDS, STOP_SECONDS, Server

DOWNLOAD = re.compile(r"python3 -m pip install --no-deps --target (\w+) (\S+)")
# For DuckDB: the tables that the page shows, in its order.
ORACLES = [
    "SELECT origin, count(*) FROM flights GROUP BY 1 ORDER BY 1",
    "SELECT count(dep_delay), max(dep_delay) FROM flights",
    "SELECT count(*) FROM flights WHERE month = 7",
    "SELECT name, round(avg(arr_delay), 1) FROM named GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
    "SELECT count(*) FROM flights a JOIN flights b USING (tailnum, month, day)"
    " WHERE a.origin < b.origin",
    "SELECT origin, count(*) FROM named WHERE origin = 'JFK' GROUP BY 1",
    "SELECT count(*), count(DISTINCT name) FROM named",
]


class Reader:
    """Types the page's blocks in `folder`, with free ports and the test's PostgreSQL."""

    def __init__(self, folder, postgres, servers):
        self.folder, self.servers = folder, servers
        database = postgres.new_database().rpartition("/")[2]
        self.own = {"PG_USER": USER, "PG_PASSWORD": PASSWORD}
        self.own["5432/postgres"] = f"{postgres.port}/{database}"
        self.server = None
        self.login = None

    def type(self, block):
        text = block.text
        for printed, own in self.own.items():
            text = text.replace(printed, own)
        assert not re.search(r":5432\b", text), "it would reach another PostgreSQL"
        if block.language == "sql":
            return self.run_sql(text)
        assert block.language == "sh"
        if text.startswith("tarn serve "):
            return self.restart(shlex.split(text)[2:])
        if text.startswith("mysql "):
            return self.log_in(shlex.split(text)[1:])
        return self.run(["bash", "-e", "-o", "pipefail", "-c", DOWNLOAD.sub(from_the_cache, text)])

    def restart(self, flags):
        if self.server:
            self.server.process.send_signal(signal.SIGINT)
            assert self.server.process.wait(STOP_SECONDS) == 0
        self.server = self.servers.enter_context(Server(self.folder, *flags))
        return 0, ""

    def log_in(self, arguments):
        assert "9030" in arguments, "it would reach another server"
        self.login = arguments
        return self.run_sql("")

    def run_sql(self, script):
        own = {"9030": str(self.server.port)}
        arguments = [own.get(word, word) for word in self.login if word != "-p"]
        password = re.search("IDENTIFIED BY '(.*)'", TUTORIAL.read_text())[1]
        answer = {"MYSQL_PWD": password if "-p" in self.login else ""}
        status, output = self.run(["mysql", "--no-defaults", "--table", *arguments], script, answer)
        # The client numbers lines only in a script.
        return status, re.sub(r" at line \d+:", ":", output)

    def run(self, command, script="", variables=None):
        path = f"{TARN.parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            command,
            input=script,
            cwd=self.folder,
            env={**os.environ, "PATH": path, **(variables or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=REPLY_SECONDS,
            check=False,
        )
        return done.returncode, done.stdout


def from_the_cache(download):
    folder, requirement = download.groups()
    assert requirement in (ROOT / "toolchain" / "tutorial.txt").read_text().splitlines()
    return shlex.join(["ln", "-s", str(cached_packages("tutorial")), folder])


def is_excerpt(shown, output):
    """Whether `output` has the lines of `shown` in a row, where "..." is any text within a line."""
    lines = [re.escape(line.strip()) for line in shown.splitlines() if line != "..."]
    return re.search(".*\n.*".join(lines).replace(re.escape("..."), ".*"), output)


def test_each_step_gives_what_the_page_shows(tmp_path, postgres):
    blocks = blocks_of(TUTORIAL)
    with ExitStack() as servers:
        reader = Reader(tmp_path, postgres, servers)
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            if block.language == "text":
                continue
            shown = following.text if following and following.language == "text" else ""
            status, output = reader.type(block)
            assert status == (1 if shown.startswith("ERROR") else 0), block.text + output
            if "..." in shown:
                assert is_excerpt(shown, output), block.text + output
            elif shown:
                assert output == shown, block.text


@pytest.fixture
def duck(tmp_path):
    data = cached_packages("tutorial") / "nycflights13" / "data"
    with zipfile.ZipFile(data / "flights.csv.zip") as archive:
        flights = archive.extract("flights.csv", tmp_path)
    with connect_duckdb() as connection:
        connection.execute(
            f"""CREATE TABLE flights AS
                  SELECT * EXCLUDE (time_hour) FROM read_csv('{flights}', nullstr = 'NA');
                CREATE VIEW named AS FROM flights JOIN '{data}/airlines.csv' USING (carrier)"""
        )
        yield connection


def test_the_tables_on_the_page_are_duckdbs(duck):
    tables = [block.text for block in blocks_of(TUTORIAL) if block.text.startswith("+-")]
    shown = [
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[3:-1]]
        for table in tables
    ]
    assert shown == [[list(map(str, row)) for row in duck.sql(sql).fetchall()] for sql in ORACLES]
