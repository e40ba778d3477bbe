"""Opens many connections that log in and query, and sees how much the server's memory grows."""

import argparse
import contextlib
import http.client
import itertools
import resource
import ssl
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tools.certificates import tls_flags
from tools.flight import FlightSession
from tools.server import HOST, ROOT_LOGIN, Server

COLUMNS = "{:<8} {:>4} {:>12} {:>10} {:>10} {:>14}"
MOST_BYTES_EACH = 200_000
# It is planned like any real query, and its result of 300 KB is more than any buffer holds.
QUERY = """
    SELECT a.number, repeat('x', 1000) FROM numbers('number' = '300') a
    JOIN (SELECT DISTINCT number FROM numbers('number' = '1000')) b USING (number) ORDER BY 1"""
# The allocator keeps what is freed for a few seconds.
SETTLING_SECONDS = 5

type Client = Callable[[Server, Path | None, contextlib.ExitStack], None]


def mysql(server: Server, authority: Path | None, opened: contextlib.ExitStack) -> None:
    tls = ssl.create_default_context(cafile=authority) if authority else None
    opened.enter_context(server.connect(ssl=tls, ssl_disabled=not tls)).query(QUERY)


def web(server: Server, authority: Path | None, opened: contextlib.ExitStack) -> None:
    connection = (
        http.client.HTTPSConnection(
            HOST, server.http_port, context=ssl.create_default_context(cafile=authority)
        )
        if authority
        else http.client.HTTPConnection(HOST, server.http_port)
    )
    opened.callback(connection.close)
    connection.request("POST", "/api/query", QUERY, {"Authorization": ROOT_LOGIN})
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != http.HTTPStatus.OK or reply.will_close:
        raise RuntimeError(body)


def flight(server: Server, authority: Path | None, opened: contextlib.ExitStack) -> None:
    opened.enter_context(FlightSession(server, authority=authority)).query(QUERY)


CLIENTS: dict[str, Client] = {"MySQL": mysql, "HTTP": web, "Flight": flight}


def measure(client: Client, encrypts: bool, count: int) -> tuple[int, int]:
    """The memory of a new server, and of the same with the connections."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), f"--max-connections={count}", *tls_flags(Path(folder))) as server,
        contextlib.ExitStack() as opened,
    ):
        before = server.resident_bytes()
        for _ in range(count):
            client(server, Path(folder) / "ca.pem" if encrypts else None, opened)
        time.sleep(SETTLING_SECONDS)
        if len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) < count:
            raise RuntimeError("The server has closed some of the connections")
        return before, server.resident_bytes()


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ports", nargs="*", choices=CLIENTS, help="default: all")
    parser.add_argument("--connections", type=int, default=1000, help="(default: 1000)")


def run(options: argparse.Namespace) -> int:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    count, fits = options.connections, True
    print(COLUMNS.format("port", "TLS", "connections", "before MB", "after MB", "each, in KB"))
    for port, encrypts in itertools.product(options.ports or CLIENTS, (False, True)):
        before, after = measure(CLIENTS[port], encrypts, count)
        each = (after - before) // count
        fits &= each < MOST_BYTES_EACH
        cells = (count, before // 10**6, after // 10**6, each // 1000)
        print(COLUMNS.format(port, "yes" if encrypts else "no", *cells), flush=True)
    return int(not fits)
