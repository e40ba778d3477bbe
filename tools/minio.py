"""Runs a real MinIO on loopback, for tests and benchmarks."""

from __future__ import annotations

import hashlib
import hmac
import http.client
import json
import os
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote, urlencode

import pyarrow.fs

from tools.loopback import HOST, Service, free_port

REGION = "us-east-1"
ACCESS_KEY = "tarn-tests"
SECRET_KEY = "not-for-anyone-to-see"


def sql_properties(properties: Mapping[str, object]) -> str:
    """As SQL writes them between parentheses."""
    return ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())


def signature_of(canonical: str, stamp: str, scope: str) -> str:
    """Signature V4, with the tests' secret key."""
    signed = ["AWS4-HMAC-SHA256", stamp, scope, hashlib.sha256(canonical.encode()).hexdigest()]
    signature = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope.split("/"), "\n".join(signed)]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    return signature.hex()


def signed_request(
    port: int,
    method: str,
    target: str,
    body: bytes,
    service: str,
    content_type: str = "application/x-www-form-urlencoded",
) -> bytes:
    """The target is written as Signature V4 wants it."""
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    digest = hashlib.sha256(body).hexdigest()
    headers = {
        "content-type": content_type,
        "host": f"{HOST}:{port}",
        "x-amz-content-sha256": digest,
        "x-amz-date": stamp,
    }
    path, _, query = target.partition("?")
    lines = [f"{name}:{value}" for name, value in headers.items()]
    canonical = "\n".join([method, path, query, *lines, "", ";".join(headers), digest])
    scope = f"{stamp[:8]}/{REGION}/{service}/aws4_request"
    headers["authorization"] = (
        f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{scope}, "
        f"SignedHeaders={';'.join(headers)}, Signature={signature_of(canonical, stamp, scope)}"
    )
    with closing(http.client.HTTPConnection(HOST, port)) as connection:
        connection.request(method, target, body, headers)
        response = connection.getresponse()
        if not http.HTTPStatus(response.status).is_success:
            raise RuntimeError(response.read().decode())
        return response.read()


class Minio(Service):
    """Started at once, with its data and log in `folder`. Use it in a `with` block."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.endpoint = f"http://{HOST}:{self.port}"
        self.data = folder / "minio"
        self.log = folder / "minio.log"
        options = ["--quiet", "--address", f"{HOST}:{self.port}", "--certs-dir", folder / "certs"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["minio", "server", *map(str, options), self.data],
                env={
                    "PATH": os.environ["PATH"],
                    "HOME": str(folder),
                    "MINIO_ROOT_USER": ACCESS_KEY,
                    "MINIO_ROOT_PASSWORD": SECRET_KEY,
                    "MINIO_UPDATE": "off",
                    "MINIO_BROWSER": "off",
                    "MINIO_CALLHOME_ENABLE": "off",
                },
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._await_start(self._is_healthy)
        self.files = pyarrow.fs.S3FileSystem(
            access_key=ACCESS_KEY,
            secret_key=SECRET_KEY,
            region=REGION,
            endpoint_override=self.endpoint,
            allow_bucket_creation=True,
        )
        """pyarrow's client. Its paths are "bucket/key"."""
        self._buckets = 0

    def _is_healthy(self) -> bool:
        connection = http.client.HTTPConnection(HOST, self.port)
        with closing(connection), suppress(ConnectionError):
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == http.HTTPStatus.OK
        return False

    def new_bucket(self) -> str:
        self._buckets += 1
        name = f"bucket-{self._buckets}"
        self.files.create_dir(name)
        return name

    def put(self, path: str, contents: bytes) -> None:
        self.request("PUT", f"/{quote(path)}", contents)

    def get(self, path: str) -> bytes:
        with self.files.open_input_stream(path, compression=None) as stream:
            return bytes(stream.read())

    def paths(self, bucket: str) -> list[str]:
        """Of all its objects, sorted."""
        entries = self.files.get_file_info(pyarrow.fs.FileSelector(bucket, recursive=True))
        return sorted(entry.path for entry in entries if entry.is_file)

    def request(self, method: str, target: str, body: bytes = b"", service: str = "s3") -> bytes:
        return signed_request(self.port, method, target, body, service)

    def temporary_login(self, actions: Sequence[str] = ("s3:*",)) -> dict[str, str]:
        """The properties of a session that may do only these."""
        statement = {"Effect": "Allow", "Action": actions, "Resource": ["arn:aws:s3:::*"]}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15", "Policy": policy})
        fields = dict(
            re.findall(r"<(\w+)>([^<]+)", self.request("POST", "/", form.encode(), "sts").decode())
        )
        return {
            "s3.access_key": fields["AccessKeyId"],
            "s3.secret_key": fields["SecretAccessKey"],
            "s3.session_token": fields["SessionToken"],
        }

    def properties(self, endpoint: str | None = None) -> dict[str, str]:
        """For s3(), a catalog or an export. `endpoint` is that of a proxy."""
        return {
            "s3.endpoint": endpoint or self.endpoint,
            "s3.region": REGION,
            "s3.access_key": ACCESS_KEY,
            "s3.secret_key": SECRET_KEY,
            "use_path_style": "true",
        }

    def environment(self, endpoint: str | None = None) -> dict[str, str]:
        """The same as variables, for FROM 's3://...'."""
        return {
            "AWS_ENDPOINT_URL": endpoint or self.endpoint,
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        }
