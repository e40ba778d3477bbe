"""Properties, names and their refresh, and INSERT."""

import subprocess

import pymysql
import pytest

from tests.catalog.test_catalogs import edit_store
from tests.jdbc.conftest import RemotePostgres
from tools.cluster import Cluster
from tools.postgres import PASSWORD, Postgres


def names(rows):
    return [row[0] for row in rows]


def test_lists_are_cached_until_a_refresh_and_columns_never(remote, query, types):
    remote.sql("CREATE TABLE a (n int)", "INSERT INTO a VALUES (1)")
    assert names(query("SHOW TABLES")) == ["a"]
    assert types("a") == {"n": "int"}
    remote.sql("CREATE VIEW b AS SELECT 2 AS n", "ALTER TABLE a ADD s text")
    assert names(query("SHOW TABLES")) == ["a"]
    assert query("SELECT * FROM a, b") == [(1, None, 2)]
    query(f"REFRESH DATABASE {remote.database}")
    assert names(query("SHOW TABLES")) == ["a", "b"]
    remote.sql("DROP TABLE a")
    with pytest.raises(pymysql.Error, match=r"Table \[a\] does not exist"):
        query("SELECT * FROM a")


def test_lists_are_refreshed_periodically(remote, query, eventually):
    query(remote.create_catalog("p", metadata_refresh_interval_sec="1"))
    assert query(f"SHOW TABLES FROM p.{remote.database}") == []
    remote.sql("CREATE TABLE a (n int)")
    eventually(lambda: query(f"SHOW TABLES FROM p.{remote.database}"))


def test_only_specified_database(remote, query):
    other = f"{remote.database}_other"
    remote.sql(f"CREATE SCHEMA {other}", f"CREATE TABLE {other}.t (n int)")
    query("REFRESH CATALOG r")
    assert {remote.database, other} <= set(names(query("SHOW DATABASES")))
    assert not {"mysql", "pg_catalog"} & set(names(query("SHOW DATABASES")))
    query(remote.create_catalog("one", only_specified_database="true"))
    assert names(query("SHOW DATABASES FROM one")) == sorted(
        [remote.database, "information_schema"]
    )
    with pytest.raises(pymysql.Error, match="Unknown database"):
        query(f"SELECT * FROM one.{other}.t")
    query(f"ALTER CATALOG one SET PROPERTIES ('include_database_list' = '{other}')")
    assert names(query("SHOW DATABASES FROM one")) == sorted([other, "information_schema"])
    query("ALTER CATALOG one SET PROPERTIES ('include_database_list' = '')")
    assert names(query("SHOW DATABASES FROM one")) == sorted(
        [remote.database, "information_schema"]
    )


def test_current_schema_is_the_specified_one(postgresql, query):
    postgresql.sql('CREATE SCHEMA "a b"')
    query(postgresql.create_catalog("one", "currentSchema=a%20b", only_specified_database="true"))
    assert names(query("SHOW DATABASES FROM one")) == ["a b", "information_schema"]


def test_lower_case_meta_names(remote, query, types):
    tables = map(remote.quote, ["Orders", "Twin", "TWIN"])
    remote.sql(*(f"CREATE TABLE {table} ({remote.quote('Id')} int)" for table in tables))
    query(remote.create_catalog("low", lower_case_meta_names="true"))
    query(f"USE low.{remote.database}")
    assert names(query("SHOW TABLES")) == ["orders", "twin"]
    assert types("orders") == {"id": "int"}
    query("INSERT INTO orders (id) VALUES (1)")
    assert query("SELECT id FROM orders WHERE id = 1") == [(1,)]
    with pytest.raises(pymysql.Error, match="'twin' may mean"):
        query("SELECT * FROM twin")


def test_a_catalog_written_for_doris_needs_no_jar(mysql, query):
    tuning = "useUnicode=true&characterEncoding=utf8&useSSL=false&allowPublicKeyRetrieval=true"
    jar = {"driver_url": "mysql-connector-j-8.3.0.jar", "driver_class": "com.mysql.cj.jdbc.Driver"}
    query(mysql.create_catalog("d", tuning, **jar, connection_pool_min_size="2"))
    assert mysql.database in names(query("SHOW DATABASES FROM d"))
    assert PASSWORD not in query("SHOW CREATE CATALOG d")[0][1]


