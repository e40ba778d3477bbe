"""Runs a real PostgreSQL on loopback, for clusters, tests and benchmarks."""

from __future__ import annotations

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.loopback import HOST, Service, free_port
from tools.minio import sql_properties

USER = "tarn"
PASSWORD = "not-for-any-log"
NOBODY = 65534
# PostgreSQL refuses to be root, but must reach its programs and its data in root's folders.
AS_NOBODY = [
    *(f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--securebits=+no_setuid_fixup"),
    *("--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
]


def as_owner(*command: str | Path) -> list[str | Path]:
    """Runs as the owner of the data, and ends at once with the thread that started it."""
    return ["setpriv", *(AS_NOBODY if os.geteuid() == 0 else []), "--pdeathsig=QUIT", *command]


class Postgres(Service):
    """Started at once, with its data and log in `folder`. Use it in a `with` block.

    Data that an earlier one left there is kept. Unless it `syncs`, that survives a crash of
    PostgreSQL, but not one of the machine.
    """

    def __init__(self, folder: Path, syncs: bool = False) -> None:
        self._syncs = syncs
        self.port = free_port()
        self.url = self.url_of("postgres")
        self.data = folder.resolve() / "postgres"
        self.log = folder / "postgres.log"
        self._databases = 0
        # The caller of start() may be a thread that ends sooner than the server should.
        self._parent = ThreadPoolExecutor(1)
        if not self.data.exists():
            self._create()
        self.start()

    def _create(self) -> None:
        self.data.mkdir(parents=True)
        if os.geteuid() == 0:
            os.chown(self.data, NOBODY, NOBODY)
        password = self.data.with_suffix(".password")
        password.write_text(PASSWORD)
        login = [f"--username={USER}", f"--pwfile={password}", "--auth=scram-sha-256"]
        # As on most servers, text is not ordered by its bytes.
        text = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        subprocess.run(
            as_owner("initdb", "--no-sync", *login, *text, self.data),
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def url_of(self, database: str) -> str:
        return f"postgresql://{USER}:{PASSWORD}@{HOST}:{self.port}/{database}"

    def sql(self, statement: str, url: str | None = None) -> list[str]:
        """Gives a line for each row, with '|' between its values."""
        options = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only"]
        command = ["psql", *options, "--command", statement, url or self.url]
        return subprocess.check_output(command, text=True).splitlines()

    def new_database(self) -> str:
        """The URL of an empty one."""
        self._databases += 1
        name = f"tarn_{os.getpid()}_{self._databases}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url_of(name)

    def create_catalog(self, name: str, url: str | None = None) -> str:
        """The statement that gives Tarn a database."""
        database = (url or self.url).rpartition("/")[2]
        place = {"type": "jdbc", "jdbc_url": f"jdbc:postgresql://{HOST}:{self.port}/{database}"}
        login = {"user": USER, "password": PASSWORD}
        return f"CREATE CATALOG {name} PROPERTIES ({sql_properties(place | login)})"

    def start(self) -> None:
        """On the same port as before. It returns once clients are served."""
        settings = [f"--listen_addresses={HOST}", f"--port={self.port}", "--max_connections=300"]
        settings += ["--unix_socket_directories=", f"--fsync={self._syncs}"]
        command = as_owner("postgres", "-D", self.data, *settings)
        with self.log.open("a") as log:
            self.process = self._parent.submit(
                lambda: subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
                )
            ).result()
        probe = ["pg_isready", "--quiet", "--dbname", self.url]
        self._await_start(lambda: subprocess.call(probe) == 0)

    def kill(self) -> None:
        self.stop(crash=True)

    def stop(self, crash: bool = False) -> None:
        """Cuts its clients off. After a crash, the next start must recover from the log."""
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait()

    def restart(self, crash: bool = False) -> None:
        self.stop(crash)
        self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._parent.shutdown()
