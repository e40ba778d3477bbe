"""Runs a real OpenSearch on loopback, which it installs from conda-forge on first use.

With TARN_ELASTICSEARCH set to an unpacked release of Elasticsearch, it runs that instead.
"""

from __future__ import annotations

import contextlib
import hashlib
import http.client
import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tools.loopback import HOST, Service, free_port
from tools.minio import sql_properties
from tools.places import ROOT, cached_folder
from tools.postgres import AS_NOBODY

PACKAGES = ROOT / "toolchain" / "conda-search.txt"
ELASTICSEARCH = os.environ.get("TARN_ELASTICSEARCH")
PATIENCE_SECONDS = 180
# The others only slow its start.
MODULES = ("mapper-extras", "transport-netty4")
JAVA_OPTIONS = ("-Xms512m", "-Xmx512m", "-XX:TieredStopAtLevel=1")
LOGGING = """
appender.console.type = Console
appender.console.name = console
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
"""


def installed() -> Path:
    """The conda environment that holds the server and its Java."""

    def install(folder: Path) -> None:
        installer = next(filter(shutil.which, ("micromamba", "mamba", "conda")))
        source = ["--override-channels", "--channel=conda-forge", f"--file={PACKAGES}"]
        command = [installer, "create", "--yes", "--quiet", f"--prefix={folder}/env", *source]
        subprocess.run(command, check=True)

    digest = hashlib.sha256(PACKAGES.read_bytes()).hexdigest()[:12]
    return cached_folder(f"search-{digest}", install) / "env"


def opensearch_command(home: Path) -> list[str]:
    release = installed() / "libexec" / "opensearch"
    for name in ("config", "plugins", "tmp"):
        (home / name).mkdir(parents=True)
    (home / "config" / "log4j2.properties").write_text(LOGGING)
    for name in MODULES:
        shutil.copytree(release / "modules" / name, home / "modules" / name)
    return [
        f"{installed()}/bin/java",
        *(*JAVA_OPTIONS, "-XX:+UseSerialGC", "-Djava.security.manager=allow"),
        *("-Dlog4j2.disable.jmx=true", f"-Djava.io.tmpdir={home}/tmp"),
        *(f"-Dopensearch.path.home={home}", f"-Dopensearch.path.conf={home}/config"),
        *("-cp", f"{release}/lib/*", "org.opensearch.bootstrap.OpenSearch"),
    ]


def elasticsearch_command(release: str, home: Path) -> list[str]:
    shutil.copytree(release, home)
    java = [f"ES_JAVA_HOME={installed()}/lib/jvm", f"ES_JAVA_OPTS={' '.join(JAVA_OPTIONS)}"]
    return ["env", *java, f"{home}/bin/elasticsearch", "-Expack.security.enabled=false"]


class OpenSearch(Service):
    """Started at once, with its data and log in `folder`. Use it in a `with` block.

    with OpenSearch(folder) as search:
        search.create_index("people", {"name": {"type": "keyword"}}, [{"name": "Ada"}])
        query(search.create_catalog("es"))
        query("SELECT name FROM es.default_db.people")
    """

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self.log = folder / "opensearch.log"
        home = folder.resolve() / "opensearch"
        self._command = (
            elasticsearch_command(ELASTICSEARCH, home)
            if ELASTICSEARCH
            else opensearch_command(home)
        )
        # The server ends with the thread that started it.
        self._parent = ThreadPoolExecutor(1)
        self.start()

    def start(self) -> None:
        """On the same port and data as before. It returns once every index can be searched."""
        settings = {
            "network.host": HOST,
            "http.port": self.port,
            "transport.port": 0,
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        owner = ["setpriv", *(AS_NOBODY if os.geteuid() == 0 else []), "--pdeathsig=KILL"]
        command = [*owner, *self._command, *(f"-E{key}={value}" for key, value in settings.items())]
        with self.log.open("a") as log:
            self.process = self._parent.submit(
                lambda: subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
                )
            ).result()
        self._await_start(self._is_healthy)

    def _is_healthy(self) -> bool:
        with contextlib.suppress(ConnectionError, RuntimeError):
            self.request("GET", "/_cluster/health?wait_for_status=yellow")
            return True
        return False

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def request(self, method: str, path: str, body: object = None) -> Any:
        """A body that is not text is sent as JSON. Raises RuntimeError unless it succeeds."""
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        connection = http.client.HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            headers = {"Content-Type": "application/json"}
            connection.request(method, quote(path, "/?&=,"), text and text.encode(), headers)
            response = connection.getresponse()
            answer = json.load(response)
        if response.status >= http.HTTPStatus.MULTIPLE_CHOICES or answer.get("errors"):
            raise RuntimeError(f"{method} {path} failed: {answer}")
        return answer

    def create_index(
        self,
        name: str,
        fields: Mapping[str, object],
        documents: Iterable[object] = (),
        settings: Mapping[str, object] | None = None,
        **mapping: object,
    ) -> None:
        """`mapping` is what stands beside the fields, such as `_meta`."""
        definition = {
            "settings": {"number_of_replicas": 0, **(settings or {})},
            "mappings": {"properties": fields, **mapping},
        }
        self.request("PUT", f"/{name}", definition)
        self.add(name, documents)

    def add(self, index: str, documents: Iterable[object], first_id: int = 0) -> None:
        """Their ids count up. One that is text is sent as it is. They can be found at once."""
        lines = [
            f'{{"create":{{"_id":"{number}"}}}}\n'
            f"{document if isinstance(document, str) else json.dumps(document)}\n"
            for number, document in enumerate(documents, first_id)
        ]
        if lines:
            self.request("POST", f"/{index}/_bulk?refresh=true", "".join(lines))

    def open_contexts(self) -> int:
        (node,) = self.request("GET", "/_nodes/stats/indices/search")["nodes"].values()
        return int(node["indices"]["search"]["open_contexts"])

    def create_catalog(self, name: str, **properties: object) -> str:
        """The statement that makes it a catalog."""
        pairs = {"type": "es", "hosts": self.url, **properties}
        return f"CREATE CATALOG {name} PROPERTIES ({sql_properties(pairs)})"

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._parent.shutdown()
