"""Routines, policies and partitions through the API, and their agreement with SQL."""

import pytest
from google.api_core import exceptions
from google.cloud import bigquery
from server import PROJECT, ApiError

ADA = {"X-Emulator-Caller": "user:ada@example.com"}


def reference(dataset, table):
    return {"projectId": PROJECT, "datasetId": dataset, "tableId": table}


def test_routines_made_either_way_are_the_same(client, dataset):
    number = bigquery.StandardSqlDataType(bigquery.StandardSqlTypeNames.INT64)
    routine = bigquery.Routine(
        f"{PROJECT}.{dataset}.by_api",
        type_="SCALAR_FUNCTION",
        body="x * 3",
        arguments=[bigquery.RoutineArgument(name="x", data_type=number)],
    )
    routine = client.create_routine(routine)
    with pytest.raises(exceptions.Conflict):
        client.create_routine(routine)
    client.query(f"CREATE FUNCTION {dataset}.by_sql(x INT64) AS (x * 3)").result()
    other = client.get_routine(f"{dataset}.by_sql")
    assert (other.body, other.arguments, other.language) == (routine.body, routine.arguments, "SQL")

    routine.body = "x * 4"
    client.update_routine(routine, ["body", "arguments", "type_"])
    assert [tuple(row) for row in client.query(f"SELECT {dataset}.by_api(2)")] == [(8,)]
    client.delete_routine(other)
    assert [item.routine_id for item in client.list_routines(dataset)] == ["by_api"]


def test_a_routine_with_a_bad_body_is_refused(server, dataset):
    body = {"routineReference": {"routineId": "f"}, "routineType": "SCALAR_FUNCTION", "definitionBody": "y"}
    with pytest.raises(ApiError, match=r"400 .*Unrecognized name: y"):
        server.call("POST", f"datasets/{dataset}/routines", body)


@pytest.fixture
def protected(server, dataset):
    server.query(
        f"""CREATE TABLE t AS SELECT * FROM UNNEST([STRUCT('ada@example.com' AS owner, 1 AS n), ('bo@example.com', 2), ('all', 4)]);
        CREATE VIEW v AS SELECT * FROM {dataset}.t;
        CREATE ROW ACCESS POLICY own ON t GRANT TO ('domain:example.com') FILTER USING (owner = SESSION_USER());
        CREATE ROW ACCESS POLICY public ON t GRANT TO ('allUsers') FILTER USING (owner = 'all');
        CREATE ROW ACCESS POLICY audit ON t GRANT TO ('group:audit@example.com') FILTER USING (TRUE)""",
        dataset,
    )
    return dataset


def test_policies_hold_for_every_way_of_reading(server, protected):
    for source in ["t", "v", "t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP()"]:
        assert server.rows(f"SELECT SUM(n) FROM {source}", protected) == [["4"]]
        assert server.rows(f"SELECT SUM(n) FROM {source}", protected, ADA) == [["5"]]
    server.query(
        f"EXPORT DATA OPTIONS (uri = 'gs://{protected}/*.csv', header = FALSE) AS SELECT n FROM t", protected
    )
    assert [file.read_text() for file in (server.gcs_root / protected).iterdir()] == ["4\n"]


def test_changing_or_copying_protected_rows_needs_full_access(server, protected):
    auditor = ADA | {"X-Emulator-Groups": "group:audit@example.com"}
    for sql in ["CREATE TABLE c CLONE t", "UPDATE t SET n = 0 WHERE TRUE", "TRUNCATE TABLE t"]:
        with pytest.raises(ApiError, match="403 accessDenied"):
            server.query(sql, protected, ADA)
        server.query(sql, protected, auditor)
    assert server.rows("SELECT SUM(n) FROM c", protected) == [["4"]]


