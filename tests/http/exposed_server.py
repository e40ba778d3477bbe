"""Prints the statuses with which a server on every address answers.

It runs in a network namespace, where the only address is that of a loopback of its own.
"""

import json
import socket
import sys
from pathlib import Path

from tests.http.conftest import Client
from tools.server import Server


class ExposedServer(Server):
    host = "0.0.0.0"


def statuses(server):
    root, guest = Client(server, "root", "sesame"), Client(server, "guest")
    root.run("CREATE USER guest")
    named = {"Host": "tarn.example:8030"}
    cases = {
        "password, by name": (root, named),
        "no password, by name": (guest, named),
        "no password, by address": (guest, {"Host": "192.0.2.1:8030"}),
        "password, from another site": (root, named | {"Origin": "http://site.example"}),
    }
    return {
        case: client.http("POST", "/api/query", "SELECT 1", headers).status
        for case, (client, headers) in cases.items()
    }


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    folder = Path(sys.argv[1])
    (folder / "password").write_text("sesame")
    with ExposedServer(folder, "--root-password-file=password") as running:
        print(json.dumps(statuses(running)))
