"""Each kind of statement, through each way in, is denied to a user who lacks just its privilege."""

import re

import pytest

from tests.access.shop import SHOP, User
from tests.access.ways import WAYS, Denied
from tools.places import ROOT
from tools.server import Server, login_of

ON_OBJECTS = ["SELECT", "LOAD", "ALTER", "CREATE", "DROP", "SHOW_VIEW", "GRANT"]
GRANTABLE = [*ON_OBJECTS, "FILE", "CATALOG", "NODE"]
# Any of ON_OBJECTS will do.
SOME = " ".join(ON_OBJECTS)

MORE = """
CREATE VIEW v AS SELECT * FROM items;
CREATE TABLE twin LIKE items;
CREATE MATERIALIZED VIEW m REFRESH AUTO ON MANUAL AS SELECT id FROM items;
CREATE MATERIALIZED VIEW s AS SELECT region, count(*) n FROM orders GROUP BY 1;
CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = '.');
CREATE JOB j ON SCHEDULE AT '2999-01-01 00:00:00' DO INSERT INTO items VALUES (3, 'cap');
CREATE USER spare;
CREATE USER guarded;
CREATE ROLE team;
CREATE ROW POLICY p ON hr.desks AS PERMISSIVE TO guarded USING (TRUE)
"""
FILE = "'file_path' = 'in.csv', 'format' = 'csv'"
LOAD_LABEL = "LOAD LABEL shop.l (DATA INFILE ('in.csv') INTO TABLE items COLUMNS TERMINATED BY ',')"

