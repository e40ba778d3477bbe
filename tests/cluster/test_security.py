"""Who may talk to a node: the secret, the protocol and TLS."""

import hmac
import re
import socket
import struct

import pymysql
import pytest
from pyarrow import flight

from tools.certificates import certify
from tools.server import HOST


def call(node, protocol):
    """Greets a node from pyarrow's Flight client. Gives the call and both greetings."""
    greeting = f"tarn\n{protocol}\n0123".encode()
    client = flight.connect(
        f"grpc://{node.address}", generic_options=[("grpc.enable_http_proxy", 0)]
    )
    writer, reader = client.do_exchange(flight.FlightDescriptor.for_path(greeting, "status"))
    return writer, reader, greeting, reader.read_chunk().app_metadata.to_pybytes()


def test_the_secret_is_proved_both_ways_and_another_protocol_is_named(start_cluster, eventually):
    cluster = start_cluster("backend")
    (node,) = cluster.nodes
    _, reader, _, answer = call(node, "protocol 99 of Tarn 99.0.0")
    mark, protocol, _ = answer.decode().split("\n")
    assert mark == "tarn"
    assert re.fullmatch(r"protocol \d+ of Tarn [\d.]+", protocol)
    with pytest.raises(flight.FlightError, match="refuses"):
        reader.read_chunk()
    refusal = f'it speaks "protocol 99 of Tarn 99.0.0", and this node speaks "{protocol}"'
    eventually(lambda: refusal in node.log.read_text())

    writer, reader, greeting, answer = call(node, protocol)
    secret = cluster.secret_file.read_bytes().strip()
    caller, callee = (
        hmac.digest(secret, b"\n".join([side, greeting, answer]), "sha256")
        for side in (b"caller", b"callee")
    )
    writer.write_metadata(caller)
    assert reader.read_chunk().app_metadata.to_pybytes() == callee
    assert bytes(reader.read_chunk().data["byte"].to_pylist()) == struct.pack("<q", 0)
    reader.cancel()


def test_only_the_same_secret_is_accepted_however_it_was_saved(
    start_cluster, backends_of, tmp_path
):
    cluster = start_cluster("frontend")
    secret = cluster.secret_file.read_bytes().strip()
    for number, (contents, is_same) in enumerate(
        [(secret, True), (b"\xef\xbb\xbf" + secret + b" \r\n\r\n", True), (secret[:-1], False)]
    ):
        file = tmp_path / f"{number}.secret"
        file.write_bytes(contents)
        node = cluster.add("backend", secret_file=file)
        row = backends_of(cluster.frontend)[node.address]
        assert row["RunningQueries"] == (0 if is_same else None)
        assert ("cluster secret differs" in row["ErrMsg"]) != is_same
    assert not any(secret.decode() in node.log.read_text() for node in cluster.nodes)


def test_sql_cannot_read_the_secret(start_cluster, tmp_path):
    (tmp_path / "other.txt").write_text("hello\n")
    cluster = start_cluster("all", flags=[f"--shared-path={tmp_path}"])
    read = "SELECT * FROM local('file_path' = '{}', 'format' = 'csv')"
    assert cluster.frontend.query(read.format(tmp_path / "other.txt")) == [{"c1": "hello"}]
    with pytest.raises(pymysql.Error, match="is denied"):
        cluster.frontend.query(read.format(cluster.secret_file))


def test_a_proxy_in_the_environment_is_not_used(start_cluster, backends_of):
    cluster = start_cluster("backend")
    with socket.create_server((HOST, 0)) as silent:
        proxy = f"{HOST}:{silent.getsockname()[1]}"
        environment = {
            **dict.fromkeys(["grpc_proxy", "https_proxy", "http_proxy"], f"http://{proxy}"),
            **dict.fromkeys(["no_grpc_proxy", "no_proxy"], ""),
            "GRPC_ADDRESS_HTTP_PROXY": proxy,
            "GRPC_ADDRESS_HTTP_PROXY_ENABLED_ADDRESSES": HOST,
        }
        frontend = cluster.add("frontend", environment=environment)
        assert [row["ErrMsg"] for row in backends_of(frontend).values()] == [""]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cluster-host=0.0.0.0"], "without --cluster-secret-file"),
        (["--cluster-host=0.0.0.0", "--cluster-secret-file=good"], "--advertise-address"),
        (["--cluster-secret-file=blank"], "'blank' is empty"),
        (["--cluster-secret-file=missing"], "'missing': No such file"),
        (["--cluster-secret-file=."], "Is a directory"),
    ],
)
def test_an_unsafe_node_does_not_start(tarn, tmp_path, flags, message):
    (tmp_path / "good").write_text("sesame")
    (tmp_path / "blank").write_text("\r\n")
    done = tarn("serve", "--metadata-url=unused", *flags)
    assert done.returncode == 1
    assert message in done.stderr


def test_tls_admits_only_what_the_authority_signed(start_cluster, backends_of, tmp_path):
    for name, authority in [("ca", None), ("other", None), ("node", "ca"), ("stranger", "other")]:
        certify(tmp_path, name, authority)

    def tls(certificate, key=None):
        return [
            f"--cluster-tls-cert={tmp_path / certificate}.pem",
            f"--cluster-tls-key={tmp_path / (key or certificate)}.key",
            f"--cluster-tls-ca={tmp_path / 'ca.pem'}",
        ]

    cluster = start_cluster()
    nodes = [cluster.add("all", *flags, wait=False) for flags in (tls("node"), tls("stranger"), [])]
    trusted, stranger, plain = nodes
    reached = {
        caller: [row["RunningQueries"] is not None for row in backends_of(caller).values()]
        for caller in nodes
    }
    assert reached == {
        trusted: [True, False, False],
        stranger: [False, False, False],
        plain: [False, False, True],
    }
    with pytest.raises(RuntimeError, match="key or authority is not valid"):
        cluster.add("backend", *tls("node", key="stranger"))
