"""No way round a row access policy, a policy tag or a privacy policy, and no sight of another caller's rows."""

import pytest
from exported import refusal
from google.api_core import exceptions
from server import PROJECT
from storage_calls import Storage, path_of

ADA, BOB = ({"X-Emulator-Caller": f"user:{name}@example.com"} for name in ("ada", "bob"))
TAG = {"names": [f"projects/{PROJECT}/locations/us/taxonomies/1/policyTags/2"]}


@pytest.fixture
def guarded(server, dataset):
    """Of the table t, Ada sees both rows and others one."""
    server.query(
        """CREATE TABLE t (n INT64, PRIMARY KEY (n) NOT ENFORCED) OPTIONS (description = 'Beds');
        INSERT t VALUES (1), (2);
        CREATE ROW ACCESS POLICY whole ON t GRANT TO ('user:ada@example.com') FILTER USING (TRUE);
        CREATE ROW ACCESS POLICY part ON t GRANT TO ('allUsers') FILTER USING (n = 1);
        CREATE TABLE plain AS SELECT 3 AS n""",
        dataset,
    )


@pytest.fixture
def copy(server, dataset, guarded):
    def run(source, target, write="WRITE_EMPTY", caller=ADA):
        names = {"sourceTable": source, "destinationTable": target}
        tables = {key: {"datasetId": dataset, "tableId": name} for key, name in names.items()}
        return server.job({"copy": tables | {"writeDisposition": write}}, caller)["status"].get("errorResult")

    return run


def seen(server, dataset, table, caller):
    return [int(n) for [n] in server.rows(f"SELECT n FROM {table} ORDER BY n", dataset, caller)]


@pytest.mark.parametrize(("target", "write"), [("u", "WRITE_EMPTY"), ("plain", "WRITE_TRUNCATE")])
def test_a_copy_keeps_policies_and_keys(server, dataset, copy, target, write):
    assert copy("t", target, write) is None
    assert (seen(server, dataset, target, ADA), seen(server, dataset, target, BOB)) == ([1, 2], [1])
    table = server.call("GET", f"datasets/{dataset}/tables/{target}")
    assert table["tableConstraints"]["primaryKey"] == {"columns": ["n"]}
    assert table.get("description") == ("Beds" if target == "u" else None)


def test_a_copy_that_appends_adds_policies_but_no_keys(server, dataset, copy):
    assert copy("t", "plain", "WRITE_APPEND") is None
    assert seen(server, dataset, "plain", BOB) == [1]
    assert "tableConstraints" not in server.call("GET", f"datasets/{dataset}/tables/plain")
    assert "two row access policies" in copy("t", "plain", "WRITE_APPEND")["message"]
    assert seen(server, dataset, "plain", ADA) == [1, 2, 3]


def test_only_full_access_replaces_a_guarded_table(server, dataset, copy):
    assert copy("plain", "t", "WRITE_TRUNCATE", BOB)["reason"] == "accessDenied"
    assert copy("plain", "t", "WRITE_TRUNCATE") is None
    assert seen(server, dataset, "t", BOB) == [3]


def test_tabledata_needs_full_access_and_legacy_sql_is_refused(server, dataset, guarded):
    path = f"datasets/{dataset}/tables/t/data"
    assert server.call("GET", path, headers=ADA)["totalRows"] == "2"
    assert refusal(server.call, "GET", path, headers=BOB).status == 403
    for caller in ADA, BOB:
        error = refusal(server.query, f"SELECT n FROM {dataset}.t", headers=caller, useLegacySql=True)
        assert "legacy SQL" in error.message


