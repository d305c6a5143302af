"""Long and deep SQL is answered, or refused with its limit."""

import pytest
from server import ApiError


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
        "SELECT " + "1 + " * 5000 + "1",
        "SELECT " + "NOT " * 5000 + "TRUE",
        "SELECT x" + ".y" * 5000,
        "SELECT * FROM (" * 5000 + "SELECT 1" + ")" * 5000,
        "SELECT 1 FROM t" + ", t" * 5000,
        "SELECT 1" + " |> WHERE TRUE" * 5000,
        "SELECT CAST(NULL AS " + "STRUCT<" * 5000 + "INT64" + ">" * 5000 + ")",
    ],
    ids=["parentheses", "sum", "not", "fields", "subqueries", "joins", "pipes", "types"],
)
def test_deep_nesting_is_refused(server, sql):
    with pytest.raises(ApiError, match="too deeply nested"):
        server.query(sql)


def chained_tables(count):
    steps = "".join(f", t{i} AS (SELECT x + 1 AS x FROM t{i - 1})" for i in range(1, count + 1))
    return f"WITH t0 AS (SELECT 0 AS x){steps} SELECT x FROM t{count}"


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        (chained_tables(500), 500),
        ("SELECT SUM(x) FROM (" + " UNION ALL ".join(f"SELECT {i} AS x" for i in range(3000)) + ")", 4498500),
        (f"SELECT COUNTIF(x IN ({', '.join(map(str, range(20000)))})) FROM UNNEST([-1, 5, 19999]) AS x", 2),
        (f"SELECT COUNTIF({' OR '.join(f'x = {i}' for i in range(2000))}) FROM UNNEST([-1, 5]) AS x", 1),
    ],
    ids=["with", "union", "in", "or"],
)
def test_long_lists_are_answered(server, sql, answer):
    assert server.query(sql)["rows"] == [{"f": [{"v": str(answer)}]}]
