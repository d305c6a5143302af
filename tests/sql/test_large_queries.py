"""Long and deep SQL is answered, or refused with its limit."""

import itertools
import json
import math
import random
from collections import Counter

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


@pytest.mark.parametrize(
    "sql",
    [
        " UNION ALL ".join(f"SELECT n + {i} FROM t" for i in range(10_001)),
        "SELECT " + ", ".join(f"SUM(n) OVER (PARTITION BY n + {i})" for i in range(251)) + " FROM t",
        "WITH t0 AS (FROM t)"
        + "".join(f", t{i + 1} AS (SELECT *, n AS n{i} FROM t{i})" for i in range(1_100))
        + " FROM t1100",
    ],
    ids=["steps", "windows", "columns"],
)
def test_a_plan_that_could_not_be_stopped_is_refused(server, dataset, sql):
    server.query("CREATE TABLE t AS SELECT 1 AS n", dataset)
    with pytest.raises(ApiError, match="query is too complex"):
        server.query(sql, dataset)


@pytest.mark.parametrize("call", ["ARRAY_AGG(n)", "STRING_AGG(CAST(n AS STRING))"])
def test_a_window_that_collects_too_much_is_refused(server, call):
    sql = f"SELECT {call} OVER (ORDER BY n) FROM UNNEST(GENERATE_ARRAY(1, 100000)) AS n"
    with pytest.raises(ApiError, match=r"values that a window collects.*10000"):
        server.query(sql)


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("FALSE", lambda a, b: False),
        ("TRUE", lambda a, b: True),
        ("a > 1", lambda a, b: (a or 0) > 1),
        ("b > 1", lambda a, b: (b or 0) > 1),
        ("a = b OR b IS NULL AND a IS NULL", lambda a, b: a == b),
        ("a IS NOT DISTINCT FROM b AND a IS DISTINCT FROM 2", lambda a, b: a == b != 2),
        ("(a IS NULL AND b IS NULL OR a = b) AND b IS DISTINCT FROM 2", lambda a, b: a == b != 2),
        ("a >= b AND a <= b AND a > 2", lambda a, b: a == b == 3),
    ],
)
def test_an_outer_join_without_a_plain_key(server, dataset, condition, holds):
    left, right = [None, 1, 2, 3], [None, 2, 3, 4]
    server.query(
        "CREATE TABLE l AS FROM UNNEST([NULL, 1, 2, 3]) AS a; CREATE TABLE r AS FROM UNNEST([NULL, 2, 3, 4]) AS b",
        dataset,
    )
    pairs = [(a, b) for a in left for b in right if holds(a, b)]
    alone = [a for a in left if not any(holds(a, b) for b in right)]
    rows = server.rows(f"SELECT a, b FROM l LEFT JOIN r ON {condition}", dataset)
    assert Counter(tuple(cell and int(cell) for cell in row) for row in rows) == Counter(
        pairs + [(a, None) for a in alone]
    )
    if condition not in ("FALSE", "TRUE") and "a = b" not in condition:
        return  # BigQuery refuses the full join that this MERGE needs.
    server.query(
        f"MERGE l USING r ON {condition} WHEN NOT MATCHED THEN INSERT VALUES (b) WHEN NOT MATCHED BY SOURCE THEN DELETE",
        dataset,
    )
    merged = [a for a in left if a not in alone] + [b for b in right if not any(holds(a, b) for a in left)]
    assert Counter(cell and int(cell) for [cell] in server.rows("FROM l", dataset)) == Counter(merged)


def test_the_fields_of_any_wide_row_come_from_one_row(server):
    fields = ", ".join(f"IF(MOD(n + {i}, 2) = 0, NULL, n) AS f{i}" for i in range(120))
    rows = f"(SELECT n, {fields} FROM UNNEST(GENERATE_ARRAY(1, 50)) AS n) AS t"
    picked = server.rows(f"SELECT ANY_VALUE(t).* FROM {rows} GROUP BY MOD(t.n, 5)")
    assert len(picked) == 5
    for n, *others in picked:
        assert others == [n if (int(n) + i) % 2 else None for i in range(120)]
    assert server.rows(f"SELECT ANY_VALUE(t).* FROM {rows} WHERE n < 0") == [[None] * 121]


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


def test_a_long_array_keeps_every_value(server):
    """It reaches the engine as one text, unlike a short one."""
    texts = [
        "",
        " ",
        "NULL",
        "null",
        " a ",
        "a,b",
        "[x]",
        "{y: 1}",
        "'",
        '"',
        "\\",
        '\\"',
        "\\\\'",
        "\n\t",
        "\0",
        "é😀",
    ]
    floats = ["'nan'", "'inf'", "'-inf'", "'-0.0'", "'5e-324'", "'0.1'", "'1.7976931348623157e308'", "NULL"]
    rows = [
        f"""STRUCT({json.dumps(text, ensure_ascii=False)} AS s, CAST({number} AS FLOAT64) AS f, [{json.dumps(text, ensure_ascii=False)}] AS a,
            -9223372036854775808 AS i, NUMERIC '-0.000000001' AS n, {number} IS NULL AS b, DATE '0001-01-01' AS d, TIME '23:59:59.999999' AS t,
            DATETIME '9999-12-31 01:02:03' AS dt, TIMESTAMP '1969-12-31 23:59:59.5' AS ts, JSON '{{"k": ["\\\\""]}}' AS j,
            IF({number} IS NULL, NULL, STRUCT(CAST(NULL AS STRING) AS x)) AS r)"""
        for text in texts
        for number in floats
    ]
    listed = "SELECT FORMAT('%T', x) FROM UNNEST({}) x WITH OFFSET o ORDER BY o"
    array = f"[{', '.join(rows)}]"
    assert server.rows(f"DECLARE xs DEFAULT {array}; {listed.format('xs')}") == server.rows(
        listed.format(array)
    )
    strings = "[" + ", ".join(json.dumps(text, ensure_ascii=False) for text in texts * 5) + "]"
    assert server.rows(f"SELECT x FROM UNNEST({strings}) x") == [[text] for text in texts * 5]


@pytest.mark.parametrize("seed", range(6))
def test_a_struct_in_a_subquery_has_three_values(server, dataset, seed):
    cells = {"1": 1, "2": 2, "NULL": None, "CAST('nan' AS FLOAT64)": math.nan}
    pairs = list(itertools.product(cells, repeat=2))
    members = random.Random(seed).sample(pairs, seed)

    def equal(a, b):
        fields = [None if "NULL" in (x, y) else cells[x] == cells[y] for x, y in zip(a, b, strict=True)]
        return "false" if False in fields else None if None in fields else "true"

    def contains(pair):
        found = {equal(pair, member) for member in members}
        return "true" if "true" in found else None if None in found else "false"

    for name, rows in ("t", pairs), ("m", members):
        listed = ", ".join(f"({i}, {x}, {y})" for i, (x, y) in enumerate(rows))
        server.query(
            f"CREATE TABLE {name} AS FROM UNNEST(ARRAY<STRUCT<i INT64, x FLOAT64, y FLOAT64>>[{listed}])",
            dataset,
        )
    rows = server.rows("SELECT (x, y) IN (SELECT (x, y) FROM m) FROM t ORDER BY i", dataset)
    assert rows == [[contains(pair)] for pair in pairs]