@pytest.mark.parametrize("other", [BOB, None])
def test_results_are_their_callers_alone(server, dataset, guarded, other):
    job = server.query("SELECT n FROM t", dataset, ADA)["jobReference"]["jobId"]
    result = server.call("GET", f"jobs/{job}")["configuration"]["query"]["destinationTable"]
    table = f"datasets/{result['datasetId']}/tables/{result['tableId']}"
    for path in f"queries/{job}", table, f"{table}/data":
        assert server.call("GET", path, headers=ADA)
        assert refusal(server.call, "GET", path, headers=other).status == 403
    sql = f"SELECT * FROM {result['datasetId']}.{result['tableId']}"
    assert len(server.rows(sql, headers=ADA)) == 2
    assert refusal(server.query, sql, headers=other).status == 403
    for kind, rest in [
        ("copy", {"destinationTable": {"datasetId": dataset, "tableId": "u"}}),
        ("extract", {"destinationUris": ["gs://results/x"]}),
    ]:
        status = server.job({kind: {"sourceTable": result} | rest}, other)["status"]
        assert status["errorResult"]["reason"] == "accessDenied"
    reader = Storage(server).reader
    session = {"table": path_of(result["datasetId"], result["tableId"]), "data_format": "ARROW"}
    with pytest.raises(exceptions.PermissionDenied):
        reader.create_read_session(parent=f"projects/{PROJECT}", read_session=session)
    with pytest.raises(exceptions.PermissionDenied):
        list(reader.read_rows(read_stream=f"projects/{PROJECT}/locations/US/jobs/{job}/streams/_default"))


def test_a_session_is_its_callers_alone(server, dataset, guarded):
    reply = server.query("CREATE TEMP TABLE mine AS SELECT n FROM t", dataset, ADA, createSession=True)
    within = [{"key": "session_id", "value": reply["sessionInfo"]["sessionId"]}]
    assert len(server.rows("SELECT * FROM mine", headers=ADA, connectionProperties=within)) == 2
    assert refusal(server.query, "SELECT * FROM mine", headers=BOB, connectionProperties=within).status == 403
    assert refusal(server.query, f"CALL BQ.ABORT_SESSION('{within[0]['value']}')", headers=BOB).status == 403
    job = server.call("GET", f"jobs/{reply['jobReference']['jobId']}")
    hidden = job["statistics"]["query"]["ddlTargetTable"]["datasetId"]
    assert refusal(server.call, "GET", f"datasets/{hidden}/tables/mine/data", headers=BOB).status == 403
    for name in "mine", "mi*":
        assert refusal(server.query, f"SELECT * FROM `{hidden}.{name}`", headers=BOB).status == 403


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
def test_policy_tags_go_only_when_they_are_named(server, dataset, method):
    def body(**tags):
        inner = {"name": "iban", "type": "STRING"} | tags
        return {"schema": {"fields": [{"name": "r", "type": "RECORD", "fields": [inner]}]}}

    def tags_after(change):
        table = server.call(method, f"datasets/{dataset}/tables/t", change)
        return table["schema"]["fields"][0]["fields"][0].get("policyTags")

    server.call(
        "POST", f"datasets/{dataset}/tables", body(policyTags=TAG) | {"tableReference": {"tableId": "t"}}
    )
    assert tags_after(body()) == TAG
    assert tags_after(body(policyTags={"names": []})) is None


def test_a_view_with_a_privacy_policy_cannot_be_read(server, dataset):
    server.query("CREATE VIEW inner_view AS SELECT 1 AS n", dataset)
    server.query(f"CREATE VIEW outer_view AS SELECT n FROM {dataset}.inner_view", dataset)
    policy = {"aggregationThresholdPolicy": {"threshold": "20", "privacyUnitColumns": ["n"]}}
    path = f"datasets/{dataset}/tables/inner_view"
    server.call("PATCH", path, {"view": {"privacyPolicy": policy}})
    for view in "inner_view", "outer_view":
        assert "privacy policy" in refusal(server.query, f"SELECT n FROM {view}", dataset).message
    server.call("PATCH", path, {"view": {"privacyPolicy": None}})
    assert server.rows("SELECT n FROM outer_view", dataset) == [["1"]]


def test_a_dataset_is_changed_and_read_in_parts(server, dataset):
    path, access = f"datasets/{dataset}", [{"role": "OWNER", "userByEmail": "ada@example.com"}]
    server.call("PATCH", path, {"description": "Tides"})
    changed = server.call("PUT", f"{path}?updateMode=UPDATE_ACL", {"access": access, "description": "No"})
    assert (changed["description"], changed["access"]) == ("Tides", access)
    changed = server.call("PUT", f"{path}?updateMode=UPDATE_METADATA", {"description": "Winds"})
    assert (changed["description"], changed["access"]) == ("Winds", access)
    assert "access" not in server.call("GET", f"{path}?datasetView=METADATA")
    assert "description" not in server.call("GET", f"{path}?datasetView=ACL")
    assert "updateMode" in refusal(server.call, "PATCH", f"{path}?updateMode=SOME", {}).message
