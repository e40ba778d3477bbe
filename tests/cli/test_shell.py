"""The interactive shell, typed at through a terminal, and the demo that leads to it."""

import os
import re
import select
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tools.places import ROOT, TARN

UP, LEFT, BACKSPACE, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x7f", "\x03", "\x04"


class Terminal:
    def __init__(self, process, descriptor, eventually):
        self.process = process
        self.descriptor = descriptor
        self.eventually = eventually
        self.unread = b""

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def expect(self, pattern):
        """Reads up to the end of a match, and returns all that it read."""
        while not (match := re.search(pattern.encode(), self.unread)):
            assert select.select([self.descriptor], [], [], 60)[0], (pattern, self.unread)
            self.unread += os.read(self.descriptor, 65536)
        seen, self.unread = self.unread[: match.end()], self.unread[match.end() :]
        return seen.decode()

    def answer(self, prompt, keys):
        """Types at the prompt, once the editor has taken over the terminal and waits for a key."""
        self.expect(prompt)
        self.wait_for_editor()
        self.type(keys)

    def wait_for_editor(self):
        status = Path(f"/proc/{self.process.pid}/status")
        self.eventually(lambda: not termios.tcgetattr(self.descriptor)[3] & termios.ICANON)
        self.eventually(lambda: "(sleeping)" in status.read_text())


@pytest.fixture
def terminal(tmp_path, eventually):
    @contextmanager
    def start(*command):
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (40, 200))
        environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "HOME": str(tmp_path)}
        # setsid makes the terminal the program's own, so that Ctrl-C reaches it.
        with subprocess.Popen(
            ["setsid", "--ctty", *command],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=tmp_path,
            env=environment,
        ) as process:
            try:
                yield Terminal(process, ours, eventually)
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)

    return start


def test_a_statement_over_several_lines_is_one_entry_that_can_be_edited(terminal):
    with terminal(TARN, "sql") as shell:
        shell.answer("tarn> ", "SELECT 'é;' AS t,\n")
        shell.answer("   -> ", "40 + 2;\n")
        shell.expect(r"\| é; \| +42 \|\r\n\S+\r\n1 row \(\d+\.\d{3} s\)")
        shell.answer("tarn> ", f"{UP}{LEFT}{BACKSPACE}5\n")
        shell.expect(r"\| é; \| +45 \|")
        shell.answer("tarn> ", CTRL_D)
        assert shell.process.wait(60) == 0


def test_it_carries_on_after_an_error_and_shows_the_database(terminal, create_lake):
    with terminal(TARN, "sql") as shell:
        shell.answer("tarn> ", "SELECT nothing;\n")
        shell.expect("ERROR 1054")
        shell.answer("tarn> ", f"{create_lake}; USE lake.shop;\n")
        shell.answer("lake.shop> ", "quit\n")
        assert shell.process.wait(60) == 0


def test_ctrl_c_cancels_a_query_or_what_was_typed(
    terminal, endless_query, eventually, is_computing
):
    with terminal(TARN, "sql") as shell:
        shell.answer("tarn> ", f"{endless_query};\n")
        eventually(lambda: is_computing(shell.process))
        shell.type(CTRL_C)
        shell.expect("Query execution was interrupted")
        shell.answer("tarn> ", "SELECT 'never closed\n")
        shell.answer("-> ", CTRL_C)
        shell.answer("tarn> ", "SELECT 6 * 7;\n")
        shell.expect(r" 42 \|")


def test_lines_pasted_ahead_of_a_query_are_kept(terminal):
    with terminal(TARN, "sql") as shell:
        shell.answer("tarn> ", "SELECT 100 + 1;\nSELECT\n\t200 + 2;\n")
        shell.expect(r" 101 \|")
        shell.expect(r" 202 \|")


def test_history_is_kept_only_in_a_data_directory(terminal, tmp_path):
    for flags in ([], ["--data-dir=state"]):
        assert list(tmp_path.iterdir()) == []
        with terminal(TARN, "sql", *flags) as shell:
            shell.answer("tarn> ", "SELECT\n")
            shell.answer("-> ", "6 * 7;\n")
            shell.answer("tarn> ", "exit;\n")
            assert shell.process.wait(60) == 0
    with terminal(TARN, "sql", "--data-dir=state") as shell:
        shell.answer("tarn> ", f"{UP}\n")
        shell.expect(r" 42 \|")


