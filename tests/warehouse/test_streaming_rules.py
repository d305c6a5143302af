"""BigQuery's rules of time for insertAll: refused under --strict, and otherwise a notice."""

import datetime

import pytest
from server import ApiError

TODAY = datetime.datetime.now(datetime.UTC).date()


@pytest.fixture
def strict(start_server):
    server = start_server("--strict")
    server.query("CREATE SCHEMA d")
    return server


def stream(server, table, *rows, dataset="d", **options):
    body = {"rows": [{"json": row} for row in rows]} | options
    return server.call("POST", f"datasets/{dataset}/tables/{table}/insertAll", body).get("insertErrors", [])


def test_dml_may_change_only_rows_that_were_not_streamed(strict):
    strict.query("CREATE TABLE d.t AS SELECT 1 AS n")
    stream(strict, "t", {"n": 2})
    strict.query("INSERT d.t VALUES (3)")
    stream(strict, "t", {"n": 4})
    strict.query("ALTER TABLE d.t ADD COLUMN s STRING; UPDATE d.t SET n = -n WHERE n IN (1, 3)")
    for sql in ["DELETE d.t WHERE n = 2", "UPDATE d.t SET n = 0 WHERE n = 4", "TRUNCATE TABLE d.t"]:
        with pytest.raises(ApiError, match=r"400.*would affect rows in the streaming buffer"):
            strict.query(sql)
    assert strict.rows("SELECT n FROM d.t ORDER BY n") == [["-3"], ["-1"], ["2"], ["4"]]


def test_dates_that_may_be_streamed(strict):
    strict.query(
        "CREATE TABLE d.t (day DATE) PARTITION BY day; CREATE TABLE d.i (n INT64) PARTITION BY _PARTITIONDATE"
    )
    days = [{"day": str(TODAY + datetime.timedelta(days))} for days in (-3700, -3600, 360, 400)]
    errors = stream(strict, "t", {"day": "never"}, *days, {}, skipInvalidRows=True)
    assert [error["index"] for error in errors] == [0, 1, 4]
    assert strict.rows("SELECT COUNT(*) FROM d.t") == [["3"]]
    assert stream(strict, f"i${TODAY:%Y%m%d}", {"n": 1}) == []
    with pytest.raises(ApiError, match="outside the allowed bounds"):
        stream(strict, f"i${TODAY - datetime.timedelta(40):%Y%m%d}", {"n": 1})


def test_without_strict_the_job_has_a_notice(server, dataset, run):
    server.query("CREATE TABLE t (n INT64)", dataset)
    stream(server, "t", {"n": 1}, {"n": 2}, dataset=dataset)
    reply = server.query("DELETE t WHERE n = 1", dataset)
    job = server.call("GET", f"jobs/{reply['jobReference']['jobId']}")
    [notice] = job["nearquery"]["notices"]
    assert "streaming buffer" in notice and reply["nearquery"] == job["nearquery"]
    assert (job["status"], reply["numDmlAffectedRows"]) == ({"state": "DONE"}, "1")
    shell = run(
        "query", f"--endpoint={server.url}", "--project=test-project", f"DELETE {dataset}.t WHERE TRUE"
    )
    assert f"Notice: {notice}" in shell.stderr
