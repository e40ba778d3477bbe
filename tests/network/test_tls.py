"""TLS and passwords on each port, with real clients."""

import socket
import ssl
import subprocess

import pymysql
import pytest
import requests
from pyarrow import flight

from tools.certificates import certify, tls_flags
from tools.flight import FlightSession
from tools.server import HOST, Server

PASSWORD = "sésame, and more than twenty bytes"
ADA = "'ada'@'127.0.0.1'"


@pytest.fixture
def authority(tmp_path):
    return tmp_path / "ca.pem"


@pytest.fixture
def start(tmp_path):
    """Starts a server that offers TLS, on the same data each time."""
    flags = [*tls_flags(tmp_path), "--data-dir=data"]
    return lambda *more: Server(tmp_path, *flags, *more)


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return (done.stdout + done.stderr).strip()


def or_error(function):
    def call(*arguments):
        try:
            return function(*arguments)
        except (pymysql.Error, flight.FlightError) as error:
            return str(error)

    return call


# Each of these logs in as ada, by TLS if it is given an authority. It gives user(), or the error.


def by_command(program, server, password, *options):
    login = [f"--host={HOST}", f"--port={server.port}", "--user=ada", f"--password={password}"]
    said = run(program, "--no-defaults", *login, *options, "-Ne", "SELECT user()")
    return "".join(line for line in said.splitlines() if "can be insecure" not in line)


def by_mysql(server, password, authority, *options):
    tls = ["--ssl-mode=VERIFY_IDENTITY", f"--ssl-ca={authority}"]
    return by_command(
        "mysql", server, password, *(tls if authority else ["--ssl-mode=DISABLED"]), *options
    )


def by_mariadb(server, password, authority, *options):
    tls = ["--ssl-verify-server-cert", f"--ssl-ca={authority}"]
    return by_command(
        "mariadb", server, password, *(tls if authority else ["--skip-ssl"]), *options
    )


def by_mysql_asking_for_the_old_plugin(*login):
    return by_mysql(*login, "--default-auth=mysql_native_password")


def by_mariadb_asking_for_the_old_plugin(*login):
    return by_mariadb(*login, "--default-auth=mysql_native_password")


@or_error
def by_pymysql(server, password, authority):
    tls = {"ssl": ssl.create_default_context(cafile=authority)} if authority else {}
    login = {"user": "ada", "password": password.encode(), "ssl_disabled": not authority}
    with server.connect(**login, **tls) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT user()")
        return cursor.fetchone()[0]


@or_error
def by_flight(server, password, authority):
    with FlightSession(server, "ada", password, authority) as session:
        return session.rows("SELECT user()")[0][0]


def curl(server, password, authority):
    """Gives the status and the body."""
    url = f"{'https' if authority else 'http'}://{HOST}:{server.http_port}/iceberg/v1/namespaces"
    trust = ["--cacert", authority] if authority else []
    options = ["--silent", "--show-error", "--noproxy", "*", "--write-out", "\n%{http_code}"]
    body, _, status = run("curl", *options, *trust, "-u", f"ada:{password}", url).rpartition("\n")
    return int(status), body


CLIENTS = [
    by_mysql,
    by_mysql_asking_for_the_old_plugin,
    by_mariadb,
    by_mariadb_asking_for_the_old_plugin,
    by_pymysql,
    by_flight,
]


def set_password(server, verb="CREATE"):
    with server.connect() as root:
        root.cursor().execute(f"{verb} USER ada IDENTIFIED BY %s", [PASSWORD])


def test_each_client_logs_in_with_and_without_tls_after_a_restart(start, authority):
    with start() as server:
        set_password(server)
    with start() as server:
        for trust in (None, authority):
            for client in CLIENTS:
                assert client(server, PASSWORD, trust) == ADA, client
                assert "Access denied for user 'ada'" in client(server, "guess", trust), client
            assert curl(server, PASSWORD, trust)[0] == 200
            assert curl(server, "guess", trust)[0] == 401


