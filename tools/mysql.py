"""Runs a real MySQL server on loopback, for tests."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import Any

import pymysql

from tools.loopback import HOST, Service, free_port


class Mysql(Service):
    """Started at once, with its data and log in `folder`. Use it in a `with` block.

    Its user `root` has no password.
    """

    def __init__(self, folder: Path, *flags: str) -> None:
        self.port = free_port()
        self.folder = folder
        self.log = folder / "log.err"
        self._command = [
            *("mysqld", "--no-defaults", f"--datadir={folder}/data", f"--log-error={self.log}"),
            *("--innodb-buffer-pool-size=16M", "--innodb-redo-log-capacity=8M"),
            *("--innodb-flush-method=nosync", "--performance-schema=OFF"),
            *(["--user=root"] if os.geteuid() == 0 else []),
            *flags,
        ]
        subprocess.run([*self._command, "--initialize-insecure"], check=True)
        self.start()

    def start(self) -> None:
        """On the same port as before. It returns once clients are served."""
        self.log.write_text("")
        listen = [f"--bind-address={HOST}", f"--port={self.port}", "--socket=", "--mysqlx=OFF"]
        self.process = subprocess.Popen(
            [*self._command, *listen, "--skip-log-bin"], cwd=self.folder
        )
        self._await_start(lambda: "ready for connections" in self.log.read_text())

    def connect(self, **options: Any) -> pymysql.Connection[pymysql.cursors.Cursor]:
        """Takes PyMySQL's options."""
        return pymysql.connect(host=HOST, port=self.port, user="root", **options)
