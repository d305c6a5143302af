"""Grows each dimension of the tests' random queries tenfold, to find shapes that cost more than their input."""

import statistics
from collections.abc import Callable
from typing import NamedTuple

from query_shapes import TYPES, Generator
from served import Server

SEEDS = 20
LONGEST_MS = 5_000
TABLE = """CREATE OR REPLACE TABLE t AS SELECT n AS c0, n / 2 AS c1, NUMERIC '0.5' * n AS c2, MOD(n, 3) = 0 AS c3,
  CAST(n AS STRING) AS c4, GENERATE_ARRAY(n, n + {elements} - 1) AS c5, STRUCT(n AS a, 'x' AS b) AS c6
  FROM UNNEST(GENERATE_ARRAY(1, {rows})) AS n"""


class Size(NamedTuple):
    columns: int = 2
    depth: int = 2
    branches: int = 1
    rows: int = 4
    elements: int = 3


class Dimension(NamedTuple):
    small: Size
    large: Size
    # A random condition on two tables or arrays pairs most of their rows, so the answer itself is quadratic.
    suits: Callable[[str], bool] = lambda _: True


DIMENSIONS = {
    "columns": Dimension(Size(), Size(columns=20)),
    "nested expressions": Dimension(Size(depth=1), Size(depth=3)),
    "branches of a union": Dimension(Size(), Size(branches=10)),
    "rows": Dimension(Size(rows=2_000), Size(rows=20_000), lambda sql: sql.count(" t AS ") == 1),
    "elements": Dimension(
        Size(elements=1_000),
        Size(elements=10_000),
        lambda sql: sql.count(" t AS ") == sql.count("UNNEST(") == 1 and ".c5" in sql,
    ),
}


def generated(seed: int, size: Size) -> str:
    generator = Generator(seed, correlated_limits=0)
    kinds = generator.random.choices(TYPES, k=size.columns)
    branches = (f"({generator.query(kinds, [], size.depth)[0].sql})" for _ in range(size.branches))
    return f"SELECT SUM(LENGTH(TO_JSON_STRING(r))) FROM ({' UNION ALL '.join(branches)}) AS r"


def cost(server: Server, sql: str, size: Size) -> float | None:
    """Processor seconds for a unit of input; None if the query is one that BigQuery refuses."""
    place = {"defaultDataset": {"datasetId": "d"}}
    server.query(TABLE.format(rows=size.rows, elements=size.elements), **place)
    before = server.cpu_seconds()
    try:
        server.query(sql, jobTimeoutMs=LONGEST_MS, **place)
    except SystemExit as refusal:
        if "invalidQuery" in str(refusal):
            return None
        if "timed out" not in str(refusal):
            raise
    return (server.cpu_seconds() - before) / (len(sql) * size.rows * size.elements)


def growths(server: Server, dimension: Dimension) -> dict[int, float]:
    """By seed, how many times faster than its input the cost grows."""
    found: dict[int, float] = {}
    for seed in range(100 * SEEDS):
        small, large = generated(seed, dimension.small), generated(seed, dimension.large)
        if not dimension.suits(large):
            continue
        if (less := cost(server, small, dimension.small)) and (more := cost(server, large, dimension.large)):
            found[seed] = more / less
        if len(found) == SEEDS:
            break
    return found


def report_generated(server: Server) -> None:
    server.query("CREATE SCHEMA d")
    print("\n| Random queries with more | Median | Worst | Its seed |\n|---|--:|--:|--:|")
    for name, dimension in DIMENSIONS.items():
        found = growths(server, dimension)
        worst = max(found, key=found.__getitem__)
        print(
            f"| {name} | {statistics.median(found.values()):.2f} | {found[worst]:.1f} | {worst} |", flush=True
        )
