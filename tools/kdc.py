"""Runs a real Kerberos KDC, MIT's, on loopback, for tests."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from tools.loopback import HOST, Service, free_port, is_listening

REALM = "TARN.TEST"
# Keys differ between realms and principals by chance, so this guards nothing.
MASTER_PASSWORD = "only-for-tests"

CLIENT_SETTINGS = """\
[libdefaults]
  default_realm = {realm}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  udp_preference_limit = 1
[realms]
  {realm} = {{
    kdc = {address}
  }}
"""
SERVER_SETTINGS = """\
[realms]
  {realm} = {{
    kdc_listen = {address}
    kdc_tcp_listen = {address}
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
    default_principal_flags = +preauth
  }}
[logging]
  kdc = FILE:{folder}/kdc.log
"""


def admin_program(name: str) -> Path:
    """They are in the toolchain's sbin/, which is not on PATH."""
    client = shutil.which("kinit")
    assert client, "the toolchain is not on PATH"
    return Path(client).parent.parent / "sbin" / name


class Kdc(Service):
    """Started at once, with its database and log in `folder`. Use it in a `with` block."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.log = folder / "kdc.log"
        self.settings = folder / "krb5.conf"
        self.keytabs = folder / "keytabs"
        self.keytabs.mkdir()
        fields = {"realm": REALM, "address": f"{HOST}:{self.port}", "folder": folder}
        self.settings.write_text(CLIENT_SETTINGS.format(**fields))
        (folder / "kdc.conf").write_text(SERVER_SETTINGS.format(**fields))
        self.environment = {"KRB5_CONFIG": str(self.settings)}
        """What a client needs."""
        self._own_environment = {**self.environment, "KRB5_KDC_PROFILE": str(folder / "kdc.conf")}
        self._run("kdb5_util", "create", "-s", "-P", MASTER_PASSWORD)
        self.start()

    def _run(self, program: str, *arguments: str | Path) -> None:
        command = [admin_program(program), *arguments]
        subprocess.run(command, env=self._own_environment, stdout=subprocess.DEVNULL, check=True)

    def start(self) -> None:
        self.process = subprocess.Popen(
            [admin_program("krb5kdc"), "-n"], env=self._own_environment, stderr=subprocess.DEVNULL
        )
        self._await_start(lambda: is_listening(self.port))

    def add(self, *names: str, ticket_seconds: int = 36_000) -> Path:
        """Makes principals, as in "alice" or "hive/localhost", and gives a keytab of them all."""
        keytab = self.keytabs / f"{names[0].replace('/', '-')}.keytab"
        for name in names:
            life = f"{ticket_seconds} seconds"
            self._run("kadmin.local", "addprinc", "-randkey", "-maxlife", life, name)
            self._run("kadmin.local", "ktadd", "-k", keytab, name)
        return keytab

    def change_key(self, name: str) -> None:
        """Its keytab is then a wrong one."""
        self._run("kadmin.local", "cpw", "-randkey", name)

    def logins(self, name: str) -> int:
        """How often that principal has been given a first ticket."""
        lines = self.log.read_text().splitlines()
        return sum("AS_REQ" in line and "ISSUE" in line and f" {name}@" in line for line in lines)
