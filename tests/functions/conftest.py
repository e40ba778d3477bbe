"""A real MySQL server, to compare answers with."""

import os
import socket
import subprocess

import pymysql
import pytest


@pytest.fixture(scope="session")
def mysql(tmp_path_factory, eventually):
    """A cursor that hands over MySQL's own text, on a server that listens on loopback."""
    folder = tmp_path_factory.mktemp("mysql")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        "mysqld",
        "--no-defaults",
        f"--datadir={folder}/data",
        f"--log-error={folder}/log.err",
        "--innodb-buffer-pool-size=16M",
        "--innodb-redo-log-capacity=8M",
        "--innodb-flush-method=nosync",
        "--performance-schema=OFF",
        *(["--user=root"] if os.geteuid() == 0 else []),
    ]
    subprocess.run([*command, "--initialize-insecure"], check=True)
    listen = ["--bind-address=127.0.0.1", f"--port={port}", "--socket=", "--mysqlx=OFF"]
    with subprocess.Popen([*command, *listen, "--skip-log-bin"], cwd=folder) as process:
        try:
            log = folder / "log.err"
            eventually(lambda: process.poll() is not None or "ready for conn" in log.read_text())
            assert process.poll() is None, log.read_text()
            with pymysql.connect(
                host="127.0.0.1", port=port, user="root", conv={}, autocommit=None
            ) as connection:
                cursor = connection.cursor()
                # Strings compare as bytes, and a date cannot have a zero in it.
                cursor.execute("SET NAMES utf8mb4 COLLATE utf8mb4_0900_bin")
                cursor.execute("SET sql_mode = 'NO_ZERO_IN_DATE,NO_ZERO_DATE'")
                yield cursor
        finally:
            process.kill()
