"""Runs a real cluster on loopback: for `./dev cluster`, tests and benchmarks."""

from __future__ import annotations

import contextlib
import secrets
import signal
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import pymysql

from tools.faulty_link import FaultyLink
from tools.minio import Minio
from tools.places import ROOT
from tools.postgres import Postgres
from tools.server import HOST, REPLY_SECONDS, STOP_SECONDS, Server

type Role = Literal["all", "frontend", "backend"]
type Flag = str | Path
SETTLE_SECONDS = 60
# So long that a node on a busy machine is never taken for dead.
PATIENT_NODE_TIMEOUT = 30
# For tests that wait until a node is given up.
QUICK_NODE_TIMEOUT = 2


class Node(Server):
    """A server that can be made to fail. One that is only a backend has no client ports."""

    def __init__(
        self,
        folder: Path,
        role: Role,
        flags: Sequence[Flag],
        environment: Mapping[str, str],
        link: FaultyLink | None,
    ) -> None:
        self.is_frontend = role != "backend"
        self.is_backend = role != "frontend"
        self.link = link
        """What other nodes call it through, if anything. Its own calls go through theirs."""
        self.is_frozen = False
        self.cluster_port = 0
        if link:
            flags = [*flags, f"--advertise-address={HOST}:{link.port}"]
        super().__init__(folder, f"--role={role}", *flags, environment=environment)

    @property
    def address(self) -> str:
        """As other nodes know it. It stays the same when the node starts again."""
        return f"{HOST}:{self.link.port if self.link else self.cluster_port}"

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None and not self.is_frozen

    def start(self) -> None:
        """Also after it has ended. Its client ports are then new."""
        self.launch(f"--cluster-port={self.cluster_port}")
        self.cluster_port = self.await_port("other nodes")
        if self.link:
            self.link.target_port = self.cluster_port
        if self.is_frontend:
            self.await_client_ports()

    def kill(self) -> None:
        super().kill()
        self.is_frozen = False

    def restart(self) -> None:
        self.kill()
        self.start()

    def freeze(self) -> None:
        self.process.send_signal(signal.SIGSTOP)
        self.is_frozen = True

    def thaw(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.is_frozen = False

    def terminate(self) -> None:
        """Sends SIGTERM. Unlike stop(), it does not wait."""
        self.process.terminate()

    def wait(self) -> int:
        """The exit status."""
        return self.process.wait(STOP_SECONDS)

    def query(self, sql: str) -> list[dict[str, Any]]:
        """Runs one statement on a connection of its own. Rows are by their columns' names."""
        with (
            self.connect(read_timeout=REPLY_SECONDS) as connection,
            connection.cursor(pymysql.cursors.DictCursor) as cursor,
        ):
            cursor.execute(sql)
            return list(cursor.fetchall())


class Cluster:
    """Started at once, with all its files in `folder`. Use it in a `with` block.

    Every node gets `flags`. With `links`, each has a FaultyLink. The warehouse is a folder, or a
    bucket if `minio` is one or True. `postgres` is a running one to take a database from, and
    `metadata_url` a database of it that exists, which then has its own warehouse.
    """

    def __init__(
        self,
        folder: Path,
        roles: Iterable[Role] = ("all", "backend", "backend"),
        flags: Sequence[Flag] = (),
        *,
        node_timeout: int = PATIENT_NODE_TIMEOUT,
        links: bool = False,
        minio: Minio | bool = False,
        postgres: Postgres | None = None,
        metadata_url: str | None = None,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.nodes: list[Node] = []
        self.has_links = links
        self.secret_file = self.folder / "cluster.secret"
        self.secret_file.write_text(f"{secrets.token_hex()}\n")
        with contextlib.ExitStack() as self._cleanup:
            self.postgres = postgres or self._cleanup.enter_context(Postgres(self.folder))
            self.metadata_url = metadata_url or self.postgres.new_database()
            if minio is True:
                minio = self._cleanup.enter_context(Minio(self.folder))
            self.minio = minio or None
            self.warehouse = f"s3://{minio.new_bucket()}" if minio else f"{self.folder}/warehouse"
            self.flags = [
                f"--metadata-url={self.metadata_url}",
                f"--node-timeout={node_timeout}",
                *([] if metadata_url else [f"--warehouse={self.warehouse}"]),
                *flags,
            ]
            for role in roles:
                self.add(role, wait=False)
            self.settle()
            self._cleanup = self._cleanup.pop_all()

    @property
    def frontends(self) -> list[Node]:
        """Those that are running."""
        return [node for node in self.nodes if node.is_frontend and node.is_running]

    @property
    def backends(self) -> list[Node]:
        """Those that are running."""
        return [node for node in self.nodes if node.is_backend and node.is_running]

    @property
    def frontend(self) -> Node:
        return self.frontends[0]

    def add(
        self,
        role: Role,
        *flags: Flag,
        wait: bool = True,
        secret_file: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> Node:
        """Starts one more node, in a folder of its own."""
        folder = self.folder / f"node-{len(self.nodes) + 1}"
        folder.mkdir(exist_ok=True)
        link = None
        if self.has_links:
            link = self._cleanup.enter_context(contextlib.closing(FaultyLink()))
        secret = f"--cluster-secret-file={secret_file or self.secret_file}"
        variables = {**(self.minio.environment() if self.minio else {}), **(environment or {})}
        node = Node(folder, role, [*self.flags, secret, *flags], variables, link)
        self._cleanup.callback(node.kill)
        self.nodes.append(node)
        if wait:
            self.settle()
        return node

    def settle(self) -> None:
        """Waits until each running frontend would give work to just the running backends."""
        for frontend in self.frontends:
            self._await_backends(frontend)

    def _await_backends(self, frontend: Node) -> None:
        def is_settled() -> bool:
            serving = {
                f"{row['Host']}:{row['HeartbeatPort']}"
                for row in frontend.query("SHOW BACKENDS")
                if row["Status"] == "Serving"
            }
            return serving == {node.address for node in self.backends}

        if not comes_true(is_settled):
            raise RuntimeError(f"The cluster did not settle:\n{frontend.query('SHOW BACKENDS')}")

    def stop(self) -> None:
        """Kills the nodes, and stops the servers that it started."""
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + SETTLE_SECONDS
    while time.monotonic() < deadline:
        # A frontend's first statement after PostgreSQL was away may still fail.
        with contextlib.suppress(pymysql.OperationalError):
            if condition():
                return True
        time.sleep(0.05)
    return False


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The three share one machine.
    flags = ["--memory-limit=2GB", f"--shared-path={ROOT}"]
    with (
        contextlib.suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="tarn-cluster-") as folder,
        Cluster(Path(folder), ["all"] * 3, flags, node_timeout=10, minio=True) as cluster,
    ):
        print("Three nodes are running, on PostgreSQL and MinIO. Connect to any of them:\n")
        for node in cluster.nodes:
            login = f"mysql -h {HOST} -P {node.port} -u root"
            print(f"  {login}    # HTTP on {node.http_port}, process {node.process.pid}")
        print(f"\nTry SHOW BACKENDS. SQL may use the files under {ROOT}, by their full paths.")
        print(f"The logs are in {folder}.")
        print("Ctrl-C stops everything, and deletes the cluster's tables.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
