"""Where a server listens, root's first password, and the file of flags."""

import socket

import pymysql
import pytest

from tools.certificates import tls_flags
from tools.flight import FlightSession
from tools.server import HOST, Server


def test_root_needs_a_password_for_any_host_but_loopback(tarn, tmp_path):
    """A host that is no address is never bound, and is found out only after those checks."""
    (tmp_path / "password").write_text("sesame\n")
    serve = ["serve", "--host=nowhere", "--data-dir=data"]
    assert "--root-password-file FILE" in tarn(*serve).stderr
    for flags, warns in [
        (["--root-password-file=password"], True),
        ([], True),
        ([*tls_flags(tmp_path), "--require-tls"], False),
    ]:
        done = tarn(*serve, *flags)
        assert done.returncode == 1
        assert "Cannot listen on 'nowhere': it is not an IP address" in done.stderr
        assert ("other machines can connect without TLS" in done.stderr) == warns


def test_the_password_file_counts_only_while_root_has_no_password(tmp_path):
    (tmp_path / "password").write_text("first one\n", encoding="utf-8-sig", newline="\r\n")
    flags = ["--data-dir=data", "--root-password-file=password"]
    with Server(tmp_path, *flags) as server:
        with pytest.raises(pymysql.OperationalError, match="1045"):
            server.connect()
        with server.connect(password="first one") as root:
            root.cursor().execute("ALTER USER root IDENTIFIED BY 'second'")
    with Server(tmp_path, *flags) as server:
        server.connect(password="second").close()
        with pytest.raises(pymysql.OperationalError, match="1045"):
            server.connect(password="first one")
    assert "first one" not in server.log.read_text()


def test_sql_reads_no_file_that_holds_a_secret_of_the_flags(tmp_path):
    (tmp_path / "password").write_text("sesame")
    (tmp_path / "tarn.toml").write_text('root-password-file = "password"\n')
    read = "SELECT * FROM local('file_path' = '{}', 'format' = 'csv')"
    with (
        Server(tmp_path, "--config=tarn.toml", *tls_flags(tmp_path)) as server,
        server.connect(password="sesame") as root,
    ):
        assert root.cursor().execute(read.format("server.pem")) > 0
        for secret in ("server.key", "password", "tarn.toml"):
            with pytest.raises(pymysql.Error, match="is denied"):
                root.cursor().execute(read.format(secret))


def test_a_file_gives_the_flags_that_the_command_line_does_not(tarn, tmp_path):
    for folder in ("a", "b c"):
        (tmp_path / folder).mkdir()
    lines = 'mysql-port = 1\n# Two.\nallow-path = ["a", "b c"]\nmemory-limit = "96MB"\n'
    config = tmp_path / "tarn.toml"
    config.write_text(lines + "no-auto-analyze = true\n", encoding="utf-8-sig", newline="\r\n")
    with Server(tmp_path, "--config", config) as server:
        assert server.port != 1
        assert server.mysql("-Ne", "SELECT @@enable_auto_analyze").stdout == "0\n"
    for said in ("memory limit of 96", "files under a\n", "files under b c\n"):
        assert said in server.log.read_text()

    for text, message in [
        ("mysql-prot = 1", "--config: 'mysql-prot' is no flag of tarn serve"),
        ("mysql_port = 1", "Did you mean 'mysql-port'?"),
        ("[server]\nthreads = 1", "--config: the file has a section [server]"),
        ("threads = 0", "--threads"),
        ('tls-key = "k"', "--tls-key requires --tls-cert"),
    ]:
        config.write_text(text)
        done = tarn("serve", "--config", config)
        assert done.returncode == 2
        assert message in done.stderr
    assert "missing.toml" in tarn("serve", "--config=missing.toml").stderr


class MappedServer(Server):
    """Its socket is of IPv6, as that of `--host ::` is, but only for loopback's IPv4 address."""

    host = f"::ffff:{HOST}"


def test_a_client_of_ipv4_has_a_plain_address_on_a_socket_of_ipv6(tmp_path):
    try:
        socket.socket(socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with MappedServer(tmp_path) as server, FlightSession(server) as session:
        assert f"[::ffff:{HOST}]" in server.log.read_text()
        assert server.mysql("-Ne", "SELECT user()").stdout == f"'root'@'{HOST}'\n"
        assert session.rows("SELECT user()") == [(f"'root'@'{HOST}'",)]


def test_a_flight_port_that_was_asked_for_must_be_free(server, tarn):
    done = tarn("serve", "--mysql-port=0", f"--flight-port={server.flight_port}")
    assert done.returncode == 1
    assert f"Cannot listen on {HOST}:{server.flight_port}: Address already in use" in done.stderr