# The kind, the privileges of which it needs one, and a statement.
STATEMENTS = [
    ("QueryStatement", "SELECT", "SELECT * FROM shop.items"),
    ("QueryStatement", "SELECT", "SELECT count(*) FROM shop.v"),
    ("QueryStatement", "SELECT", "SELECT * FROM shop.m"),
    ("QueryStatement", "FILE", "SELECT * FROM 'in.csv'"),
    ("QueryStatement", "FILE", f"SELECT * FROM local({FILE})"),
    ("QueryStatement", "FILE", "SELECT 1 INTO OUTFILE 'out/'"),
    ("QueryStatement", "ADMIN", "SELECT * FROM jobs()"),
    ("QueryStatement", SOME, "SELECT * FROM mv_infos('database' = 'shop')"),
    ("QueryStatement", SOME, "SELECT * FROM lake.information_schema.schemata"),
    ("Explain", "SELECT", "EXPLAIN SELECT * FROM shop.items"),
    ("Explain", "FILE", "EXPLAIN ANALYZE SELECT 1 INTO OUTFILE 'explained/'"),
    ("Set", "SELECT", "SET @n = (SELECT count(*) FROM shop.items)"),
    ("Switch", SOME, "SWITCH lake"),
    ("Use", SOME, "USE shop"),
    ("Refresh", SOME, "REFRESH CATALOG lake"),
    ("Kill", "ADMIN", "KILL QUERY {connection}"),
    ("ShowDatabases", SOME, "SHOW DATABASES FROM lake"),
    ("ShowCreateDatabase", SOME, "SHOW CREATE DATABASE shop"),
    ("ShowTables", SOME, "SHOW TABLES FROM shop"),
    ("ShowColumns", SOME, "DESC shop.items"),
    ("ShowColumns", "FILE", "DESC 'in.csv'"),
    ("ShowColumns", "FILE", f"DESC FUNCTION local({FILE})"),
    ("ShowInformation", SOME, "SHOW INDEX FROM shop.items"),
    ("ShowInformation", SOME, "SHOW TABLE STATUS FROM shop"),
    ("ShowCreateTable", SOME, "SHOW CREATE TABLE shop.items"),
    ("ShowCreateTable", "SHOW_VIEW SELECT", "SHOW CREATE VIEW shop.v"),
    ("ShowCreateMaterializedView", "SHOW_VIEW SELECT", "SHOW CREATE MATERIALIZED VIEW shop.m"),
    ("ShowCreateCatalog", "CATALOG", "SHOW CREATE CATALOG lake"),
    ("ShowPartitions", "SELECT LOAD ALTER", "SHOW PARTITIONS FROM shop.items"),
    ("ShowVersions", "SELECT LOAD ALTER", "SHOW VERSIONS FROM shop.items"),
    ("ShowStatistics", "SELECT", "SHOW COLUMN STATS shop.items"),
    ("ShowExport", SOME, "SHOW EXPORT FROM shop"),
    ("ShowLoad", SOME, "SHOW LOAD FROM shop"),
    ("ShowLoadWarnings", SOME, "SHOW LOAD WARNINGS FROM shop WHERE label = 'l'"),
    ("CancelExport", SOME, "CANCEL EXPORT FROM shop WHERE label = 'none'"),
    ("CancelLoad", SOME, "CANCEL LOAD FROM shop WHERE label = 'none'"),
    ("Insert", "LOAD", "INSERT INTO shop.items VALUES (3, 'cap')"),
    ("Insert", "LOAD", "INSERT OVERWRITE TABLE shop.twin VALUES (3, 'cap')"),
    ("Insert", "SELECT", "INSERT INTO shop.twin SELECT * FROM shop.items"),
    ("ChangeRows", "LOAD", "UPDATE shop.items SET name = ''"),
    ("ChangeRows", "LOAD", "DELETE FROM shop.items WHERE id = 1"),
    ("ChangeRows", "SELECT", "DELETE FROM shop.items WHERE id = 2"),
    ("Truncate", "LOAD", "TRUNCATE TABLE shop.twin"),
    ("LoadLabel", "LOAD", LOAD_LABEL),
    ("LoadLabel", "FILE", LOAD_LABEL),
    ("LoadData", "LOAD", "LOAD DATA LOCAL INFILE 'in.csv' INTO TABLE shop.items"),
    ("LoadData", "FILE", "LOAD DATA INFILE 'in.csv' INTO TABLE shop.items"),
    ("ExportTable", "FILE", "EXPORT TABLE shop.items TO 'exported/'"),
    ("ExportTable", "SELECT", "EXPORT TABLE shop.items TO 'again/'"),
    ("Analyze", "SELECT", "ANALYZE TABLE shop.items WITH SYNC"),
    ("Analyze", "SELECT", "ANALYZE DATABASE hr WITH SYNC"),
    ("DropStatistics", "ALTER", "DROP STATS shop.items"),
    ("KillAnalyze", "ADMIN", "KILL ANALYZE 1"),
    ("CompactTable", "ALTER", "ADMIN COMPACT TABLE shop.items"),
    ("CreateDatabase", "CREATE", "CREATE DATABASE new"),
    ("CreateTable", "CREATE", "CREATE TABLE shop.t (n INT)"),
    ("CreateTable", "SELECT", "CREATE TABLE shop.u AS SELECT * FROM shop.items"),
    ("CreateTable", "FILE", "CREATE TABLE shop.w (n INT) PROPERTIES ('location' = 'x')"),
    ("CreateView", "CREATE", "CREATE VIEW shop.x AS SELECT 1"),
    ("CreateView", "SELECT", "CREATE VIEW shop.y AS SELECT * FROM shop.items"),
    ("CreateView", "ALTER", "ALTER VIEW shop.v AS SELECT 1"),
    ("CreateView", "ALTER DROP", "CREATE OR REPLACE VIEW shop.v AS SELECT 2"),
    (
        "CreateMaterializedView",
        "CREATE",
        "CREATE MATERIALIZED VIEW shop.n BUILD DEFERRED AS SELECT 1 n",
    ),
    (
        "CreateMaterializedView",
        "ALTER",
        "CREATE MATERIALIZED VIEW o AS SELECT id, count(*) n FROM shop.orders GROUP BY 1",
    ),
    ("RefreshMaterializedView", "ALTER", "REFRESH MATERIALIZED VIEW shop.m AUTO"),
    ("AlterMaterializedView", "ALTER", "PAUSE MATERIALIZED VIEW JOB ON shop.m"),
    ("DropMaterializedView", "DROP", "DROP MATERIALIZED VIEW shop.m"),
    ("DropMaterializedView", "ALTER", "DROP MATERIALIZED VIEW s ON shop.orders"),
    ("AlterTable", "ALTER", "ALTER TABLE shop.orders ADD COLUMN n INT"),
    ("AlterTable", "ALTER", "CREATE INDEX i ON shop.orders (id)"),
    ("ReplaceTable", "ALTER", "ALTER TABLE shop.items REPLACE WITH TABLE twin"),
    ("RenameTable", "ALTER", "ALTER TABLE shop.twin RENAME other"),
    ("DropTable", "DROP", "DROP TABLE shop.items"),
    ("DropTable", "DROP", "DROP VIEW shop.v"),
    ("DropDatabase", "DROP", "DROP DATABASE scratch"),
    (
        "CreateCatalog",
        "CATALOG",
        "CREATE CATALOG c PROPERTIES ('type' = 'files', 'warehouse' = '.')",
    ),
    ("AlterCatalog", "CATALOG", "ALTER CATALOG lake MODIFY COMMENT 'x'"),
    ("DropCatalog", "CATALOG", "DROP CATALOG lake"),
    ("AlterSystem", "NODE", "ALTER SYSTEM DROP BACKEND '127.0.0.1:1'"),
    (
        "CreateJob",
        "ADMIN",
        "CREATE JOB k ON SCHEDULE EVERY 1 DAY DO INSERT INTO hr.desks VALUES ()",
    ),
    ("ControlJob", "ADMIN", "PAUSE JOB WHERE jobname = 'j'"),
    ("CreateGrantee", "GRANT", "CREATE USER new"),
    ("CreateGrantee", "GRANT", "CREATE ROLE new"),
    ("AlterGrantee", "GRANT", "ALTER USER spare ACCOUNT_LOCK"),
    ("GrantPrivileges", "GRANT", "GRANT SELECT ON shop.* TO spare"),
    ("GrantPrivileges", "GRANT", "REVOKE SELECT ON shop.* FROM spare"),
    ("GrantRoles", "GRANT", "GRANT team TO spare"),
    ("ShowGrants", "GRANT", "SHOW GRANTS FOR spare"),
    ("ShowGrants", "GRANT", "SHOW ALL GRANTS"),
    ("ShowRoles", "GRANT", "SHOW ROLES"),
    ("SetUserProperties", "ADMIN", "SET PROPERTY FOR spare 'query_timeout' = '1'"),
    ("ShowUserProperties", "GRANT", "SHOW PROPERTY FOR spare"),
    (
        "CreateRowPolicy",
        "ADMIN",
        "CREATE ROW POLICY q ON hr.desks AS PERMISSIVE TO spare USING (1)",
    ),
    ("ShowRowPolicies", "ADMIN", "SHOW ROW POLICY"),
    ("DropRowPolicy", "ADMIN", "DROP ROW POLICY p ON hr.desks"),
    ("DropGrantee", "GRANT", "DROP ROLE team"),
]

