"""Command lines that were written for other emulators."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SEED = "projects: [{id: p, datasets: [{id: d, tables: [{id: t, columns: [{name: n, type: INT64}], data: [{n: 7}]}]}]}]"


def datasets(server, project):
    return [dataset.dataset_id for dataset in server.client(project).list_datasets()]


def test_the_flags_of_bigquery_emulator(start_server, tmp_path):
    (tmp_path / "data.yml").write_text(SEED)
    theirs = tmp_path / "their.db"
    theirs.write_text("not ours to open")
    flags = ["--project=p", "--dataset", "first", "--host=127.0.0.1", "--port=0", "--grpc-port=0"]
    flags += ["--database", theirs, f"--data-from-yaml={tmp_path}/data.yml", "--log-level=warn"]
    for count in "1", "2":
        running = start_server(*flags, "--log-format", "console", start=())
        assert datasets(running, "p") == ["d", "first"]
        assert running.rows("SELECT COUNT(*) FROM p.d.t WHERE n = 7") == [[count]]
        running.query("INSERT p.d.t VALUES (7)")
        assert running.stop() == 0
        assert "Job" not in running.log
    assert theirs.read_text() == "not ours to open"
    assert (tmp_path / "their.db.nearquery").is_dir()


def test_the_variables_of_bigquery_emulator(start_server):
    env = {"BIGQUERY_EMULATOR_PROJECT": "p", "BIGQUERY_EMULATOR_DATASET": "d", "NEARQUERY_PORT": "0"}
    assert datasets(start_server(start=(), env=env), "p") == ["d"]


def test_the_flags_and_headers_of_bqemulator(start_server):
    flags = ["--ephemeral", "--rest-host", "127.0.0.1", "--rest-port", "0", "--grpc-host", "localhost"]
    running = start_server(*flags, "--dataset=d", "--project=p", "--log-level=trace", start=["start"])
    assert running.send("GET", "/readyz")[0] == 200
    running.query(
        "CREATE TABLE p.d.t AS SELECT 1 AS n;"
        "CREATE ROW ACCESS POLICY staff ON p.d.t GRANT TO ('group:staff@example.com') FILTER USING (TRUE)"
    )
    sql = "SELECT SESSION_USER(), COUNT(*) FROM p.d.t"
    caller = {"X-Bqemu-Caller": "user:ada@example.com"}
    assert running.rows(sql, headers=caller) == [["ada@example.com", "0"]]
    assert running.rows(sql, headers=caller | {"X-Bqemu-Groups": "staff@example.com"})[0][1] == "1"


def test_the_variables_of_bqemulator(start_server):
    env = {
        "REST_PORT": "0",
        "DEFAULT_PROJECT_ID": "p",
        "LOG_FORMAT": "json",
        "LOG_LEVEL": "trace",
        "TRACING_ENABLED": "1",
    }
    running = start_server(start=["start"], env={f"BQEMU_{name}": value for name, value in env.items()})
    assert running.call("GET", "/nearquery/v1/info")["project"] == "p"
    warnings = [line for line in map(json.loads, running.log.splitlines()) if line["level"] == "warning"]
    assert [line["message"].split()[0] for line in warnings] == ["BQEMU_TRACING_ENABLED"]


@pytest.mark.parametrize(
    ("flags", "env", "kept"),
    [
        (["--persistent", "--data-dir", "kept"], {}, True),
        (["--persistent"], {"BQEMU_DATA_DIR": "kept"}, True),
        ([], {"BQEMU_DATA_DIR": "kept", "BQEMU_PERSISTENCE_MODE": "persistent"}, True),
        ([], {"BQEMU_DATA_DIR": "kept", "BQEMU_PERSISTENCE_MODE": "ephemeral"}, False),
        (["--data-dir", "kept"], {"BQEMU_PERSISTENCE_MODE": "ephemeral"}, True),
        (["--ephemeral"], {"BQEMU_DATA_DIR": "kept"}, False),
        (["--database", ":memory:"], {}, False),
    ],
)
def test_what_is_kept(run, tmp_path, flags, env, kept):
    assert run("start", "--rest-port=0", "--stop-at-eof", *flags, env=env).returncode == 0
    assert [entry.name for entry in tmp_path.iterdir()] == (["kept"] if kept else [])


def test_persistence_needs_a_folder(run):
    result = run("start", "--persistent")
    assert (result.returncode, "--data-dir" in result.stderr) == (2, True)


@pytest.mark.parametrize("word", ["-v", "-V", "version", "--version"])
def test_the_version(run, word):
    assert re.fullmatch(r"nearquery \d+\.\d+\.\d+\n", run(word).stdout)


def test_aliases_are_in_the_docs_and_not_in_the_help(run):
    rows = re.findall(r'\{"([^"=]+)[^"]*", "([^"=]+)', (ROOT / "src/cli/aliases.cc").read_text())
    names = {theirs for theirs, ours in rows if theirs != ours}
    page, help_text = (ROOT / "docs/switching.md").read_text(), run("serve", "--help").stdout
    assert "--rest-port" in names
    assert {name for name in names if f"`{name}" not in page} == set()
    assert {name for name in names | {"--persistent"} if name.startswith("--") and name in help_text} == set()
