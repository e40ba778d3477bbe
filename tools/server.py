"""Runs a real `tarn serve` on loopback, for tests and benchmarks."""

from __future__ import annotations

import re
import subprocess
import time
from pathlib import Path
from typing import Any, Self

import pymysql

from tools.places import TARN

HOST = "127.0.0.1"
START_SECONDS = 30
STOP_SECONDS = 30
LISTENING = re.compile(r"Listening for MySQL clients on \S+:(\d+)\n")


class Server:
    """Started at once, in `folder`, which also gets its log. Use it in a `with` block."""

    def __init__(self, folder: Path, *flags: str | Path) -> None:
        self.log = folder / "server.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [TARN, "serve", "--host", HOST, "--mysql-port", "0", *flags],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stderr=log,
            )
        self.port = self._await_port()

    def _await_port(self) -> int:
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            if listening := LISTENING.search(self.log.read_text()):
                return int(listening[1])
            time.sleep(0.01)
        self.stop()
        raise RuntimeError(f"tarn serve did not start:\n{self.log.read_text()}")

    def connect(self, **options: Any) -> pymysql.Connection[pymysql.cursors.Cursor]:
        """Takes PyMySQL's options."""
        settings: dict[str, Any] = {"host": HOST, "port": self.port, "user": "root", **options}
        return pymysql.connect(**settings)

    def mysql(self, *arguments: str, script: str = "") -> subprocess.CompletedProcess[str]:
        """Runs the `mysql` client in batch mode, with its own commands such as `status`."""
        login = ["--no-defaults", f"--host={HOST}", f"--port={self.port}", "--user=root"]
        return subprocess.run(
            ["mysql", *login, "--batch", "--commands", *arguments],
            input=script,
            capture_output=True,
            text=True,
            check=False,
        )

    def stop(self) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if status := self.stop():
            raise RuntimeError(f"tarn serve ended with status {status}:\n{self.log.read_text()}")