# They show each user only its own part, or nothing of anybody's.
OPEN_TO_ALL = {
    "ShowAnalyze": "SHOW ANALYZE",
    "ShowBackends": "SHOW BACKENDS",
    "ShowCatalogs": "SHOW CATALOGS",
    "ShowFrontends": "SHOW FRONTENDS",
    "ShowFunctions": "SHOW FUNCTIONS",
    "ShowPrivileges": "SHOW PRIVILEGES",
    "ShowVariables": "SHOW VARIABLES",
    "ShowWarnings": "SHOW WARNINGS",
    "Transaction": "COMMIT",
}


def name_of_one_without(privileges):
    return "without_" + privileges.replace(" ", "_")


def open_shop(server, folder):
    """With a user for each set of privileges in STATEMENTS, who has all the others."""
    (folder / "in.csv").write_text("3,cap\n")
    root = User(server, "root")
    root.script(f"{SHOP};\n{MORE}")
    for lacking in {privileges for _, privileges, _ in STATEMENTS}:
        others = ", ".join(name for name in GRANTABLE if name not in lacking.split())
        root(f"CREATE USER {name_of_one_without(lacking)}")
        root(f"GRANT {others} ON *.*.* TO {name_of_one_without(lacking)}")
    return root


def test_the_table_has_every_kind_of_statement():
    headers = "".join(
        (ROOT / "src/sql" / f).read_text() for f in ("statement.h", "access_statements.h")
    )
    lists = re.findall(
        r"(?:using Statement =|struct AccessStatement \{)\s*std::variant<(.*?)>", headers, re.DOTALL
    )
    kinds = set(re.findall(r"\w+", " ".join(lists))) - {"AccessStatement"}
    assert kinds == {kind for kind, _, _ in STATEMENTS} | set(OPEN_TO_ALL)


