"""The `mysql` and `mariadb` programs."""

import os
import pty
import shutil
import subprocess

import pytest

from tools.server import HOST


@pytest.fixture(params=["mysql", "mariadb"])
def command(request, server, shop, ada):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    login = [f"--user={ada['user']}", f"--password={ada['password']}", "--database=internal.shop"]
    return [request.param, "--no-defaults", f"--host={HOST}", f"--port={server.port}", *login]


def test_a_script_by_a_user_with_narrow_grants(command):
    script = """
        SHOW TABLES; SELECT note, price FROM items WHERE id = 1;
        SELECT wage FROM staff; SHOW ERRORS LIMIT 0;
        SELECT count(*) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = database();"""
    options = ["--batch", "--force", "--skip-column-names", "--default-character-set=utf8mb4"]
    done = subprocess.run([*command, *options], input=script, capture_output=True, text=True)
    assert done.stdout == "items\nstaff\nné 🙂\t1.50\n7\n"
    assert "ERROR 1143 (42000)" in done.stderr


def test_on_a_terminal_it_completes_names_and_shows_its_status(command, tmp_path):
    terminal, its_end = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "HOME": str(tmp_path)}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], its_end)
    with subprocess.Popen(command, env=environment, **streams) as client:
        os.close(its_end)

        def answer_to(keys, ending):
            os.write(terminal, keys.encode())
            shown = b""
            while ending.encode() not in shown or not shown.endswith(b"> "):
                shown += os.read(terminal, 65536)
            return shown.decode()

        try:
            assert "5.7.99" in answer_to("", "> ")
            assert "12.00" in answer_to("SELECT items.pri\t FROM items;\n", " sec)")
            assert "Uptime:" in answer_to("status\n", "Threads")
        finally:
            client.kill()
    os.close(terminal)
