"""ALTER CATALOG, SHOW CREATE CATALOG, REFRESH, and the lists of databases."""

import pymysql
import pytest


@pytest.fixture(autouse=True)
def lake(query, create_lake):
    query(create_lake)


def test_exclusion_wins_and_names_are_case_sensitive(query):
    for included, excluded, shown in [
        ("shop, hr", "", ["hr", "shop"]),
        ("shop, hr", "hr", ["shop"]),
        ("", "SHOP", ["hr", "shop"]),
        ("HR,shop", "", ["shop"]),
    ]:
        lists = f"'include_database_list' = '{included}', 'exclude_database_list' = '{excluded}'"
        query(f"ALTER CATALOG lake SET PROPERTIES ({lists})")
        assert query("SHOW DATABASES FROM lake") == [
            (name,) for name in sorted([*shown, "information_schema"])
        ]
    for statement in ["SELECT * FROM lake.hr.staff", "USE lake.hr", "SHOW TABLES FROM lake.hr"]:
        with pytest.raises(pymysql.MySQLError, match="1049"):
            query(statement)


def test_changes_outlast_a_restart_and_are_shown_as_sql(tarn, create_lake):
    def run(script):
        done = tarn("sql", "--data-dir", "state", "--format", "csv", "-e", script)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(
        f"{create_lake}; USE lake.hr; ALTER CATALOG lake RENAME pond; SELECT * FROM staff;"
        "ALTER CATALOG pond MODIFY COMMENT 'small';"
        "ALTER CATALOG pond SET PROPERTIES ('exclude_database_list' = 'hr')"
    )
    shown = run("SHOW CREATE CATALOG pond").split('"')[1]
    assert shown.startswith("CREATE CATALOG `pond` COMMENT 'small' PROPERTIES (")
    assert run(f"DROP CATALOG pond; {shown}; SHOW DATABASES FROM pond").split()[1:] == [
        "information_schema",
        "shop",
    ]


def test_secrets_are_masked(query, minio):
    url = f"s3://{minio.new_bucket()}"
    properties = minio.properties() | {"type": "files", "warehouse": url}
    listed = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
    query(f"CREATE CATALOG s PROPERTIES ({listed})")
    ((_, shown),) = query("SHOW CREATE CATALOG s")
    assert url in shown
    assert "'s3.secret_key' = '*XXX'" in shown


def test_a_refused_change_changes_nothing(query, create_lake):
    query(create_lake.replace("CATALOG lake", "CATALOG other"))
    before = query("SHOW CREATE CATALOG lake")
    for statement, message in {
        "ALTER CATALOG lake RENAME other": "1007",
        "ALTER CATALOG lake RENAME internal": "1007",
        "ALTER CATALOG lake RENAME `a.b`": "no dot",
        "ALTER CATALOG lake SET PROPERTIES ('TYPE' = 'paimon')": "type cannot change",
        "ALTER CATALOG lake SET PROPERTIES ('warehouse' = 'nowhere')": "does not exist",
        "ALTER CATALOG lake SET PROPERTIES ('warehose' = '.')": "Did you mean 'warehouse'",
        "ALTER CATALOG internal MODIFY COMMENT 'x'": "cannot be altered",
        "ALTER CATALOG lak RENAME x": "Did you mean 'lake'",
    }.items():
        with pytest.raises(pymysql.MySQLError, match=message):
            query(statement)
    assert query("SHOW CREATE CATALOG lake") == before


def test_refresh_checks_the_name(query):
    for good, bad in [
        ("CATALOG lake PROPERTIES ('invalid_cache' = 'true')", "CATALOG x"),
        ("DATABASE lake.hr", "DATABASE lake.x"),
        ("TABLE lake.hr.staff", "TABLE lake.hr.x"),
    ]:
        query(f"REFRESH {good}")
        with pytest.raises(pymysql.MySQLError, match="1049|1146"):
            query(f"REFRESH {bad}")
