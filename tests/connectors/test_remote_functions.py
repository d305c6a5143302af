import threading

import pytest
from google.cloud import bigquery
from json_endpoint import JsonEndpoint
from server import PROJECT, ApiError


@pytest.fixture
def endpoint():
    """Unless a test says otherwise, it gives each call's first argument back."""
    with JsonEndpoint() as running:
        running.answer = lambda body: {"replies": [call[0] for call in body["calls"]]}
        yield running


def function(url, signature="(x INT64) RETURNS INT64", options="", name="f"):
    return f"""CREATE OR REPLACE FUNCTION {name}{signature} REMOTE WITH CONNECTION DEFAULT
               OPTIONS (endpoint = '{url}' {options});"""


def calls(endpoint):
    return [request.body["calls"] for request in endpoint.requests]


def test_a_request_has_what_bigquery_sends(server, dataset, endpoint):
    endpoint.answer = lambda body: {"replies": [f"{a}{b}" for a, b in body["calls"]]}
    options = ", user_defined_context = [('mode', 'join')], max_batching_rows = 2"
    server.query(function(endpoint.url + "/a?b=c", "(s STRING, n INT64) RETURNS STRING", options), dataset)
    sql = "SELECT f('n', n) FROM UNNEST([1, NULL, 3]) AS n"
    reply = server.query(sql, dataset, {"X-Emulator-Caller": "user:ada@example.com"})
    assert [row["f"][0]["v"] for row in reply["rows"]] == ["n1", "nNone", "n3"]
    assert calls(endpoint) == [[["n", 1], ["n", None]], [["n", 3]]]
    first, second = endpoint.requests
    assert (first.path, first.headers["Content-Type"]) == ("/a?b=c", "application/json")
    assert first.body.pop("requestId") != second.body["requestId"]
    assert first.body == {
        "caller": f"//bigquery.googleapis.com/projects/{PROJECT}/jobs/{PROJECT}:US.{reply['jobReference']['jobId']}",
        "sessionUser": "ada@example.com",
        "userDefinedContext": {"mode": "join"},
        "calls": [["n", 1], ["n", None]],
    }


@pytest.mark.parametrize(
    ("kind", "literal", "sent"),
    [
        ("INT64", "9007199254740993", "9007199254740993"),
        ("FLOAT64", "0.1 + 0.2", 0.30000000000000004),
        ("FLOAT64", "CAST('-inf' AS FLOAT64)", "-Infinity"),
        ("NUMERIC", "NUMERIC '123456789012345678.000000001'", "123456789012345678.000000001"),
        ("BIGNUMERIC", "BIGNUMERIC '-5'", -5),
        ("BOOL", "FALSE", False),
        ("STRING", r"'é\n\"'", 'é\n"'),
        ("STRING", "''", ""),
        ("BYTES", r"b'\xff\x00'", "/wA="),
        ("DATE", "DATE '2017-03-06'", "2017-03-06"),
        ("TIME", "TIME '12:34:56.789012'", "12:34:56.789012"),
        ("DATETIME", "DATETIME '2017-03-06 12:34:56.789012'", "2017-03-06T12:34:56.789012"),
        ("TIMESTAMP", "TIMESTAMP '2017-03-06 12:34:56.789012'", "2017-03-06T12:34:56.789012Z"),
        ("JSON", """JSON '{"a": [1, null]}'""", {"a": [1, None]}),
    ],
)
def test_values_go_there_and_back(server, dataset, endpoint, kind, literal, sent):
    server.query(function(endpoint.url, f"(x {kind}) RETURNS {kind}"), dataset)
    rows = f"UNNEST([{literal}, NULL]) AS x"
    assert server.rows(f"SELECT f(x) FROM {rows}", dataset) == server.rows(f"SELECT x FROM {rows}")
    assert calls(endpoint) == [[[sent], [None]]]


def test_each_row_that_is_reached_calls_once(server, dataset, endpoint):
    server.query(
        function(endpoint.url) + "CREATE TABLE t AS FROM UNNEST(GENERATE_ARRAY(1, 5000)) AS n", dataset
    )
    for sql, result, count in [
        ("SELECT SUM(y + y) FROM (SELECT f(n) AS y FROM t) WHERE y > 4999", 10000, 5000),
        ("SELECT SUM(IF(n < 3, f(n), 0)) FROM t", 3, 2),
        ("SELECT COUNT(*) FROM t WHERE n < 4 AND f(n) > 1", 2, 3),
        ("SELECT f(n) FROM t LIMIT 1", 1, 1),
        ("SELECT f(f(7))", 7, 2),
        ("SELECT COUNT(f(1)) FROM t WHERE n < 0", 0, 0),
    ]:
        endpoint.requests.clear()
        assert server.rows(sql, dataset) == [[str(result)]]
        assert sum(map(len, calls(endpoint))) == count, sql
    server.query("SELECT f(1)", dataset, dryRun=True)
    assert endpoint.requests == []


def test_a_request_is_bounded_and_so_is_a_row(server, dataset, endpoint):
    endpoint.answer = lambda body: {"replies": [len(call[0]) for call in body["calls"]]}
    server.query(function(endpoint.url, "(x STRING) RETURNS INT64"), dataset)
    sql = "SELECT f(ARRAY_TO_STRING([x, x, {}], '')) FROM (SELECT REPEAT('a', 1000000) AS x FROM UNNEST([1, 2, 3]))"
    assert server.rows(sql.format("''"), dataset) == [["2000000"]] * 3
    assert [len(batch) for batch in calls(endpoint)] == [2, 1]
    with pytest.raises(ApiError, match="more than 5MB in one row"):
        server.rows(sql.format("x, x, x, x"), dataset)


