"""Starting and stopping, and what a server leaves on its machine."""

import contextlib
import shutil
import socket
import stat
import subprocess

import psutil
import pytest
from exported import start_query, thousands, wait_until
from server import PROGRAM, PROJECT

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


def connect(server, sent):
    connection = socket.create_connection(("127.0.0.1", server.port))
    connection.sendall(sent)
    return connection


def test_no_client_keeps_the_server_from_stopping_in_good_order(start_server, tmp_path):
    server = start_server("--data-dir", tmp_path / "data")
    server.query("CREATE SCHEMA d")
    (tmp_path / "data/gcs/b").mkdir(parents=True)
    (tmp_path / "data/gcs/b/large").write_bytes(bytes(30_000_000))
    post = f"POST /bigquery/v2/projects/{PROJECT}/queries HTTP/1.1\r\nHost: localhost\r\n".encode()
    unread = b"GET /storage/v1/b/b/o/large?alt=media HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with contextlib.ExitStack() as held:
        for sent in b"", HEALTH, post, post + b"Content-Length: 100\r\n\r\n{", unread:
            last = held.enter_context(connect(server, sent))
        assert last.recv(12) == b"HTTP/1.1 200"
        assert server.stop() == 0
    assert not (tmp_path / "data/tables.duckdb.wal").exists(), "it was cut short before its checkpoint"


def test_idle_connections_sleep(start_server):
    server = start_server()
    process = psutil.Process(server.pid)
    before = {thread.id for thread in process.threads()}
    with contextlib.ExitStack() as held:
        for _ in range(20):
            held.enter_context(connect(server, HEALTH)).recv(4096)
        serving = [psutil.Process(thread.id) for thread in process.threads() if thread.id not in before]

        def wakings():
            return sum(thread.num_ctx_switches().voluntary for thread in serving)

        start = wakings()
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(0.5)
        assert len(serving) >= 20 and wakings() - start <= 2 * len(serving)


def test_spilled_rows_are_private_and_gone_after_a_kill(start_server, tmp_path):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    server = start_server("--memory-limit", "64MB", env={"TMPDIR": str(temporary)})
    start_query(server, f"SELECT GENERATE_UUID() AS id FROM {thousands(100_000)} ORDER BY id")
    wait_until(lambda: list(temporary.glob("*/*")))
    [folder] = temporary.iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    server.process.kill()
    wait_until(lambda: not folder.exists())


def test_the_next_start_removes_what_a_kill_of_every_process_left(start_server, tmp_path):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    first = start_server(env={"TMPDIR": str(temporary)})
    [sweeper] = [
        process
        for process in psutil.process_iter(["name", "environ"])
        if process.info["name"] == "nq-sweeper"
        and (process.info["environ"] or {}).get("TMPDIR") == str(temporary)
    ]
    start_server(env={"TMPDIR": str(temporary)})
    before = set(temporary.iterdir())
    sweeper.kill()
    first.process.kill()
    first.process.wait()
    start_server(env={"TMPDIR": str(temporary)})
    assert len(before) == 2 and len(before & set(temporary.iterdir())) == 1


def test_missing_time_zones_stop_the_start(tmp_path):
    alone = shutil.copy(PROGRAM, tmp_path)
    result = subprocess.run(
        [alone, "query", "SELECT 1"], cwd=tmp_path, env={}, capture_output=True, text=True
    )
    assert result.returncode == 1 and "time-zone files are missing" in result.stderr


def test_the_hosts_time_zone_does_not_reach_javascript(start_server):
    server = start_server(env={"TZ": "Asia/Tokyo", "TZDIR": "/nowhere"})
    sql = """CREATE TEMP FUNCTION f() RETURNS FLOAT64 LANGUAGE js AS 'return new Date(0).getHours()';
        SELECT f() = 0, STRING(TIMESTAMP_SECONDS(0), 'Asia/Tokyo')"""
    assert server.rows(sql) == [["true", "1970-01-01 09:00:00+09"]]


def test_a_refused_call_is_logged(start_server):
    server = start_server("--token", "sesame")
    server.send("GET", "datasets/nope?key=secret", headers={"Authorization": "Bearer sesame"})
    server.send("GET", "datasets")
    assert f"Refused GET /bigquery/v2/projects/{PROJECT}/datasets/nope with 404: Not found" in server.log
    assert "datasets with 401" in server.log and "secret" not in server.log
