"""Addresses, passwords, locations, editions and roles."""

import dataclasses
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from alloydb import connect, connections, export_sql, external, instance
from exported import refusal
from server import PROGRAM, PROJECT, clean_environment

ACCOUNT = f"serviceAccount:service-{PROJECT}@gcp-sa-bigqueryconnection.iam.gserviceaccount.com"


@pytest.fixture
def table(database):
    database("CREATE TABLE t (id int)")
    return lambda: len(database("TABLE t"))


def test_a_connection_without_an_address_says_how_to_give_one(server, postgres):
    message = refusal(server.query, export_sql(connect(server, postgres, "nowhere", endpoint=None))).message
    assert "configuration.endpoint.hostPort" in message and f"--postgres-address {instance()}=" in message


def test_a_flag_may_name_an_instance_by_its_last_part(start_server, postgres, table):
    server = start_server("--postgres-address", f"i={postgres.host}:{postgres.port}")
    server.query(export_sql(connect(server, postgres, endpoint=None)))
    credential = {"username": postgres.user, "password": postgres.password}
    cloud_sql = {
        "instanceId": "p:us-east1:i",
        "database": "postgres",
        "type": "POSTGRES",
        "credential": credential,
    }
    server.call("POST", f"{connections('us')}?connectionId=sql", {"cloudSql": cloud_sql})
    assert server.rows(f"SELECT * FROM {external('us.sql', 'TABLE t')}") == [["1"]]
    assert "is for Cloud SQL" in refusal(server.query, export_sql("us.sql")).message


def test_a_database_that_is_down(server, postgres):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        connection = connect(server, dataclasses.replace(postgres, port=port), "down")
        assert f"127.0.0.1:{port} failed" in refusal(server.query, export_sql(connection)).message


def test_only_the_connections_own_password_signs_in(start_server, postgres, table, tmp_path):
    passfile = tmp_path / "pgpass"
    passfile.write_text(f"*:*:*:*:{postgres.password}\n")
    passfile.chmod(0o600)
    server = start_server(env={"PGPASSWORD": postgres.password, "PGPASSFILE": str(passfile)})
    for name, password in ("empty", ""), ("wrong", "it's \\ secret"):
        connection = connect(server, dataclasses.replace(postgres, password=password), name)
        message = refusal(server.query, export_sql(connection)).message
        assert "password" in message and "secret" not in message
    assert table() == 0 and "secret" not in server.log


def test_a_stored_password_is_private_and_survives_a_restart(start_server, postgres, table, tmp_path):
    data = tmp_path / "data"
    data.mkdir(mode=0o755)
    first = start_server("--data-dir", data)
    connection = connect(first, postgres)
    first.stop()
    assert data.stat().st_mode & 0o077 == 0
    second = start_server("--data-dir", data)
    second.query(export_sql(connection))
    assert table() == 1
    replies = [second.call("GET", path) for path in (connections(), "jobs?projection=full")]
    assert postgres.password not in json.dumps(replies) + first.log + second.log


@pytest.mark.parametrize(
    ("location", "region", "allowed"),
    [
        ("us-east1", "us-east1", True),
        ("US", "us-central1", True),
        ("EU", "europe-west4", True),
        ("US", "us-east1", False),
        ("EU", "us-central1", False),
        ("us-east1", "us-central1", False),
    ],
)
def test_locations(server, postgres, table, location, region, allowed):
    name = f"from_{location}_to_{region}".replace("-", "_")
    server.call("POST", "datasets", {"datasetReference": {"datasetId": name}, "location": location})
    server.query(f"CREATE TABLE {name}.t AS SELECT 1 AS id")
    sql = export_sql(connect(server, postgres, name, region), f"SELECT * FROM {name}.t", region)
    if allowed:
        assert server.query(sql)["jobReference"]["location"] == location
    else:
        assert f"in {region} from a dataset or job in {location}." in refusal(server.query, sql).message
    assert table() == allowed
    server.send("DELETE", f"datasets/{name}?deleteContents=true")


