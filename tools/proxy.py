"""A loopback HTTP proxy that delays, counts and spoils requests to a local server.

Answers are spliced from socket to socket inside the kernel, so that a benchmark can run through it.
"""

from __future__ import annotations

import contextlib
import enum
import fcntl
import os
import re
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from tools.loopback import HOST

PIPE_BYTES = 1 << 20
# Past the headers of any answer.
MIDWAY_BYTES = 2048
BUSY_BODY = b"<Error><Code>SlowDown</Code><Message>Reduce your request rate</Message></Error>"
BUSY = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: %d\r\n\r\n" % len(BUSY_BODY)
CONTENT_LENGTH = re.compile(rb"(?im)^content-length: *(\d+)")


class Fault(enum.Enum):
    BUSY = "answers 503 itself"
    CUT = "closes the connection without passing the request on"
    LOST_ANSWER = "passes the request on, and closes the connection in place of its answer"
    CUT_MIDWAY = "closes the connection within the body of a long answer"
    STALL = "never answers"


ALLOWANCES: dict[Fault | None, int] = {Fault.LOST_ANSWER: 0, Fault.CUT_MIDWAY: MIDWAY_BYTES}


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    is_ranged: bool
    head: str = field(compare=False, repr=False)


class Link:
    """A client's connection, and its own one to the server."""

    def __init__(self, proxy: Proxy, client: socket.socket) -> None:
        self.proxy = proxy
        self.client = client
        self.server = socket.create_connection((HOST, proxy.server_port))
        for end in (self.client, self.server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.allowance: int | None = None
        """How many bytes of the present answer may pass, if not all."""

    def run(self) -> None:
        answers = threading.Thread(target=self.until_closed, args=[self.pass_answers], daemon=True)
        answers.start()
        with self.client, self.server:
            self.until_closed(self.pass_requests)
            answers.join()

    def until_closed(self, direction: Callable[[], None]) -> None:
        with contextlib.suppress(OSError):
            direction()
        for end in (self.client, self.server):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def pass_requests(self) -> None:
        with self.client.makefile("rb") as stream:
            while head := stream.readline():
                while (line := stream.readline()).strip():
                    head += line
                method, target, _ = head.decode().split(maxsplit=2)
                request = Request(method, target, b"range:" in head.lower(), head.decode())
                fault = self.proxy.admit(request)
                if fault is Fault.CUT:
                    return
                self.allowance = ALLOWANCES.get(fault)
                passes = fault not in (Fault.BUSY, Fault.STALL)
                passes = passes and not self.proxy.answer(request, self.client)
                # A client may wait for "100 Continue" before it sends its body.
                if passes:
                    self.server.sendall(head + line)
                length = CONTENT_LENGTH.search(head)
                body = stream.read(int(length[1])) if length else b""
                if passes and body:
                    self.server.sendall(body)
                if fault is Fault.BUSY:
                    self.client.sendall(BUSY if method == "HEAD" else BUSY + BUSY_BODY)

    def pass_answers(self) -> None:
        out_of_pipe, into_pipe = os.pipe()
        try:
            fcntl.fcntl(into_pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
            while size := os.splice(self.server.fileno(), into_pipe, PIPE_BYTES):
                is_last = self.allowance is not None and size > self.allowance
                if self.allowance is not None:
                    size = min(size, self.allowance)
                    self.allowance -= size
                while size:
                    size -= os.splice(out_of_pipe, self.client.fileno(), size)
                if is_last:
                    return
        finally:
            os.close(out_of_pipe)
            os.close(into_pipe)


class Relay:
    """Passes on any protocol, and keeps what clients send. Use it in a `with` block."""

    def __init__(self, server_port: int) -> None:
        self.sent = bytearray()
        self.hold: Callable[[bytes], object] = lambda _: None
        """Is given what a client sends, which waits until it returns."""
        self.hold_answer: Callable[[bytes], object] = lambda _: None
        """The same for what the server sends."""
        self._ends: list[socket.socket] = []
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, args=[server_port], daemon=True).start()

    def _accept(self, server_port: int) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, server = (
                    self._listener.accept()[0],
                    socket.create_connection((HOST, server_port)),
                )
                self._ends += [client, server]
                for way in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._copy, args=way, daemon=True).start()

    def _copy(self, source: socket.socket, target: socket.socket, is_request: bool) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(PIPE_BYTES):
                if is_request:
                    self.sent += data
                (self.hold if is_request else self.hold_answer)(data)
                target.sendall(data)

    def cut(self) -> None:
        """Ends the connections that are open."""
        while self._ends:
            with self._ends.pop() as end, contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()


class Proxy:
    """Listens at once, on threads of this process. Use it in a `with` block."""

    def __init__(self, server_port: int, delay_seconds: float = 0) -> None:
        self.server_port = server_port
        self.delay_seconds = delay_seconds
        self.requests: list[Request] = []
        self.fault: Callable[[Request], Fault | None] = lambda _: None
        """Called for one request at a time, before it is passed on."""
        self.hold: Callable[[Request], object] = lambda _: None
        """Called next, for many at a time. The request waits until it returns."""
        self.answer: Callable[[Request, socket.socket], bool] = lambda *_: False
        """Called last. It may answer in the server's place, and says whether it did."""
        self._lock = threading.Lock()
        self._listener = socket.create_server((HOST, 0), backlog=socket.SOMAXCONN)
        self.endpoint = f"http://{HOST}:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                link = Link(self, self._listener.accept()[0])
                threading.Thread(target=link.run, daemon=True).start()

    def admit(self, request: Request) -> Fault | None:
        with self._lock:
            self.requests.append(request)
            fault = self.fault(request)
        self.hold(request)
        time.sleep(self.delay_seconds)
        return fault

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
