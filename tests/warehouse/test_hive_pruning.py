"""A filter on a hive key spares the files of other partitions, and changes no answer."""

import pytest
from server import ApiError


@pytest.fixture
def define(server, dataset):
    for day, text in [(1, "10\n"), (2, "20\n"), (3, "damaged\n")]:
        folder = server.gcs_root / dataset / f"t/day={day}"
        folder.mkdir(parents=True)
        (folder / "f.csv").write_text(text)
    return lambda options="": server.query(
        f"""CREATE EXTERNAL TABLE t (n INT64) WITH PARTITION COLUMNS (day INT64) OPTIONS ({options}
          format = 'CSV', uris = ['gs://{dataset}/t/*'], hive_partition_uri_prefix = 'gs://{dataset}/t')""",
        dataset,
    )


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT n FROM t WHERE day = 2", [["20"]]),
        ("SELECT n FROM t WHERE day IN (1, 2) AND n > 10", [["20"]]),
        ("SELECT n FROM t WHERE day > 7", []),
        ("SELECT n FROM (SELECT * FROM t) WHERE day < 2", [["10"]]),
        ("SELECT a.n, b.n FROM t a, t b WHERE a.day = 1 AND b.day = 2", [["10", "20"]]),
    ],
)
def test_other_partitions_are_not_read(server, dataset, define, sql, rows):
    define()
    assert server.rows(sql, dataset) == rows


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT k FROM UNNEST([1, 9]) k LEFT JOIN t ON k = day WHERE day IS NULL", [["9"]]),
        ("SELECT n FROM t WHERE day = 1 OR n = 20 ORDER BY n", [["10"], ["20"]]),
        ("SELECT total FROM (SELECT day, SUM(n) OVER () AS total FROM t) WHERE day = 1", [["30"]]),
        ("SELECT n FROM (SELECT * FROM t ORDER BY n LIMIT 1) WHERE day = 2", []),
        ("WITH w AS (FROM t) SELECT n, (SELECT SUM(n) FROM w) FROM w WHERE day = 1", [["10", "30"]]),
    ],
)
def test_rows_that_the_answer_needs_are_read(server, dataset, define, sql, rows):
    (server.gcs_root / dataset / "t/day=3/f.csv").unlink()
    define()
    assert server.rows(sql, dataset) == rows


def test_a_required_filter(server, dataset, define):
    define("require_hive_partition_filter = TRUE,")
    assert server.rows("SELECT n FROM t WHERE day = 1", dataset) == [["10"]]
    with pytest.raises(ApiError, match=r"400.*without a filter over column\(s\) 'day'"):
        server.query("SELECT n FROM t WHERE n = 10", dataset)
