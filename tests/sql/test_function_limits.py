"""Functions stop when their job is cancelled, and refuse to take memory without bound."""

import time

import pytest
from server import ApiError

# A zigzag whose long edges all cross those of the other.
ZIGZAG = "ST_MAKELINE(ARRAY(SELECT ST_GEOGPOINT({}) FROM UNNEST(GENERATE_ARRAY(1, 3000)) AS i ORDER BY i))"
NOISE = "(SELECT STRING_AGG(IF(FARM_FINGERPRINT(STRING(DATE '0001-01-01' + i)) < 0, 'a', 'b'), '') FROM UNNEST(GENERATE_ARRAY(1, 100000)) AS i)"
# Every edge of a circle is about as far from its middle.
CIRCLE = "ST_MAKELINE(ARRAY(SELECT ST_GEOGPOINT({0} * COS(i / 3200), {0} * SIN(i / 3200)) FROM UNNEST(GENERATE_ARRAY(1, 20000)) AS i))"

# Each would keep one batch of rows busy for many minutes.
ENDLESS = {
    "edit distance": "SAFE.EDIT_DISTANCE(REPEAT('a', 60000), REPEAT('b', 59000 + n))",
    "regular expression": f"REGEXP_CONTAINS(REPEAT({NOISE}, 10) || CAST(n AS STRING), r'a[ab]{{999}}[ab]{{999}}c$|x')",
    "like": "REPEAT('a', 1000000) LIKE '%' || REPEAT('_', 400000 + n) || 'b'",
    "geography": f"ST_INTERSECTION({ZIGZAG.format('MOD(i, 2), i / 3000')}, IF(n > 0, {ZIGZAG.format('i / 3000, MOD(i, 2)')}, NULL))",
    "distance": f"ST_DISTANCE({CIRCLE.format(1)}, IF(n > 0, {CIRCLE.format(1e-5)}, NULL))",
    "javascript": "spin(n)",
    "javascript regular expression": "backtrack(n)",
}
FUNCTIONS = """
    CREATE TEMP FUNCTION spin(n FLOAT64) RETURNS BOOL LANGUAGE js AS 'for (;;) {}';
    CREATE TEMP FUNCTION backtrack(n FLOAT64) RETURNS BOOL LANGUAGE js AS 'return /(a+)+b/.test("a".repeat(99));';
"""


@pytest.mark.parametrize("kind", ENDLESS)
def test_a_slow_function_stops_when_cancelled(server, kind):
    sql = f"{FUNCTIONS} SELECT {ENDLESS[kind]} FROM UNNEST(GENERATE_ARRAY(1, 2000)) AS n"
    job = server.call("POST", "jobs", {"configuration": {"query": {"query": sql, "useLegacySql": False}}})
    time.sleep(0.3)
    server.call("POST", f"jobs/{job['jobReference']['jobId']}/cancel")
    assert server.wait(job)["status"]["errorResult"]["reason"] == "stopped"


def doubled(start, step):
    return f"""
        WITH RECURSIVE r AS (SELECT {start} AS x, 0 AS n UNION ALL SELECT {step}, n + 1 FROM r WHERE n < 60)
        SELECT COUNT(x) FROM r"""


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (doubled("'a'", "x || x"), "exceeds max allowed output size of 100MB"),
        (doubled("b'a'", "CAST(TO_HEX(x) AS BYTES)"), "exceeds max allowed output size of 100MB"),
        (
            "SELECT STRPOS(COLLATE(REPEAT('a', 100000), 'und:ci'), REPEAT('a', 5000) || 'b')",
            "too long to search",
        ),
        (doubled("[TRUE]", "ARRAY_CONCAT(x, x)"), "more than 16000000 elements"),
        (
            "SELECT MAX(SAFE.REPEAT(CAST(n AS STRING), 250000)) FROM UNNEST(GENERATE_ARRAY(1000, 3000)) AS n",
            "Resources exceeded",
        ),
        (
            "SELECT ST_CLUSTERDBSCAN(ST_GEOGPOINT(n, 0), 1, 1) OVER () FROM UNNEST(GENERATE_ARRAY(1, 100000)) AS n",
            "cannot be greater than 5000",
        ),
        (
            "SELECT TF_IDF([CAST(n AS STRING)]) OVER () FROM UNNEST(GENERATE_ARRAY(1, 100000)) AS n",
            "cannot be greater than 50000000",
        ),
    ],
)
def test_work_that_grows_without_bound_is_refused(server, sql, message):
    with pytest.raises(ApiError, match=message):
        server.query(sql)


def test_a_long_search_gives_the_same_answers_as_a_short_one(server):
    sql = """
        SELECT REGEXP_EXTRACT(s, p), REGEXP_INSTR(s, p) - n, LENGTH(REGEXP_REPLACE(s, p, '')) - n
        FROM (SELECT n, REPEAT('.', n) || 'héllo' AS s, r'\\pL{5}' AS p FROM UNNEST([1, 1000000]) AS n)"""
    assert server.rows(sql) == [["héllo", "1", "0"]] * 2
