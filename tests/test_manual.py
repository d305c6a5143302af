"""The manual's lists are those of the code, and its SQL runs as it is written, after the page's calls of curl.

A block that needs what no test has is passed over if the line before it is <!-- not run: WHY -->.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from exported import cancel, start_continuous, wait_until
from google import pubsub_v1
from google.cloud import bigtable_admin_v2
from scratch_google import connect, run_spanner_ddl, scratch_google
from scratch_postgres import scratch_postgres
from server import PROGRAM, PROJECT

ROOT = Path(__file__).parents[1]
SQL = re.compile(r"(?<!-->\n)```sql\n(.*?)```", re.S)
CURL = re.compile(r"curl 'http://127.0.0.1:9050(\S+)' \\\n +--json '(.*?)'", re.S)
# That of contributing.md is in the format of tests/sql.
PAGES = [
    page.stem
    for page in sorted(ROOT.glob("docs/*.md"))
    if SQL.search(page.read_text()) and page.stem != "contributing"
]
SUBSCRIPTION = "projects/p/subscriptions/orders"
ORDERS = "CREATE TABLE shop.orders OPTIONS (enable_change_history = TRUE) AS SELECT 1 AS id, 2.5 AS total, 'n' AS region"
CUSTOMERS = "CREATE TABLE shop.customers AS SELECT 1 AS id, 'Ada' AS name, 3 AS visits"
# What each page takes for granted, besides the dataset `shop`.
GIVEN = {
    "alloydb": CUSTOMERS,
    "bigtable": CUSTOMERS,
    "changes": ORDERS,
    "export": ORDERS,
    "iceberg": """CREATE TABLE shop.written (id INT64) WITH CONNECTION DEFAULT
        OPTIONS (file_format = 'PARQUET', table_format = 'ICEBERG', storage_uri = 'gs://lake/events');"""
    + "INSERT shop.written VALUES (1); EXPORT TABLE METADATA FROM shop.written;" * 3,
    "loading": """EXPORT DATA OPTIONS (uri = 'gs://inbox/orders-*.csv', format = 'CSV') AS SELECT 1 AS id;
        EXPORT DATA OPTIONS (uri = 'gs://lake/events/day=1/*', format = 'PARQUET') AS SELECT 1 AS id""",
    "machine-learning": """CREATE TABLE shop.customers AS
        SELECT id, MOD(id * 7, 30) AS idle_days, IF(MOD(id, 2) = 0, 'free', 'paid') AS plan, MOD(id, 3) = 0 AS has_left
        FROM UNNEST(GENERATE_ARRAY(1, 60)) AS id""",
    # With no rows, nothing is called.
    "remote-functions": "CREATE TABLE shop.orders (id INT64); CREATE TABLE shop.reviews (id INT64, review STRING)",
    "s3-and-azure": """CREATE SCHEMA near; CREATE SCHEMA far OPTIONS (location = 'aws-us-east-1')""",
    "spanner": CUSTOMERS,
    "warehouse": "CREATE TABLE shop.sales AS SELECT 'north' AS region",
}


def test_the_lists_are_those_of_the_code():
    command = [sys.executable, "-m", "manual", "--check", PROGRAM]
    result = subprocess.run(command, cwd=ROOT / "tools", capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def subscriber(emulators):
    return connect(pubsub_v1.SubscriberClient, emulators["PUBSUB_EMULATOR_HOST"])


@pytest.fixture(scope="module")
def emulators():
    with scratch_google() as variables:
        bigtable = connect(
            bigtable_admin_v2.BaseBigtableTableAdminClient, variables["BIGTABLE_EMULATOR_HOST"]
        )
        bigtable.create_table(parent="projects/p/instances/i", table_id="customers", table={})
        run_spanner_ddl(
            variables["SPANNER_EMULATOR_HOST"],
            "projects/p/instances/i/databases/shop",
            "CREATE TABLE Customers (Id INT64 NOT NULL, Name STRING(MAX)) PRIMARY KEY (Id)",
        )
        pubsub = connect(pubsub_v1.PublisherClient, variables["PUBSUB_EMULATOR_HOST"])
        pubsub.create_topic(name="projects/p/topics/orders")
        subscriber(variables).create_subscription(name=SUBSCRIPTION, topic="projects/p/topics/orders")
        yield variables


@pytest.fixture(scope="module")
def postgres():
    with scratch_postgres() as running:
        with running.connect() as session:
            session.execute("CREATE TABLE customers (id bigint, name text)")
        yield running


def connect_other_clouds(server):
    for location, name, kind in [
        ("aws-us-east-1", "lake", {"aws": {"accessRole": {"iamRoleId": "arn:aws:iam::1:role/r"}}}),
        ("azure-eastus2", "blobs", {"azure": {"customerTenantId": "tenant"}}),
    ]:
        server.call(
            "POST", f"/v1/projects/{PROJECT}/locations/{location}/connections?connectionId={name}", kind
        )
    server.query("""EXPORT DATA WITH CONNECTION `azure-eastus2.blobs`
        OPTIONS (uri = 'azure://account.blob.core.windows.net/container/*', format = 'AVRO') AS SELECT 1 AS n""")
    server.query("""EXPORT DATA WITH CONNECTION `aws-us-east-1.lake`
        OPTIONS (uri = 's3://bucket/in/*', format = 'CSV') AS SELECT 1 AS n""")


@pytest.mark.parametrize("page", PAGES)
def test_the_sql_runs(page, start_server, emulators, postgres):
    text = (ROOT / f"docs/{page}.md").read_text().replace("myproject", PROJECT)
    text = text.replace(":5432", f":{postgres.port}").replace('"secret"', f'"{postgres.password}"')
    server = start_server("--now=2024-12-31 00:00:00", env=emulators)
    for path, body in CURL.findall(text):
        status, _, reply = server.send("POST", path, body, {"Content-Type": "application/json"})
        assert status == 200, reply
    if page == "s3-and-azure":
        connect_other_clouds(server)
    server.query("CREATE SCHEMA shop")
    if page in GIVEN:
        server.query(GIVEN[page])
    server.advance(days=2 if page == "iceberg" else 0.001)
    for sql in SQL.findall(text):
        if "CLOUD_PUBSUB" in sql:
            job = start_continuous(server, sql)
            wait_until(
                lambda: (
                    subscriber(emulators).pull(subscription=SUBSCRIPTION, max_messages=1).received_messages
                )
            )
            assert cancel(server, job)["reason"] == "stopped"
        else:
            server.query(sql)
