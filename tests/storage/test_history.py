"""Time travel and stored values, across rewrites and restarts."""

import math

import pytest


@pytest.fixture
def restart(start_server, tmp_path):
    """Kills the server that it gave last, and gives another on the same folder."""
    servers = []

    def restart():
        if servers:
            servers[-1].process.kill()
            servers[-1].process.wait()
        servers.append(start_server("--data-dir", tmp_path / "data"))
        return servers[-1]

    return restart


def test_the_past_outlives_compaction_alter_replacement_and_restarts(restart):
    server = restart()
    server.query("CREATE SCHEMA d")
    past = {}
    for change in [
        "CREATE TABLE d.t AS SELECT n FROM UNNEST(GENERATE_ARRAY(1, 300000)) n",
        "UPDATE d.t SET n = -n WHERE n < 10",
        "DELETE d.t WHERE n > 100",
        "ALTER TABLE d.t ADD COLUMN s STRING",
        "BEGIN TRANSACTION; INSERT d.t VALUES (1000, 'a'); DELETE d.t WHERE n < 0; COMMIT",
        "BEGIN TRANSACTION; INSERT d.t (n) FROM UNNEST(GENERATE_ARRAY(1, 150000)); ROLLBACK; DELETE d.t WHERE n = 50",
        "TRUNCATE TABLE d.t",
        "CREATE OR REPLACE TABLE d.t AS SELECT 7 AS n",
    ]:
        server.query(change)
        ((now, *content),) = server.rows("SELECT UNIX_MICROS(CURRENT_TIMESTAMP()), COUNT(*), SUM(n) FROM d.t")
        past[now] = [content]
    assert len({str(content) for content in past.values()}) == 7

    for _ in range(3):
        sql = "SELECT COUNT(*), SUM(n) FROM d.t FOR SYSTEM_TIME AS OF TIMESTAMP_MICROS({})"
        assert {then: server.rows(sql.format(then)) for then in past} == past
        server = restart()


def test_a_restart_keeps_the_sign_of_each_zero(restart):
    server = restart()
    server.query(
        """CREATE SCHEMA d;
        CREATE TABLE d.t AS SELECT n, f, STRUCT([f, 0.0] AS list) AS nested
        FROM (SELECT n, IF(n IN (1, 700), -0.0, 0.0) AS f FROM UNNEST(GENERATE_ARRAY(1, 2000)) n);
        CREATE TABLE d.copied COPY d.t;
        UPDATE d.copied SET n = n WHERE n < 1000"""
    )
    for _ in range(3):
        for table in ("t", "copied"):
            for value in ("f", "nested.list[0]"):
                negative = (
                    f"SELECT n FROM d.{table} WHERE {value} = 0 AND IEEE_DIVIDE(1, {value}) < 0 ORDER BY n"
                )
                assert server.rows(negative) == [["1"], ["700"]]
        listed = server.client().list_rows("d.t")
        assert sorted(row.n for row in listed if math.copysign(1, row.f) < 0) == [1, 700]
        assert server.stop() == 0
        server = restart()