def test_the_last_policy_goes_only_on_purpose(server, protected):
    policies = f"datasets/{protected}/tables/t/rowAccessPolicies"
    assert server.call("POST", f"{policies}/own:getIamPolicy")["bindings"][0]["members"] == [
        "domain:example.com"
    ]
    server.call("POST", f"{policies}:batchDelete", {"policyIds": ["own", "public"]})
    assert [item["filterPredicate"] for item in server.call("GET", policies)["rowAccessPolicies"]] == ["TRUE"]
    with pytest.raises(ApiError, match="DROP ALL"):
        server.query("DROP ROW ACCESS POLICY audit ON t", protected)
    assert server.rows("SELECT COUNT(*) FROM t", protected) == [["0"]]
    assert server.rows("DROP ALL ROW ACCESS POLICIES ON t; SELECT COUNT(*) FROM t", protected) == [["3"]]


def test_grants_show_in_the_iam_calls(client, dataset):
    viewer, table = "roles/bigquery.dataViewer", f"{dataset}.t"
    client.query(
        f"""CREATE TABLE {table} (n INT64);
        GRANT `{viewer}` ON TABLE {table} TO 'user:a@example.com', 'user:b@example.com';
        REVOKE `{viewer}` ON TABLE {table} FROM 'user:a@example.com';
        GRANT `{viewer}` ON SCHEMA {dataset} TO 'group:g@example.com'"""
    ).result()
    assert (
        bigquery.AccessEntry("READER", "groupByEmail", "g@example.com")
        in client.get_dataset(dataset).access_entries
    )
    policy = client.get_iam_policy(table)
    assert policy[viewer] == {"user:b@example.com"}
    policy[viewer] = {"allUsers"}
    assert client.set_iam_policy(table, policy)[viewer] == {"allUsers"}
    with pytest.raises(exceptions.PreconditionFailed):
        client.set_iam_policy(table, policy)


@pytest.fixture
def daily(server, dataset):
    server.query(
        "CREATE TABLE t PARTITION BY day AS SELECT DATE '2024-01-01' + DIV(n, 10) AS day, n FROM UNNEST(GENERATE_ARRAY(0, 29)) n",
        dataset,
    )
    return dataset


@pytest.mark.parametrize(
    ("condition", "rows"),
    [("day = '2024-01-02' AND n = 11", 10), ("day >= '2024-01-02'", 20), ("day = '2024-01-02' OR n = 1", 30)],
)
def test_bytes_count_the_partitions_that_a_filter_leaves(server, daily, condition, rows):
    reply = server.query(f"SELECT n FROM t WHERE {condition}", daily, dryRun=True)
    assert reply["totalBytesProcessed"] == str(rows * 16)


def test_bytes_count_the_shards_that_a_filter_leaves(server, dataset):
    server.query(
        "CREATE TABLE s1 AS SELECT 1 AS n; CREATE TABLE s2 AS SELECT n FROM UNNEST([1, 2]) n", dataset
    )
    assert (
        server.query("SELECT n FROM `s*` WHERE _TABLE_SUFFIX = '2'", dataset)["totalBytesProcessed"] == "16"
    )


def test_sizes_follow_changes_to_a_large_table(server, dataset):
    server.query("CREATE TABLE t AS SELECT n, 'ab' AS s FROM UNNEST(GENERATE_ARRAY(1, 120000)) n", dataset)
    for sql, change in [
        ("SELECT 1", 0),
        ("UPDATE t SET s = 'abcde' WHERE n = 7", 3),
        ("DELETE t WHERE n = 8", -9),
    ]:
        server.query(sql, dataset)
        assert server.call("GET", f"datasets/{dataset}/tables/t")["numBytes"] == str(120_000 * 12 + change)


def test_a_decorator_names_one_partition(server, daily):
    def replace(day):
        query = {
            "query": f"SELECT DATE '{day}' AS day, -1 AS n",
            "useLegacySql": False,
            "destinationTable": reference(daily, "t$20240102"),
            "writeDisposition": "WRITE_TRUNCATE",
        }
        return server.job({"query": query})["status"].get("errorResult", {}).get("message")

    assert "belong to different partitions" in replace("2024-01-03")
    assert server.call("GET", f"datasets/{daily}/tables/t$20240102/data")["totalRows"] == "10"
    assert replace("2024-01-02") is None
    server.call("DELETE", f"datasets/{daily}/tables/t$20240101")
    assert server.rows("SELECT day, COUNT(*) FROM t GROUP BY 1 ORDER BY 1", daily) == [
        ["2024-01-02", "1"],
        ["2024-01-03", "10"],
    ]


