"""A data folder that has been harmed is named, and never passes for an empty one."""

import pytest
from exported import numbers, refusal
from server import PROJECT


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def filled(start_server, folder):
    server = start_server("--data-dir", folder)
    server.query("CREATE SCHEMA d; CREATE TABLE d.t AS SELECT 1 AS n; INSERT d.t VALUES (2)")
    return server


@pytest.fixture
def count(run):
    return lambda: run(
        "query", "--data-dir=data", f"--project={PROJECT}", "--format=csv", "SELECT COUNT(*) AS n FROM d.t"
    )


def cut(file, keep):
    file.write_bytes(file.read_bytes()[:keep])


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda file: file.unlink(), "tables.duckdb, is missing"),
        (lambda file: cut(file, 0), "is damaged"),
        (lambda file: cut(file, 5000), "is damaged"),
        (lambda file: cut(file, 20_000), "is damaged"),
        (lambda file: file.write_text("not a database" * 9999), "is damaged"),
    ],
)
def test_a_harmed_database_stops_every_start(filled, folder, count, harm, words):
    filled.stop()
    harm(folder / "tables.duckdb")
    for result in count(), count():
        assert result.returncode == 1 and words in result.stderr and " Error:" not in result.stderr


@pytest.mark.parametrize("keep", [None, 0, 100, -1])
def test_a_cut_log_stops_every_start(filled, folder, count, keep):
    filled.process.kill()
    filled.process.wait()
    log = folder / "tables.duckdb.wal"
    whole = log.read_bytes()
    log.unlink() if keep is None else cut(log, keep)
    for result in count(), count():
        assert result.returncode == 1 and "tables.duckdb.wal" in result.stderr
    log.write_bytes(whole)
    assert count().stdout == "n\n2\n"


def test_what_is_left_can_be_had(filled, folder, count):
    filled.process.kill()
    filled.process.wait()
    cut(folder / "tables.duckdb.wal", -1)
    assert "delete data/COMMITTED" in count().stderr
    (folder / "COMMITTED").unlink()
    assert count().stdout == "n\n1\n"


def test_a_last_change_that_removes_is_no_loss(filled, run):
    filled.query("DROP SCHEMA d CASCADE")
    filled.stop()
    assert [run("query", "--data-dir=data", "SELECT 1").returncode for _ in range(3)] == [0, 0, 0]


def test_a_damaged_block_fails_the_query_that_reads_it(filled, folder, start_server):
    filled.query(f"CREATE TABLE d.big AS SELECT GENERATE_UUID() AS id FROM {numbers(200_000)}")
    filled.stop()
    data = bytearray((folder / "tables.duckdb").read_bytes())
    data[len(data) // 2] ^= 0x55
    (folder / "tables.duckdb").write_bytes(data)
    server = start_server("--data-dir", folder)
    error = refusal(server.query, "SELECT MAX(id) FROM d.big")
    assert error.status == 400 and "is damaged" in error.message
    assert server.rows("SELECT COUNT(*) FROM d.t") == [["2"]]


@pytest.mark.parametrize(("name", "keep"), [("jobs.jsonl", 30), ("COMMITTED", 0)])
def test_damage_to_the_lesser_files_is_named(filled, folder, count, name, keep):
    filled.stop()
    cut(folder / name, keep)
    result = count()
    assert result.stdout == "n\n2\n" and f"data/{name} is " in result.stderr
