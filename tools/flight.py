"""Speaks Arrow Flight SQL with pyarrow alone, for tests and benchmarks."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
from pyarrow import flight

from tools.server import HOST, REPLY_SECONDS, Server

LENGTH_DELIMITED = 2


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: str | bytes | int | None) -> bytes:
    """A protocol buffer whose fields are numbered from one. None leaves one out."""
    encoded = b""
    for number, field in enumerate(fields, 1):
        if isinstance(field, int):
            encoded += varint(number << 3) + varint(field)
        elif field is not None:
            data = field.encode() if isinstance(field, str) else field
            encoded += varint(number << 3 | LENGTH_DELIMITED) + varint(len(data)) + data
    return encoded


def command(name: str, *fields: str | bytes | int | None) -> bytes:
    """One of the messages of FlightSql.proto, within an Any."""
    return message(f"type.googleapis.com/arrow.flight.protocol.sql.{name}", message(*fields))


def dial(server: Server, authority: Path | None = None) -> Any:
    """A client with a connection of its own, by TLS if it is given an authority to trust."""
    return flight.connect(
        f"{'grpc+tls' if authority else 'grpc'}://{HOST}:{server.flight_port}",
        tls_root_certs=authority.read_bytes() if authority else None,
        generic_options=[("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)],
    )


class FlightSession:
    """Logs in at once. Use it in a `with` block, as in FlightSession(server, "ada").query(sql).

    An error is pyarrow's for the call's status, with a text such as "ERROR 1142 (42000): ...".
    """

    def __init__(
        self, server: Server, user: str = "root", password: str = "", authority: Path | None = None
    ) -> None:
        self.client = dial(server, authority)
        self.token = self.client.authenticate_basic_token(user, password)
        self.options = flight.FlightCallOptions(headers=[self.token], timeout=REPLY_SECONDS)

    def ask(self, name: str, *fields: str | bytes | int | None) -> Any:
        """The FlightInfo of a command."""
        descriptor = flight.FlightDescriptor.for_command(command(name, *fields))
        return self.client.get_flight_info(descriptor, self.options)

    def start(self, sql: str) -> Any:
        return self.ask("CommandStatementQuery", sql)

    def fetch(self, info: Any) -> Any:
        """A reader of its rows."""
        (endpoint,) = info.endpoints
        return self.client.do_get(endpoint.ticket, self.options)

    def query(self, sql: str) -> pa.Table:
        """Runs any statement."""
        return self.fetch(self.start(sql)).read_all()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return list(zip(*(column.to_pylist() for column in self.query(sql)), strict=True))

    def act(self, name: str, body: bytes = b"") -> bytes:
        results = self.client.do_action(flight.Action(name, body), self.options)
        return b"".join(result.body.to_pybytes() for result in results)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(flight.FlightError):
            self.act("CloseSession")
        self.client.close()