def test_a_secret_can_be_recalled_but_is_not_saved(terminal, tmp_path):
    with terminal(TARN, "sql", "--data-dir=state") as shell:
        shell.answer("tarn> ", "CREATE USER clerk IDENTIFIED BY 'hunter2';\n")
        shell.answer("tarn> ", f"{UP}\n")
        shell.expect("already")
        shell.answer("tarn> ", "SELECT 42;\n")
        shell.expect(r" 42 \|")
    saved = (tmp_path / "state" / "history").read_text()
    assert ("42" in saved, "hunter2" in saved) == (True, False)


def test_the_demo_runs_and_ends_in_the_shell(terminal, tmp_path):
    with terminal(ROOT / "tools" / "demo.sh", TARN, tmp_path / "demo") as shell:
        shown = shell.expect("Try: ")
        assert re.search(r"5000000 \| 2024-01-01 \| 2025-12-30", shown)
        assert "ERROR" not in shown
        shell.answer("tarn> ", "SELECT count(*) FROM lake.shop.products;\n")
        shell.expect(r" 2000 \|")


@pytest.mark.parametrize(
    ("keys", "completed"),
    [
        ("sele", "select"),
        ("SELECT 1 INTERS", "SELECT 1 INTERSECT"),
        ("SELECT unix_times", "SELECT unix_timestamp"),
        ("USE la", "USE lake"),
        ("SELECT * FROM lake.h", "SELECT * FROM lake.hr"),
        ("SELECT * FROM ord", "SELECT * FROM orders"),
        ("SELECT * FROM hr.", "SELECT * FROM hr.staff"),
        (
            "SELECT * FROM orders o, items i WHERE o.",
            "SELECT * FROM orders o, items i WHERE o.item",
        ),
        ("SELECT * FROM odd WHERE TWO", "SELECT * FROM odd WHERE `two words`"),
    ],
)
def test_tab_completes(terminal, create_lake, warehouse, tmp_path, keys, completed):
    (warehouse / "shop/odd").mkdir()
    pq.write_table(pa.table({"two words": [1]}), warehouse / "shop/odd/data.parquet")
    with terminal(TARN, "sql", "--data-dir=state") as shell:
        shell.answer("tarn> ", f"{create_lake}; USE lake.shop;\n")
        shell.answer("lake.shop> ", f"{keys}\t")
        # Keys that came before the Tab had been answered would make it a pasted one.
        shell.expect(re.escape(keys) + ".")
        shell.type(";\n")
        shell.expect(r"\r\n(.|\n)*lake\S*> ")
    entry = (tmp_path / "state/history").read_text().splitlines()[-1]
    assert entry.replace(r"\040", " ") == f"{completed};"


def test_tab_lists_the_choices_and_looks_at_other_lines_and_ahead(terminal, create_lake):
    with terminal(TARN, "sql") as shell:
        shell.answer("tarn> ", f"{create_lake}; USE lake.shop;\n")
        shell.answer("lake.shop> ", f"SELECT i. FROM items i{LEFT * 13}\t")
        shell.expect(r"\r\nid +name +\r\n")
        shell.answer("lake.shop> ", CTRL_C)
        shell.answer(r"\r\nlake.shop> ", "SELECT count(*) FROM items\n")
        shell.answer("-> ", "WHERE items.na\t")
        shell.expect("items.na.")
        shell.type(" = 'ink';\n")
        shell.expect(r" 1 \|")


def test_a_pasted_tab_stays_a_tab(terminal):
    with terminal(TARN, "sql") as shell:
        shell.answer("tarn> ", "SELECT 7 AS sele\t, hex('a\tb');\n")
        shell.expect(r"\| sele \|(.|\n)* 610962 ")


def test_a_long_query_shows_how_far_it_has_come(terminal, tmp_path):
    # Each of the forty files takes 50 ms.
    for number in range(40):
        pq.write_table(pa.table({"pause": [0.05]}), tmp_path / f"{number}.parquet")
    sql = "SELECT count(sleep(pause)) AS files FROM '*.parquet'"
    with terminal(TARN, "sql", "--threads=1", "-e", sql) as shell:
        shown = shell.expect(r" 40 \|")
    reports = re.findall(r"\[(#*)\.*\] +(\d+)% of .*? (\d+) rows read", shown)
    assert len({percent for _, percent, _ in reports}) > 1
    for cells, percent, rows in reports:
        assert 0 <= int(rows) * 2.5 - int(percent) < 5
        assert len(cells) == int(percent) * 24 // 100
    assert "\r\x1b[K+---" in shown


def test_no_progress_is_shown_without_a_terminal(tarn):
    done = tarn("sql", "--format=csv", "-e", "SELECT sleep(0.7) IS NULL AS x")
    assert (done.stdout, done.stderr) == ("x\n0\n", "")