def test_pages_skip_deleted_rows(server, daily):
    server.query("DELETE t WHERE MOD(n, 2) = 0", daily)
    page = server.call("GET", f"datasets/{daily}/tables/t/data?startIndex=3&maxResults=2")
    assert (page["totalRows"], [row["f"][1]["v"] for row in page["rows"]]) == ("15", ["7", "9"])


def test_a_dropped_table_is_restored_from_its_time_decorator(client, daily):
    millis = round(client.get_table(f"{daily}.t").modified.timestamp() * 1000)
    client.query(
        "SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(1, 500000))"
    ).result()  # lets that millisecond pass
    client.delete_table(f"{daily}.t")
    client.copy_table(f"{daily}.t@{millis}", f"{daily}.t").result()
    assert client.get_table(f"{daily}.t").num_rows == 30


def test_clients_list_and_describe_partitions(client, server, daily):
    assert client.list_partitions(f"{daily}.t") == ["20240101", "20240102", "20240103"]
    partition = client.get_table(f"{daily}.t$20240102")
    assert (partition.num_rows, partition.num_bytes) == (10, 160)
    assert [row.n for row in client.list_rows(partition)] == list(range(10, 20))
    legacy = f"SELECT MAX(partition_id) FROM [{daily}.t$__PARTITIONS_SUMMARY__]"
    assert server.rows(legacy, useLegacySql=True) == [["20240103"]]


@pytest.mark.parametrize(
    ("condition", "count"), [("TRUE", "3"), ("day != '2024-01-02'", "2"), ("day IS NULL", "0")]
)
def test_a_job_counts_the_partitions_that_it_reads(client, daily, condition, count):
    job = client.query(f"SELECT n FROM {daily}.t WHERE {condition}")
    job.result()
    assert job._properties["statistics"]["query"]["totalPartitionsProcessed"] == count


def test_either_place_sets_the_partition_filter(server, daily):
    for change, required in [
        ({"timePartitioning": {"requirePartitionFilter": True}}, True),
        ({"requirePartitionFilter": False}, False),
        ({"requirePartitionFilter": True}, True),
        ({"timePartitioning": {"requirePartitionFilter": False}}, False),
    ]:
        table = server.call("PATCH", f"datasets/{daily}/tables/t", change)
        assert (
            table["requirePartitionFilter"] == table["timePartitioning"]["requirePartitionFilter"] == required
        )


def test_only_legacy_sql_reads_a_legacy_view(server, daily):
    with pytest.raises(ApiError, match="partitioned on a field is not supported in Legacy SQL"):
        server.query(f"SELECT n FROM [{daily}.t]", useLegacySql=True)
    server.query("CREATE TABLE plain AS FROM t", daily)
    view = {
        "tableReference": reference(daily, "v"),
        "view": {"query": f"SELECT MAX(n) AS top FROM [{daily}.plain]"},
    }
    assert server.call("POST", f"datasets/{daily}/tables", view)["schema"]["fields"][0]["name"] == "top"
    assert server.rows(f"SELECT top FROM [{daily}.v]", useLegacySql=True) == [["29"]]
    with pytest.raises(ApiError, match="Cannot reference a legacy SQL view"):
        server.query("SELECT * FROM v", daily)
    server.call("PATCH", f"datasets/{daily}/tables/v", {"view": {"query": f"SELECT top FROM [{daily}.v]"}})
    with pytest.raises(ApiError, match="Too many nested views"):
        server.query(f"SELECT top FROM [{daily}.v]", useLegacySql=True)


def test_an_authorized_view_is_kept_in_the_access_list(client, daily):
    client.query(f"CREATE VIEW {daily}.v AS SELECT n FROM {daily}.t").result()
    client.query(f"GRANT `roles/bigquery.dataViewer` ON SCHEMA {daily} TO 'user:a@example.com'").result()
    found = client.get_dataset(daily)
    found.access_entries = [*found.access_entries, bigquery.AccessEntry(None, "view", reference(daily, "v"))]
    entries = client.update_dataset(found, ["access_entries"]).access_entries
    assert [entry.entity_type for entry in entries] == ["specialGroup"] * 3 + ["userByEmail", "view"]


