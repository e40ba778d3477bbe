"""The example of docs/elasticsearch.md."""

from tests.docs.pages import examples_of
from tests.es.gateway import Gateway
from tools.certificates import certify


def test_the_example_runs(opensearch, query, tmp_path):
    fields = {"level": "keyword", "@timestamp": "date", "message": "text"}
    rows = [("warn", "2025-06-02", "A timeout"), ("warn", "2025-05-31", "A timeout")]
    rows.append(("info", "2025-06-02", "All is well"))
    opensearch.create_index(
        "logs",
        {name: {"type": kind} for name, kind in fields.items()},
        [dict(zip(fields, row, strict=True)) for row in rows],
    )
    certify(tmp_path, "ca", None)
    certify(tmp_path, "node", "ca")
    identity = (tmp_path / "node.pem", tmp_path / "node.key")
    with Gateway(opensearch.port, login="reader:...", identity=identity) as gateway:
        own = {"search.example.com:9200": gateway.address}
        results = [query(statement) for statement in examples_of("elasticsearch.md", own)]
    assert results[-1] == [("warn", 1)]