def test_a_query_of_no_dataset_runs_where_its_connection_is(server, postgres, table):
    sql = export_sql(connect(server, postgres, "tokyo", "asia-northeast1"), region="asia-northeast1")
    assert server.query(sql)["jobReference"]["location"] == "asia-northeast1"
    server.query(export_sql(connect(server, postgres, "paired", "eu", "europe-west4"), region="europe-west4"))
    assert table() == 2
    message = refusal(server.query, export_sql(connect(server, postgres, "far", "eu", "us-central1"))).message
    assert "in us-central1 from a connection in EU" in message


@pytest.mark.parametrize("edition", ["standard", "on-demand", "enterprise-plus"])
def test_editions(start_server, postgres, table, edition):
    server = start_server("--edition", edition)
    sql = export_sql(connect(server, postgres))
    if edition == "enterprise-plus":
        server.query(sql)
        assert table() == 1
    else:
        assert f"--edition {edition}" in refusal(server.query, sql).message


def test_roles(start_server, postgres, table, tmp_path):
    roles = ["bigquery.user", "bigquery.dataViewer", "bigquery.connectionUser"]
    members = {
        role: ["user:all@example.com", *(f"user:no-{other}@example.com" for other in roles if other != role)]
        for role in roles
    }
    members |= {"owner": ["user:owner@example.com", "domain:owners.example"], "alloydb.client": [ACCOUNT]}
    policy = tmp_path / "policy.json"
    policy.write_text(
        json.dumps({"bindings": [{"role": f"roles/{r}", "members": m} for r, m in members.items()]})
    )
    server = start_server("--iam", policy)
    connection = connect(server, postgres)

    def run(caller, sql=None):
        return server.query(
            sql or export_sql(connection), headers={"X-Emulator-Caller": caller} if caller else {}
        )

    for caller in "user:all@example.com", "owner@example.com", "user:ada@owners.example":
        run(caller)
    for role in roles:
        error = refusal(run, f"user:no-{role}@example.com")
        assert (error.status, error.reason) == (403, "accessDenied") and f"roles/{role} " in error.message
    assert "X-Emulator-Caller" in refusal(run, None).message
    assert table() == 3

    outsider = "user:no-bigquery.connectionUser@example.com"
    assert refusal(run, outsider, f"SELECT * FROM {external(connection, 'TABLE t')}").status == 403
    binding = {"role": "roles/bigquery.connectionUser", "members": [outsider]}
    server.call("POST", f"{connections()}/c:setIamPolicy", {"policy": {"bindings": [binding]}})
    run(outsider)
    asked = {"permissions": ["bigquery.connections.use", "bigquery.connections.delete"]}
    granted = server.call(
        "POST", f"{connections()}/c:testIamPermissions", asked, {"X-Emulator-Caller": outsider}
    )
    assert granted == {"permissions": ["bigquery.connections.use"]}

    change = {"configuration": {"authentication": {"serviceAccount": "other@example.com"}}}
    server.call("PATCH", f"{connections()}/c?updateMask=configuration.authentication.serviceAccount", change)
    message = refusal(run, "user:owner@example.com").message
    assert "serviceAccount:other@example.com does not have roles/alloydb.client" in message


def test_a_bad_policy_stops_the_server(start_server, tmp_path):
    policy = tmp_path / "policy.json"
    policy.write_text('{"bindings": [{"role": "roles/owner", "members": [], "condition": {}}]}')
    with pytest.raises(RuntimeError, match="condition"):
        start_server("--iam", policy)


def test_the_example(tmp_path):
    script = Path(__file__).parents[3] / "examples/reverse-etl/run.py"
    output = subprocess.check_output(
        [sys.executable, script, PROGRAM], cwd=tmp_path, env=clean_environment(), text=True
    )
    assert "duplicate key" in output and "the total is 182.74" in output
