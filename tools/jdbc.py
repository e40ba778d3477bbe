"""Lets tests use real JDBC drivers, by calling Java's methods as if they were Python's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.java_host import JavaHost

INT_RANGE = range(-(2**31), 2**31)


@dataclass(frozen=True)
class JavaObject:
    """An object or a class in the host. What a method throws is raised as a RuntimeError."""

    host: Jdbc
    word: str

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self.host.call(self, method, *arguments)


def encode(value: object) -> str:
    match value:
        case None:
            return "n"
        case bool():
            return f"z{value}"
        case int():
            return f"{'i' if value in INT_RANGE else 'l'}{value}"
        case float():
            return f"d{value}"
        case bytes():
            return f"b{value.hex()}"
        case str():
            return f"s{value.encode().hex()}"
        case list():
            return f"a{','.join(value)}"
        case JavaObject():
            return value.word
    raise TypeError(f"Java has nothing for {value!r}")


class Jdbc(JavaHost):
    def __init__(self, folder: Path) -> None:
        super().__init__("Jdbc", folder, ["-Duser.timezone=UTC"], {})

    def type(self, name: str) -> JavaObject:
        """It has the static methods, and `new`."""
        return JavaObject(self, f"c{name}")

    def call(self, target: JavaObject, method: str, *arguments: object) -> Any:
        word = self._send(target.word, method, *map(encode, arguments))
        decoders: dict[str, Callable[[str], Any]] = {
            "n": lambda _: None,
            "z": lambda text: text == "true",
            "l": int,
            "d": float,
            "b": bytes.fromhex,
            "s": lambda text: bytes.fromhex(text).decode(),
            "o": lambda _: JavaObject(self, word),
        }
        return decoders[word[0]](word[1:])
