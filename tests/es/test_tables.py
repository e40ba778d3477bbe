"""Indexes and aliases as tables, and what is cached of them."""

from datetime import datetime

import pymysql
import pytest

from tests.es.test_values import KEYWORD, LONG, dated, types_of
from tools.cluster import Cluster


def tables_of(query, catalog="es"):
    return {name for (name,) in query(f"SHOW TABLES FROM {catalog}.default_db")}


def test_hidden_indexes_are_shown_only_if_asked_for(opensearch, es):
    opensearch.create_index(".dotted", {"n": LONG}, [{"n": 1}], {"hidden": True})
    opensearch.create_index("veiled", {}, [{}], {"hidden": True})
    opensearch.create_index("données-2024.01", {"n": LONG}, [{"n": 2}])
    es(opensearch.create_catalog("everything", include_hidden_index="true"))
    assert es("SHOW DATABASES") == [("default_db",), ("information_schema",)]
    assert tables_of(es, "everything") - tables_of(es) == {".dotted", "veiled"}
    assert es("SELECT * FROM everything.default_db.`.dotted`") == [(1,)]
    assert es("SELECT * FROM `données-2024.01`") == [(2,)]
    assert es("SELECT * FROM veiled") == [("0",)]


@pytest.mark.usefixtures("many")
def test_a_name_is_never_a_pattern_or_a_path(es):
    for name in ("absent", "man*", "many,many", "_all", "..", "many/_doc", "<many>", "%6dany"):
        with pytest.raises(pymysql.MySQLError) as raised:
            es(f"SELECT * FROM `{name}`")
        assert raised.value.args[0] == 1146, name


def test_an_alias_has_the_columns_of_all_its_indexes(opensearch, es):
    old = {"n": {"type": "short"}, "k": KEYWORD, "d": dated("yyyy-MM-dd"), "x": LONG, "c": LONG}
    new = {"n": LONG, "k": {"type": "text"}, "d": {"type": "date"}, "x": {"type": "double"}}
    opensearch.create_index("old", old, [{"n": 1, "k": "A b", "d": "2020-01-02", "x": 1, "c": 1}])
    document = {"n": 2**40, "k": "A b", "d": 86_401_000, "x": 0.5, "c": "c", "added": 3}
    opensearch.create_index("new", {**new, "c": KEYWORD, "added": LONG}, [document])
    opensearch.request("PUT", "/old,new/_alias/merged")
    assert "merged" in tables_of(es)
    assert (types_of(es, "merged")["d"], types_of(es, "merged")["x"]) == ("datetime(3)", "double")
    assert es("SELECT n, d, x, added FROM merged WHERE k = 'A b' ORDER BY n") == [
        (1, datetime(2020, 1, 2), 1.0, None),
        (2**40, datetime(1970, 1, 2, 0, 0, 1), 0.5, 3),
    ]
    assert es("SELECT n FROM merged WHERE n > 100000") == [(2**40,)]
    assert es("SELECT n FROM merged WHERE added IS NULL AND x > 0.7") == [(1,)]
    with pytest.raises(pymysql.MySQLError, match="text in index new, but bigint in old"):
        es("SELECT c FROM merged")


@pytest.mark.usefixtures("many")
def test_an_alias_filters_and_routes_as_on_the_server(opensearch, es):
    opensearch.request("PUT", "/many/_alias/few", {"filter": {"range": {"n": {"lt": 5}}}})
    opensearch.request("PUT", "/many/_alias/routed", {"search_routing": "x"})
    assert es("SELECT n FROM few WHERE n != 2 ORDER BY n") == [(0,), (1,), (3,), (4,)]
    assert es("SELECT count(*) FROM few") == [(5,)]
    routed = opensearch.request("GET", "/routed/_count")["count"]
    assert es("SELECT count(n) FROM routed") == [(routed,)]
    assert routed < 3000


def test_a_data_stream_is_a_table_and_loses_no_rows_to_a_rollover(opensearch, es):
    template = {"index_patterns": ["stream"], "data_stream": {}}
    opensearch.request("PUT", "/_index_template/stream", template)
    opensearch.add("stream", [{"@timestamp": "2024-01-01", "n": 1}])
    assert "stream" in tables_of(es)
    assert es("SELECT n FROM stream") == [(1,)]
    opensearch.request("POST", "/stream/_rollover")
    opensearch.add("stream", [{"@timestamp": "2024-01-02", "n": 2}])
    assert es("SELECT n FROM stream ORDER BY `@timestamp`") == [(1,), (2,)]


def test_names_and_mappings_are_cached_until_a_refresh(opensearch, es, eventually):
    opensearch.create_index("growing", {"a": LONG})
    es(opensearch.create_catalog("timed", metadata_refresh_interval_sec=1))
    assert "later" not in tables_of(es) | tables_of(es, "timed")
    assert types_of(es, "growing") == types_of(es, "timed.default_db.growing") == {"a": "bigint"}
    opensearch.create_index("later", {"a": LONG})
    opensearch.add("growing", [{"b": 1}])
    assert "later" not in tables_of(es)
    assert "b" not in types_of(es, "growing")
    es("REFRESH CATALOG es")
    assert "later" in tables_of(es)
    assert "b" in types_of(es, "growing")
    eventually(lambda: "later" in tables_of(es, "timed"))
    eventually(lambda: "b" in types_of(es, "timed.default_db.growing"))


def test_an_index_that_was_made_again_is_not_read_by_its_old_mapping(opensearch, es):
    for kind in ("keyword", "text"):
        opensearch.create_index("remade", {"k": {"type": kind}}, [{"k": "A b"}])
        assert es("SELECT k FROM remade WHERE k = 'A b'") == [("A b",)]
        opensearch.request("DELETE", "/remade")
    with pytest.raises(pymysql.MySQLError, match="remade"):
        es("SELECT k FROM remade")


def test_pages_are_no_larger_than_the_index_allows(opensearch, es, measure):
    documents = [{"n": n} for n in range(25)]
    opensearch.create_index("narrow", {"n": LONG}, documents, {"max_result_window": 10})
    assert es("SELECT sum(n) FROM narrow") == [(300,)]
    assert len(es("SELECT n FROM narrow LIMIT 12")) == 12
    assert measure("SELECT n FROM narrow", "search requests") == 3


def test_backends_share_out_the_shards(opensearch, many, postgres, tmp_path):
    sql, rows = many
    with Cluster(tmp_path, ["frontend", "backend", "backend"], postgres=postgres) as cluster:
        cluster.frontend.query(opensearch.create_catalog("es"))
        assert [tuple(row.values()) for row in cluster.frontend.query(sql)] == rows
        plan = cluster.frontend.query(f"EXPLAIN {sql}")
        assert "Exchange" in str(plan)
