"""Shapes of SQL that are easy to make quadratic or worse. Each gives its set-up and its query, for a size."""

from collections.abc import Callable

Shape = Callable[[int], tuple[str, str]]


def listed(pattern: str, count: int, separator: str = ", ") -> str:
    """The pattern for each `i` from 0, with `j` one more."""
    return separator.join(pattern.format(i=i, j=i + 1) for i in range(count))


def over_rows(query: str) -> Shape:
    table = "CREATE TABLE r AS SELECT n, n / 2 AS f, CAST(n AS STRING) AS s FROM UNNEST(GENERATE_ARRAY(1, {})) AS n"
    return lambda size: (table.format(size), query)


def over_array(query: str) -> Shape:
    return lambda size: (f"CREATE TABLE one AS SELECT GENERATE_ARRAY(1, {size}) AS xs", query)


def over_places(query: str) -> Shape:
    """Points on a grid, and a circle around every tenth."""
    tables = """CREATE TABLE p AS SELECT n, ST_GEOGPOINT(MOD(n, 100) / 100, DIV(n, 100) / 100) AS g
        FROM UNNEST(GENERATE_ARRAY(1, {})) AS n; CREATE TABLE z AS SELECT ST_BUFFER(g, 1500, 2) AS g FROM p WHERE MOD(n, 10) = 0"""
    return lambda size: (tables.format(size), query)


def of_text(query: Callable[[int], str]) -> Shape:
    return lambda size: ("CREATE TABLE c0 AS SELECT n FROM UNNEST([1, 2, 3]) AS n", query(size))


def chain(step: str, end: str = "") -> Shape:
    return of_text(
        lambda size: f"WITH {listed('c{j} AS (' + step + ' FROM c{i})', size)} SELECT * FROM c{size} {end}"
    )


def wide(query: Callable[[int], str]) -> Shape:
    """An empty table of that many fields, in repeated records of 100."""
    record = f"ARRAY<STRUCT<{listed('f{i} STRING', 100)}>>"
    return lambda size: (f"CREATE TABLE w ({listed('r{i} ' + record, size // 100)})", query(size))


SHAPES: dict[str, tuple[int, Shape]] = {
    "rows, LEFT JOIN with a test of the left": (
        200_000,
        over_rows("SELECT COUNT(*) FROM r a LEFT JOIN r b ON a.n = b.n AND a.n > 5"),
    ),
    "rows, LEFT JOIN with an OR": (
        200_000,
        over_rows("SELECT COUNT(b.n) FROM r a LEFT JOIN r b ON a.n = b.n AND (a.f > 5 OR b.s < '3')"),
    ),
    "rows, MERGE with a test of the target": (
        200_000,
        over_rows(
            "MERGE r t USING r u ON t.n = u.n AND t.n > 5 WHEN MATCHED THEN UPDATE SET f = 0 WHEN NOT MATCHED THEN INSERT ROW WHEN NOT MATCHED BY SOURCE THEN DELETE"
        ),
    ),
    "rows, MERGE ON FALSE": (
        200_000,
        over_rows(
            "MERGE r t USING r u ON FALSE WHEN NOT MATCHED BY SOURCE THEN DELETE WHEN NOT MATCHED THEN INSERT ROW"
        ),
    ),
    "rows, LEFT JOIN on equal or both NULL": (
        200_000,
        over_rows("SELECT COUNT(b.n) FROM r a LEFT JOIN r b ON a.n = b.n OR a.n IS NULL AND b.n IS NULL"),
    ),
    "rows, LEFT JOIN on a range, with a test of the left": (
        200_000,
        over_rows(
            "SELECT COUNT(b.n) FROM r a LEFT JOIN (SELECT n, n + 1 AS m FROM r) b ON a.n BETWEEN b.n AND b.m AND a.f > 5"
        ),
    ),
    "rows, STRUCT IN a subquery": (
        200_000,
        over_rows("SELECT COUNT(*) FROM r WHERE (n, s) IN (SELECT (n, s) FROM r)"),
    ),
    "rows, STRUCT NOT IN a subquery": (
        200_000,
        over_rows("SELECT COUNT(*) FROM r WHERE (n + 1, s) NOT IN (SELECT (n, s) FROM r)"),
    ),
    "rows, FLOAT64 NOT IN a subquery": (
        200_000,
        over_rows("SELECT COUNT(*) FROM r WHERE f NOT IN (SELECT f FROM r)"),
    ),
    "rows, EXISTS with arithmetic": (
        200_000,
        over_rows("SELECT COUNT(*) FROM r a WHERE EXISTS (SELECT 1 FROM r b WHERE b.n = a.n + 1)"),
    ),
    "points joined to polygons": (
        20_000,
        over_places("SELECT COUNT(*) FROM p, z WHERE ST_CONTAINS(z.g, p.g)"),
    ),
    "points with a key, joined to near points": (
        20_000,
        over_places(
            "SELECT COUNT(*) FROM p a JOIN p b ON (a.n > 9) = (b.n > 9) AND ST_DWITHIN(a.g, b.g, 1200)"
        ),
    ),
    "points LEFT JOINed to near points": (
        20_000,
        over_places("SELECT COUNT(b.n) FROM p a LEFT JOIN p b ON ST_DWITHIN(a.g, b.g, 1200)"),
    ),
    "elements under a window": (
        100_000,
        over_array(
            "SELECT (SELECT MAX(y) FROM (SELECT SUM(x) OVER (ORDER BY x) AS y FROM UNNEST(xs) x)) FROM one"
        ),
    ),
    "elements that each search their array": (
        3_000,
        over_array(
            "SELECT ARRAY_LENGTH(ARRAY(SELECT (SELECT COUNT(*) FROM UNNEST(xs) y WHERE y = x) FROM UNNEST(xs) x)) FROM one"
        ),
    ),
    "structs in an array literal": (
        2_000,
        of_text(
            lambda size: (
                "SELECT COUNT(*) FROM UNNEST([" + listed("STRUCT({i} AS n, 'row {i}' AS s)", size) + "])"
            )
        ),
    ),
    "chained CTEs of CASE under a filter": (
        150,
        chain("SELECT CASE WHEN n = {i} THEN 0 ELSE n END AS n", "WHERE n > 0"),
    ),
    "chained CTEs that add a column": (500, chain("SELECT *, n + {i} AS n{i}")),
    "PIVOT values": (
        500,
        of_text(
            lambda size: f"FROM (SELECT n, n AS k FROM c0) PIVOT (SUM(n) FOR k IN ({listed('{i}', size)}))"
        ),
    ),
    "joins": (
        50,
        of_text(
            lambda size: "SELECT COUNT(*) FROM c0 t0 " + listed("JOIN c0 t{j} ON t{j}.n = t{i}.n", size, " ")
        ),
    ),
    "columns of ANY_VALUE(row).*": (
        3_000,
        of_text(
            lambda size: (
                f"SELECT ANY_VALUE(t).* FROM (SELECT n, {listed('n + {i} AS n{i}', size)} FROM c0) t GROUP BY t.n"
            )
        ),
    ),
    "nested fields of an empty table": (6_700, wide(lambda _: "SELECT * FROM w")),
    "nested fields, of which CTEs pick 4%": (
        6_700,
        wide(
            lambda size: (
                "WITH a AS (FROM w), b AS (FROM a) SELECT "
                + listed(
                    "r{i}[0].f1 AS a{i}, r{i}[0].f2 AS b{i}, r{i}[0].f3 AS c{i}, r{i}[0].f4 AS d{i}",
                    size // 100,
                )
                + " FROM b"
            )
        ),
    ),
}
