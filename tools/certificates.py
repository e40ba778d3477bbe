"""Certificates for TLS on loopback, for tests and benchmarks."""

import subprocess
from pathlib import Path

from tools.server import HOST


def certify(folder: Path, name: str, authority: str | None = None, signs: bool = False) -> None:
    """Writes NAME.pem and NAME.key: of a server, unless it `signs` or has no `authority`."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
    signer = ["-CA", f"{authority}.pem", "-CAkey", f"{authority}.key"] if authority else []
    serves = ["-addext", f"subjectAltName=IP:{HOST}", "-addext", "basicConstraints=CA:FALSE"]
    purpose = ["-addext", "keyUsage=keyCertSign"] if signs or not authority else serves
    command = ["openssl", "req", "-x509", "-subj", f"/CN={name}", *key, *files, *signer, *purpose]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def tls_flags(folder: Path) -> list[str]:
    """Those of a server whose clients trust ca.pem, which this writes into `folder` too."""
    certify(folder, "ca")
    certify(folder, "server", "ca")
    return [f"--tls-cert={folder / 'server.pem'}", f"--tls-key={folder / 'server.key'}"]
