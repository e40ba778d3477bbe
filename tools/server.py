"""Runs a real `tarn serve` on loopback, for tests and benchmarks."""

from __future__ import annotations

import base64
import http.client
import json
import os
import re
import subprocess
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pymysql

from tools import loopback
from tools.places import TARN

HOST = loopback.HOST
STOP_SECONDS = 30
REPLY_SECONDS = 120
ROOT_LOGIN = "Basic cm9vdDo="


def login_of(user: str, password: str = "") -> dict[str, str]:
    """The header of HTTP's Basic login."""
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def ask(connection: pymysql.Connection[Any], sql: str) -> list[tuple[Any, ...]]:
    """Runs a statement, and returns its rows."""
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return list(cursor.fetchall())


@dataclass(frozen=True)
class HttpReply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Server:
    """Started at once, in `folder`, which also gets its log. Use it in a `with` block."""

    host = HOST

    def __init__(
        self,
        folder: Path,
        *flags: str | Path,
        environment: Mapping[str, str] | None = None,
        program: Path = TARN,
    ) -> None:
        self.program = program
        self.folder = folder
        self.flags = flags
        self.environment = environment or {}
        """Added to that of this process."""
        self.log = folder / "server.log"
        self.log.write_text("")
        self.start()

    def start(self) -> None:
        self.launch()
        self.await_client_ports()

    def launch(self, *flags: str) -> None:
        self._earlier_log = self.log.stat().st_size
        ports = ["--host", self.host, "--mysql-port", "0", "--http-port", "0", "--flight-port", "0"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.program, "serve", *ports, *self.flags, *flags],
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                stderr=log,
            )

    def await_client_ports(self) -> None:
        self.http_port = self.await_port("HTTP clients")
        self.flight_port = self.await_port("Flight SQL clients")
        self.port = self.await_port("MySQL clients")

    def await_port(self, callers: str) -> int:
        line = re.compile(rf"Listening for {callers} on \S+:(\d+)[,\n]".encode())
        deadline = time.monotonic() + loopback.START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            if listening := line.search(self.log.read_bytes(), self._earlier_log):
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

    def http(
        self,
        method: str,
        path: str,
        body: bytes | Iterable[bytes] | None = None,
        headers: Mapping[str, str | bytes] | None = None,
    ) -> HttpReply:
        """Sends one request as root. A body that is not bytes goes in chunks."""
        connection = http.client.HTTPConnection(HOST, self.http_port, timeout=REPLY_SECONDS)
        try:
            connection.request(method, path, body, {"Authorization": ROOT_LOGIN, **(headers or {})})
            response = connection.getresponse()
            return HttpReply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def stream_load(self, table: str, body: bytes | Iterable[bytes], **headers: str) -> Any:
        """`table` is as in "db/t". Returns the reply's JSON."""
        return self.http("PUT", f"/api/{table}/_stream_load", body, headers).json()

    def settle(self, database: str, operation: str, **headers: str) -> Any:
        """Commits or aborts the two-phase load that `txn_id` or `label` names."""
        path = f"/api/{database}/_stream_load_2pc"
        return self.http("PUT", path, headers={"txn_operation": operation, **headers}).json()

    def reserved_bytes(self) -> int:
        """What its queries and caches hold."""
        metrics = self.http("GET", "/metrics").body
        (reserved,) = re.findall(rb"^tarn_memory_reserved_bytes (\d+)$", metrics, re.MULTILINE)
        return int(reserved)

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s+(\d+) kB", status)[0]) * 1024

    def stop(self) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            return self.process.returncode

    def kill(self) -> None:
        """Sends SIGKILL, and waits for the end."""
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if status := self.stop():
            raise RuntimeError(f"tarn serve ended with status {status}:\n{self.log.read_text()}")
