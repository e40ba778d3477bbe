"""Stands in for the security plugin, which conda-forge's OpenSearch lacks, and spoils answers."""

import base64
import contextlib
import http.client
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tools.loopback import HOST


class Handler(BaseHTTPRequestHandler):
    def pass_on(self):
        gateway = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        gateway.paths.append(self.path)
        status, answer = 401, b"Unauthorized"
        if self.headers.get("Authorization") == gateway.authorization:
            with contextlib.closing(http.client.HTTPConnection(HOST, gateway.target)) as target:
                target.request(self.command, self.path, body, {"Content-Type": "application/json"})
                response = target.getresponse()
                status, answer = response.status, response.read()
            answer = gateway.rewrite(f"{self.command} {self.path}", answer)
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST = do_DELETE = pass_on

    def log_message(self, *_):
        pass


class Gateway(ThreadingHTTPServer):
    """Listens at once. `login` is "user:password", and `identity` a certificate and its key."""

    def __init__(self, target, login=None, identity=None):
        super().__init__((HOST, 0), Handler)
        self.target = target
        self.authorization = login and f"Basic {base64.b64encode(login.encode()).decode()}"
        self.paths = []
        self.rewrite = lambda _request, answer: answer
        self.address = f"{HOST}:{self.server_port}"
        if identity:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*identity)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_):
        """Clients hang up on purpose."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
