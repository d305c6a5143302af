"""A rule holds whether SQL, a job or a plain REST call meets it."""

import pytest
from server import ApiError

SCHEMA = {"fields": [{"name": "n", "type": "INT64"}]}


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ({"materializedView": {"query": "SELECT n FROM {}.base ORDER BY n"}}, "ORDER BY"),
        ({"materializedView": {"query": "SELECT n, RAND() AS r FROM {}.base"}}, "non-deterministic"),
        ({"schema": SCHEMA, "tableConstraints": {"primaryKey": {"columns": ["n", "n"]}}}, "Duplicate column"),
        ({"schema": {"fields": [SCHEMA["fields"][0] | {"roundingMode": "ROUND_HALF_EVEN"}]}}, "ounding"),
    ],
)
def test_rest_refuses_the_tables_that_sql_does(server, dataset, definition, words):
    server.query("CREATE TABLE base (n INT64)", dataset)
    if view := definition.get("materializedView"):
        definition = {"materializedView": {"query": view["query"].format(dataset)}}
    with pytest.raises(ApiError, match=f"400.*{words}"):
        server.call("POST", f"datasets/{dataset}/tables", {"tableReference": {"tableId": "t"}} | definition)


def test_a_filtered_caller_cannot_delete_a_partition(server, dataset):
    server.query(
        """CREATE TABLE t PARTITION BY day AS SELECT DATE '2026-01-01' AS day, n FROM UNNEST([1, 2]) n;
        CREATE ROW ACCESS POLICY part ON t GRANT TO ('allUsers') FILTER USING (n = 1)""",
        dataset,
    )
    with pytest.raises(ApiError, match="403"):
        server.call("DELETE", f"datasets/{dataset}/tables/t$20260101")
    assert server.rows("SELECT n FROM t", dataset) == [["1"]]


def test_jobs_into_a_clustered_table(server, dataset):
    server.query("CREATE TABLE plain AS SELECT 1 AS n; CREATE TABLE t (n INT64) CLUSTER BY n", dataset)
    into = {"destinationTable": {"datasetId": dataset, "tableId": "t"}, "writeDisposition": "WRITE_APPEND"}
    ordered = {"query": f"SELECT n FROM {dataset}.plain ORDER BY n", "useLegacySql": False}
    copied = {"sourceTable": {"datasetId": dataset, "tableId": "plain"}}
    assert "cannot be clustered" in server.job({"query": ordered | into})["status"]["errorResult"]["message"]
    assert "Incompatible table" in server.job({"copy": copied | into})["status"]["errorResult"]["message"]
    assert server.rows("FROM t", dataset) == []


def test_a_load_ignores_the_columns_of_a_parquet_file_that_its_table_lacks(server, loader):
    uri = loader.uri("*.parquet")
    server.query(
        f"""EXPORT DATA OPTIONS (uri = '{uri}', format = 'PARQUET') AS SELECT 2 AS extra, STRUCT(3 AS b, 4 AS a) AS r;
        CREATE TABLE {loader.name} (r STRUCT<a INT64>)"""
    )
    load = {"sourceUris": [uri], "sourceFormat": "PARQUET", "destinationTable": loader.reference}
    assert "errorResult" in server.job({"load": load})["status"]
    assert "errorResult" not in server.job({"load": load | {"ignoreUnknownValues": True}})["status"]
    assert server.rows(f"SELECT TO_JSON_STRING(t) FROM {loader.name} t") == [['{"r":{"a":4}}']]