def test_where_tls_is_required_each_client_can_send_the_password_itself(start, authority):
    with start("--require-tls") as server:
        set_password(server)
        for client in CLIENTS:
            # With a new salt, the server knows only the hash again.
            set_password(server, "ALTER")
            assert client(server, PASSWORD, authority) == ADA, client
            assert client(server, PASSWORD, authority) == ADA, client
            assert "only connections by TLS" in client(server, PASSWORD, None), client
        assert "Access denied for user 'ada'" in by_mysql(server, "guess", authority)
        assert curl(server, PASSWORD, authority)[0] == 200
        status, body = curl(server, PASSWORD, None)
        assert status == 403
        assert "only connections by TLS" in body
    with start() as server:
        assert "can be checked only over TLS" in by_mariadb(server, PASSWORD, None)
        assert by_mariadb(server, PASSWORD, authority) == ADA
        assert by_mariadb(server, PASSWORD, None) == ADA


def test_much_data_goes_both_ways(start, authority):
    rows = [(number, f"{number:0100}") for number in range(50_000)]
    body = "".join(f"{number}\t{text}\n" for number, text in [*rows, ("bad", "")])
    with start("--require-tls") as server, server.connect() as root, root.cursor() as cursor:
        cursor.execute("CREATE DATABASE d")
        cursor.execute("CREATE TABLE d.t (n INT NOT NULL, s STRING)")
        with requests.Session() as web:
            web.trust_env, web.verify, web.auth = False, str(authority), ("root", "")
            url = f"https://{HOST}:{server.http_port}/api/d/t/_stream_load"
            reply = web.put(url, body, headers={"max_filter_ratio": "0.1"}).json()
            assert "bad" in web.get(reply["ErrorURL"]).text
        cursor.execute("SELECT * FROM d.t ORDER BY n")
        assert list(cursor) == rows
        with FlightSession(server, authority=authority) as session:
            assert session.rows("SELECT * FROM d.t ORDER BY n") == rows


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion.TLSv1")
def test_tls_is_of_version_1_2_or_later(start, authority):
    def version(port, most):
        context = ssl.create_default_context(cafile=authority)
        context.set_ciphers("ALL:@SECLEVEL=0")
        context.set_alpn_protocols(["h2"])
        context.minimum_version, context.maximum_version = ssl.TLSVersion.TLSv1, most
        with (
            socket.create_connection((HOST, port)) as plain,
            context.wrap_socket(plain, server_hostname=HOST) as encrypted,
        ):
            return encrypted.version()

    with start() as server:
        for port in (server.http_port, server.flight_port):
            assert version(port, ssl.TLSVersion.TLSv1_3) == "TLSv1.3"
            assert version(port, ssl.TLSVersion.TLSv1_2) == "TLSv1.2"
            with pytest.raises(ssl.SSLError, match="PROTOCOL_VERSION|EOF"):
                version(port, ssl.TLSVersion.TLSv1_1)


def test_a_chain_is_sent_whole_however_it_was_saved(tmp_path, authority):
    certify(tmp_path, "ca")
    certify(tmp_path, "middle", "ca", signs=True)
    certify(tmp_path, "server", "middle")
    chain = "".join((tmp_path / f"{name}.pem").read_text() for name in ("server", "middle"))
    (tmp_path / "chain.pem").write_text(chain, encoding="utf-8-sig", newline="\r\n")
    with Server(tmp_path, "--tls-cert=chain.pem", "--tls-key=server.key") as server:
        set_password(server)
        for client in (by_pymysql, by_flight):
            assert client(server, PASSWORD, authority) == ADA


def test_files_that_cannot_serve_are_named(tarn, tmp_path):
    tls_flags(tmp_path)
    run(
        *f"openssl pkey -in {tmp_path}/server.key -aes128 -passout pass:word".split(),
        "-out",
        tmp_path / "locked.key",
    )
    for flags, status, message in [
        ("--tls-cert=server.pem", 2, "--tls-cert requires --tls-key"),
        ("--require-tls", 2, "--require-tls requires --tls-cert"),
        ("--tls-cert=server.pem --tls-key=missing", 1, "--tls-key 'missing': No such file"),
        ("--tls-cert=server.key --tls-key=server.key", 1, "certificate is not one in PEM"),
        ("--tls-cert=server.pem --tls-key=ca.key", 1, "key does not belong to the certificate"),
        ("--tls-cert=server.pem --tls-key=locked.key", 1, "without a passphrase"),
    ]:
        done = tarn("serve", *flags.split())
        assert done.returncode == status
        assert message in done.stderr
