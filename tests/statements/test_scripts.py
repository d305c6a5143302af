"""Scripts, sessions and transactions, as clients see them."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.cloud import bigquery
from server import ApiError, Session


def test_each_statement_is_a_child_job(client, dataset):
    job = client.query(
        f"DECLARE n INT64;\nCREATE TABLE {dataset}.t (n INT64);\nINSERT {dataset}.t VALUES (1), (2);\n"
        f"SET n = (SELECT MAX(n) FROM {dataset}.t);\nSELECT n"
    )
    assert [row.n for row in job.result()] == [2]
    assert (job.statement_type, job.num_child_jobs) == ("SCRIPT", 4)
    children = list(client.list_jobs(parent_job=job))[::-1]
    assert [
        (
            child.statement_type,
            child.script_statistics.evaluation_kind,
            child.script_statistics.stack_frames[0].start_line,
        )
        for child in children
    ] == [
        ("CREATE_TABLE", "STATEMENT", 2),
        ("INSERT", "STATEMENT", 3),
        ("SELECT", "EXPRESSION", 4),
        ("SELECT", "STATEMENT", 5),
    ]
    assert children[1].num_dml_affected_rows == 2


def test_export_in_a_loop_computes_its_uri(server, dataset):
    server.query(
        f"""CREATE TEMP TABLE t AS SELECT n, MOD(n, 2) AS part FROM UNNEST([1, 2, 3]) n;
        FOR r IN (SELECT DISTINCT part FROM t) DO
          EXPORT DATA OPTIONS (uri = FORMAT('gs://{dataset}/%d-*.csv', r.part), format = 'CSV', header = FALSE)
          AS SELECT n FROM t WHERE part = r.part ORDER BY n;
        END FOR"""
    )
    files = {file.name: file.read_text() for file in (server.gcs_root / dataset).iterdir()}
    assert files == {"0-000000000000.csv": "2\n", "1-000000000000.csv": "1\n3\n"}


def test_a_dry_run_changes_nothing(client, dataset):
    client.query(f"CREATE TABLE {dataset}.t AS SELECT 1 AS n").result()
    dry = bigquery.QueryJobConfig(dry_run=True)
    for sql in [
        "DELETE {0}.t WHERE TRUE",
        "DROP TABLE {0}.t",
        "CREATE TABLE {0}.u (n INT64); SELECT * FROM {0}.u",
    ]:
        client.query(sql.format(dataset), dry)
    assert [table.table_id for table in client.list_tables(dataset)] == ["t"]
    assert client.get_table(f"{dataset}.t").num_rows == 1


def test_a_session_keeps_its_state_until_it_is_aborted(server, dataset):
    session = Session(server, dataset)
    for sql in [
        "DECLARE n INT64 DEFAULT 3",
        "CREATE TEMP TABLE t AS SELECT 4 AS m",
        "CREATE TEMP FUNCTION f(x INT64) AS (x * 10)",
    ]:
        session.rows(sql)
    assert session.rows("SELECT f(n + m) FROM t") == [["70"]]
    with pytest.raises(ApiError, match="Not found: Table"):
        Session(server, dataset).rows("SELECT * FROM t")
    session.rows("CALL BQ.ABORT_SESSION()")
    with pytest.raises(ApiError, match="Invalid input session id"):
        session.rows("SELECT 1")


def test_a_transaction_is_isolated_and_merges_with_inserts(server, dataset):
    server.query("CREATE TABLE t AS SELECT 1 AS n", dataset)
    session = Session(server, dataset)
    session.rows("BEGIN TRANSACTION; UPDATE t SET n = 10 WHERE TRUE")
    server.query("INSERT t VALUES (2)", dataset)
    assert session.rows("SELECT SUM(n) FROM t") == [["10"]]
    assert server.rows("SELECT SUM(n) FROM t", dataset) == [["3"]]
    session.rows("COMMIT")
    assert server.rows("SELECT SUM(n) FROM t", dataset) == [["12"]]
    assert server.call("GET", f"datasets/{dataset}/tables/t")["numRows"] == "2"


def test_the_later_of_two_conflicting_transactions_fails(server, dataset):
    server.query("CREATE TABLE t AS SELECT 1 AS n", dataset)
    first, second = Session(server, dataset), Session(server, dataset)
    first.rows("BEGIN TRANSACTION; UPDATE t SET n = 2 WHERE TRUE")
    with pytest.raises(ApiError, match="aborted due to concurrent update"):
        second.rows("BEGIN TRANSACTION; DELETE t WHERE TRUE")
    first.rows("COMMIT")
    first.rows("BEGIN TRANSACTION; UPDATE t SET n = 3 WHERE TRUE")
    server.query("UPDATE t SET n = n + 40 WHERE TRUE", dataset)
    with pytest.raises(ApiError, match="aborted due to concurrent update"):
        first.rows("COMMIT")
    assert server.rows("SELECT n FROM t", dataset) == [["42"]]


def test_concurrent_statements_on_one_table_all_succeed(server, dataset):
    server.query("CREATE TABLE t AS SELECT 0 AS n", dataset)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: server.query("UPDATE t SET n = n + 1 WHERE TRUE", dataset), range(40)))
    assert server.rows("SELECT n FROM t", dataset) == [["40"]]


def test_a_query_never_sees_a_row_that_is_staged_while_it_is_planned(server, dataset):
    # Many columns make the engine plan for long, after it has looked at the table's least and greatest values.
    query = "SELECT n, " + ", ".join(f"n + {i}" for i in range(1500)) + " FROM t{} WHERE n < 10"
    writer = Session(server, dataset)
    with ThreadPoolExecutor(1) as pool:
        for i in range(15):
            server.query(f"CREATE TABLE t{i} AS SELECT n FROM UNNEST([1, 2]) AS n", dataset)
            writer.rows("BEGIN TRANSACTION")
            start = time.monotonic()
            server.rows(query.format(i), dataset)
            taken = time.monotonic() - start
            read = pool.submit(server.rows, query.format(i), dataset)
            time.sleep(taken * i / 15)
            writer.rows(f"INSERT t{i} VALUES (100); ROLLBACK")
            assert [row[0] for row in read.result()] == ["1", "2"]


def test_random_changes_and_their_history_match_a_model(server, dataset):
    chance = random.Random(6)
    session = Session(server, dataset)
    session.rows("CREATE TABLE t (n INT64)")
    committed, history = [], []
    for _ in range(20):
        rows, ending = committed, chance.choice(["", "COMMIT", "ROLLBACK"])
        script = ["BEGIN TRANSACTION"] if ending else []
        for k in chance.choices(range(2, 9), k=3):
            sql, rows = chance.choice(
                [
                    (f"INSERT t VALUES ({k}), ({k + 1})", [*rows, k, k + 1]),
                    (f"UPDATE t SET n = n + 1 WHERE n < {k}", [n + (n < k) for n in rows]),
                    (f"DELETE t WHERE n = {k}", [n for n in rows if n != k]),
                ]
            )
            script.append(sql)
        session.rows(";".join([*script, ending]))
        committed = committed if ending == "ROLLBACK" else rows
        history.append((session.rows("SELECT CURRENT_TIMESTAMP()")[0][0], sorted(committed)))
    for micros, rows in history:
        found = session.rows(f"SELECT n FROM t FOR SYSTEM_TIME AS OF TIMESTAMP_MICROS({micros}) ORDER BY n")
        assert [int(n) for (n,) in found] == rows


def test_a_restart_keeps_commits_and_history_but_no_session(start_server, tmp_path):
    server = start_server("--data-dir", tmp_path / "data")
    server.query("CREATE SCHEMA d; CREATE TABLE d.t AS SELECT 1 AS n; CREATE FUNCTION d.f(x INT64) AS (-x)")
    micros = server.rows("SELECT CURRENT_TIMESTAMP()")[0][0]
    server.query("BEGIN TRANSACTION; UPDATE d.t SET n = 2 WHERE TRUE; COMMIT")
    Session(server, "d").rows(
        "CREATE TEMP TABLE u (n INT64); BEGIN TRANSACTION; UPDATE t SET n = 3 WHERE TRUE"
    )
    server.process.kill()
    server.process.wait()
    server = start_server("--data-dir", tmp_path / "data")
    assert server.rows("SELECT d.f(n) FROM d.t") == [["-2"]]
    assert server.rows(f"SELECT n FROM d.t FOR SYSTEM_TIME AS OF TIMESTAMP_MICROS({micros})") == [["1"]]
    assert [
        item["datasetReference"]["datasetId"] for item in server.call("GET", "datasets?all=true")["datasets"]
    ] == ["d"]


def test_deep_nesting_is_refused(server):
    with pytest.raises(ApiError, match="too deeply nested"):
        server.query("BEGIN " * 5000 + "END; " * 5000)


def script(server, dataset, sql, **options):
    query = {"query": sql, "useLegacySql": False, "defaultDataset": {"datasetId": dataset}}
    return server.job({"query": query | options})


def failure(job):
    return job["status"]["errorResult"]["message"]


def test_script_options_choose_the_result_and_limit_each_statement(server, dataset):
    job = script(
        server, dataset, "SELECT 'first'; SELECT 'last'", scriptOptions={"keyResultStatement": "FIRST_SELECT"}
    )
    assert server.call("GET", f"queries/{job['jobReference']['jobId']}")["rows"] == [{"f": [{"v": "first"}]}]
    endless = "SELECT 1; SELECT MAX(a + b) FROM UNNEST(GENERATE_ARRAY(1, 1000000)) a, UNNEST(GENERATE_ARRAY(1, 1000000)) b"
    assert "timed out" in failure(
        script(server, dataset, endless, scriptOptions={"statementTimeoutMs": "100"})
    )

    server.query("CREATE TABLE t AS SELECT 1 AS n", dataset)
    twice, least = "SELECT n FROM t; SELECT n FROM t", 10 << 20
    job = script(server, dataset, twice, scriptOptions={"statementByteBudget": least})
    assert job["statistics"]["query"]["totalBytesBilled"] == str(2 * least)
    assert "[1:1]" in failure(script(server, dataset, twice, scriptOptions={"statementByteBudget": 1}))
    assert "[1:18]" in failure(script(server, dataset, twice, maximumBytesBilled=least))


def test_a_script_cancels_another_job(server):
    endless = {"query": "LOOP SELECT 1; END LOOP", "useLegacySql": False}
    job = server.call("POST", "jobs", {"configuration": {"query": endless}})
    server.query(f"CALL BQ.JOBS.CANCEL('{job['jobReference']['jobId']}')")
    assert "User requested cancellation" in failure(server.wait(job))


def test_parameters_reach_every_statement(server, dataset):
    values = [{"parameterType": {"type": "INT64"}, "parameterValue": {"value": n}} for n in (1, 20, 300)]
    sql = "DECLARE n INT64 DEFAULT ?; CREATE TEMP TABLE t AS SELECT ? AS m; SELECT n + m + ? FROM t"
    assert server.rows(sql, dataset, parameterMode="POSITIONAL", queryParameters=values) == [["321"]]


def test_a_job_writes_to_a_table_of_its_session(server, dataset):
    session = Session(server, dataset)
    script(
        server,
        dataset,
        "SELECT 7 AS n",
        destinationTable={"datasetId": "_SESSION", "tableId": "t"},
        connectionProperties=[{"key": "session_id", "value": session.id}],
    )
    session.rows("INSERT t VALUES (8), (9)")
    assert session.rows("SELECT SUM(n), @@row_count FROM _SESSION.t") == [["24", "2"]]


def test_a_long_script_outlasts_its_children_in_the_history(start_server):
    server = start_server()
    job = script(server, "none", "FOR r IN (FROM UNNEST(GENERATE_ARRAY(1, 2100))) DO ASSERT TRUE; END FOR")
    server.query("SELECT 1")
    assert server.call("GET", f"jobs/{job['jobReference']['jobId']}")["statistics"]["numChildJobs"] == "2101"


@pytest.mark.parametrize("outside", ["UPDATE t SET n = 9 WHERE TRUE", "DELETE t WHERE TRUE"])
def test_a_transaction_keeps_seeing_its_own_change(server, dataset, outside):
    server.query("CREATE TABLE t AS SELECT 0 AS n", dataset)
    session = Session(server, dataset)
    session.rows("BEGIN TRANSACTION; UPDATE t SET n = 1 WHERE TRUE; UPDATE t SET n = n + 1 WHERE TRUE")
    server.query(outside, dataset)
    assert session.rows("SELECT n FROM t") == [["2"]]


@pytest.mark.parametrize(("outside", "left"), [("DELETE t WHERE n > 1", "2"), ("TRUNCATE TABLE t", "1")])
def test_an_insert_commits_after_the_tables_rows_have_moved(server, dataset, outside, left):
    server.query("CREATE TABLE t AS SELECT n FROM UNNEST(GENERATE_ARRAY(1, 100002)) AS n", dataset)
    session = Session(server, dataset)
    session.rows("BEGIN TRANSACTION; INSERT t VALUES (-5)")
    server.query(outside, dataset)
    session.rows("COMMIT")
    assert server.rows("SELECT COUNT(*), MIN(n) FROM t", dataset) == [[left, "-5"]]
    assert server.call("GET", f"datasets/{dataset}/tables/t")["numRows"] == left
