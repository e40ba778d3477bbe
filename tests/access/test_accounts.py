"""Users, passwords, roles, their limits, and who may manage them."""

import pymysql
import pytest

from tests.access.shop import User
from tools.server import Server, login_of


def login_error(server, *login):
    with pytest.raises(pymysql.MySQLError) as caught:
        User(server, *login)
    return caught.value.args


def test_only_the_password_logs_in(server, root, log_in):
    root("CREATE USER clerk IDENTIFIED BY 'pässword:1'")
    assert log_in("clerk", "pässword:1".encode())("SELECT current_user()") == [("'clerk'@'%'",)]
    wrong = "Access denied for user '{}'@'127.0.0.1' (using password: {})"
    assert login_error(server, "clerk", "password:1") == (1045, wrong.format("clerk", "YES"))
    assert login_error(server, "clerk") == (1045, wrong.format("clerk", "NO"))
    assert login_error(server, "nobody", "x") == (1045, wrong.format("nobody", "YES"))
    assert login_error(server, "root", "x") == (1045, wrong.format("root", "YES"))
    assert login_error(server, "admin") == (1045, wrong.format("admin", "NO"))

    def status(login):
        return server.http("GET", "/nothing", headers=login_of(*login.split(":", 1))).status

    logins = ["clerk:pässword:1", "clerk:pässword", "clerk:"]
    assert [status(login) for login in logins] == [404, 401, 401]


@pytest.mark.parametrize(
    "change",
    [
        "SET PASSWORD = PASSWORD('new')",
        "SET PASSWORD FOR clerk = 'new'",
        "ALTER USER 'clerk'@'%' IDENTIFIED BY 'new'",
        "ALTER USER CURRENT_USER() IDENTIFIED BY 'new'",
    ],
)
def test_a_user_changes_its_own_password(server, root, log_in, change):
    root("CREATE USER clerk IDENTIFIED BY 'old'")
    log_in("clerk", "old")(change)
    assert login_error(server, "clerk", "old")[0] == 1045
    assert log_in("clerk", "new")("SELECT 1") == [(1,)]


def test_the_narrowest_host_that_fits_is_the_account(server, root, log_in):
    for host in ["%", "127.%", "10.%", "127.0.0._"]:
        root(f"CREATE USER clerk@'{host}'")
    root("CREATE USER far@'10.%'")
    root("CREATE USER near@'localhost'")
    assert log_in("clerk")("SELECT current_user()") == [("'clerk'@'127.0.0._'",)]
    assert log_in("near")("SELECT current_user()") == [("'near'@'localhost'",)]
    assert login_error(server, "far")[0] == 1045
    assert "no host for an account" in root.failure("CREATE USER u@'db.example'")[1]


def test_an_open_connection_ends_with_its_account(root, user_with, server):
    clerk = user_with("clerk", "SELECT ON shop.*")
    root("ALTER USER clerk ACCOUNT_LOCK")
    assert clerk.failure("SELECT 1")[0] == 1045
    assert "is locked" in login_error(server, "clerk")[1]
    root("ALTER USER clerk ACCOUNT_UNLOCK")
    assert clerk("SELECT 1") == [(1,)]
    root("DROP USER clerk")
    # A namesake is another account.
    namesake = user_with("clerk")
    assert "has been dropped" in clerk.failure("SELECT 1")[1]
    assert namesake.is_denied("SELECT * FROM shop.items")


def test_a_role_gives_what_it_has_now(root, user_with):
    clerk = user_with("clerk")
    steps = [
        ("CREATE ROLE readers", False),
        ("GRANT SELECT_PRIV ON shop.* TO ROLE readers", False),
        ("GRANT 'readers' TO clerk", True),
        ("REVOKE SELECT_PRIV ON shop.* FROM ROLE 'readers'", False),
        ("GRANT SELECT_PRIV ON internal.shop.items TO ROLE readers", True),
        ("REVOKE readers FROM 'clerk'@'%'", False),
        ("GRANT readers, admin TO clerk", True),
        ("REVOKE admin FROM clerk", True),
        ("DROP ROLE readers", False),
    ]
    for change, reads in steps:
        root(change)
        assert clerk.is_denied("SELECT * FROM shop.items") != reads, change