def test_what_may_pass_is_tried_again(server, dataset, endpoint):
    answers = iter([(408, {}), (429, {}), (500, {}), None, (503, {}), (504, {}), {"replies": [5]}])
    endpoint.answer = lambda _: next(answers)
    assert server.rows(function(endpoint.url) + "SELECT f(1)", dataset) == [["5"]]


@pytest.mark.parametrize(
    ("answer", "message", "tries"),
    [
        (
            (400, {"errorMessage": "No"}),
            'response code 400 from endpoint {url} with response {{"errorMessage": "No"}}',
            1,
        ),
        ((502, b"\xff" * 5000), "response code 502", 1),
        ((503, {}), "response code 503", 21),
        ((307, {}, ("Location", "http://elsewhere.invalid")), "response code 307", 1),
        (b"<html>", "invalid response", 1),
        (b"", "invalid response", 1),
        ([1], "no array named replies", 1),
        ({"replies": [1, 2]}, "2 replies for 1 calls", 1),
        ({"replies": [1.5]}, "Bad int64 value: 1.5", 1),
        ({"replies": [2**63]}, "Bad int64 value", 1),
        ({"replies": [[1]]}, "[1] is not a value of type INT64", 1),
        (b" " * (16 << 20), "larger than 15MB", 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_reply_fails_the_job_and_changes_nothing(server, dataset, endpoint, answer, message, tries):
    endpoint.answer = lambda _: answer
    server.query(function(endpoint.url) + "CREATE TABLE t AS SELECT 1 AS n", dataset)
    with pytest.raises(ApiError) as caught:
        server.query("UPDATE t SET n = f(2) WHERE TRUE", dataset)
    assert (caught.value.status, caught.value.reason) == (400, "invalidQuery")
    assert message.format(url=endpoint.url) in caught.value.message
    assert len(endpoint.requests) == tries
    assert server.rows("SELECT n FROM t", dataset) == [["1"]]


def test_a_cancel_stops_the_call(server, dataset, endpoint):
    called, released = threading.Event(), threading.Event()
    endpoint.answer = lambda _: called.set() or released.wait() and None
    server.query(function(endpoint.url), dataset)
    query = {"query": f"SELECT {dataset}.f(1)", "useLegacySql": False}
    try:
        job = server.call("POST", "jobs", {"configuration": {"query": query}})
        assert called.wait(30)
        server.call("POST", f"jobs/{job['jobReference']['jobId']}/cancel")
        assert server.wait(job)["status"]["errorResult"]["reason"] == "stopped"
    finally:
        released.set()


@pytest.mark.parametrize(
    "url",
    [
        "https://f.invalid",
        "http://localhost.invalid",
        "http://127.0.0.1.invalid",
        "http://localhost@f.invalid",
    ],
)
def test_an_endpoint_elsewhere_is_not_called(server, dataset, url):
    server.query(function(url), dataset)
    with pytest.raises(ApiError, match="not on this machine.*--remote-endpoint"):
        server.query("SELECT f(1)", dataset)


def test_a_flag_maps_endpoints_and_the_function_is_kept(start_server, endpoint, tmp_path):
    flags = (
        *("--data-dir", tmp_path / "data"),
        f"--remote-endpoint=https://a.invalid={endpoint.url}/all",
        f"--remote-endpoint=https://a.invalid/one/={endpoint.url}",
    )
    paths = {"f": "/other?x=1", "g": "/one/two", "h": ".invalid"}
    first = start_server(*flags)
    first.query(
        "CREATE SCHEMA d;"
        + "".join(function("https://a.invalid" + p, name=f"d.{n}") for n, p in paths.items())
    )
    first.stop()
    second = start_server(*flags, env={"http_proxy": "http://proxy.invalid"})
    assert second.rows("SELECT d.g(d.f(1))") == [["1"]]
    assert [request.path for request in endpoint.requests] == ["/all/other?x=1", "/two"]
    with pytest.raises(ApiError, match="--remote-endpoint"):
        second.rows("SELECT d.h(1)")


def test_the_routines_api(server, client, dataset, endpoint):
    server.query(f"CREATE CONNECTION us.{dataset} OPTIONS (connection_type = 'CLOUD_RESOURCE')")
    number = bigquery.StandardSqlDataType(bigquery.StandardSqlTypeNames.INT64)
    options = bigquery.RemoteFunctionOptions(
        endpoint=endpoint.url,
        connection=f"projects/{PROJECT}/locations/us/connections/{dataset}",
        max_batching_rows=5,
        user_defined_context={"k": "v"},
    )
    client.create_routine(
        bigquery.Routine(
            f"{PROJECT}.{dataset}.f",
            type_="SCALAR_FUNCTION",
            arguments=[bigquery.RoutineArgument(name="x", data_type=number)],
            return_type=number,
            remote_function_options=options,
        )
    )
    [[ddl, connection]] = server.rows("SELECT ddl, connection FROM INFORMATION_SCHEMA.ROUTINES", dataset)
    assert connection == f"{PROJECT}.us.{dataset}"
    assert server.rows(f"DROP FUNCTION f; {ddl} SELECT f(x => 4)", dataset) == [["4"]]
    routine = client.get_routine(f"{dataset}.f")
    assert (routine.language, routine.body) == (None, None)
    assert routine.remote_function_options.to_api_repr() == options.to_api_repr() | {"maxBatchingRows": "5"}
    server.query(f"DROP CONNECTION us.{dataset}")
    with pytest.raises(ApiError, match="Not found: Connection"):
        server.query("SELECT f(1)", dataset)
