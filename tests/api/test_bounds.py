"""What a bound has dropped is reported as expired, and a repeated request never runs twice or not at all."""

import pytest
from exported import numbers, refusal, statement
from server import Session

HISTORY = 2000


def insert(server, job_id, sql):
    query = {"query": sql, "useLegacySql": False}
    body = {"jobReference": {"jobId": job_id}, "configuration": {"query": query}}
    return server.wait(server.call("POST", "jobs", body))


@pytest.fixture
def restore(server, dataset):
    def run():
        names = {"sourceTable": "t@0", "destinationTable": "back"}
        tables = {key: {"datasetId": dataset, "tableId": name} for key, name in names.items()}
        error = server.job({"copy": tables})["status"].get("errorResult")
        return error["message"] if error else int(server.rows("SELECT COUNT(*) FROM back", dataset)[0][0])

    return run


@pytest.mark.parametrize(
    ("rows", "change"),
    [
        (100_001, "DELETE t WHERE TRUE"),
        (3, "DELETE t WHERE TRUE; ALTER TABLE t ADD COLUMN s STRING"),
        (3, "TRUNCATE TABLE t"),
        (3, "CREATE OR REPLACE TABLE t (s STRING)"),
        (3, "DROP TABLE t"),
        (3, "DROP TABLE t; CREATE TABLE t (s STRING)"),
    ],
)
def test_the_oldest_version(server, dataset, restore, rows, change):
    server.query(f"CREATE TABLE t AS SELECT n FROM {numbers(rows)}; {change}", dataset)
    assert restore() == rows


def test_an_oldest_version_that_was_pushed_out_has_expired(server, dataset, restore):
    churn = "CREATE OR REPLACE TABLE other (n INT64);" * 102
    server.query(f"CREATE TABLE t AS SELECT 1 AS n; CREATE OR REPLACE TABLE t (n INT64); {churn}", dataset)
    assert "expired" in restore()


def test_the_oldest_version_outlives_a_rewrite_and_a_restart(run):
    def query(sql):
        return run("query", "--data-dir=data", "--dataset=d", sql)

    query("CREATE TABLE t AS SELECT 1 AS n; DELETE t WHERE TRUE; ALTER TABLE t ADD COLUMN s STRING")
    assert "was 1" in query("SELECT FORMAT('was %d', n) FROM `d.t@0`").stdout


def test_a_long_script_pushes_out_only_statements(start_server, tmp_path):
    server = start_server("--data-dir", tmp_path / "data")
    insert(server, "mine", "SELECT 7")
    insert(server, "long", "SELECT 1;" * (2 * HISTORY + 100))
    assert server.call("GET", "queries/mine")["rows"] == [{"f": [{"v": "7"}]}]
    page = server.call("GET", f"jobs?parentJobId=long&maxResults={3 * HISTORY}")
    assert len(page["jobs"]) == HISTORY
    later = f"jobs?parentJobId=long&pageToken={page['nextPageToken']}"
    assert "expired" in refusal(server.call, "GET", later).message
    first = page["jobs"][0]["jobReference"]["jobId"].rpartition("_")[0] + "_0"
    assert "expired" in refusal(server.call, "GET", f"jobs/{first}").message
    server.stop()
    server = start_server("--data-dir", tmp_path / "data")
    assert server.call("GET", "jobs/mine")["status"] == {"state": "DONE"}
    assert "expired" in refusal(server.call, "GET", "queries/mine").message


def test_the_id_of_an_expired_job_stays_taken(start_server, tmp_path):
    server = start_server("--data-dir", tmp_path / "data")
    server.query("CREATE SCHEMA d; CREATE TABLE d.t (n INT64)")
    insert(server, "once", "INSERT d.t VALUES (1)")
    server.query("INSERT d.t VALUES (2)", requestId="once")
    for _ in range(2 * HISTORY + 1):
        server.query("SELECT 1")
    for _ in range(2):
        assert refusal(insert, server, "once", "INSERT d.t VALUES (1)").status == 409
        assert "expired" in refusal(server.call, "GET", "jobs/once").message
        assert "expired" in refusal(server.query, "INSERT d.t VALUES (2)", requestId="once").message
        assert server.rows("SELECT COUNT(*) FROM d.t") == [["2"]]
        server.stop()
        server = start_server("--data-dir", tmp_path / "data")
    server.send("POST", "/nearquery/v1/reset")
    assert insert(server, "once", "SELECT 1")["status"] == {"state": "DONE"}


def test_a_request_repeats_another_only_in_all_that_matters(server, dataset):
    def add(n, headers=None, **options):
        value = {"name": "n", "parameterType": {"type": "INT64"}, "parameterValue": {"value": n}}
        server.query(
            "INSERT t VALUES (@n)", dataset, headers, requestId="r", queryParameters=[value], **options
        )

    server.query("CREATE TABLE t (n INT64)", dataset)
    add("1")
    add("1", timeoutMs=99_000, maxResults=5)
    add("2")
    add("2", {"X-Emulator-Caller": "user:ada@example.com"})
    add("2", connectionProperties=[{"key": "time_zone", "value": "Asia/Tokyo"}])
    assert server.rows("SELECT n FROM t ORDER BY n", dataset) == [["1"], ["2"], ["2"], ["2"]]


def test_no_export_runs_in_a_transaction(server, dataset):
    export = statement(uri=f"gs://{dataset}/*")
    assert "transaction" in refusal(server.query, f"BEGIN TRANSACTION; {export}; COMMIT TRANSACTION").message
    assert not (server.gcs_root / dataset).exists()


def test_no_query_in_a_transaction_has_a_destination(server, dataset):
    session = Session(server, dataset)
    session.rows("BEGIN TRANSACTION")
    query = {
        "query": "SELECT 1 AS n",
        "useLegacySql": False,
        "destinationTable": {"datasetId": dataset, "tableId": "t"},
        "connectionProperties": [{"key": "session_id", "value": session.id}],
    }
    assert "transaction" in server.job({"query": query})["status"]["errorResult"]["message"]


def test_a_session_that_was_pushed_out_has_expired(start_server):
    server = start_server()
    first, *_ = (Session(server, None) for _ in range(1001))
    assert "has expired" in refusal(first.rows, "SELECT 1").message
