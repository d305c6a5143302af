"""Kills the server at random moments of a write workload, and checks what it kept against a model.

NEARQUERY_TEST_KILLS sets the number of kills, and NEARQUERY_TEST_SEED the workload and the moments.
"""

import http.client
import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from server import PROJECT, ApiError

KILLS = int(os.environ.get("NEARQUERY_TEST_KILLS", "4"))
SEED = int(os.environ.get("NEARQUERY_TEST_SEED", "8"))
BULK_ROWS = 150_000  # enough for the engine to write past its log, and to checkpoint


@dataclass(frozen=True)
class Model:
    """One dataset: how often the tables a and b hold each number, and some metadata."""

    a: Counter = field(default_factory=Counter)
    b: Counter = field(default_factory=Counter)
    widened: bool = False
    label: str = "0"
    function: int = 0


def without(rows, unwanted):
    return Counter({n: count for n, count in rows.items() if not unwanted(n)})


def query(sql):
    return {"query": {"query": sql, "useLegacySql": False}}


class Writer:
    """Changes a dataset of its own one step at a time, so that only its last step can be in doubt."""

    def __init__(self, server, dataset, seed):
        self.dataset, self.chance, self.model = dataset, random.Random(seed), Model()
        self.steps, self.in_doubt, self.finished_jobs = 0, None, []
        server.query(
            f"""CREATE SCHEMA {dataset};
            CREATE TABLE {dataset}.a (n INT64, pad STRING) OPTIONS (labels = [('step', '0')]);
            CREATE TABLE {dataset}.b (n INT64, pad STRING);
            CREATE FUNCTION {dataset}.f() AS (0)"""
        )

    def choose(self, server):
        """A job's configuration or else a REST call, and the model after it."""
        d, now, k = self.dataset, self.model, self.chance.randrange(1, 20)
        rows = Counter({k: 3})
        reference = {"projectId": PROJECT, "datasetId": d, "tableId": "a"}
        load = {
            "sourceUris": [f"gs://crash/{d}.json"],
            "sourceFormat": "NEWLINE_DELIMITED_JSON",
            "destinationTable": reference,
        }
        (server.gcs_root / "crash").mkdir(parents=True, exist_ok=True)
        (server.gcs_root / "crash" / f"{d}.json").write_text(f'{{"n": {k}}}\n' * 3)
        moved = Counter({k: now.a[k]})
        steps = [
            (query(f"INSERT {d}.a (n) VALUES ({k}), ({k}), ({k})"), replace(now, a=now.a + rows)),
            ({"load": load}, replace(now, a=now.a + rows)),
            (
                ("POST", f"datasets/{d}/tables/a/insertAll", {"rows": [{"json": {"n": k}}] * 3}),
                replace(now, a=now.a + rows),
            ),
            (
                query(f"UPDATE {d}.a SET n = n + 1 WHERE n = {k}"),
                replace(now, a=now.a - moved + Counter({k + 1: now.a[k]})),
            ),
            (query(f"DELETE {d}.a WHERE n <= {k}"), replace(now, a=without(now.a, lambda n: n <= k))),
            (
                query(
                    f"""BEGIN TRANSACTION; INSERT {d}.b (n) SELECT n FROM {d}.a WHERE n = {k};
                    DELETE {d}.a WHERE n = {k}; COMMIT"""
                ),
                replace(now, a=now.a - moved, b=now.b + moved),
            ),
            (query(f"BEGIN TRANSACTION; TRUNCATE TABLE {d}.a; ROLLBACK"), now),
            (
                query(f"CREATE OR REPLACE TABLE {d}.b AS SELECT n, pad FROM {d}.a WHERE n > {k}"),
                replace(now, b=without(now.a, lambda n: n <= k)),
            ),
            (
                query(
                    f"ALTER TABLE {d}.a {'DROP COLUMN extra' if now.widened else 'ADD COLUMN extra STRUCT<x INT64>'}"
                ),
                replace(now, widened=not now.widened),
            ),
            (
                ("PATCH", f"datasets/{d}/tables/a", {"labels": {"step": str(self.steps)}}),
                replace(now, label=str(self.steps)),
            ),
            (
                query(f"CREATE OR REPLACE FUNCTION {d}.f() AS ({self.steps})"),
                replace(now, function=self.steps),
            ),
            (
                query(
                    f"INSERT {d}.a (n, pad) SELECT 0, GENERATE_UUID() FROM UNNEST(GENERATE_ARRAY(1, {BULK_ROWS}))"
                ),
                replace(now, a=now.a + Counter({0: BULK_ROWS})),
            ),
        ]
        return self.chance.choices(steps, weights=[5] * (len(steps) - 1) + [2])[0]

    def work(self, server):
        """Until the server dies."""
        try:
            while True:
                self.steps += 1
                step, after = self.choose(server)
                job_id = f"{self.dataset}_{self.steps}" if isinstance(step, dict) else None
                self.in_doubt = job_id, after
                if job_id:
                    body = {"jobReference": {"jobId": job_id}, "configuration": step}
                    status = server.wait(server.call("POST", "jobs", body))["status"]
                    assert "errorResult" not in status, (step, status)
                    self.finished_jobs.append(job_id)
                else:
                    assert "insertErrors" not in server.call(*step)
                self.model = after
        except (OSError, http.client.HTTPException):
            return

    def observe(self, server):
        d = self.dataset
        a, b = (
            Counter(
                {
                    int(n): int(count)
                    for n, count in server.rows(f"SELECT n, COUNT(*) FROM {d}.{t} GROUP BY n")
                }
            )
            for t in "ab"
        )
        table = server.call("GET", f"datasets/{d}/tables/a")
        assert int(table["numRows"]) == a.total()
        widened = len(table["schema"]["fields"]) == 3
        return Model(a, b, widened, table["labels"]["step"], int(server.rows(f"SELECT {d}.f()")[0][0]))

    def check(self, server):
        found, (job_id, after) = self.observe(server), self.in_doubt
        assert found in (self.model, after)
        for finished in self.finished_jobs:
            assert server.call("GET", f"jobs/{finished}")["status"] == {"state": "DONE"}
        if job_id:
            try:
                job = server.call("GET", f"jobs/{job_id}")
            except ApiError as error:
                assert (error.status, found) == (404, self.model)
            else:
                assert job["status"]["state"] == "DONE"
                if "errorResult" not in job["status"]:
                    assert found == after
                elif "TRANSACTION" not in str(
                    job["configuration"]
                ):  # a script can be cut off after its COMMIT
                    assert found == self.model
        self.model, self.finished_jobs = found, []


def test_what_was_acknowledged_survives_kills(start_server, tmp_path):
    chance, flags = random.Random(SEED), ("--data-dir", tmp_path / "data", "--gcs-root", tmp_path / "gcs")

    def start():
        server = start_server(*flags)
        server.gcs_root = tmp_path / "gcs"
        return server

    server = start()
    writers = [Writer(server, f"d{n}", chance.random()) for n in range(3)]
    for _ in range(KILLS):
        with ThreadPoolExecutor(len(writers)) as pool:
            goal = sum(writer.steps for writer in writers) + chance.randrange(5, 40)
            running = [pool.submit(writer.work, server) for writer in writers]
            while not any(work.done() for work in running) and (
                sum(writer.steps for writer in writers) < goal
                or not all(writer.in_doubt for writer in writers)
            ):
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.02))
            server.process.kill()
            server.process.wait()
        for work in running:
            work.result()
        server = start()
        for writer in writers:
            writer.check(server)
