import json
import subprocess

import pytest
from server import PROGRAM, PROJECT, Server, clean_environment

EXPORT = "EXPORT DATA OPTIONS (uri = 'gs://b/n-*.csv') AS SELECT * FROM UNNEST(GENERATE_ARRAY(1, 100)) AS n"


@pytest.mark.parametrize(
    ("style", "printed"),
    [
        ("csv", 'n,s,none\n1,"a,""b",\n'),
        ("json", '{"n":1,"s":"a,\\"b","none":null}\n'),
        (
            "table",
            '+---+------+------+\n| n | s    | none |\n+---+------+------+\n| 1 | a,"b | NULL |\n+---+------+------+\n',
        ),
    ],
)
def test_query_needs_no_server_and_no_environment(run, style, printed):
    assert run("query", "--format", style, "SELECT 1 AS n, 'a,\"b' AS s, NULL AS none").stdout == printed


def test_query_reads_a_file_and_reaches_a_server(run, server, dataset, tmp_path):
    server.query("CREATE TABLE t AS SELECT [STRUCT(TIMESTAMP '2024-01-02 03:04:05.6' AS t)] AS a", dataset)
    (tmp_path / "q.sql").write_text(f"SELECT * FROM {dataset}.t")
    result = run("query", "--endpoint", server.url, "--project", PROJECT, "--format", "json", "-f", "q.sql")
    assert json.loads(result.stdout) == {"a": [{"t": "2024-01-02 03:04:05.6 UTC"}]}


def test_query_prints_every_page(run):
    assert (
        run("query", "--format", "csv", "SELECT * FROM UNNEST(GENERATE_ARRAY(1, 100001))").stdout.count("\n")
        == 100_002
    )


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["query", "SELECT nope"], 1, "Unrecognized name: nope at [1:8]"),
        (["query", "-f", "missing.sql"], 2, "Cannot read missing.sql"),
        (["query", "--export-shard-bytes", "0", "SELECT 1"], 2, "--export-shard-bytes"),
        (["query", "--gcs-root", "", EXPORT], 1, "BQEMU_GCS_LOCAL_ROOT"),
        (["query", "--gcs-root=", EXPORT], 1, "BQEMU_GCS_LOCAL_ROOT"),
        (["query", "-f", "."], 2, "Cannot read ."),
        (["query", "-f", "q.sql", "SELECT 1"], 2, "excludes"),
        (["query", "--endpoint", "http://127.0.0.1:1", "--data-dir", "d", "SELECT 1"], 2, "excludes"),
        (["qeury"], 2, "qeury"),
        (["connect", "cobol"], 2, "cobol"),
        (["connect", "python", "--project", 'a"b'], 1, "not a project"),
        (["serve", "--no-such-flag"], 2, "--no-such-flag"),
    ],
)
def test_mistakes_are_named(run, arguments, status, words):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr


@pytest.mark.parametrize(
    ("arguments", "env", "root"),
    [
        ([], {}, "gcs"),
        (["--data-dir", "data"], {}, "data/gcs"),
        ([], {"NEARQUERY_DATA_DIR": "data"}, "data/gcs"),
        ([], {"BQEMU_GCS_LOCAL_ROOT": "theirs"}, "theirs"),
        ([], {"BQEMU_GCS_LOCAL_ROOT": "theirs", "NEARQUERY_GCS_ROOT": "ours"}, "ours"),
        (["--gcs-root", "flag"], {"NEARQUERY_GCS_ROOT": "ours"}, "flag"),
    ],
)
def test_where_cloud_storage_is(run, tmp_path, arguments, env, root):
    run("query", *arguments, EXPORT, env=env)
    assert list(tmp_path.rglob("*.csv")) == [tmp_path / root / "b/n-000000000000.csv"]


@pytest.mark.parametrize("variable", ["NEARQUERY_EXPORT_SHARD_BYTES", "BQEMU_EXPORT_SHARD_THRESHOLD_BYTES"])
def test_shard_size_from_the_environment(run, tmp_path, variable):
    run("query", EXPORT, env={variable: "200"})
    assert len(list(tmp_path.rglob("*.csv"))) == 2


