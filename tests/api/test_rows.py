import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from dateutil.relativedelta import relativedelta
from google.cloud import bigquery

LARGEST = "578960446186580977117854925043439539266.34992332820282019728792003956564819967"
VALUES = {
    "-9223372036854775808": -(2**63),
    "0.1": 0.1,
    "NUMERIC '-99999999999999999999999999999.999999999'": Decimal("-99999999999999999999999999999.999999999"),
    f"BIGNUMERIC '{LARGEST}'": Decimal(LARGEST),
    "TRUE": True,
    r"'Zoë \"said\"\n\x00 more than twelve bytes'": 'Zoë "said"\n\0 more than twelve bytes',
    r"b'\xff\x00'": b"\xff\0",
    "DATE '0001-01-01'": date(1, 1, 1),
    "TIME '23:59:59.999'": time(23, 59, 59, 999000),
    "DATETIME '9999-12-31 23:59:59.5'": datetime(9999, 12, 31, 23, 59, 59, 500000),
    "TIMESTAMP '1969-12-31 23:59:59.25+00'": datetime(1969, 12, 31, 23, 59, 59, 250000, UTC),
    "INTERVAL '1-2 -3 4:5:6' YEAR TO SECOND": relativedelta(
        years=1, months=2, days=-3, hours=4, minutes=5, seconds=6
    ),
    """JSON '{"b": [1, null], "a": "x"}'""": {"a": "x", "b": [1, None]},
    "ST_GEOGPOINT(30, 10)": "POINT(30 10)",
    "RANGE<DATE> '[2024-01-01, UNBOUNDED)'": {"start": date(2024, 1, 1), "end": None},
    "[STRUCT(1 AS n, ['a'] AS tags), (2, [])]": [{"n": 1, "tags": ["a"]}, {"n": 2, "tags": []}],
}


def test_every_type_survives_a_result_and_a_table(client, dataset):
    select = "SELECT " + ", ".join(f"{sql} AS c{i}" for i, sql in enumerate(VALUES))
    job = client.query(select)
    client.query(f"CREATE TABLE {dataset}.t AS {select}").result()
    for rows in (
        job.result(),
        client.list_rows(job.destination),
        client.list_rows(f"{dataset}.t"),
        client.query_and_wait(f"FROM `{job.destination}`"),
    ):
        assert [list(row) for row in rows] == [list(VALUES.values())]


def test_timestamps_are_seconds_unless_asked_otherwise(server):
    assert server.rows("SELECT TIMESTAMP_MICROS(-1500001)", formatOptions={}) == [["-1.500001"]]
    assert server.rows(
        "SELECT TIMESTAMP_MICROS(1)", formatOptions={"timestampOutputFormat": "ISO8601_STRING"}
    ) == [["1970-01-01T00:00:00.000001Z"]]


@pytest.mark.parametrize("stored", [False, True])
def test_parallel_pages_cover_a_large_result_once(server, client, dataset, stored):
    count, size = 30_000, 2_999
    select = f"""SELECT n, IF(MOD(n, 3) = 0, NULL, REPEAT('x', MOD(n, 90))) AS s, GENERATE_ARRAY(1, MOD(n, 4)) AS a
                 FROM UNNEST(GENERATE_ARRAY(1, {count})) AS n ORDER BY n DESC"""
    config = bigquery.QueryJobConfig(destination=f"{client.project}.{dataset}.t" if stored else None)
    job = client.query(select, config)
    job.result(max_results=0)
    path = f"datasets/{job.destination.dataset_id}/tables/{job.destination.table_id}/data"
    with ThreadPoolExecutor(4) as pool:
        pages = pool.map(
            lambda first: server.call("GET", f"{path}?startIndex={first}&maxResults={size}"),
            range(0, count, size),
        )
    got = [[cell["v"] for cell in row["f"]] for page in pages for row in page["rows"]]
    assert got == [
        [str(n), "x" * (n % 90) if n % 3 else None, [{"v": str(i + 1)} for i in range(n % 4)]]
        for n in range(count, 0, -1)
    ]


def test_a_page_starts_at_its_index_whatever_rows_have_come_and_gone(server, dataset):
    chance = random.Random(1)

    def check(name, expected):
        for first in [0, 65_535, len(expected) - 2, len(expected), *chance.sample(range(len(expected)), 8)]:
            page = server.call(
                "GET", f"datasets/{dataset}/tables/{name}/data?startIndex={first}&maxResults=5"
            )
            assert [int(row["f"][0]["v"]) for row in page.get("rows", [])] == expected[first : first + 5]
            assert page["totalRows"] == str(len(expected))

    def numbers(start, stop):
        return f"SELECT n, DATE '2024-01-01' + MOD(n, 2) AS day FROM UNNEST(GENERATE_ARRAY({start}, {stop - 1})) n"

    server.query(
        f"CREATE TABLE t (n INT64, day DATE) PARTITION BY day; INSERT t {numbers(0, 200_000)} ORDER BY n",
        dataset,
    )
    rows = list(range(200_000))
    check("t", rows)
    server.query("DELETE t WHERE n BETWEEN 65000 AND 132000 OR (n < 9000 AND MOD(n, 7) = 0)", dataset)
    rows = [n for n in rows if not (65_000 <= n <= 132_000 or (n < 9000 and n % 7 == 0))]
    check("t", rows)
    server.query(f"BEGIN TRANSACTION; INSERT t {numbers(0, 50)}; ROLLBACK TRANSACTION", dataset)
    server.query(f"INSERT t {numbers(200_000, 200_100)} ORDER BY n", dataset)
    rows += range(200_000, 200_100)
    check("t", rows)
    check("t$20240102", [n for n in rows if n % 2 == 1])


def test_a_page_is_cut_by_size(server):
    reply = server.query("SELECT REPEAT('x', 1000000) FROM UNNEST(GENERATE_ARRAY(1, 25))")
    rest = server.call("GET", f"queries/{reply['jobReference']['jobId']}?pageToken={reply['pageToken']}")
    assert (len(reply["rows"]), len(rest["rows"])) == (20, 5)


def test_selected_fields_come_in_the_order_of_the_schema(server, dataset):
    server.query("CREATE TABLE t AS SELECT 1 AS a, 2 AS b, STRUCT(3 AS x, 4 AS y) AS r", dataset)
    reply = server.call("GET", f"datasets/{dataset}/tables/t/data?selectedFields=r.y,a")
    assert reply["rows"] == [{"f": [{"v": "1"}, {"v": {"f": [{"v": "4"}]}}]}]