def test_show_grants_and_roles(root, user_with):
    root("CREATE ROLE loaders COMMENT 'nightly'")
    root("GRANT LOAD_PRIV ON shop.* TO ROLE loaders")
    clerk = user_with(
        "clerk",
        "loaders",
        "FILE_PRIV ON *.*.*",
        "SHOW VIEW ON internal.*.*",
        "SELECT ON shop.*",
        "ALL ON hr.desks",
        "SELECT_PRIV(Region, id) ON shop.orders",
    )
    root("REVOKE DROP, CREATE ON hr.desks FROM clerk")
    expected = {
        "UserIdentity": "'clerk'@'%'",
        "Comment": "",
        "Password": "No",
        "Roles": "loaders",
        "GlobalPrivs": "File_priv",
        "CatalogPrivs": "internal: Show_view_priv",
        "DatabasePrivs": "internal.shop: Select_priv,Load_priv",
        "TablePrivs": "internal.hr.desks: Select_priv,Load_priv,Alter_priv,Show_view_priv",
        "ColPrivs": "internal.shop.orders: Select_priv[id, region]",
    }
    assert clerk.records("SHOW GRANTS FOR CURRENT_USER()") == [expected]
    assert clerk.records("SHOW GRANTS") == root.records("SHOW GRANTS FOR clerk") == [expected]
    assert root.column("SHOW ALL GRANTS") == ["'clerk'@'%'", "'root'@'%'"]
    assert [row[:4] for row in root("SHOW ROLES")] == [
        ("admin", "", "", "Admin_priv"),
        ("loaders", "nightly", "'clerk'@'%'", None),
        ("operator", "", "'root'@'%'", "Node_priv,Admin_priv"),
    ]


@pytest.mark.parametrize(
    ("sql", "code", "cause"),
    [
        ("CREATE USER clerk", 1396, "There is a user 'clerk'@'%' already"),
        ("CREATE USER 'a:b'", 1210, "no colon"),
        ("CREATE USER root@'127.0.0.1'", 1396, "one user root"),
        ("CREATE USER u DEFAULT ROLE 'nothing'", 1396, "no role 'nothing'"),
        ("CREATE USER u PASSWORD_EXPIRE INTERVAL 1 DAY", 1235, "PASSWORD_EXPIRE"),
        (f"CREATE USER u IDENTIFIED BY '{'x' * 257}'", 1210, "at most 256 bytes"),
        (f"SET PASSWORD = '*{'A' * 40}'", 1235, "its hash"),
        ("DROP USER root", 1396, "built in"),
        ("DROP ROLE admin", 1396, "built in"),
        ("DROP USER clerk@'localhost'", 1396, "Did you mean 'clerk'@'%'?"),
        ("ALTER USER root ACCOUNT_LOCK", 1227, "nobody may lock"),
        ("GRANT operator TO clerk", 1396, "root's alone"),
        ("GRANT SELECT ON shop.* TO admin", 1396, "Did you mean ROLE 'admin'?"),
        ("GRANT INSERT ON shop.* TO clerk", 1210, "LOAD_PRIV allows all writes"),
        ("GRANT ADMIN_PRIV ON *.* TO clerk", 1210, "only ON *.*.*"),
        ("GRANT SELECT ON *.orders TO clerk", 1064, "'*'"),
        ("GRANT SELECT ON lak.*.* TO clerk", 1049, "Unknown catalog"),
        ("GRANT SELECT(regoin) ON orders TO clerk", 1054, "region"),
        ("GRANT LOAD(id) ON orders TO clerk", 1210, "Only SELECT_PRIV"),
        ("REVOKE SELECT ON shop.orders FROM clerk", 1141, "on a wider level"),
        ("REVOKE admin FROM clerk", 1141, "lacks such a role"),
        ("SET PROPERTY FOR clerk 'cpu' = '1'", 1210, "max_user_connections"),
        ("SET PROPERTY FOR clerk 'query_timeout' = '1KB'", 1210, "a whole number"),
        ("SET PROPERTY FOR root 'query_timeout' = '1'", 1396, "no limits"),
    ],
)
def test_a_mistake_is_named(root, user_with, sql, code, cause):
    user_with("clerk", "SELECT ON shop.*")
    before = root("SHOW ALL GRANTS")
    failure = root.failure(sql)
    assert failure[0] == code
    assert cause in failure[1]
    assert root("SHOW ALL GRANTS") == before


