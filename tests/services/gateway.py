"""Stands before a real Iceberg REST catalog for what that lacks: logins, vended keys and faults."""

import hashlib
import http.client
import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote

from tools.loopback import HOST
from tools.minio import signature_of


@dataclass
class Request:
    method: str
    target: str
    headers: http.client.HTTPMessage
    body: bytes
    port: int

    def forward(self, target=None):
        """The catalog's status and JSON."""
        connection = http.client.HTTPConnection(HOST, self.port)
        connection.request(self.method, target or self.target, self.body)
        response = connection.getresponse()
        answer = response.status, json.loads(response.read() or "null")
        connection.close()
        return answer

    def signed_scope(self):
        """None unless it is signed as Amazon's services other than S3 want it."""
        found = re.search(
            r"Credential=[^/]+/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)",
            self.headers.get("authorization", ""),
        )
        if not found:
            return None
        scope, names, signature = found.groups()
        path, _, query = self.target.partition("?")
        pairs = sorted(f"{key}={quote(value, safe='')}" for key, value in parse_qsl(query))
        lines = [f"{name}:{self.headers[name]}" for name in names.split(";")]
        digest = hashlib.sha256(self.body).hexdigest()
        canonical = "\n".join(
            [self.method, quote(path), "&".join(pairs), *lines, "", names, digest]
        )
        is_right = signature == signature_of(canonical, self.headers["x-amz-date"], scope)
        return scope if is_right else None


class Gateway(ThreadingHTTPServer):
    def __init__(self, catalog_port):
        super().__init__((HOST, 0), Handler)
        self.catalog_port = catalog_port
        self.uri = f"http://{HOST}:{self.server_port}"
        self.answer = Request.forward
        """Gives a status and JSON, or None to hang up."""
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, self.headers, body, self.server.catalog_port)
        if answer := self.server.answer(request):
            self.send_response(answer[0])
            self.end_headers()
            self.wfile.write(b"" if answer[1] is None else json.dumps(answer[1]).encode())

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass
