"""`nearquery query` on a terminal."""

import fcntl
import os
import re
import select
import subprocess
import termios

import pytest
from server import PROGRAM

PROMPT = "local> "
UP, CTRL_C, CTRL_D = "\x10", "\x03", "\x04"
ENDLESS = "LOOP SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(1, 1000000)); END LOOP;"


class Terminal:
    def __init__(self, home, *arguments):
        self.keyboard, device = os.openpty()
        termios.tcsetwinsize(device, (50, 200))
        self.process = subprocess.Popen(
            [PROGRAM, "query", *arguments],
            **dict.fromkeys(("stdin", "stdout", "stderr"), device),
            cwd=home,
            env={"HOME": str(home), "TERM": "xterm"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(device)
        self.unread = b""

    def until(self, words):
        """The output up to the words."""
        while words.encode() not in self.unread:
            assert select.select([self.keyboard], [], [], 60)[0], self.unread
            self.unread += os.read(self.keyboard, 65536)
        before, _, self.unread = self.unread.partition(words.encode())
        return before.decode().replace("\r", "")

    def press(self, keys):
        os.write(self.keyboard, keys.encode())

    def enter(self, line, prompt=PROMPT):
        self.press(line + "\n")
        return self.until(prompt)


@pytest.fixture
def open_terminal(tmp_path):
    opened = []

    def open_terminal(*arguments):
        opened.append(Terminal(tmp_path, *arguments))
        return opened[-1]

    yield open_terminal
    for terminal in opened:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.keyboard)


@pytest.fixture
def shell(open_terminal):
    terminal = open_terminal()
    terminal.until(PROMPT)
    return terminal


def test_a_statement_ends_at_a_semicolon_outside_strings_and_blocks(shell):
    for line in "BEGIN", "  DECLARE s DEFAULT '''é;", "''';", "  SELECT s AS said; /* ;", "*/":
        assert "Error" not in shell.enter(line, "-> ")
    assert re.search(r"\| é;\\n \|\n.*\n1 row \(\d+ ms\)", shell.enter("END; -- at last"))


def test_statements_share_a_session_that_outlives_errors(shell):
    shell.enter("DECLARE x DEFAULT 20;")
    shell.enter("CREATE TEMP TABLE t AS SELECT 22 AS y;")
    assert "1 | SELECT FROM t;\n    |        ^" in shell.enter("SELECT FROM t;")
    assert "|  42 |" in shell.enter("SELECT x + y AS sum FROM t;")


def test_history_is_private_and_outlives_the_shell(shell, open_terminal, tmp_path):
    shell.enter("SELECT 6 -- times", "-> ")
    shell.enter("* 7 AS answer;")
    shell.press(CTRL_D)
    assert shell.process.wait(60) == 0
    assert (tmp_path / ".local/state/nearquery/history").stat().st_mode & 0o077 == 0
    again = open_terminal()
    again.until(PROMPT)
    assert "|     42 |" in again.enter(UP, "1 row")


def test_commands_describe_and_change_the_format(shell):
    shell.enter("CREATE SCHEMA d; CREATE TABLE d.t (a STRUCT<b DATE>);")
    shell.enter(r"\f csv")
    assert "dataset,location\nd,US\n" in shell.enter(r"\d")
    assert "t,TABLE\n" in shell.enter(r"\d d")
    assert "a.b,DATE,NULLABLE" in shell.enter(r"\d d.t")
    assert "Not found" in shell.enter(r"\d nope")
    assert "list its columns" in shell.enter(r"\?")
    shell.press("\\q\n")
    assert shell.process.wait(60) == 0


def test_ctrl_c_cancels_a_job_and_the_shell_goes_on(shell):
    shell.enter(ENDLESS, "done (Ctrl-C cancels)")
    shell.press(CTRL_C)
    assert "cancelled" in shell.until(PROMPT)
    assert "| 1 |" in shell.enter("SELECT 1 AS n;")


def test_ctrl_c_drops_what_was_typed(shell):
    shell.enter("SELECT nope", "-> ")
    # It comes while the editor is busy with the keys before it.
    shell.press("nor this" * 20)
    shell.until("nor this")
    shell.press(CTRL_C)
    shell.until(PROMPT)
    assert "| 1 |" in shell.enter("SELECT 1 AS n;")


def test_the_terminal_is_left_with_its_own_ctrl_c(shell):
    shell.press(CTRL_D)
    assert shell.process.wait(60) == 0
    settings = termios.tcgetattr(shell.keyboard)
    assert settings[3] & termios.ICANON and settings[6][termios.VINTR] == CTRL_C.encode()


def test_ctrl_c_cancels_the_job_on_a_server(open_terminal, start_server):
    running = start_server()
    terminal = open_terminal("--endpoint", running.url, ENDLESS)
    terminal.until("Ctrl-C cancels")
    terminal.press(CTRL_C)
    assert terminal.process.wait(60) == 130
    assert [job.error_result["reason"] for job in running.client("local").list_jobs()] == ["stopped"]