def test_nobody_passes_on_more_than_they_have(root, user_with):
    user_with("clerk")
    user_with("chief", "admin")
    lead = user_with("lead", "GRANT_PRIV, SELECT ON shop.*")
    lead("GRANT SELECT ON shop.items TO clerk")
    for sql in [
        "GRANT LOAD ON shop.items TO clerk",
        "GRANT SELECT ON hr.desks TO clerk",
        "GRANT SELECT ON internal.*.* TO clerk",
        "CREATE USER friend",
    ]:
        assert lead.is_denied(sql), sql

    manager = user_with("manager", "GRANT_PRIV ON *.*.*", "SELECT ON shop.*")
    manager("CREATE USER friend")
    manager("SET PASSWORD FOR clerk = 'reset'")
    for sql in [
        "GRANT admin TO manager",
        "GRANT ADMIN_PRIV ON *.*.* TO manager",
        "CREATE USER other DEFAULT ROLE 'admin'",
        "CREATE USER chief@'127.0.0.1'",
        "SET PASSWORD FOR chief = 'mine'",
        "SET PASSWORD FOR root = 'mine'",
        "DROP USER chief",
    ]:
        assert manager.is_denied(sql), sql
    assert user_with("deputy", "admin").is_denied("SET PASSWORD FOR root = 'mine'")


def test_a_users_connections_are_limited(server, root, user_with, log_in, eventually):
    first = user_with("clerk")
    root("SET PROPERTY FOR 'clerk' 'max_user_connections' = '2'")
    log_in("clerk")
    assert login_error(server, "clerk")[0] == 1226
    assert log_in("root")("SELECT 1") == [(1,)]
    first.connection.close()

    def is_admitted():
        try:
            return log_in("clerk")
        except pymysql.MySQLError:
            return False

    eventually(is_admitted)


def test_a_user_cannot_lift_its_memory_or_its_time(root, user_with, endless_query):
    clerk = user_with("clerk")
    greedy = "size(collect_list(number)) FROM numbers('number' = '4000000')"
    assert clerk(f"SELECT {greedy}") == [(4_000_000,)]
    root("SET PROPERTY FOR clerk 'exec_mem_limit' = '8MB'")
    clerk("SET exec_mem_limit = 0")
    assert "exec_mem_limit" in clerk.failure(f"SELECT {greedy}")[1]
    hinted = f"SELECT /*+ SET_VAR(exec_mem_limit = '1GB') */ {greedy}"
    assert "exec_mem_limit" in clerk.failure(hinted)[1]
    root("SET PROPERTY FOR clerk 'query_timeout' = '1'")
    clerk("SET query_timeout = 1000")
    assert clerk.failure(endless_query)[0] == 3024
    root("SET PROPERTY FOR clerk 'query_timeout' = '-1'")
    assert clerk("SHOW PROPERTY") == [
        ("exec_mem_limit", str(8 << 20)),
        ("max_user_connections", "-1"),
        ("query_timeout", "-1"),
    ]


def test_only_its_owner_or_an_administrator_kills_a_connection(root, user_with, log_in):
    clerk, other = user_with("clerk"), user_with("other")
    kill = f"KILL QUERY {clerk.connection.thread_id()}"
    assert other.failure(kill)[0] == 1095
    assert not log_in("clerk").is_denied(kill)
    assert not root.is_denied(kill)


def test_the_shell_sets_a_password_that_root_has_lost(tmp_path, tarn):
    with Server(tmp_path, "--data-dir=state") as server, User(server, "root") as root:
        root("SET PASSWORD = 'lost'")
        assert login_error(server, "root")[0] == 1045
    assert tarn("sql", "--data-dir=state", "-e", "SET PASSWORD = 'found'").returncode == 0
    with Server(tmp_path, "--data-dir=state") as server, User(server, "root", "found") as root:
        assert root("SELECT 1") == [(1,)]
