"""A loopback TCP relay that stands for the network in front of a node, and can fail."""

from __future__ import annotations

import contextlib
import socket
import struct
import threading

from tools.loopback import HOST

CHUNK_BYTES = 1 << 18
RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class FaultyLink:
    """Listens at once, on threads of this process, and passes connections on to `target_port`."""

    def __init__(self) -> None:
        self.target_port = 0
        self._listener = socket.create_server((HOST, 0), backlog=socket.SOMAXCONN)
        self.port: int = self._listener.getsockname()[1]
        self._lock = threading.Lock()
        self._ends: set[socket.socket] = set()
        self._is_cut = False
        self._flows = threading.Event()
        self._flows.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        """Breaks the open connections, and each new one until it is mended."""
        with self._lock:
            self._is_cut = True
            hang_up(*self._ends)
        self._flows.set()

    def black_hole(self) -> None:
        """Passes nothing on until it is mended, and tells neither end."""
        self._flows.clear()

    def mend(self) -> None:
        self._is_cut = False
        self._flows.set()

    def close(self) -> None:
        hang_up(self._listener)
        self._listener.close()
        self.cut()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        self._flows.wait()
        with client, socket.socket() as server, contextlib.suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            server.connect((HOST, self.target_port))
            with self._lock:
                if self._is_cut:
                    return
                self._ends |= {client, server}
            answers = threading.Thread(target=self._copy, args=[server, client], daemon=True)
            answers.start()
            self._copy(client, server)
            answers.join()
            with self._lock:
                self._ends -= {client, server}

    def _copy(self, source: socket.socket, target: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(CHUNK_BYTES):
                self._flows.wait()
                target.sendall(data)
        self._flows.wait()
        hang_up(source, target)


def hang_up(*ends: socket.socket) -> None:
    for end in ends:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
