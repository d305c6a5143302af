"""What is left when the disk fills or the server dies."""

import resource
import time

import pytest
from exported import Bucket, numbers, refusal, start_query, statement, thousands, tree
from server import PROJECT

UUIDS = f"SELECT GENERATE_UUID() AS id FROM {thousands(20)}"


@pytest.fixture
def cramped(start_server):
    """A server for which the disk is full once a file has 100 kB."""
    server = start_server()
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
    return server


def test_a_full_disk_fails_an_export_and_keeps_the_old_files(cramped):
    bucket = Bucket(cramped)
    bucket.export()
    cramped.query(f"CREATE SCHEMA d; CREATE TABLE d.t AS {UUIDS}")
    before = tree(cramped.gcs_root)
    for kind in "CSV", "JSON", "AVRO", "PARQUET":
        message = refusal(bucket.export, UUIDS, format=kind, overwrite=True).message
        assert "Cannot write 'gs://bucket/part-000000000000'" in message
    assert "Cannot write" in bucket.extract("d", ["new/out"])["status"]["errorResult"]["message"]
    assert tree(cramped.gcs_root) == before
    assert bucket.text("SELECT 2 AS n") == "n\n2\n"


def test_a_full_disk_refuses_an_upload(cramped):
    cramped.call("POST", "/storage/v1/b", {"name": "bucket"})
    for path in "/upload/storage/v1/b/bucket/o?name=x&", f"/upload/bigquery/v2/projects/{PROJECT}/jobs?":
        status, _, reply = cramped.send("POST", path + "uploadType=media", b"1\n" * 100_000)
        assert status == 400 and b"Cannot write" in reply
    assert tree(cramped.gcs_root) == {"bucket": None}


def test_the_next_start_removes_the_files_of_a_killed_export(start_server, tmp_path):
    root = tmp_path / "gcs"
    (root / "bucket").mkdir(parents=True)
    (root / "bucket/old").write_text("kept")
    doomed = start_server("--gcs-root", root)
    slow = f"SELECT 1 AS n FROM {thousands(1000)} WHERE (SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(RAND(), 9999))) = 0"
    query = {"query": statement(slow, uri="gs://bucket/*"), "useLegacySql": False}
    doomed.call("POST", "jobs", {"configuration": {"query": query}})
    deadline = time.monotonic() + 60
    while not (hidden := list(root.glob("bucket/.nearquery-*"))):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    start_server("--gcs-root", root)
    assert hidden[0].exists(), "its owner is alive"
    doomed.process.kill()
    doomed.process.wait()
    start_server("--gcs-root", root)
    assert tree(root) == {"bucket": None, "bucket/old": b"kept"}


@pytest.mark.parametrize("local", [False, True])
def test_an_export_that_is_killed_while_it_renames_is_taken_back(start_server, tmp_path, local):
    root = tmp_path / "files"
    root.mkdir()
    flags = ["--allow-path" if local else "--gcs-root", root, "--export-shard-bytes", 1]
    uri = f"{root}/bucket/*" if local else "gs://bucket/*"
    doomed = start_server(*flags)
    doomed.query(statement(f"SELECT -n FROM {numbers(2000)}", uri=uri, header=False))
    before, first = tree(root), root / "bucket/000000000000"
    query = statement(f"SELECT n FROM {numbers(4000)}", uri=uri, header=False, overwrite=True)
    start_query(doomed, query)
    while first.read_text() != "1\n":
        assert doomed.process.poll() is None
    doomed.process.kill()
    doomed.process.wait()
    cut_short = not (root / "bucket/000000003999").exists()
    assert all(file.stat().st_mode & 0o077 == 0 for file in root.rglob(".nearquery-*.3999"))
    start_server(*flags)
    whole = {"bucket": None} | {f"bucket/{n:012}": f"{n + 1}\n".encode() for n in range(4000)}
    assert tree(root) in ([before] if cut_short else [before, whole])


def test_any_shard_of_an_earlier_export_needs_overwrite(server, bucket):
    bucket.folder.mkdir(parents=True)
    (bucket.folder / "part-000000000007").write_text("old")
    for uri in f"{bucket.uri}/part-*", f"{bucket.folder}/part-*":
        assert "part-000000000007' already exists" in refusal(server.query, statement(uri=uri)).message
    assert tree(bucket.folder) == {"part-000000000007": b"old"}


def test_a_server_does_not_reach_the_temporary_folder(start_server, run, tmp_path):
    env = {"TMPDIR": str(tmp_path)}
    (tmp_path / "secret.csv").write_text("n\n1\n")
    export = statement(uri=f"{tmp_path}/secret.csv", overwrite=True)
    load = (
        f"CREATE SCHEMA d; LOAD DATA INTO d.t FROM FILES (format = 'CSV', uris = ['{tmp_path}/secret.csv'])"
    )
    server = start_server(env=env)
    for sql in export, load:
        assert "--allow-path" in refusal(server.query, sql).message
        assert run("query", sql, env=env).returncode == 0
