"""Hosts, logins and TLS."""

import json

import pymysql
import pytest

from tests.es.gateway import Gateway
from tools.certificates import certify

PASSWORD = "p@ss:wörd 1"


def test_a_password_logs_in_and_is_never_shown(opensearch, query, many, explain, server):
    sql, rows = many
    with Gateway(opensearch.port, login=f"ada:{PASSWORD}") as gateway:
        query(opensearch.create_catalog("es", hosts=gateway.address))
        with pytest.raises(pymysql.MySQLError, match="catalog 'es'.*needs a 'user'"):
            query(sql)
        query(f"ALTER CATALOG es SET PROPERTIES ('user' = 'ada', 'password' = '{PASSWORD}x')")
        with pytest.raises(pymysql.MySQLError, match="'es'.*refused the login of 'ada'") as raised:
            query(sql)
        query(f"ALTER CATALOG es SET PROPERTIES ('password' = '{PASSWORD}')")
        assert query(sql) == rows
        texts = [query("SHOW CREATE CATALOG es"), query("SHOW CATALOGS"), explain(sql)]
    assert "p@ss" not in str([*texts, raised.value, server.log.read_text()])


def test_tls_believes_only_what_the_authority_signed(opensearch, query, many, tmp_path):
    sql, rows = many
    for name, authority in [("ca", None), ("other", None), ("node", "ca")]:
        certify(tmp_path, name, authority)
    with Gateway(
        opensearch.port, identity=(tmp_path / "node.pem", tmp_path / "node.key")
    ) as gateway:

        def read(**properties):
            query("DROP CATALOG IF EXISTS es")
            query(opensearch.create_catalog("es", **{"hosts": gateway.address, **properties}))
            return query(sql)

        assert read(ssl="true", ssl_ca_file="ca.pem") == rows
        assert read(hosts=f"https://{gateway.address}/", ssl_verify="false") == rows
        by_name = f"localhost:{gateway.server_port}"
        for wrong in (
            {},
            {"ssl_ca_file": "other.pem"},
            {"ssl_ca_file": "ca.pem", "hosts": by_name},
        ):
            with pytest.raises(pymysql.MySQLError, match="catalog 'es'.*certificate"):
                read(ssl="true", **wrong)


def test_wrong_properties_are_refused(opensearch, query, server, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    certify(outside, "ca")
    secure = {"hosts": f"https://127.0.0.1:{opensearch.port}"}
    for properties, complaint in [
        ({"hosts": " , "}, "'hosts'"),
        ({"hosts": "http://ada:secret@127.0.0.1"}, "no user or password"),
        ({"ssl": "true"}, "would not be encrypted"),
        ({"password": "secret"}, "no 'user'"),
        ({"keyword_snif": "true"}, "keyword_sniff"),
        ({"nodes_discovery": "perhaps"}, "nodes_discovery"),
        ({**secure, "ssl_ca_file": server.log}, "no file of certificates"),
        ({**secure, "ssl_ca_file": outside / "ca.pem"}, "allow-path"),
    ]:
        with pytest.raises(pymysql.MySQLError, match=complaint) as raised:
            query(opensearch.create_catalog("es", **properties))
        assert "secret" not in str(raised.value)


def test_the_next_host_stands_in_for_one_that_is_down(opensearch, query, many, dead_port):
    sql, rows = many
    query(opensearch.create_catalog("es", hosts=f"127.0.0.1:{dead_port}, {opensearch.url}"))
    assert query(sql) == rows


def test_shards_are_read_at_their_nodes_if_those_answer(opensearch, query, many):
    sql, rows = many

    def searches(gateway):
        return sum("/_search?" in path for path in gateway.paths)

    with Gateway(opensearch.port) as front, Gateway(opensearch.port) as node:

        def publish(request, answer):
            """Tells of a cluster of two, in which the real node has another address."""
            if not request.endswith("/_nodes/http"):
                return answer
            (real,) = json.loads(answer)["nodes"]
            nodes = {real: {"http": {"publish_address": f"/{node.address}"}}, "other": {}}
            return json.dumps({"nodes": nodes}).encode()

        front.rewrite = publish
        query(opensearch.create_catalog("es", hosts=front.address))
        assert (query(sql), searches(front), searches(node)) == (rows, 0, 3)
        node.authorization = "another"
        assert (query(sql), searches(front)) == (rows, 3)
        node.paths.clear()
        query("ALTER CATALOG es SET PROPERTIES ('nodes_discovery' = 'false')")
        assert (query(sql), searches(node)) == (rows, 0)
