"""Each workload, and its floor: the same work done by DuckDB or psql with no server in between."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import grpc
import pyarrow
from google.cloud.bigquery_storage_v1 import BigQueryReadClient, types
from google.cloud.bigquery_storage_v1.services.big_query_read.transports import BigQueryReadGrpcTransport
from scratch_postgres import Postgres
from served import PROJECT, Server

# Name, type in BigQuery, type in DuckDB and PostgreSQL, and the value in row i.
# The floors have a narrow decimal and no time zone, as DuckDB is several times slower with the others.
COLUMNS = [
    ("trip", "INT64", "BIGINT", "i"),
    (
        "rider",
        "STRING",
        "TEXT",
        "['Åse ', 'Li, Wei ', 'the \"boss\" ', 'Omar '][i % 4 + 1] || i * 37 % 900001",
    ),
    ("km", "FLOAT64", "FLOAT8", "i * 613 % 500009 / 13"),
    ("fare", "NUMERIC", "DECIMAL(18, 9)", "i * 271 % 2000003 * 0.01"),
    ("member", "BOOL", "BOOLEAN", "i % 5 < 2"),
    ("day", "DATE", "DATE", "DATE '2020-01-01' + CAST(i * 17 % 1500 AS INT)"),
    ("started", "TIMESTAMP", "TIMESTAMP", "TIMESTAMP '2020-01-01' + to_microseconds(i * 3141593)"),
    ("dock", "STRING", "TEXT", "IF(i % 7 = 0, NULL, 'dock ' || i % 800)"),
]
DEFINITION = ", ".join(f"{name} {kind}" for name, kind, _, _ in COLUMNS)
PLAIN_TYPES = {name: kind for name, _, kind, _ in COLUMNS}
STREAMED_ROWS = 500
REPORT = """SELECT d.zone, COUNT(*) AS trips, COUNT(DISTINCT t.day) AS days FROM b.trips t
            JOIN b.docks d ON t.dock = d.dock WHERE t.km > 100 GROUP BY d.zone ORDER BY d.zone"""
UNIT_TEST = [
    "CREATE SCHEMA unit",
    "CREATE TABLE unit.t (id INT64, kind STRING)",
    "INSERT INTO unit.t VALUES " + ", ".join(f"({i}, 'k{i % 2}')" for i in range(10)),
    "SELECT a.kind, COUNT(*) FROM unit.t a JOIN unit.t b ON a.kind = b.kind GROUP BY 1 ORDER BY 1",
    "DROP SCHEMA unit CASCADE",
]
LONG_QUERY = " UNION ALL ".join(f"SELECT * FROM ({REPORT}) AS r WHERE trips > {n}" for n in range(12))


@dataclass
class Workload:
    name: str
    run: Callable[[], Any]
    is_right: Callable[[Any], bool]  # takes what `run` returned
    floor: Callable[[], Any] | None = None
    calls: int = 1  # in each sample, for work that is too short to time once
    reset: Callable[[], Any] = lambda: None  # before each sample


class Workloads:
    def __init__(self, server: Server, postgres: Postgres, bucket: Path, rows: int) -> None:
        self.server, self.postgres, self.bucket, self.rows = server, postgres, bucket, rows
        self.duck = duckdb.connect(config={"autoinstall_known_extensions": False})
        values = ", ".join(f"CAST({value} AS {kind}) AS {name}" for name, _, kind, value in COLUMNS)
        docks = "SELECT CONCAT('dock ', CAST(i AS STRING)) AS dock, MOD(i, 40) AS zone FROM"
        self.duck.execute(f"""SET enable_progress_bar = false; CREATE SCHEMA b;
            CREATE TABLE b.trips AS SELECT {values} FROM range({rows}) r(i);
            CREATE TABLE b.docks AS {docks} range(800) r(i)""")
        bucket.mkdir()
        for kind in "csv", "json", "parquet":
            self.duck.execute(f"COPY b.trips TO '{bucket}/in.{kind}'")
        self.duck.execute(f"COPY (FROM b.trips LIMIT {STREAMED_ROWS}) TO '{bucket}/few.json'")
        server.query(f"CREATE SCHEMA b; CREATE TABLE b.docks AS {docks} UNNEST(GENERATE_ARRAY(0, 799)) i")
        self.load("csv", "in.csv", "trips")
        server.query(
            "EXPORT DATA OPTIONS (uri = 'gs://b/in.avro', format = 'AVRO', use_avro_logical_types = TRUE) AS FROM b.trips"
        )

    def __iter__(self) -> Iterator[Workload]:
        yield from self.small_calls()
        yield from self.loads()
        yield from self.copies()
        yield from self.reads()
        yield from self.exports()

    def alone(self, sql: str) -> Callable[[], Any]:
        return lambda: self.duck.execute(sql).to_arrow_table()

    def small_calls(self) -> Iterator[Workload]:
        query = self.server.query
        yield Workload(
            "SELECT 1", partial(query, "SELECT 1"), lambda rows: rows == [["1"]], self.alone("SELECT 1"), 200
        )
        yield Workload(
            "Unit-test cycle",
            lambda: [query(sql) for sql in UNIT_TEST],
            lambda answers: answers[3] == [["k0", "25"], ["k1", "25"]],
            self.alone(";".join(UNIT_TEST)),
            20,
        )
        yield Workload(
            "Dry run",
            partial(
                self.server.call,
                "POST",
                "queries",
                {"query": LONG_QUERY, "useLegacySql": False, "dryRun": True},
            ),
            lambda reply: [field["name"] for field in reply["schema"]["fields"]] == ["zone", "trips", "days"],
            self.alone(f"DESCRIBE {LONG_QUERY}"),
            20,
        )
        lines = (self.bucket / "few.json").read_text().splitlines()
        body = json.dumps({"rows": [{"json": json.loads(line)} for line in lines]}).encode()
        yield Workload(
            f"insertAll of {STREAMED_ROWS} rows",
            partial(self.server.send, "POST", "datasets/b/tables/made/insertAll", body),
            lambda _: query("SELECT COUNT(DISTINCT trip) FROM b.made") == [[str(STREAMED_ROWS)]],
            self.read_alone("json", "few.json"),
            20,
            partial(query, f"CREATE OR REPLACE TABLE b.made ({DEFINITION})"),
        )

    def load(self, kind: str, file: str, table: str = "made") -> None:
        options = {
            "csv": ", skip_leading_rows = 1",
            "csv.gz": ", skip_leading_rows = 1",
            "avro": ", enable_logical_types = TRUE",
        }.get(kind, "")
        source = f"format = '{kind.removesuffix('.gz').upper()}', uris = ['gs://b/{file}']{options}"
        self.server.query(f"LOAD DATA OVERWRITE b.{table} ({DEFINITION}) FROM FILES ({source})")

    def made_is_right(self, _: object = None) -> bool:
        counts = "SELECT COUNT(*), COUNT(DISTINCT trip) FROM b.made"
        differing = "SELECT COUNT(*) FROM (SELECT * FROM b.made EXCEPT DISTINCT SELECT * FROM b.trips)"
        return self.server.query(counts) == [[str(self.rows)] * 2] and self.server.query(differing) == [["0"]]

    def read_alone(self, kind: str, file: str) -> Callable[[], Any]:
        options = {"csv": ", header = true, auto_detect = false, escape = '\"'", "json": ""}.get(kind)
        options = "" if options is None else f"{options}, columns = {PLAIN_TYPES}"
        return self.alone(
            f"CREATE OR REPLACE TABLE made AS FROM read_{kind}('{self.bucket / file}'{options})"
        )

    def loads(self) -> Iterator[Workload]:
        drop = partial(self.server.query, "DROP TABLE IF EXISTS b.made")
        for name in "CSV", "JSON", "Parquet", "Avro":
            kind = name.lower()
            floor = None if kind == "avro" else self.read_alone(kind, f"in.{kind}")
            yield Workload(
                f"Load {name}", partial(self.load, kind, f"in.{kind}"), self.made_is_right, floor, reset=drop
            )

    def copies(self) -> Iterator[Workload]:
        query, copy = self.server.query, "CREATE TABLE b.made COPY b.trips"
        drop = partial(query, "DROP TABLE IF EXISTS b.made")
        floor = self.alone("CREATE OR REPLACE TABLE made AS FROM b.trips")
        yield Workload("Copy", partial(query, copy), self.made_is_right, floor, reset=drop)
        yield Workload(
            "Copy and first write",
            partial(query, f"{copy}; UPDATE b.made SET km = km WHERE trip = 0"),
            self.made_is_right,
            floor,
            reset=drop,
        )

    def count_paged_rows(self) -> int:
        rows = 0
        token: str | None = ""
        while token is not None:
            page = self.server.send("GET", f"datasets/b/tables/trips/data?maxResults=50000{token}")
            rows += page.count(b'{"f":')
            found = re.search(rb'"pageToken":"([^"]+)"', page)
            token = f"&pageToken={found[1].decode()}" if found else None
        return rows

    def count_arrow_rows(self) -> int:
        with grpc.insecure_channel(
            self.server.grpc_address, [("grpc.max_receive_message_length", -1)]
        ) as channel:
            client = BigQueryReadClient(transport=BigQueryReadGrpcTransport(channel=channel))
            wanted = types.ReadSession(
                table=f"projects/{PROJECT}/datasets/b/tables/trips", data_format="ARROW"
            )
            session = client.create_read_session(
                parent=f"projects/{PROJECT}", read_session=wanted, max_stream_count=1
            )
            table: pyarrow.Table = client.read_rows(session.streams[0].name).to_arrow(session)
            return int(table.num_rows)

    def reads(self) -> Iterator[Workload]:
        report = [list(map(str, row)) for row in self.duck.execute(REPORT).fetchall()]
        yield Workload(
            "Join and group",
            partial(self.server.query, REPORT),
            lambda rows: rows == report,
            self.alone(REPORT),
        )
        cells = ", ".join(f"{{v: CAST({name} AS TEXT)}}" for name in PLAIN_TYPES)
        yield Workload(
            "REST pages",
            self.count_paged_rows,
            lambda rows: rows == self.rows,
            self.alone(f"COPY (SELECT [{cells}] AS f FROM b.trips) TO '{self.bucket}/floor.json'"),
        )
        yield Workload(
            "Storage Read", self.count_arrow_rows, lambda rows: rows == self.rows, self.alone("FROM b.trips")
        )

    def export_is_right(self, kind: str, _: object) -> bool:
        self.load(kind, "out/*")
        return self.made_is_right()

    def exports(self) -> Iterator[Workload]:
        for name, kind, options in (
            ("CSV", "csv", "'CSV'"),
            ("CSV with gzip", "csv.gz", "'CSV', compression = 'GZIP'"),
            ("JSON", "json", "'JSON'"),
            ("Parquet", "parquet", "'PARQUET'"),
            ("Avro", "avro", "'AVRO', use_avro_logical_types = TRUE"),
        ):
            yield Workload(
                f"Export {name}",
                partial(
                    self.server.query,
                    f"EXPORT DATA OPTIONS (uri = 'gs://b/out/*', format = {options}) AS FROM b.trips",
                ),
                partial(self.export_is_right, kind),
                None if kind == "avro" else self.alone(f"COPY b.trips TO '{self.bucket}/out/floor.{kind}'"),
                reset=self.empty_output,
            )
        yield self.export_to_postgres()

    def empty_output(self) -> None:
        shutil.rmtree(self.bucket / "out", ignore_errors=True)
        (self.bucket / "out").mkdir()

    def psql(self, command: str) -> str:
        return subprocess.check_output(["psql", "-XqtA", "-d", self.postgres.dsn, "-c", command], text=True)

    def export_to_postgres(self) -> Workload:
        place = f"projects/{PROJECT}/locations/us-central1"
        instance, postgres = f"{place}/clusters/c/instances/i", self.postgres
        configuration = {
            "connectorId": "google-alloydb",
            "endpoint": {"hostPort": f"{postgres.host}:{postgres.port}"},
            "asset": {
                "database": postgres.database,
                "googleCloudResource": f"//alloydb.googleapis.com/{instance}",
            },
            "authentication": {
                "usernamePassword": {"username": postgres.user, "password": {"plaintext": postgres.password}}
            },
        }
        self.server.call("POST", f"/v1/{place}/connections?connectionId=c", {"configuration": configuration})
        self.psql(f"CREATE TABLE trips ({', '.join(map(' '.join, PLAIN_TYPES.items()))})")
        export = f"""EXPORT DATA WITH CONNECTION `{PROJECT}.us-central1.c` OPTIONS (format = 'ALLOYDB',
            uri = 'https://alloydb.googleapis.com/v1/{instance}', alloydb_options = '{{"table": "trips"}}') AS FROM b.trips"""
        return Workload(
            "Export to PostgreSQL",
            partial(self.server.query, export),
            lambda _: int(self.psql("SELECT COUNT(DISTINCT trip) FROM trips")) == self.rows,
            partial(self.psql, f"\\copy trips FROM '{self.bucket}/in.csv' (FORMAT csv, HEADER)"),
            reset=partial(self.psql, "TRUNCATE trips"),
        )
