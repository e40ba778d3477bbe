"""Azure on Microsoft's emulator, and Google Cloud Storage on a stand-in for its JSON interface."""

import base64
import hashlib
import io
import json
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pymysql
import pytest

from tools.loopback import HOST, free_port
from tools.minio import sql_properties
from tools.proxy import Proxy

AZURE_KEY = base64.b64encode(b"a key for tests").decode()


class GcsHandler(BaseHTTPRequestHandler):
    """Serves the bucket "box" from server.objects. It takes an upload in one piece."""

    protocol_version = "HTTP/1.1"

    def answer(self, status, body=b"", **headers):
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def describe(self, name):
        contents = self.server.objects[name]
        etag = hashlib.sha256(contents).hexdigest()
        return {"bucket": "box", "name": name, "size": str(len(contents)), "etag": etag}

    def serve(self):
        objects = self.server.objects
        url = urlsplit(self.path)
        arguments = dict(parse_qsl(url.query))
        names = [unquote(name) for name in re.findall("/o/([^/]+)", url.path)]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.command == "PUT":
            objects[names[0]] = body
            self.answer(200, self.describe(names[0]))
        elif "uploadType" in arguments:
            session = f"http://{self.headers['Host']}/o/{quote(arguments['name'], safe='')}"
            self.answer(200, Location=session)
        elif not names:
            listed = sorted(
                name for name in objects if name.startswith(arguments.get("prefix", ""))
            )
            self.answer(200, {"items": [self.describe(name) for name in listed]})
        elif names[0] not in objects:
            self.answer(404, {"error": {"code": 404, "message": "No such object"}})
        elif self.command == "DELETE":
            del objects[names[0]]
            self.answer(204)
        elif self.command == "POST":
            objects[names[1]] = objects[names[0]]
            self.answer(200, {"done": True, "resource": self.describe(names[1])})
        elif arguments.get("alt") == "media":
            start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
            self.answer(206 if start else 200, objects[names[0]][start:])
        else:
            self.answer(200, self.describe(names[0]))

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def log_message(self, *_):
        pass


class Store:
    """`files` is pyarrow's client, which does not go through the proxy."""

    def __init__(self, root, files, proxy, login):
        self.root, self.files, self.proxy = root, files, proxy
        self.properties = sql_properties({"s3.endpoint": proxy.endpoint, **login})

    def write(self, key, values):
        table = pa.table({"x": values})
        pq.write_table(table, f"box/{key}", filesystem=self.files, compression="none")

    def table(self, key):
        return f"s3('uri' = '{self.root}{key}', 'format' = 'parquet', {self.properties})"


@pytest.fixture
def gcs():
    with ThreadingHTTPServer((HOST, 0), GcsHandler) as server, Proxy(server.server_port) as proxy:
        server.objects = {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"{HOST}:{server.server_port}"
        files = pyarrow.fs.GcsFileSystem(anonymous=True, scheme="http", endpoint_override=address)
        yield Store("gs://box/", files, proxy, {"s3.credentials_provider_type": "ANONYMOUS"})
        server.shutdown()


@pytest.fixture
def azure(tmp_path, monkeypatch):
    if not shutil.which("azurite-blob"):
        pytest.skip("azurite-blob, of npm's package azurite, is not on PATH")
    monkeypatch.setenv("AZURITE_ACCOUNTS", f"tests:{AZURE_KEY}")
    port = free_port()
    flags = ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"]
    command = ["azurite-blob", "--blobHost", HOST, "--blobPort", str(port), *flags]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("listens on" in line for line in process.stdout)
            address = {f"{kind}_storage_authority": f"{HOST}:{port}" for kind in ("blob", "dfs")}
            scheme = {f"{kind}_storage_scheme": "http" for kind in ("blob", "dfs")}
            files = pyarrow.fs.AzureFileSystem("tests", account_key=AZURE_KEY, **address, **scheme)
            files.create_dir("box")
            with Proxy(port) as proxy:
                login = {"azure.account_name": "tests", "azure.account_key": AZURE_KEY}
                yield Store("abfss://box@tests.dfs.core.windows.net/", files, proxy, login)
        finally:
            process.kill()


@pytest.fixture(params=["gcs", "azure"])
def store(request):
    return request.getfixturevalue(request.param)


def test_reading_and_versions(store, query):
    store.write("t/a.parquet", [1, 2])
    store.write("t/sub/b.parquet", [30, 40])
    store.write("t2/c.parquet", [500])
    query("SET enable_file_cache = true")
    for pattern, total in {"t": 73, "t/a.parquet": 3, "t*/*.parquet": 503}.items():
        assert query(f"SELECT sum(x) FROM {store.table(pattern)}") == [(total,)]
    with pytest.raises(pymysql.Error, match="1017"):
        query(f"SELECT * FROM {store.table('nothing')}")

    sql = f"SELECT sum(x) FROM {store.table('t/a.parquet')}"
    store.write("t/a.parquet", [5, 6])
    assert query(sql) == [(11,)]
    query("SET enable_file_cache = false")

    def replace(request):
        if request.is_ranged or "alt=media" in request.target:
            store.write("t/a.parquet", [7, 8])

    store.proxy.fault = replace
    with pytest.raises(pymysql.Error, match="changed or vanished"):
        query(sql)


def test_writing(store, query):
    into = f"INTO OUTFILE '{store.root}out/' FORMAT AS PARQUET PROPERTIES ({store.properties})"
    with pytest.raises(pymysql.Error, match="1690"):
        query(f"SELECT number * 9223372036854775807 FROM numbers('number' = '9') {into}")
    query(f"SELECT 7 AS x {into}")
    (entry,) = store.files.get_file_info(pyarrow.fs.FileSelector("box/out"))
    with store.files.open_input_stream(entry.path) as stream:
        assert pq.read_table(io.BytesIO(stream.read())).to_pydict() == {"x": [7]}
