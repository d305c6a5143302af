"""The extract job."""

import datetime
from decimal import Decimal

import pyarrow.parquet
import pytest
from exported import CODECS, Bucket, numbers, read_rows, refusal
from google.cloud import bigquery


@pytest.fixture
def table(server, dataset):
    server.query("CREATE TABLE t AS SELECT 7 AS n, 'a,b' AS s", dataset)
    return dataset


def test_defaults_and_statistics(client, bucket, table):
    bucket.export(name="out")
    job = client.extract_table(f"{table}.t", f"{bucket.uri}/out").result()
    assert (bucket.folder / "out").read_text() == 'n,s\n7,"a,b"\n'
    assert job.destination_uri_file_counts == [1]
    assert job._properties["statistics"]["extract"]["inputBytes"] == str(8 + 2 + 3)


def test_csv_options(client, bucket, table):
    options = bigquery.ExtractJobConfig(print_header=False, field_delimiter="\t")
    client.extract_table(f"{table}.t", f"{bucket.uri}/out-*", job_config=options).result()
    assert (bucket.folder / "out-000000000000").read_text() == "7\ta,b\n"


def test_formats_and_codecs(bucket, table):
    for kind, codec in CODECS:
        bucket.extract(
            table, destinationFormat=kind.replace("JSON", "NEWLINE_DELIMITED_JSON"), compression=codec
        )
        assert read_rows(bucket.folder / "out", kind, codec) == [
            {"n": "7" if kind in "CSV JSON" else 7, "s": "a,b"}
        ]


def test_avro_has_no_logical_types_unless_asked(server, bucket, dataset):
    server.query("CREATE TABLE t AS SELECT DATE '2024-01-02' d, TIMESTAMP '2024-01-02' ts", dataset)
    midnight = datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC)
    for options, day in ({}, "2024-01-02"), ({"useAvroLogicalTypes": True}, midnight.date()):
        bucket.extract(dataset, destinationFormat="AVRO", **options)
        assert read_rows(bucket.folder / "out", "AVRO") == [{"d": day, "ts": midnight}]


@pytest.mark.parametrize("kind", ["AVRO", "PARQUET"])
def test_modes_and_decimal_parameters_are_kept(server, bucket, dataset, kind):
    columns = "n NUMERIC(5, 2) NOT NULL, b BIGNUMERIC(39, 1), s STRUCT<x INT64 NOT NULL>"
    server.query(f"CREATE TABLE t ({columns})", dataset)
    server.query("INSERT t VALUES (-1.25, -2.5, NULL), (3, NULL, STRUCT(1))", dataset)
    bucket.extract(dataset, destinationFormat=kind)
    rows = read_rows(bucket.folder / "out", kind)
    assert rows == [
        {"n": Decimal("-1.25"), "b": Decimal("-2.5"), "s": None},
        {"n": 3, "b": None, "s": {"x": 1}},
    ]
    assert str(rows[1]["n"]) == "3.00"
    if kind == "PARQUET":
        assert not pyarrow.parquet.read_schema(bucket.folder / "out").field("n").nullable


def test_several_uris_share_the_files(start_server):
    server = start_server("--export-shard-bytes", 4)
    server.query("CREATE SCHEMA d")
    server.query(f"CREATE TABLE d.t AS SELECT n FROM {numbers(3)}")
    for name, uris, counts in ("two", ["a*", "b*"], "21"), ("four", ["a*", "b*", "c*", "d*"], "1111"):
        bucket = Bucket(server, name)
        assert bucket.extract("d", uris)["statistics"]["extract"]["destinationUriFileCounts"] == list(counts)
        assert sorted(row["n"] for file in bucket.files() for row in read_rows(file, "CSV")) == [
            "1",
            "2",
            "3",
        ]
    for uris, message in (
        (["one"], "too large to be exported to a single file"),
        (["x*", "x*"], "two of the uris"),
    ):
        assert message in Bucket(server).extract("d", uris)["status"]["errorResult"]["message"]
    assert Bucket(server).files() == []


def test_a_query_result_can_be_extracted(client, bucket):
    job = client.query("SELECT 5 AS n")
    job.result()
    client.extract_table(job.destination, f"{bucket.uri}/out").result()
    assert (bucket.folder / "out").read_text() == "n\n5\n"


@pytest.mark.parametrize(
    ("definition", "reason", "message"),
    [
        (
            "TABLE t AS SELECT [1] AS list",
            "invalid",
            "Operation cannot be performed on a nested schema. Field: list",
        ),
        ("VIEW t AS SELECT 1 AS n", "invalid", "currently a VIEW"),
        ("TABLE other (n INT64)", "notFound", "Not found: Table"),
    ],
)
def test_tables_that_cannot_be_extracted(server, bucket, dataset, definition, reason, message):
    server.query(f"CREATE {definition}", dataset)
    error = bucket.extract(dataset)["status"]["errorResult"]
    assert error["reason"] == reason and message in error["message"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"destinationFormat": "ORC"}, "destinationFormat: 'ORC'"),
        ({"compression": "SNAPPY"}, "compression: 'SNAPPY'"),
        ({"fieldDelimiter": "ab"}, "fieldDelimiter: 'ab'"),
        ({"names": []}, "destinationUris"),
        ({"names": ["*-*"]}, "only one *"),
        ({"names": ["a", "b*"]}, "needs a *"),
        ({"names": [f"{n}-*" for n in range(501)]}, "The limit is 500"),
        ({"sourceModel": {}}, "sourceModel"),
    ],
)
def test_bad_configurations(bucket, options, message):
    assert message in refusal(bucket.extract, "d", **options).message
