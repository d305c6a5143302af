"""What --data-dir keeps, and which folders it refuses."""

import resource
import time

import duckdb
import pytest
from server import PROJECT, ApiError

ENDLESS = "LOOP SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(1, 1000000)) n WHERE MOD(n, 7) = 0; END LOOP"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def start(start_server, folder):
    return lambda: start_server("--data-dir", folder)


def kill(server):
    server.process.kill()
    server.process.wait()


def submit(server, job_id, sql):
    body = {
        "jobReference": {"jobId": job_id},
        "configuration": {"query": {"query": sql, "useLegacySql": False}},
    }
    return server.call("POST", "jobs", body)


def read_stored(folder, sql):
    """Without Nearquery."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as engine:
        engine.execute(f"ATTACH '{folder / 'tables.duckdb'}' AS d (READ_ONLY)")
        return engine.execute(sql).fetchall()


def stored_rows(folder):
    """The number of rows in each of the engine's tables."""
    tables = read_stored(folder, "SELECT table_name FROM duckdb_tables() WHERE table_name <> 'entries'")
    return sorted(read_stored(folder, f"SELECT count(*) FROM d.{name}")[0][0] for (name,) in tables)


@pytest.mark.parametrize(
    ("version", "complaint"), [("3", "has format version 3"), ("?", "FORMAT is damaged")]
)
def test_an_unknown_format_is_refused_and_left_alone(start, folder, version, complaint):
    folder.mkdir()
    (folder / "FORMAT").write_text(version)
    with pytest.raises(RuntimeError, match=complaint):
        start()
    assert [file.name for file in folder.iterdir()] == ["FORMAT"]


def test_a_second_server_is_refused(start):
    first = start()
    with pytest.raises(RuntimeError, match="in use by another Nearquery"):
        start()
    assert first.rows("SELECT 1") == [["1"]]


def test_jobs_outlive_a_kill_and_a_running_one_is_failed(start):
    server = start()
    server.wait(submit(server, "script", "CREATE SCHEMA d; CREATE TABLE d.t AS SELECT 1 AS n"))
    server.wait(submit(server, "failed", "SELECT 1 / 0"))
    server.wait(submit(server, "deleted", "SELECT 1"))
    server.call("DELETE", "jobs/deleted/delete")
    listings = ["jobs?projection=full&stateFilter=done", "jobs?projection=full&parentJobId=script"]
    before = [server.call("GET", path)["jobs"] for path in listings]
    submit(server, "running", ENDLESS)
    kill(server)

    server = start()
    (interrupted, *finished), children = (server.call("GET", path)["jobs"] for path in listings)
    assert [finished, children] == before
    assert [len(jobs) for jobs in before] == [2, 2]
    assert (interrupted["jobReference"]["jobId"], interrupted["errorResult"]["reason"]) == (
        "running",
        "stopped",
    )
    with pytest.raises(ApiError, match="409 duplicate"):
        submit(server, "failed", "SELECT 1")


def test_the_history_on_disk_is_bounded(start, folder):
    server = start()
    server.wait(
        submit(
            server,
            "long",
            "FOR r IN (FROM UNNEST(GENERATE_ARRAY(1, 4500))) DO ASSERT TRUE; END FOR",
        )
    )
    kill(server)
    assert sum(len(file.read_bytes().split(b"\n")) for file in folder.glob("*jobs*.jsonl")) < 4010
    server = start()
    assert server.call("GET", "jobs/long")["statistics"]["numChildJobs"] == "4501"
    assert len(server.call("GET", "jobs?parentJobId=long&maxResults=5000")["jobs"]) == 2000


def test_a_stop_cancels_running_jobs(start):
    server = start()
    submit(server, "running", ENDLESS)
    assert server.stop() == 0
    assert "the server is stopping" in start().call("GET", "jobs/running")["status"]["errorResult"]["message"]


def test_rows_that_nobody_can_read_are_removed_at_the_start(start, folder):
    server = start()
    server.query(
        """CREATE SCHEMA d;
        CREATE TABLE d.kept AS SELECT 1 AS n;
        CREATE TABLE d.dropped AS SELECT n FROM UNNEST([1, 2]) n;
        DROP TABLE d.dropped;
        CREATE TABLE d.expired AS SELECT n FROM UNNEST([1, 2, 3]) n;
        ALTER TABLE d.expired SET OPTIONS (expiration_timestamp = '2020-01-01');
        BEGIN TRANSACTION;
        INSERT d.kept SELECT n FROM UNNEST(GENERATE_ARRAY(1, 150000)) n;
        ROLLBACK"""
    )
    server.query("CREATE TEMP TABLE t AS SELECT n FROM UNNEST([1, 2, 3, 4]) n", createSession=True)
    kill(server)
    # Time travel keeps the dropped and the expired table. A clean stop does not wait for the rest to go.
    deadline = time.monotonic() + 60
    while start().stop() == 0 and stored_rows(folder) != [1, 2, 3] and time.monotonic() < deadline:
        pass
    assert stored_rows(folder) == [1, 2, 3]


def test_the_last_change_to_an_entry_holds_and_earlier_ones_are_removed(start, folder):
    for turn in range(3):
        server = start()
        server.query(
            f"""CREATE SCHEMA IF NOT EXISTS d;
            CREATE OR REPLACE VIEW d.changed AS SELECT -1 AS n; CREATE OR REPLACE VIEW d.changed AS SELECT {turn} AS n;
            CREATE VIEW d.dropped AS SELECT 1 AS n; DROP VIEW d.dropped"""
        )
        kill(server)
    server = start()
    assert server.rows("SELECT table_name, n FROM d.INFORMATION_SCHEMA.TABLES, d.changed") == [
        ["changed", "2"]
    ]
    server.stop()
    keys = read_stored(
        folder,
        "SELECT key FROM d.entries WHERE key LIKE 'tables/%' AND serial < (SELECT max(serial) FROM d.entries)",
    )
    assert keys == [(f"tables/{PROJECT}/d/changed",)]


def limit_file_size(server, size):
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.parametrize("room", [0, 1 << 20, 20 << 20])
def test_a_full_disk_fails_the_job_and_harms_nothing(start, folder, room):
    server = start()
    server.query("CREATE SCHEMA d; CREATE TABLE d.t AS SELECT 0 AS batch, 'first' AS pad")
    limit_file_size(server, room)
    written = 1
    with pytest.raises(ApiError, match=r"400 resourcesExceeded.*disk is full"):
        for batch in range(1, 100):
            server.query(f"INSERT d.t SELECT {batch}, GENERATE_UUID() FROM UNNEST(GENERATE_ARRAY(1, 50000))")
            written += 50_000
    assert ("A checkpoint failed" in server.log) == (room > 16 << 20)
    assert server.rows("SELECT COUNT(*) FROM d.t") == [[str(written)]]
    server.wait(submit(server, "while_full", "SELECT 1"))

    limit_file_size(server, resource.RLIM_INFINITY)
    server.query("INSERT d.t VALUES (-1, 'last')")
    kill(server)
    server = start()
    assert server.rows("SELECT COUNT(*), COUNT(DISTINCT pad) FROM d.t") == [[str(written + 1)] * 2]
    assert server.call("GET", "jobs/while_full")["status"] == {"state": "DONE"}