def test_the_ddl_of_an_external_table_makes_it_again(server, dataset):
    (server.gcs_root / dataset).mkdir(parents=True)
    (server.gcs_root / dataset / "a.csv").write_text("n;s\n1;x\n")
    server.query(
        f"""CREATE EXTERNAL TABLE e (n INT64, s STRING)
        OPTIONS (format = 'CSV', uris = ['gs://{dataset}/*.csv'], skip_leading_rows = 1, field_delimiter = ';')""",
        dataset,
    )
    [[ddl]] = server.rows("SELECT ddl FROM INFORMATION_SCHEMA.TABLES", dataset)
    assert server.rows(f"DROP EXTERNAL TABLE e; {ddl} SELECT * FROM e", dataset) == [["1", "x"]]


def test_a_query_names_its_routines_and_a_dry_run_its_own_table(server, dataset):
    server.query("CREATE FUNCTION f() AS (1)", dataset)
    configuration = {"dryRun": True, "query": {"query": f"SELECT {dataset}.f()", "useLegacySql": False}}
    first, second = server.job(configuration), server.job(configuration)
    assert [routine["routineId"] for routine in first["statistics"]["query"]["referencedRoutines"]] == ["f"]
    assert (
        first["configuration"]["query"]["destinationTable"]
        != second["configuration"]["query"]["destinationTable"]
    )


def test_a_delete_moves_the_time_of_its_partition_alone(server, dataset):
    def times():
        sql = "SELECT last_modified_time FROM INFORMATION_SCHEMA.PARTITIONS ORDER BY partition_id"
        return [int(micros) for [micros] in server.rows(sql, dataset)]

    rows = "UNNEST([DATE '2024-01-01', '2024-01-02']) AS day, UNNEST([1, 2]) AS n"
    server.query(f"CREATE TABLE t PARTITION BY day AS SELECT * FROM {rows}", dataset)
    first, second = times()
    server.query("DELETE t WHERE day = '2024-01-02' AND n = 1", dataset)
    assert times()[0] == first and times()[1] > second


def test_the_time_of_a_partition_is_that_of_its_commit(server, dataset):
    # The second table takes a while to write, which puts the commit well after the change to the first.
    script = """
        CREATE TABLE t (day DATE) PARTITION BY day;
        CREATE TABLE u (n INT64);
        BEGIN TRANSACTION;
        INSERT t VALUES ('2024-01-01');
        INSERT u SELECT * FROM UNNEST(GENERATE_ARRAY(1, 200000));
        COMMIT"""
    server.query(script, dataset)
    partition = (
        "SELECT UNIX_MILLIS(last_modified_time) FROM INFORMATION_SCHEMA.PARTITIONS WHERE table_name = 't'"
    )
    commit = "SELECT UNIX_MILLIS(_CHANGE_TIMESTAMP) FROM APPENDS(TABLE t)"
    assert server.rows(partition, dataset) == server.rows(commit, dataset)


@pytest.mark.parametrize(
    ("own", "parent", "column", "words"),
    [
        ("a", "p", "id", None),
        ("z", "p", "id", "z"),
        ("a", "p", "v", "primary key"),
        ("a", "q", "id", "Not found"),
    ],
)
def test_the_api_holds_keys_to_the_rules_of_sql(server, dataset, own, parent, column, words):
    server.query(
        "CREATE TABLE p (id INT64, v INT64, PRIMARY KEY (id) NOT ENFORCED); CREATE TABLE t (a INT64)", dataset
    )
    key = {
        "referencedTable": {"datasetId": dataset, "tableId": parent},
        "columnReferences": [{"referencingColumn": own, "referencedColumn": column}],
    }
    change = ("PATCH", f"datasets/{dataset}/tables/t", {"tableConstraints": {"foreignKeys": [key]}})
    if words is None:
        assert server.call(*change)["tableConstraints"]["foreignKeys"] == [key]
    else:
        with pytest.raises(ApiError, match=words):
            server.call(*change)
