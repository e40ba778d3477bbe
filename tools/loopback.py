"""What the servers that tests and benchmarks start on loopback have in common."""

from __future__ import annotations

import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
# Long enough on a busy machine; it only turns a hang into a failure.
START_SECONDS = 180
POLL_SECONDS = 0.02


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Service:
    """A process with a log, which is killed at the end of its `with` block."""

    process: subprocess.Popen[bytes]
    log: Path

    def _await_start(self, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            if is_ready():
                return
            time.sleep(POLL_SECONDS)
        self.kill()
        raise RuntimeError(f"{type(self).__name__} did not start:\n{self.log.read_text()}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
