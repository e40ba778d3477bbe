"""One server, with real JDBC drivers and freshly compiled scanners in its drivers folder."""

import shutil
import subprocess
from pathlib import Path

import pymysql
import pytest

from tools.java_host import QUICK_START, jars_of, missing_programs
from tools.loopback import HOST
from tools.minio import sql_properties
from tools.places import TARN
from tools.postgres import PASSWORD, USER
from tools.server import Server

HERE = Path(__file__).parent
JAVA_TOOL_START = [f"-J{option}" for option in QUICK_START]
H2 = {"driver_url": "h2.jar", "driver_class": "org.h2.Driver", "user": "sa"}
# Where each database is, and how Tarn reaches it. HSQLDB stands for those that have no dialect.
EMBEDDED = {
    "h2": ("jdbc:h2:{}", H2),
    "oracle": ("jdbc:h2:{};MODE=Oracle", H2),
    "sqlserver": ("jdbc:h2:{};MODE=MSSQLServer;IGNORECASE=TRUE", H2),
    "derby": (
        "jdbc:derby:{};create=true",
        {"driver_url": "derbytools.jar", "driver_class": "org.apache.derby.jdbc.EmbeddedDriver"},
    ),
    "generic": (
        "jdbc:hsqldb:file:{};shutdown=true",
        {"driver_url": "hsqldb.jar", "driver_class": "org.hsqldb.jdbc.JDBCDriver", "user": "sa"},
    ),
}
DATABASES = [*EMBEDDED, "postgres"]


@pytest.fixture(scope="session")
def drivers(tmp_path_factory):
    if missing := missing_programs():
        pytest.skip(f"needs {', '.join(missing)}")
    folder = tmp_path_factory.mktemp("drivers")
    # Derby's jars name each other without their versions.
    shutil.copytree(jars_of("drivers", "-Dmdep.stripVersion"), folder, dirs_exist_ok=True)
    classes = tmp_path_factory.mktemp("classes")
    options = ["-Xlint:all,-path,-classfile", "-Werror", "-cp", f"{TARN.parent}/java/*"]
    sources = HERE.glob("scanners/*.java")
    subprocess.run(["javac", *JAVA_TOOL_START, *options, "-d", classes, *sources], check=True)
    shutil.move(shutil.make_archive(classes, "zip", classes), folder / "scanners.jar")
    return folder


@pytest.fixture(scope="session")
def java_server(drivers, tmp_path_factory):
    flags = [f"--jdbc-drivers-dir={drivers}", "--java-heap=256MB", f"--allow-path={drivers}"]
    # Derby would otherwise wait for the disk at every step.
    java = {"JAVA_TOOL_OPTIONS": " ".join([*QUICK_START, "-Dderby.system.durability=test"])}
    with Server(tmp_path_factory.mktemp("server"), *flags, environment=java) as running:
        yield running


@pytest.fixture
def server(java_server):
    """Tests share it, since each new one would start Java again."""
    return java_server


@pytest.fixture
def failure(query):
    """The message with which a statement fails."""

    def run(sql):
        with pytest.raises(pymysql.MySQLError) as caught:
            query(sql)
        return caught.value.args[1]

    return run


@pytest.fixture(scope="session")
def create_catalog():
    def statement(name, properties):
        return (
            f"CREATE CATALOG {name} PROPERTIES ({sql_properties({'type': 'jdbc', **properties})})"
        )

    return statement


@pytest.fixture(scope="session")
def postgres_login(postgres):
    """The properties that reach one of PostgreSQL's URLs through its JDBC driver."""

    def properties(url):
        return {
            "jdbc_url": f"jdbc:postgresql://{HOST}:{postgres.port}/{url.rpartition('/')[2]}",
            "user": USER,
            "password": PASSWORD,
            "driver_url": "postgresql.jar",
            "driver_class": "org.postgresql.Driver",
            "use_jdbc_driver": "true",
        }

    return properties


@pytest.fixture(scope="session")
def catalogs(drivers, java_server, postgres, postgres_login, create_catalog, tmp_path_factory):
    """Makes a catalog of each of DATABASES, with the tables of common.sql and of its own file.

    Another process fills them, so what Tarn reads it has not written.
    """
    folder = tmp_path_factory.mktemp("databases")
    logins = {
        name: {"jdbc_url": url.format(folder / name), **driver}
        for name, (url, driver) in EMBEDDED.items()
    }
    logins["postgres"] = postgres_login(postgres.new_database())
    words = []
    for name, login in logins.items():
        words += [login.get(key, "") for key in ("jdbc_url", "user", "password")]
        words += ["".join((HERE / f"schemas/{part}.sql").read_text() for part in ("common", name))]
    java = ["java", *QUICK_START, "-Dderby.system.durability=test", "-cp", f"{drivers}/*"]
    subprocess.run(
        [*java, "scanners.Scripts"], input="\0".join(words).encode(), cwd=folder, check=True
    )
    with java_server.connect() as connection, connection.cursor() as cursor:
        for name, login in logins.items():
            cursor.execute(create_catalog(name, {**login, "lower_case_meta_names": "true"}))


@pytest.fixture(params=DATABASES)
def database(request, catalogs, query):
    """Each catalog in turn, whose schema `shop` is then in use."""
    query(f"USE {request.param}.shop")
    return request.param
