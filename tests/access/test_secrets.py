"""Passwords and keys are shown nowhere, and are stored only encrypted."""

import hashlib
import sqlite3
from contextlib import closing

import pytest

from tests.access.shop import User
from tests.catalog.test_catalogs import FORMAT_VERSION_1
from tools.minio import sql_properties
from tools.server import Server, login_of

SECRET = "hunter2hunter2"


def bytes_under(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def stored(tmp_path, sql):
    with closing(sqlite3.connect(tmp_path / "state" / "metadata.sqlite")) as store:
        store.text_factory = bytes
        return store.execute(sql).fetchall()


def test_a_secret_is_neither_shown_nor_logged_nor_stored(tmp_path, minio):
    bucket = minio.new_bucket()
    secret = minio.environment()["AWS_SECRET_ACCESS_KEY"]
    keys = sql_properties(minio.properties())
    source = f"s3('uri' = 's3://{bucket}/*.parquet', {keys})"
    export = f"SELECT 1 n INTO OUTFILE 's3://{bucket}/' FORMAT AS PARQUET PROPERTIES ({keys})"
    with Server(tmp_path, "--data-dir=state") as server, User(server, "root") as root:
        root.script(f"CREATE DATABASE d;\nUSE d;\n{export}")
        root(
            f"CREATE CATALOG c PROPERTIES ('type' = 'files', 'warehouse' = 's3://{bucket}', {keys})"
        )
        root(f"CREATE VIEW v AS SELECT * FROM {source}")
        root(f"CREATE MATERIALIZED VIEW m REFRESH AUTO ON MANUAL AS SELECT * FROM {source}")
        root(f"CREATE JOB j ON SCHEDULE AT '2999-01-01 00:00:00' DO {export}")
        root(f"CREATE USER clerk IDENTIFIED BY '{secret}'")
        root(f"CREATE USER role IDENTIFIED BY '{secret}'")
        root(f"SET PASSWORD FOR 'clerk'@'%' = PASSWORD('{secret}')")
        root(
            f"CREATE ROW POLICY p ON v AS PERMISSIVE TO clerk USING (n IN (SELECT n FROM {source}))"
        )
        shown = [
            root(sql)
            for sql in [
                "SHOW CREATE CATALOG c",
                "SHOW CREATE VIEW v",
                "SHOW CREATE MATERIALIZED VIEW m",
                "SHOW ROW POLICY",
                "SHOW ALL GRANTS",
                "SELECT * FROM jobs()",
                "SELECT * FROM mv_infos('database' = 'd')",
                "SELECT * FROM information_schema.views",
                f"SELECT * FROM information_schema.processlist, {source}",
                f"EXPLAIN ANALYZE SELECT * FROM v, {source}",
            ]
        ]
        shown += [
            root.failure(sql)
            for sql in [
                f"CREATE USER u IDENTIFIED '{secret}'",
                f"CREATE USER u IDENTIFED BY '{secret}'",
                f"CREATE USER u IDENTIFIED BY {secret}",
                f"ALTER USER clerk IDENTIFIED WITH sha2 BY '{secret}'",
                f"SET PASSWORD FOR clerk '{secret}'",
                f"SET PASSWORD '{secret}'",
                f"SELECT * FROM 's3://key:{secret}@{bucket}/a.csv'",
                f"SELECT * FROM 'https://127.0.0.1/a.csv?X-Amz-Signature={secret}'",
                f"GRANT SELECT ON d.* TO clerk IDENTIFIED BY '{secret}'",
                f"CREATE USER u COMMENT 'x' IDENTIFIED BY '{secret}'",
                f"CREATE USER u DEFAULT ROLE 'admin' IDENTIFIED BY '{secret}'",
                f"SET LDAP_ADMIN_PASSWORD = PASSWORD('{secret}')",
                f"SELECT * FROM {source.replace(bucket, 'absent')}",
            ]
        ]
        history = server.http("GET", "/api/statements").json()["data"]
        shown.append([server.http("GET", f"/api/statements/{s['id']}").json() for s in history])
        assert "CREATE USER" in str(shown[-1])
        assert [text for text in map(str, shown) if secret in text] == []
    # The log and the audit log are there too.
    assert secret.encode() not in bytes_under(tmp_path)
    with Server(tmp_path, "--data-dir=state") as server, User(server, "root") as root:
        root("REFRESH MATERIALIZED VIEW d.m COMPLETE")
        assert root("SELECT * FROM d.v") == [(1,)]
        assert root("SHOW TABLES FROM c.information_schema")


def test_passwords_are_stored_as_salted_hashes(tmp_path, tarn):
    users = "".join(f"CREATE USER {name} IDENTIFIED BY '{SECRET}';" for name in "ab")
    assert tarn("sql", "--data-dir=state", "-e", users).stderr == ""
    rows = stored(tmp_path, "SELECT salted_hash, challenge_key FROM grantees WHERE id > 0")
    for salted, _ in rows:
        assert salted[17:] == hashlib.pbkdf2_hmac("sha256", SECRET.encode(), salted[1:17], 600_000)
    assert len({value for row in rows for value in row}) == 4
    unsalted = hashlib.sha256(hashlib.sha256(SECRET.encode()).digest()).digest()
    assert unsalted not in bytes_under(tmp_path)
    assert (tmp_path / "state" / "secret.key").stat().st_mode & 0o777 == 0o600


def test_the_plain_secrets_of_an_earlier_release_are_encrypted(tmp_path, tarn, warehouse):
    (tmp_path / "state").mkdir()
    with closing(sqlite3.connect(tmp_path / "state" / "metadata.sqlite")) as store:
        store.executescript(FORMAT_VERSION_1.format(type="files", warehouse=warehouse))
        store.execute(
            "INSERT INTO catalog_properties SELECT id, 's3.secret_key', ? FROM catalogs", [SECRET]
        )
        store.commit()
        (name,) = store.execute("SELECT name FROM catalogs").fetchone()
    assert (
        "s3.secret_key"
        in tarn("sql", "--data-dir=state", "-e", f"SHOW CREATE CATALOG {name}").stdout
    )
    assert SECRET.encode() not in bytes_under(tmp_path / "state")


def test_a_key_can_be_replaced_but_not_left_out(tmp_path, tarn):
    def read(*keys):
        flags = [f"--secret-key-file={key}" for key in keys]
        done = tarn("sql", "--data-dir=state", *flags, "--format=csv", "-e", "SELECT * FROM d.v")
        return done.stdout or done.stderr

    view = f"CREATE DATABASE d; CREATE VIEW d.v AS SELECT length('password {SECRET}') n"
    assert tarn("sql", "--data-dir=state", "-e", view).stderr == ""
    (tmp_path / "old").write_text("first key\n")
    (tmp_path / "new").write_bytes(b"\xef\xbb\xbfsecond key\r\n")
    assert read("old") == "n\n23\n"
    assert "--secret-key-file" in read()
    assert "--secret-key-file" in read("new")
    assert read("new", "old") == "n\n23\n"
    (tmp_path / "new").write_text("second key")
    assert read("new") == "n\n23\n"
    assert "--secret-key-file" in read("old")


def test_the_manuals_step_gives_up_a_lost_key(tmp_path, tarn):
    def run(sql):
        done = tarn("sql", "--data-dir=state", "--format=csv", "-e", sql)
        return done.stdout + done.stderr

    run("CREATE DATABASE d; CREATE TABLE d.t AS SELECT 1 n; CREATE VIEW d.v AS SELECT 'password' p")
    run("CREATE USER clerk IDENTIFIED BY 'kept'")
    (tmp_path / "state" / "secret.key").unlink()
    assert "secret.key" in run("SELECT * FROM d.t")
    with closing(sqlite3.connect(tmp_path / "state" / "metadata.sqlite")) as store:
        store.executescript("DELETE FROM store_key")
    assert run("SELECT * FROM d.t") == "n\n1\n"
    assert "lost with the key" in run("SELECT * FROM d.v")
    assert run("ALTER VIEW d.v AS SELECT 'password' p; SELECT * FROM d.v") == "p\npassword\n"
    with Server(tmp_path, "--data-dir=state") as server:
        login = login_of("clerk", "kept")
        assert server.http("GET", "/nothing", headers=login).status == 404


def test_a_changed_secret_is_an_error(tmp_path, tarn):
    view = "CREATE DATABASE d; CREATE VIEW d.v AS SELECT 'password' n"
    assert tarn("sql", "--data-dir=state", "-e", view).stderr == ""
    ((sealed,),) = stored(tmp_path, "SELECT query FROM views")
    with closing(sqlite3.connect(tmp_path / "state" / "metadata.sqlite")) as store, store:
        flipped = sealed[:20] + bytes([sealed[20] ^ 1]) + sealed[21:]
        store.execute("UPDATE views SET query = CAST(? AS TEXT)", [flipped])
    assert "is damaged" in tarn("sql", "--data-dir=state", "-e", "SELECT * FROM d.v").stderr


@pytest.mark.parametrize("name", ["state/secret.key", "key", "link", "open/../key"])
def test_sql_cannot_read_a_key(tmp_path, name):
    (tmp_path / "key").write_text(SECRET)
    (tmp_path / "open").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "key")
    flags = ["--data-dir=state", "--secret-key-file=key"]
    with Server(tmp_path, *flags) as server, User(server, "root") as root:
        assert (
            root.failure(f"SELECT * FROM local('file_path' = '{name}', 'format' = 'csv')")[0]
            == 1227
        )