@pytest.mark.parametrize("way", WAYS)
def test_a_statement_is_denied_until_its_privilege_is_granted(server, tmp_path, way):
    """Denied, it changes nothing. Once granted, it gets past the check, whatever it then finds."""

    def is_denied(user, sql):
        try:
            WAYS[way](server, user, sql)
        except Denied:
            return True
        return False

    def state():
        listings = ["SHOW ALL GRANTS", "SHOW ROLES", "SHOW ROW POLICY", "SHOW CATALOGS"]
        listings += ["SELECT * FROM jobs()", "SELECT * FROM items", "SHOW VERSIONS FROM twin"]
        listings += ["SELECT * FROM information_schema.columns ORDER BY 2, 3, 4"]
        return [root(sql) for sql in listings], sorted(tmp_path.iterdir())

    with open_shop(server, tmp_path) as root:
        connection = root.connection.thread_id()
        cases = [(needs, sql.format(connection=connection)) for _, needs, sql in STATEMENTS]
        before = state()
        assert [s for needs, s in cases if not is_denied(name_of_one_without(needs), s)] == []
        assert state() == before
        for needs, sql in cases:
            user, privilege = name_of_one_without(needs), needs.split()[0]
            root(f"GRANT {privilege} ON *.*.* TO {user}")
            assert not is_denied(user, sql), sql
            root(f"REVOKE {privilege} ON *.*.* FROM {user}")
        root("CREATE USER nobody")
        assert [sql for sql in OPEN_TO_ALL.values() if is_denied("nobody", sql)] == []


@pytest.fixture
def lasting(tmp_path):
    """A server whose tables lie in files, and so are published."""
    with Server(tmp_path, "--data-dir=state") as server, open_shop(server, tmp_path) as root:
        yield server, root


def test_stream_loads_need_the_privilege_on_their_table(lasting):
    server, root = lasting
    root("GRANT LOAD ON shop.twin TO spare")
    prepared = server.stream_load("shop/items", b"3\tcap\n", two_phase_commit="true")
    for user in ("without_LOAD", "spare"):
        reply = server.stream_load("shop/items", b"4\tlid\n", **login_of(user))
        assert (reply["Status"], "Access denied" in reply["Message"]) == ("Fail", True)
        for operation in ("commit", "abort"):
            reply = server.settle(
                "shop", operation, txn_id=str(prepared["TxnId"]), **login_of(user)
            )
            assert "Access denied" in reply["msg"]
    assert root("SELECT count(*) FROM items") == [(2,)]
    root("GRANT LOAD ON shop.items TO spare")
    server.settle("shop", "commit", txn_id=str(prepared["TxnId"]), **login_of("spare"))
    server.stream_load("shop/items", b"4\tlid\n", **login_of("spare"))
    assert root("SELECT count(*) FROM items") == [(4,)]


def test_the_iceberg_endpoint_gives_files_only_to_who_may_read_all_their_rows(lasting):
    server, root = lasting

    def get(path):
        return server.http("GET", f"/iceberg/v1/namespaces{path}", headers=login_of("spare"))

    root("GRANT SELECT ON hr.desks TO spare")
    root("CREATE ROW POLICY p ON hr.desks AS PERMISSIVE TO spare USING (TRUE)")
    root("GRANT SELECT(id) ON shop.orders TO spare")
    root("GRANT SELECT ON shop.items TO spare")
    assert get("").json() == {"namespaces": [["hr"], ["shop"]]}
    assert [table["name"] for table in get("/shop/tables").json()["identifiers"]] == [
        "items",
        "orders",
    ]
    tables = ["shop/tables/items", "shop/tables/orders", "shop/tables/twin", "hr/tables/desks"]
    assert [get(f"/{table}").status for table in tables] == [200, 403, 403, 403]
