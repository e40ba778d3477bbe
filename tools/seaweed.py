"""Runs a real SeaweedFS on loopback: an S3 store with an Iceberg REST catalog."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path

from tools.loopback import HOST, Service, is_listening
from tools.minio import ACCESS_KEY, REGION, SECRET_KEY, signed_request

BUCKET = "lake"
LISTENERS = [
    *(
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ),
    "s3.port.iceberg",
]


class Seaweed(Service):
    """Started at once, with its data and log in `folder`. Use it in a `with` block."""

    def __init__(self, folder: Path) -> None:
        with contextlib.ExitStack() as held:
            ports = {
                name: held.enter_context(socket.create_server((HOST, 0))).getsockname()[1]
                for name in LISTENERS
            }
        self.store_port = ports["s3.port"]
        self.catalog_port = ports["s3.port.iceberg"]
        keys = {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}
        identity = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            **ports,
            "ip": HOST,
            "ip.bind": HOST,
            "dir": folder,
            "s3": "true",
            "s3.config": "s3.json",
            "filer.localSocket": "filer.socket",
            "s3.localSocket": "s3.socket",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 100,
        }
        self.log = folder / "seaweed.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["weed", "server", *(f"-{key}={value}" for key, value in options.items())],
                cwd=folder,
                env={"PATH": os.environ["PATH"], "HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._await_start(lambda: is_listening(self.catalog_port) and self._try_to_make_bucket())

    def _try_to_make_bucket(self) -> bool:
        body = json.dumps({"name": BUCKET}).encode()
        kind = "application/x-amz-json-1.1"
        with contextlib.suppress(ConnectionError):
            signed_request(self.store_port, "PUT", "/buckets", body, "s3tables", kind)
            return True
        return False

    def store_properties(self) -> dict[str, str]:
        return {
            "s3.endpoint": f"http://{HOST}:{self.store_port}",
            "s3.region": REGION,
            "s3.access_key": ACCESS_KEY,
            "s3.secret_key": SECRET_KEY,
            "use_path_style": "true",
        }
