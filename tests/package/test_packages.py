"""What `./dev package` makes, installed elsewhere, with the checkout and the toolchain hidden."""

import shlex
import shutil
import subprocess
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tools.conda_packages import TOOLCHAIN
from tools.java_host import missing_programs
from tools.minio import sql_properties
from tools.mysql import Mysql
from tools.package import OUTPUT
from tools.places import ROOT, cache_folder
from tools.server import HOST, Server

# As a user's, it names nothing of the toolchain's.
ENVIRONMENT = "PATH=/usr/bin:/bin AWS_EC2_METADATA_DISABLED=true TZ=UTC"


def unpack_archive(folder):
    (archive,) = OUTPUT.glob("*.tar.gz")
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    (home,) = folder.iterdir()
    return home.rename(folder / "a new place")


def install_conda_package(folder):
    installer = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])))
    channels = ["--override-channels", f"--channel=file://{OUTPUT}/conda", "--channel=conda-forge"]
    command = [installer, "create", "--yes", "--quiet", f"--prefix={folder}/env", *channels, "tarn"]
    subprocess.run(command, check=True)
    return folder / "env"


@pytest.fixture(scope="module", params=[unpack_archive, install_conda_package])
def program(request, tmp_path_factory):
    """A script that runs the installed bin/tarn where the build's folders are empty."""
    home = request.param(tmp_path_factory.mktemp("installed"))
    script = tmp_path_factory.mktemp("launcher") / "tarn"
    hide = "".join(f"mount -t tmpfs none {folder} && " for folder in (cache_folder(), ROOT))
    inner = f'{hide}exec env -i {ENVIRONMENT} {shlex.quote(f"{home}/bin/tarn")} "$@"'
    isolated = f'unshare --map-root-user --mount /bin/sh -c {shlex.quote(inner)} - "$@"'
    script.write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin exec {isolated}\n")
    script.chmod(0o755)
    return script


@pytest.fixture
def server(program, tmp_path):
    with Server(tmp_path, "--data-dir=state", program=program) as running:
        yield running


def test_it_runs_the_demo(program, tmp_path):
    demo = [ROOT / "tools" / "demo.sh", program, tmp_path / "demo"]
    shown = subprocess.check_output(demo, stdin=subprocess.DEVNULL, text=True)
    assert "5000000 | 2024-01-01 | 2025-12-30" in shown


def test_it_serves_clients_and_knows_time_zones(server, query):
    ((local,),) = query("SELECT convert_tz('2025-07-01 12:00:00', 'UTC', 'Europe/Paris')")
    assert local.hour == 14
    assert b"<title>Tarn" in server.http("GET", "/").body


def test_it_reads_from_minio(query, minio):
    bucket = minio.new_bucket()
    pq.write_table(pa.table({"n": [1, 2, 3]}), f"{bucket}/n.parquet", filesystem=minio.files)
    login = sql_properties(minio.properties())
    assert query(f"SELECT sum(n) FROM s3('uri' = 's3://{bucket}/n.parquet', {login})") == [(6,)]


def test_it_has_the_plugin_that_logs_in_to_mysql(query, tmp_path):
    (tmp_path / "mysql").mkdir()
    with Mysql(tmp_path / "mysql") as mysql, mysql.connect() as connection:
        connection.query("CREATE USER reader IDENTIFIED WITH caching_sha2_password BY 'pw'")
        connection.query("CREATE DATABASE outside")
        connection.query("GRANT SELECT ON outside.* TO reader")
        url = f"jdbc:mysql://{HOST}:{mysql.port}"
        login = sql_properties(
            {"type": "jdbc", "jdbc_url": url, "user": "reader", "password": "pw"}
        )
        query(f"CREATE CATALOG my PROPERTIES ({login})")
        assert ("outside",) in query("SHOW DATABASES FROM my")


@pytest.mark.skipif(bool(missing_programs()), reason="needs Java")
def test_it_has_the_java_module(query):
    ranger = {"type": "files", "warehouse": ".", "access_controller.class": "ranger-hive"}
    # Only the module has these words.
    with pytest.raises(Exception, match="Ranger needs"):
        query(f"CREATE CATALOG c PROPERTIES ({sql_properties(ranger)})")


def test_the_archive_has_its_notices_and_no_path_of_the_toolchain(tmp_path):
    home = unpack_archive(tmp_path)
    libraries = [file for file in (home / "lib").rglob("*") if file.is_file()]
    assert len(libraries) > 100
    assert [file.name for file in libraries if bytes(TOOLCHAIN) in file.read_bytes()] == []
    assert b"/etc/ssl/certs/ca-certificates.crt\0" in (home / "lib" / "libcurl.so.4").read_bytes()
    licenses = home / "licenses"
    listed = [line.split()[0] for line in (licenses / "libraries.txt").read_text().splitlines()]
    assert {"libarrow", "openssl", "cli11", "libgcc"} <= set(listed)
    jars = [f"java/{jar.stem}" for jar in home.rglob("*.jar") if jar.name != "tarn-bridge.jar"]
    for name in listed + jars:
        assert any(file.is_file() for file in (licenses / name).rglob("*")), name
    assert "@codemirror" in (licenses / "console.txt").read_text()