def test_a_data_folder_survives_a_kill_and_a_clean_stop(start_server, tmp_path):
    first = start_server("--data-dir", tmp_path / "data")
    first.query(
        "CREATE SCHEMA d; CREATE TABLE d.t AS SELECT 1 AS n; CREATE TABLE d.gone (n INT64); DROP TABLE d.gone"
    )
    first.process.kill()
    first.process.wait()
    second = start_server("--data-dir", tmp_path / "data")
    second.query("INSERT d.t VALUES (2)")
    assert second.stop() == 0
    third = start_server("--data-dir", tmp_path / "data")
    assert third.rows("SELECT n FROM d.t ORDER BY n") == [["1"], ["2"]]
    assert [table.table_id for table in third.client().list_tables("d")] == ["t"]


def test_a_data_folder_has_one_user_and_a_version(start_server, run, tmp_path):
    running = start_server("--data-dir", tmp_path / "data")
    assert "in use" in run("query", "--data-dir", "data", "SELECT 1").stderr
    running.stop()
    (tmp_path / "data/FORMAT").write_text("999\n")
    assert "format version 999" in run("query", "--data-dir", "data", "SELECT 1").stderr


def test_a_port_is_not_shared(server, tmp_path):
    result = subprocess.run(
        [PROGRAM, "serve", "--port", str(server.port)],
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "Cannot listen" in result.stderr


def test_health_and_a_stop_with_a_connection_open(tmp_path):
    running = Server(tmp_path)
    client = running.client()
    assert running.send("GET", "/healthz")[0] == 200
    assert [project.project_id for project in client.list_projects()] == ["local"]
    assert running.stop() == 0


def test_a_bad_variable_is_refused(run):
    result = run("serve", env={"NEARQUERY_PORT": "many"})
    assert (result.returncode, "--port" in result.stderr) == (2, True)


def test_an_endpoint_and_a_data_folder_outrank_each_other_s_variable(run, server):
    env = {"NEARQUERY_ENDPOINT": server.url, "NEARQUERY_DATA_DIR": "unused"}
    assert run("query", "CREATE SCHEMA ranks", env=env).returncode == 0
    assert "Not found" in run("query", "--data-dir", "own", "DROP SCHEMA ranks", env=env).stderr
    assert run("query", "DROP SCHEMA ranks", env=env).returncode == 0


def test_a_server_that_has_stopped_has_its_own_status(run, start_server):
    stopped = start_server()
    stopped.stop()
    result = run("query", "--endpoint", stopped.url, "SELECT 1")
    assert (result.returncode, "Cannot reach" in result.stderr) == (3, True)


def test_query_sends_the_token(run, start_server):
    endpoint = ["--endpoint", start_server("--token", "sesame").url, "--format", "csv"]
    assert run("query", *endpoint, "--token", "sesame", "SELECT 1 AS n").stdout == "n\n1\n"
    assert "--token" in run("query", *endpoint, "SELECT 1").stderr


def test_a_script_comes_from_standard_input(run):
    script = "\ufeffCREATE TABLE t AS SELECT 7 AS n;\r\nSELECT n FROM t;\r\n"
    assert run("query", "--dataset", "d", "--format", "csv", stdin=script).stdout == "n\n7\n"


def test_a_statement_without_rows_is_summed_up(run):
    result = run("query", "--log-level", "error", EXPORT)
    assert (result.stdout, result.stderr) == ("", "EXPORT_DATA: 100 rows, 1 file\n")


def test_a_table_is_aligned_and_cannot_drive_the_terminal(run):
    sql = r"SELECT * FROM UNNEST([STRUCT(5 AS n, '東京' AS s), (100, 'e\u0301'), (-1, '\x1b\n')])"
    assert run("query", sql).stdout.splitlines()[3:6] == [
        "|   5 | 東京   |",
        "| 100 | e\u0301      |",
        r"|  -1 | \x1b\n |",
    ]


@pytest.mark.parametrize(
    ("sql", "line", "mark"),
    [
        ("SELECT 1,\n  nope", "  2 |   nope", "    |   ^"),
        ("SELECT\t'東京', nope", "  1 | SELECT  '東京', nope", "    |                 ^"),
        ("SELECT 1;\r\nSELECT nope;", "  2 | SELECT nope;", "    |        ^"),
        ("SELECT (1", "  1 | SELECT (1", "    |          ^"),
        ("SELECT " + "1," * 100 + "nope", "  1 | ..." + "1," * 30 + "nope", "    | " + " " * 63 + "^"),
    ],
)
def test_an_error_points_at_its_place(run, sql, line, mark):
    assert run("query", sql).stderr.splitlines()[1:] == [line, mark]


def test_the_server_stops_with_its_standard_input(run):
    assert run("serve", "--port", "0", "--stop-at-eof").returncode == 0