def test_mysql_over_tls(mysql, query):
    mysql.sql("CREATE USER guarded IDENTIFIED BY 'x' REQUIRE SSL")
    login = {"user": "guarded", "password": "x"}
    query(mysql.create_catalog("required", "sslMode=REQUIRED", **login))
    query(mysql.create_catalog("preferred", **login))
    with pytest.raises(pymysql.Error, match="Access denied"):
        query(mysql.create_catalog("plain", "sslMode=DISABLED", **login))
    with pytest.raises(pymysql.Error, match="certificate"):
        query(mysql.create_catalog("verified", "sslMode=VERIFY_IDENTITY", **login))


@pytest.fixture
def identity(tmp_path):
    """A key, and a certificate of it for this machine that it has signed itself."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", *subject]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True)
    return key, certificate


def test_postgresql_over_tls(query, tmp_path, identity):
    key, certificate = identity
    with Postgres(tmp_path) as server:
        remote = RemotePostgres(server)
        remote.sql("CREATE VIEW v AS SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        for setting in ("ssl = on", f"ssl_key_file = '{key}'", f"ssl_cert_file = '{certificate}'"):
            server.sql(f"ALTER SYSTEM SET {setting}")
        server.restart()
        query(remote.create_catalog("v", f"ssl=true&sslrootcert={certificate}"))
        query(remote.create_catalog("p", "sslmode=disable"))
        assert query("SELECT * FROM v.public.v a, p.public.v b") == [(1, 0)]
        with pytest.raises(pymysql.Error, match="certificate verify failed"):
            query(remote.create_catalog("unknown", "ssl=true"))


def test_mysql_with_a_certificate_for_its_host(mysql, query, identity):
    key, certificate = identity
    create = mysql.create_catalog("v", f"sslMode=VERIFY_IDENTITY&serverSslCert={certificate}")
    with pytest.raises(pymysql.Error, match="certificate"):
        query(create)
    mysql.sql(
        f"SET GLOBAL ssl_ca = '{certificate}', ssl_cert = '{certificate}', ssl_key = '{key}'",
        "ALTER INSTANCE RELOAD TLS",
    )
    query(create)
    assert mysql.database in names(query("SHOW DATABASES FROM v"))


def test_postgresql_without_tls_is_refused_if_that_is_required(postgresql, query):
    for parameter in ("ssl=true", "sslmode=require"):
        with pytest.raises(pymysql.Error, match="does not support SSL"):
            query(postgresql.create_catalog("s", parameter))


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://127.0.0.1:1/d", "must begin with jdbc:"),
        ("jdbc:postgresql:///d", "must be as in"),
        ("jdbc:mysql://127.0.0.1:99999/d", "must be as in"),
        ("jdbc:mysql://me:hidden@127.0.0.1:1/d", "must be as in"),
        ("jdbc:mysql://127.0.0.1:1/d?password=hidden", "must not hold the password"),
        ("jdbc:mysql://127.0.0.1:1/d?sslMode=maybe", "'sslMode' in 'jdbc_url' must be"),
        ("jdbc:mysql://127.0.0.1:1/d?trustCertificateKeyStoreUrl=x", "use_jdbc_driver"),
        ("jdbc:postgresql://127.0.0.1:1/d?sslkey=/etc/hostname", "allow-path"),
        ("jdbc:postgresql://127.0.0.1:1/d?socketTimeout=soon", "a whole number"),
    ],
)
def test_a_bad_url_is_refused(query, url, message):
    with pytest.raises(pymysql.Error, match=message) as raised:
        query(
            f"CREATE CATALOG c PROPERTIES "
            f"('type' = 'jdbc', 'jdbc_url' = '{url}', 'test_connection' = 'false')"
        )
    assert "hidden" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("mysql://me:{}@host/d", "mysql://me:{}@host/d"),
        ("oracle:thin:me/{}@//host:1521/d", "oracle:thin:me/{}@//host:1521/d"),
        ("sqlserver://host:1433;PWD={{{};}}}}x}};a=1", "sqlserver://host:1433;PWD={};a=1"),
        ("sqlserver://host; password = {}", "sqlserver://host; password = {}"),
        (
            "postgresql://host:1/d?sslpassword={}&u=a@b",
            "postgresql://host:1/d?sslpassword={}&u=a@b",
        ),
        ("oracle:thin:@//host:1521/d", "oracle:thin:@//host:1521/d"),
    ],
)
def test_secrets_in_a_url_are_masked(tarn, tmp_path, url, shown):
    record = {"type": "jdbc", "jdbc_url": "jdbc:" + url.format("hidden")}
    assert tarn("sql", "--data-dir=state", "-e", "SELECT 1").returncode == 0
    rows = ", ".join(f"(1, '{key}', '{value}')" for key, value in record.items())
    edit_store(
        tmp_path,
        f"INSERT INTO catalogs VALUES (1, 'c', '', 0);INSERT INTO catalog_properties VALUES {rows}",
    )
    done = tarn("sql", "--data-dir=state", "-e", "SHOW CREATE CATALOG c")
    assert f"'jdbc:{shown.format('*XXX')}'" in done.stdout


def test_insert_leaves_other_columns_to_the_server(remote, query, connection):
    remote.sql("CREATE TABLE t (id serial, n int, s varchar(3) DEFAULT 'x')")
    assert connection.cursor().execute("INSERT INTO t (N) VALUES (5), ('6')") == 2
    query("INSERT INTO t (s, n) SELECT 'y', n + 10 FROM t WHERE n = 5")
    assert remote.sql("SELECT * FROM t ORDER BY id") == [
        ["1", "5", "x"],
        ["2", "6", "x"],
        ["3", "15", "y"],
    ]


def test_insert_tells_apart_names_that_differ_in_case(postgresql, query):
    postgresql.sql('CREATE TABLE t (ab int, "AB" int)')
    query("INSERT INTO t (AB) VALUES (5)")
    assert postgresql.sql("SELECT * FROM t") == [["", "5"]]
    with pytest.raises(pymysql.Error, match="ambiguous"):
        query("INSERT INTO t (aB) VALUES (5)")


def test_insert_is_one_transaction(remote, query):
    remote.sql("CREATE TABLE t (id int PRIMARY KEY, s text)")
    rows = "SELECT {}, repeat('x', 50) FROM numbers('number' = '30000') ORDER BY number"
    with pytest.raises(pymysql.Error, match=r"Catalog \W+r\W+[Dd]uplicate"):
        query("INSERT INTO t " + rows.format("number % 29999"))
    assert remote.sql("SELECT count(*) FROM t") == [["0"]]
    query("INSERT INTO t " + rows.format("number"))
    assert remote.sql("SELECT count(*), sum(id) FROM t") == [["30000", str(sum(range(30000)))]]


def test_what_cannot_be_written_is_refused(remote, query):
    remote.sql("CREATE TABLE t (n int DEFAULT 1, s varchar(3))")
    for sql, message in [
        ("INSERT INTO t VALUES (1, 'too long')", "too long"),
        ("INSERT INTO t VALUES ('one', 'a')", "one"),
        ("INSERT INTO t VALUES (DEFAULT, 'a')", "does not know the defaults"),
        ("INSERT INTO t (n, n) VALUES (1, 1)", "twice"),
        ("INSERT INTO t (m) VALUES (1)", "Unknown column"),
        ("INSERT OVERWRITE TABLE t VALUES (1, 'a')", "no INSERT OVERWRITE"),
        ("DELETE FROM t WHERE n = 1", "no UPDATE or DELETE"),
        ("DROP TABLE t", "does not create or drop"),
        ("CREATE TABLE u (n int)", "does not create or drop"),
    ]:
        with pytest.raises(pymysql.Error, match=message):
            query(sql)
    assert remote.sql("SELECT count(*) FROM t") == [["0"]]


def test_a_cluster_reads_and_writes_on_its_frontend(postgres, tmp_path):
    remote = RemotePostgres(postgres)
    remote.sql("CREATE TABLE t (n int)")
    numbers = "numbers('number' = '5000')"
    with Cluster(tmp_path, ["frontend", "backend", "backend"], postgres=postgres) as cluster:
        hint = "/*+ SET_VAR(enable_force_exchange = true) */"
        cluster.frontend.query(remote.create_catalog("r"))
        cluster.frontend.query(f"INSERT INTO r.public.t SELECT {hint} number * 2 FROM {numbers}")
        sql = f"SELECT {hint} count(*) c FROM r.public.t JOIN {numbers} ON n = number"
        assert "Exchange" in str(cluster.frontend.query(f"EXPLAIN {sql}"))
        assert [int(row["c"]) for row in cluster.frontend.query(sql)] == [2500]
    assert remote.sql("SELECT count(DISTINCT n) FROM t") == [["5000"]]


def test_analyze_reads_the_whole_table(postgresql, query):
    postgresql.sql("CREATE TABLE t AS SELECT g % 7 AS n FROM generate_series(1, 5000) g")
    query("ANALYZE TABLE t WITH SYNC WITH SAMPLE PERCENT 1")
    ((name, _, rows, distinct, _, _, _, low, high, method, *_),) = query("SHOW COLUMN STATS t")
    assert (name, rows, distinct, low, high, method) == ("n", 5000, 7, "0", "6", "FULL")
    assert "estimated 5,000" in str(query("EXPLAIN SELECT n FROM t"))
