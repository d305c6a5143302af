"""EXTERNAL_QUERY, against a real PostgreSQL."""

import datetime
import math
from decimal import Decimal

import pytest
from alloydb import connect, connections, export_sql, external
from exported import cancel, peak_memory, refusal, start_query, wait_until

# PostgreSQL's value, and BigQuery's type and value.
TYPES = [
    ("1::int2", "INTEGER", 1),
    ("NULL::int4", "INTEGER", None),
    ("9223372036854775807", "INTEGER", 2**63 - 1),
    ("1.5::real", "FLOAT", 1.5),
    ("0.1::float8 + 0.2", "FLOAT", 0.1 + 0.2),
    ("'-Infinity'::float8", "FLOAT", -math.inf),
    ("1.0000000005", "NUMERIC", Decimal("1.000000001")),
    ("false", "BOOLEAN", False),
    ("'a'::char(2)", "STRING", "a "),
    ("'東京'::varchar", "STRING", "東京"),
    ("'{\"a\": 1}'::json", "STRING", '{"a": 1}'),
    ("'\\x00ff'::bytea", "BYTES", b"\x00\xff"),
    ("B'101'", "BYTES", b"\xa0"),
    ("date '0001-01-02'", "DATE", datetime.date(1, 1, 2)),
    ("time '03:04:05.6'", "TIME", datetime.time(3, 4, 5, 600_000)),
    ("timestamp '2024-01-02 03:04'", "DATETIME", datetime.datetime(2024, 1, 2, 3, 4)),
    (
        "timestamptz '2024-01-02 03:04+02'",
        "TIMESTAMP",
        datetime.datetime(2024, 1, 2, 1, 4, tzinfo=datetime.UTC),
    ),
]


def test_types(client, connection):
    values, types, expected = zip(*TYPES, strict=True)
    inner = "SELECT " + ", ".join(f"{value} AS c{i}" for i, value in enumerate(values))
    result = client.query_and_wait(f"SELECT * FROM {external(connection, inner)}")
    assert tuple(field.field_type for field in result.schema) == types
    assert [row.values() for row in result] == [expected]


@pytest.mark.parametrize(
    ("option", "kind", "value"),
    [("float64", "FLOAT", 1.5), ("bignumeric", "BIGNUMERIC", Decimal("1.5")), ("string", "STRING", "1.50")],
)
def test_the_type_of_decimals(client, connection, option, kind, value):
    source = external(connection, "SELECT 1.50 AS n", f'{{"default_type_for_decimal_columns": "{option}"}}')
    result = client.query_and_wait(f"SELECT n FROM {source}")
    assert result.schema[0].field_type == kind and next(result).n == value


def test_joins_with_a_table_and_round_trips(server, dataset, connection, database):
    database("CREATE TABLE t (id int, name text)")
    server.query("CREATE TABLE people AS SELECT 1 AS id, 'Ada' AS name", dataset)
    server.query(export_sql(connection, "SELECT * FROM people"), dataset)
    source = external(f"{connections()[4:]}/shared", "TABLE t;")
    assert server.rows(f"SELECT e.name FROM {source} AS e JOIN people USING (id)", dataset) == [["Ada"]]
    assert server.rows(f"WITH e AS (SELECT * FROM {source}) SELECT COUNT(*) FROM e AS a, e AS b") == [["1"]]


def test_the_connection_is_where_the_query_runs(server, dataset, postgres):
    server.query("CREATE TABLE t AS SELECT 1 AS id", dataset)
    source = external(connect(server, postgres, "elsewhere", "asia-east1"), "SELECT 1 AS n")
    assert server.query(f"SELECT * FROM {source}")["jobReference"]["location"] == "asia-east1"
    assert "not found in location US" in refusal(server.query, f"SELECT * FROM t, {source}", dataset).message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["SELECT 1::money AS m"], "external_query Postgres type (OID = 790) isn't supported now"),
        (["SELECT '{}'::jsonb AS j"], "(OID = 3802)"),
        (["SELECT * FROM missing"], 'relation "missing" does not exist'),
        (["SELECT 1 / (5000 - n) AS n FROM generate_series(1, 5000) n"], "division by zero"),
        (["SELECT 'infinity'::date AS d"], "'infinity' in column d is out of range for DATE"),
        (["SELECT 1e40 AS n"], "out of range for NUMERIC"),
        (["SELECT 1 AS n", '{"colour": 1}'], "Unknown option 'colour'"),
        (["SELECT 1 AS n", '{"default_type_for_decimal_columns": "date"}'], "'date' is not a valid"),
        (["SELECT 1 AS n", "{}", "{}"], "It takes a connection"),
        (["DELETE FROM t"], "only queries that read"),
        (["DELETE FROM t RETURNING id"], "read-only transaction"),
        (["COMMIT; DELETE FROM t RETURNING id"], "multiple commands"),
    ],
)
def test_refusals(server, connection, database, arguments, message):
    database("CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
    assert message in refusal(server.query, f"SELECT * FROM {external(connection, *arguments)}").message
    assert database("TABLE t") == [(1,)]


def test_a_dry_run_does_not_run_the_query(server, connection):
    source = external(connection, "SELECT 1 / (n - 1) AS ratio FROM generate_series(1, 2) n")
    assert server.query(f"SELECT * FROM {source}", dryRun=True)["schema"]["fields"][0]["name"] == "ratio"


def test_rows_stream(start_server, postgres):
    server = start_server()
    source = external(
        connect(server, postgres), "SELECT repeat('x', 400) AS s, generate_series(1, 400000) AS n"
    )
    before = peak_memory(server)
    assert server.rows(f"SELECT SUM(LENGTH(s)), MAX(n) FROM {source}") == [[str(400 * 400_000), "400000"]]
    assert peak_memory(server) - before < 400 * 400_000 / 2


def test_a_cancel_stops_the_inner_query(server, connection, database):
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    job = start_query(server, f"SELECT * FROM {external(connection, 'SELECT 1 AS n FROM pg_sleep(600)')}")
    wait_until(lambda: database(sleeping))
    assert cancel(server, job)["reason"] == "stopped"
    wait_until(lambda: not database(sleeping))
