"""Stands in for Ranger's admin server, which hands policies to the plugin that applies them."""

import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tools.places import TARN
from tools.server import HOST

DORIS_LEVELS = ["catalog", "database", "table", "column"]


def hive_definition():
    """Ranger's own."""
    (jar,) = (TARN.parent / "java").glob("ranger-plugins-common-*.jar")
    return json.loads(zipfile.Path(jar, "service-defs/ranger-servicedef-hive.json").read_text())


def doris_definition():
    """The part of Doris's that concerns tables."""

    def resources(names):
        return [
            {"name": name, "parent": parent, "level": 10 * level, "isValidLeaf": True}
            | {"matcherOptions": {"wildCard": "true"}}
            for level, (parent, name) in enumerate(zip(["", *names], names, strict=False), 1)
        ]

    select = [{"name": "SELECT"}]
    return {
        "name": "doris",
        "resources": resources(["global"]) + resources(DORIS_LEVELS),
        "accessTypes": [{"name": name} for name in ("SELECT", "LOAD", "CREATE", "DROP")],
        "rowFilterDef": {"accessTypes": select, "resources": resources(DORIS_LEVELS[:3])},
        "dataMaskDef": {
            "accessTypes": select,
            "resources": resources(DORIS_LEVELS),
            "maskTypes": [
                {"name": "MASK_SHOW_FIRST_4", "transformer": "concat(left({col}, 4), '*')"}
            ],
        },
    }


class RangerAdmin(ThreadingHTTPServer):
    """Use it in a `with` block."""

    def __init__(self):
        super().__init__((HOST, 0), Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        self.services = {}
        self.groups = {}
        """The groups of each user."""
        self.roles = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def publish(self, service, definition, policies):
        version = self.services.get(service, {}).get("policyVersion", 0) + 1
        self.services[service] = {
            "serviceName": service,
            "serviceDef": definition,
            "policyVersion": version,
            "policies": [
                {
                    "id": number,
                    "name": f"p{number}",
                    "service": service,
                    "isEnabled": True,
                    **policy,
                }
                for number, policy in enumerate(policies, 1)
            ],
        }

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        admin, path = self.server, urlsplit(self.path).path
        if "/policies/download/" in path:
            reply = admin.services.get(path.rpartition("/")[2])
        elif "/roles/" in path:
            reply = {"roleVersion": 1, "rangerRoles": admin.roles}
        else:
            reply = {"userStoreVersion": 1, "userGroupMapping": admin.groups}
        body = json.dumps(reply).encode()
        self.send_response(200 if reply else 503)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
