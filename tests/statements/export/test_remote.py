"""Exports to STORAGE_EMULATOR_HOST when that server, or ours, fails midway."""

import http.server
import threading

import pytest
from exported import cancel, numbers, refusal, start_query, statement, tree

EXPORT = statement(f"SELECT n FROM {numbers(3)} ORDER BY n", uri="gs://bucket/*", overwrite=True)
SHARDS = {f"{n - 1:012}": f"n\n{n}\n".encode() for n in (1, 2, 3)}


class Relay(http.server.BaseHTTPRequestHandler):
    """Passes calls on to a real server. Its `faults` say what to do to each upload in turn."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        faults = self.server.faults
        fault = faults.pop(0) if faults and self.command == "POST" else None
        if isinstance(fault, int):
            return self.send_error(fault)
        status, _, reply = self.server.behind.send(self.command, self.path, body, dict(self.headers))
        if fault == "stall":
            self.server.stalled.set()
            self.server.released.wait()
        if fault is None:
            self.send_response(status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    do_GET = do_POST = do_PATCH = do_DELETE = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def relay(start_server):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as running:
        running.behind, running.faults = start_server(), []
        running.stalled, running.released = threading.Event(), threading.Event()
        running.bucket = running.behind.gcs_root / "bucket"
        running.bucket.mkdir(parents=True)
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.released.set()
        running.shutdown()


@pytest.fixture
def start_near(start_server, relay, tmp_path):
    (tmp_path / "tmp").mkdir()
    env = {"STORAGE_EMULATOR_HOST": f"127.0.0.1:{relay.server_port}", "TMPDIR": str(tmp_path / "tmp")}
    return lambda: start_server("--export-shard-bytes", 4, env=env)


@pytest.fixture
def is_as_before(relay, tmp_path):
    path = "/upload/storage/v1/b/bucket/o?uploadType=media&name=000000000000"
    relay.behind.send("POST", path, b"old\n", {"Content-Type": "text/csv"})

    def check():
        kind = relay.behind.call("GET", "/storage/v1/b/bucket/o/000000000000")["contentType"]
        left = list((tmp_path / "tmp").glob(".nearquery-*"))
        return (tree(relay.bucket), kind, left) == ({"000000000000": b"old\n"}, "text/csv", [])

    return check


@pytest.mark.parametrize("faults", [[503, None, 429, 500], ["lose the reply"]])
def test_a_passing_fault_is_tried_again(relay, start_near, faults):
    relay.faults += faults
    start_near().query(EXPORT.replace("true", "false"))
    assert tree(relay.bucket) == SHARDS and not relay.faults


def test_a_failure_brings_back_what_was_replaced(relay, start_near, is_as_before):
    relay.faults += [None, None, 403]
    assert "HTTP 403" in refusal(start_near().query, EXPORT).message
    assert is_as_before()


def test_a_cancel_ends_a_stalled_upload(relay, start_near, is_as_before):
    relay.faults += [None, "stall"]
    near = start_near()
    job = start_query(near, EXPORT)
    assert relay.stalled.wait(60)
    assert cancel(near, job)["reason"] == "stopped"
    assert is_as_before()


def test_the_next_start_takes_back_a_killed_export(relay, start_near, is_as_before):
    relay.faults += [None, "stall"]
    near = start_near()
    start_query(near, EXPORT)
    assert relay.stalled.wait(60)
    near.process.kill()
    near.process.wait()
    assert not is_as_before()
    start_near()
    assert is_as_before()


def test_a_missing_bucket_is_no_empty_table(relay, start_near):
    for server in start_near(), relay.behind:
        table = (
            "CREATE OR REPLACE EXTERNAL TABLE d.t (n INT64) OPTIONS (format = 'CSV', uris = ['gs://{}/*'])"
        )
        server.query("CREATE SCHEMA d; " + table.format("bucket"))
        assert server.rows("SELECT * FROM d.t") == []
        server.query(table.format("bukket"))
        assert refusal(server.query, "SELECT * FROM d.t").reason == "notFound"
