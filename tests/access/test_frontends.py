"""A change through one frontend holds on another from its next statement."""

import pytest

from tests.access.shop import SHOP, User
from tools.cluster import Cluster
from tools.server import Server

POLICY = "CREATE ROW POLICY p ON orders AS PERMISSIVE TO clerk USING (id >= {})"
VIEW = "CREATE VIEW shop.keyed AS SELECT 'password' = 'hunter2' AS x"


def test_revokes_and_policies_hold_at_once_on_every_frontend(postgres, tmp_path):
    with Cluster(tmp_path, ["all", "frontend"], postgres=postgres) as cluster:
        first, second = cluster.frontends
        with User(first, "root") as root:
            root.script(SHOP)
            root("CREATE USER clerk IDENTIFIED BY 'one'")
            with User(second, "clerk", "one") as clerk:
                clerk("SET enable_sql_cache = true")
                total = "SELECT sum(amount) FROM shop.orders"
                for least in range(1, 5):
                    root("GRANT SELECT ON shop.orders TO clerk")
                    assert clerk(total) == [(100,)]
                    assert "Result cache: hit" in clerk.column(f"EXPLAIN {total}")
                    root(POLICY.format(least))
                    assert clerk(total) == [(sum(range(10 * least, 50, 10)),)]
                    root("DROP ROW POLICY p ON orders")
                    root("REVOKE SELECT ON shop.orders FROM clerk")
                    assert clerk.is_denied(total)
                root("SET PASSWORD FOR clerk = 'two'")
                with User(second, "clerk", "two"):
                    root("DROP USER clerk")
                assert clerk.failure("SELECT 1")[0] == 1045


def test_accounts_and_secrets_move_into_a_cluster(postgres, tmp_path, tarn):
    with Server(tmp_path, "--data-dir=state") as server, User(server, "root") as root:
        root.script(SHOP)
        root.script(
            f"{VIEW};\nCREATE USER clerk IDENTIFIED BY 'one';\nGRANT SELECT ON shop.* TO clerk"
        )
    url = postgres.new_database()
    assert tarn("migrate", "--data-dir=state", f"--metadata-url={url}").stderr == ""
    with Cluster(tmp_path / "cluster", ["all"], postgres=postgres, metadata_url=url) as cluster:
        with User(cluster.frontend, "clerk", "one") as clerk:
            assert clerk("SELECT * FROM shop.keyed") == [(0,)]
        # The key has 32 bytes, and 30 more once the cluster's secret has closed it.
        assert postgres.sql("SELECT length(value) FROM tarn.store_key", url) == ["62"]
        assert "hunter2" not in str(
            postgres.sql("SELECT encode(query, 'escape') FROM tarn.views", url)
        )

        (tmp_path / "other.secret").write_text("another")
        with pytest.raises(RuntimeError, match="--secret-key-file"):
            cluster.add("all", secret_file=tmp_path / "other.secret")
