"""LOAD DATA and external tables."""

from datetime import date

import pytest
from google.api_core.exceptions import BadRequest
from google.cloud import bigquery


@pytest.fixture
def files(loader):
    """The options that name two CSV files in hive partitions."""
    loader.put("day=2024-01-02/a.csv", "n,s\n1,a\n")
    loader.put("day=2024-01-03/b.csv", "n,s\n2,b\n")
    return f"format = 'CSV', uris = ['{loader.uri('*.csv')}']"


ROWS = [(1, "a"), (2, "b")]
WITH_DAYS = [(1, "a", date(2024, 1, 2)), (2, "b", date(2024, 1, 3))]


def test_load_data_creates_appends_and_overwrites(loader, files):
    reply = loader.server.query(f"LOAD DATA INTO t FROM FILES ({files})", loader.dataset)
    statistics = loader.server.call("GET", f"jobs/{reply['jobReference']['jobId']}")["statistics"]["query"]
    assert (statistics["statementType"], statistics["loadQueryStatistics"]["outputRows"]) == (
        "LOAD_DATA",
        "2",
    )
    loader.sql(f"LOAD DATA INTO t FROM FILES ({files})")
    assert loader.read() == ROWS * 2
    loader.sql(f"LOAD DATA OVERWRITE t (x FLOAT64, y STRING) FROM FILES ({files}, skip_leading_rows = 1)")
    assert (loader.read(), loader.columns()) == (ROWS, "x:FLOAT64,y:STRING")


@pytest.mark.parametrize("keys", ["", "(day DATE)"])
def test_load_data_defines_the_table(loader, files, keys):
    loader.sql(f"""LOAD DATA INTO t PARTITION BY day CLUSTER BY s OPTIONS (description = 'd')
                   FROM FILES ({files}, hive_partition_uri_prefix = '{loader.uri("")}') WITH PARTITION COLUMNS {keys}""")
    table = loader.table()
    assert (table["timePartitioning"]["field"], table["clustering"]["fields"], table["description"]) == (
        "day",
        ["s"],
        "d",
    )
    assert loader.read() == WITH_DAYS


def test_load_data_overwrites_one_partition(loader):
    loader.sql("CREATE TABLE t (d DATE, n INT64) PARTITION BY d")
    loader.sql("INSERT t VALUES ('2024-01-02', 1), ('2024-01-03', 2)")
    uri = loader.put("new.csv", "2024-01-02,9\n")
    loader.sql(
        f"LOAD DATA INTO t OVERWRITE PARTITIONS (d = '2024-01-02') FROM FILES (format = 'CSV', uris = ['{uri}'])"
    )
    assert loader.sql("SELECT n FROM t ORDER BY d") == [(9,), (2,)]


def test_load_data_into_a_temporary_table(loader, files):
    assert (
        loader.sql(f"LOAD DATA INTO TEMP TABLE scratch FROM FILES ({files}); SELECT * FROM scratch") == ROWS
    )


def test_a_dry_run_loads_nothing(loader, files):
    loader.server.query(f"LOAD DATA INTO t FROM FILES ({files})", loader.dataset, dryRun=True)
    assert list(loader.client.list_tables(loader.dataset)) == []


@pytest.mark.parametrize(
    ("statement", "fragment"),
    [
        ("LOAD DATA INTO t FROM FILES (format = 'CSV')", "Option 'uris' is missing"),
        ("LOAD DATA INTO t FROM FILES (uris = ['gs://a/b'])", "Option 'format' is missing"),
        ("LOAD DATA INTO t FROM FILES ({}, colour = 1)", "Unknown option: colour"),
        ("LOAD DATA INTO t FROM FILES ({}, enum_as_string = TRUE)", "applies only to the format PARQUET"),
        ("LOAD DATA INTO t FROM FILES ({}) WITH PARTITION COLUMNS", "hive_partition_uri_prefix"),
        ("LOAD DATA INTO t (n INT64, s INT64) FROM FILES ({}, skip_leading_rows = 1)", 'column_name: "s"'),
    ],
)
def test_load_data_refusals(loader, files, statement, fragment):
    with pytest.raises(BadRequest, match=fragment):
        loader.sql(statement.format(files))


def test_an_external_table_reads_its_files_at_each_query(loader, files):
    loader.sql(
        f"CREATE EXTERNAL TABLE t WITH PARTITION COLUMNS OPTIONS ({files}, hive_partition_uri_prefix = '{loader.uri('')}')"
    )
    assert (loader.table()["type"], loader.columns()) == ("EXTERNAL", "n:INT64,s:STRING,day:DATE")
    assert loader.sql("SELECT * FROM t ORDER BY n") == WITH_DAYS
    added = loader.put("day=2024-01-04/c.csv", "n,s\n3,c\n")
    assert loader.sql("SELECT a._FILE_NAME AS f FROM t AS a JOIN t AS b ON a.n = b.n + 2") == [(added,)]
    loader.put("day=2024-01-04/c.csv", "n,s\nx,c\n")
    with pytest.raises(
        BadRequest, match=f"Error while reading table: {loader.name}, .* line_number: 2 .* File: {added}"
    ):
        loader.sql("SELECT SUM(n) FROM t")


def test_an_external_table_may_have_no_files_yet(loader):
    (loader.server.gcs_root / loader.dataset).mkdir(parents=True)
    loader.sql(
        f"CREATE EXTERNAL TABLE t (n INT64) OPTIONS (format = 'PARQUET', uris = ['{loader.uri('*')}'])"
    )
    assert loader.sql("SELECT COUNT(*) FROM t") == [(0,)]


def test_external_tables_through_the_api(loader):
    config = bigquery.ExternalConfig("NEWLINE_DELIMITED_JSON")
    config.source_uris, config.autodetect = [loader.put("a.json", '{"n": 1}')], True
    table = bigquery.Table(f"{loader.client.project}.{loader.name}")
    table.external_data_configuration = config
    assert [field.name for field in loader.client.create_table(table).schema] == ["n"]
    job_config = bigquery.QueryJobConfig(table_definitions={"passing": config})
    rows = loader.client.query_and_wait(
        f"SELECT t.n + p.n FROM {loader.name}, passing AS p", job_config=job_config
    )
    assert [row.values() for row in rows] == [(2,)]
