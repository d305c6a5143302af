"""Shows how time grows with the size of the SQL, the size of the catalog and the number of clients."""

import json
import socket
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from generated import report_generated
from served import PROJECT, Server, serving
from shapes import SHAPES
from workloads import UNIT_TEST

THROUGHPUT_SECONDS = 3
SMALL_QUERY = "SELECT kind, COUNT(*) FROM d.small GROUP BY kind"


def chained_ctes(count: int) -> str:
    steps = "".join(f", c{i} AS (SELECT n + 1 AS n FROM c{i - 1})" for i in range(1, count))
    return f"WITH c0 AS (SELECT n FROM d.small){steps} SELECT n FROM c{count - 1}"


def columns(count: int) -> str:
    return f"SELECT {', '.join(f'n + {i} AS c{i}' for i in range(count))} FROM d.small"


def in_list(count: int) -> str:
    return f"SELECT n FROM d.small WHERE n IN ({', '.join(map(str, range(count)))})"


def inserted_rows(count: int) -> str:
    return "INSERT d.filled VALUES " + ", ".join(f"({i}, 'row {i}')" for i in range(count))


def medians(turns: int, *actions: Callable[[], object]) -> list[float]:
    """In milliseconds. The actions take turns, so that a change in the machine's speed falls on all."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(turns):
        for action, samples in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            samples.append((time.perf_counter() - start) * 1000)
    return [statistics.median(samples) for samples in times]


def report(name: str, small: float, large: float) -> None:
    print(f"| {name} | {small:,.1f} | {large:,.1f} | {large / small:.2f} |", flush=True)


def sizes_of_sql(server: Server) -> None:
    for name, make, count in (
        ("chained CTEs", chained_ctes, 500),
        ("columns", columns, 5_000),
        ("values in an IN list", in_list, 50_000),
        ("rows in an INSERT", inserted_rows, 10_000),
    ):
        for what, dry_run in ("Dry run", True), ("Run", False):
            bodies = [
                {"query": make(n), "useLegacySql": False, "dryRun": dry_run} for n in (count // 10, count)
            ]
            times = medians(5, *(partial(server.call, "POST", "queries", body) for body in bodies))
            report(f"{what} of {count // 10:,} and {count:,} {name}, ms", *times)


def shapes_of_sql(server: Server) -> None:
    for name, (size, shape) in SHAPES.items():
        runs = []
        for dataset, (set_up, query) in {"less": shape(size // 10), "more": shape(size)}.items():
            place = {"defaultDataset": {"datasetId": dataset}}
            server.query(
                f"DROP SCHEMA IF EXISTS {dataset} CASCADE; CREATE SCHEMA {dataset}; {set_up}", **place
            )
            runs.append(partial(server.query, query, **place))
        report(f"{size // 10:,} and {size:,} {name}, ms", *medians(3, *runs))


def fill_catalog(server: Server, count: int) -> None:
    server.query("CREATE SCHEMA many")
    for i in range(count // 2):
        server.query(f"CREATE TABLE many.t{i} AS SELECT {i} AS n")
        server.query(f"CREATE VIEW many.v{i} AS SELECT n FROM many.t{i}")


def unit_test(server: Server) -> None:
    for sql in UNIT_TEST:
        server.query(sql)


def sizes_of_catalog(folder: Path) -> None:
    with serving(folder) as few, serving(folder) as many:
        fill_catalog(many, 10_000)
        fill_catalog(few, 10)
        times = medians(200, partial(unit_test, few), partial(unit_test, many))
    report("Unit-test cycle beside 10 and 10,000 tables and views, ms", *times)


def queries_a_second(port: int) -> float:
    """Over a bare socket, as the clients share the cores with the server."""
    body = json.dumps({"query": SMALL_QUERY, "useLegacySql": False})
    request = (
        f"POST /bigquery/v2/projects/{PROJECT}/queries HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()
    answered, end = 0, time.monotonic() + THROUGHPUT_SECONDS
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as replies:
        while time.monotonic() < end:
            connection.sendall(request)
            head = b"".join(iter(replies.readline, b"\r\n"))
            reply = replies.read(int(head.partition(b"Content-Length:")[2].split()[0]))
            if b'"rows"' not in reply:
                raise SystemExit(reply.decode())
            answered += 1
    return answered / THROUGHPUT_SECONDS


def numbers_of_clients(server: Server) -> None:
    with ProcessPoolExecutor(2) as pool:
        turns = [[sum(pool.map(queries_a_second, [server.port] * n)) for n in (1, 2)] for _ in range(3)]
    report("Small queries a second from 1 and 2 clients", *map(statistics.median, zip(*turns, strict=True)))


def main() -> None:
    print("| Measure | Small | Large | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        with serving(Path(scratch)) as server:
            server.query("""CREATE SCHEMA d; CREATE TABLE d.filled (n INT64, s STRING);
                CREATE TABLE d.small AS SELECT n, MOD(n, 2) AS kind FROM UNNEST(GENERATE_ARRAY(1, 10)) AS n""")
            numbers_of_clients(server)
            sizes_of_sql(server)
            shapes_of_sql(server)
        sizes_of_catalog(Path(scratch))
        with serving(Path(scratch)) as server:
            report_generated(server)


if __name__ == "__main__":
    main()
