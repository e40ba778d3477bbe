"""The limit on a catalog's answer holds for what it unpacks to."""

import http.server
import threading
import zlib

from tools.loopback import HOST

LIMIT_MIB = 1024


def packed_blanks(mebibytes):
    """The start of a gzip stream. After a full flush, the same bytes can be sent again."""
    packer = zlib.compressobj(wbits=31)
    first, later = (
        packer.compress(b" " * (1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    return first + later * (mebibytes - 1)


class PackingCatalog(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = packed_blanks(LIMIT_MIB + 1)
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_a_small_answer_that_unpacks_past_the_limit_is_refused(tarn):
    with http.server.HTTPServer((HOST, 0), PackingCatalog) as catalog:
        threading.Thread(target=catalog.serve_forever, daemon=True).start()
        done = tarn(
            "sql",
            "-e",
            "CREATE CATALOG c PROPERTIES ('type' = 'iceberg', 'iceberg.catalog.type' = 'rest', "
            f"'uri' = 'http://{HOST}:{catalog.server_port}'); SHOW DATABASES FROM c",
        )
        catalog.shutdown()
    assert "the answer is too large to hold" in done.stderr
