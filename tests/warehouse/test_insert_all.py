from datetime import UTC, datetime
from decimal import Decimal

import pytest
import requests
from server import PROJECT


def url(loader, table="t"):
    return f"{loader.server.url}/bigquery/v2/projects/{PROJECT}/datasets/{loader.dataset}/tables/{table}/insertAll"


@pytest.fixture
def insert(loader):
    loader.sql("CREATE TABLE t (n INT64 NOT NULL, s STRING(3) DEFAULT 'abc')")

    def post(rows, table="t", **options):
        rows = [row if "json" in row else {"json": row} for row in rows]
        return requests.post(url(loader, table), json={"rows": rows, **options})

    return post


def errors(reply):
    listed = reply.json().get("insertErrors", [])
    return [(row["index"], row["errors"][0]["reason"], row["errors"][0]["location"]) for row in listed]


MIXED = [{"n": 1}, {"n": "x"}, {}, {"n": 4, "other": 1}, {"n": 5, "s": "long"}]


def test_an_invalid_row_stops_the_others(loader, insert):
    invalid = [(1, "invalid", "n"), (2, "invalid", "n"), (3, "invalid", "other"), (4, "invalid", "s")]
    assert errors(insert(MIXED)) == [*invalid, (0, "stopped", "")]
    assert loader.read() == []


def test_skipping_and_ignoring(loader, insert):
    reply = insert(MIXED, skipInvalidRows=True, ignoreUnknownValues=True)
    assert [index for index, _, _ in errors(reply)] == [1, 2, 4]
    assert loader.read() == [(1, "abc"), (4, "abc")]


def test_insert_ids_drop_repeats_but_not_retries_of_refused_rows(loader, insert):
    a, b = ({"insertId": name, "json": {"n": n}} for n, name in enumerate("ab"))
    insert([a, {"n": "x"}])
    insert([a, a])
    insert([a, b])
    assert [n for n, _ in loader.read()] == [0, 1]
    loader.sql("DROP TABLE t")
    loader.sql("CREATE TABLE t (n INT64)")
    insert([a])
    assert loader.read() == [(0,)]


def test_template_suffix(loader, insert):
    for n in 1, 2:
        assert errors(insert([{"n": n}], templateSuffix="_a")) == []
    assert (loader.read(), loader.sql("SELECT n FROM t_a ORDER BY n")) == ([], [(1,), (2,)])


def test_many_rows_are_counted_at_once(loader, insert):
    insert([{"n": n} for n in range(4096)] + [{"n": "x"}], skipInvalidRows=True)
    assert loader.table()["numRows"] == "4096"


def test_refused_requests(loader, insert):
    assert insert([{"n": 1}], table="none").status_code == 404
    for rows in [], [{"json": 1}], [{"insertId": "x" * 129, "json": {"n": 1}}], [{"n": 1}] * 50_001:
        assert insert(rows).status_code == 400
    for body in "", "[]", '{"rows": [{"json": {"n": 1}}', '{"rows": [{"json": {"n" 1}}]}':
        assert requests.post(url(loader), data=body).status_code == 400
    assert loader.read() == []


def test_the_python_clients_spellings(loader):
    loader.sql(
        "CREATE TABLE t (b BYTES, d NUMERIC, ts TIMESTAMP, j JSON, f FLOAT64, r ARRAY<STRUCT<ok BOOL>>)"
    )
    row = (
        b"\xff",
        Decimal("1.5"),
        datetime(2024, 1, 2, 3, 4, 5, 6, UTC),
        {"a": [1]},
        float("inf"),
        [{"ok": True}],
    )
    assert loader.client.insert_rows(loader.client.get_table(loader.name), [row]) == []
    assert loader.read() == [row]
