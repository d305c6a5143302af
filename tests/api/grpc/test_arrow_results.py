"""queryResultsFormat ARROW, through Google's client."""

import pytest
from exported import numbers, refusal
from google.cloud import bigquery, bigquery_storage
from server import PROJECT
from storage_calls import EVERY_TYPE, Storage


@pytest.fixture
def arrow(server, client):
    transport = bigquery_storage.BigQueryReadClient.get_transport_class("grpc")(
        channel=Storage(server).channel
    )
    reader = bigquery_storage.BigQueryReadClient(transport=transport)

    def run(sql, **options):
        rows = client.query_and_wait(sql, query_results_format="ARROW", **options)
        return rows.to_arrow(bqstorage_client=reader)

    return run


def test_every_type_is_as_the_storage_api_gives_it(arrow, dataset):
    stored = bigquery.QueryJobConfig(destination=f"{PROJECT}.{dataset}.t")
    first_page, from_table = arrow(EVERY_TYPE), arrow(EVERY_TYPE, job_config=stored)
    assert first_page.num_rows == 1 and first_page.equals(from_table)


@pytest.mark.parametrize("codec", [None, "LZ4_FRAME", "ZSTD"])
@pytest.mark.parametrize(("rows", "page_size"), [(0, None), (3, None), (3, 2), (250_000, None)])
def test_later_pages_come_from_the_jobs_stream(arrow, rows, page_size, codec):
    table = arrow(
        f"SELECT n FROM {numbers(rows)} ORDER BY n DESC", page_size=page_size, compression_codec=codec
    )
    assert table["n"].to_pylist() == list(range(rows, 0, -1))


def test_a_script_and_a_statement_without_rows(arrow, dataset):
    assert arrow(f"CREATE TABLE {dataset}.t (n INT64)").num_rows == 0
    assert arrow(f"SELECT 0; SELECT n FROM {numbers(3)}", page_size=1)["n"].to_pylist() == [1, 2, 3]


def test_an_unknown_format_runs_nothing(server, dataset):
    error = refusal(server.query, "CREATE TABLE t (n INT64)", dataset, queryResultsFormat="FEATHER")
    assert "queryResultsFormat" in error.message
    assert "tables" not in server.call("GET", f"datasets/{dataset}/tables")
