"""What `./dev package` left in dist/, and pip's own build. Run by `./dev test package`."""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import psutil
import pytest
import server as harness
from google.cloud import bigtable_admin_v2
from isolated import LOOPBACK_ONLY
from scratch_google import connect, scratch_google

ROOT = Path(__file__).parents[2]
BARE = {"PATH": "/usr/bin:/bin"}
# Needs the time zones, the geography module and the engine.
EXPORT = """EXPORT DATA OPTIONS (uri = 'gs://b/*.csv', format = 'CSV', header = false) AS
SELECT DATETIME(TIMESTAMP '2024-07-01 12:00:00', 'Asia/Kathmandu'), ST_DWITHIN(ST_GEOGPOINT(0, 0), ST_GEOGFROMTEXT('LINESTRING(0 1, 1 1)'), 112000)"""
EXPORTED = "2024-07-01 17:45:00,true\n"
TO_BIGTABLE = """EXPORT DATA OPTIONS (format = 'CLOUD_BIGTABLE',
  uri = 'https://bigtable.googleapis.com/projects/p/instances/i/tables/t') AS SELECT 'k' AS rowkey, 1 AS n"""


def call(*command, cwd, env=BARE):
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=3600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def check_export(program, folder):
    folder.mkdir()
    call(program, "query", EXPORT, cwd=folder)
    assert (folder / "gcs/b/000000000000.csv").read_text() == EXPORTED


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    [archive] = ROOT.glob("dist/*.tar.gz")
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    [top] = folder.iterdir()
    return top.rename(folder / "moved here")


def test_the_archive_exports_through_a_link(unpacked, tmp_path):
    (tmp_path / "link").symlink_to(unpacked / "nearquery")
    check_export(tmp_path / "link", tmp_path / "empty")


@pytest.fixture
def bigtable():
    """The variables that lead to a table `t`."""
    with scratch_google() as variables:
        admin = connect(bigtable_admin_v2.BaseBigtableTableAdminClient, variables["BIGTABLE_EMULATOR_HOST"])
        admin.create_table(
            parent="projects/p/instances/i", table_id="t", table={"column_families": {"n": {}}}
        )
        yield variables


def test_the_archive_loads_nothing_but_glibc_from_outside(unpacked, start_server, bigtable, monkeypatch):
    from nearquery.client import read_client

    monkeypatch.setattr(harness, "PROGRAM", unpacked / "nearquery")
    running = start_server(env=bigtable)
    running.query(TO_BIGTABLE)
    running.query(f"{EXPORT}; CREATE SCHEMA d; CREATE TABLE d.t AS SELECT 1 AS n")
    reader = read_client(running.grpc_address)
    assert running.client().list_rows("d.t").to_arrow(bqstorage_client=reader).num_rows == 1

    process = psutil.Process(running.pid)
    loaded = {Path(region.path) for region in process.memory_maps() if ".so" in region.path}
    assert set(unpacked.glob("libnearquery_*.so")) <= loaded
    glibc = re.compile(r"(ld-linux-[\w-]+|lib(c|m|dl|rt|pthread|resolv|util|nss_\w+))\.so")
    assert [file for file in loaded if not file.is_relative_to(unpacked) and not glibc.match(file.name)] == []


def test_the_archive_has_its_own_time_zones(unpacked, tmp_path):
    (unpacked / "zoneinfo/Marker").write_bytes((unpacked / "zoneinfo/Asia/Tokyo").read_bytes())
    sql = "SELECT EXTRACT(HOUR FROM TIMESTAMP '2024-01-01' AT TIME ZONE 'Marker') AS h"
    assert call(unpacked / "nearquery", "query", "--format=csv", sql, cwd=tmp_path) == "h\n9\n"


def test_every_part_has_its_licence(unpacked):
    parts = re.findall(r"^(\S+): ", (unpacked / "licenses/README").read_text(), re.M)
    names = {part.rsplit("-", 1)[0] for part in parts}
    assert {"duckdb", "libarrow", "libgrpc", "quickjs", "s2geometry", "tzdata"} <= names
    assert {"codemirror-view", "observablehq-plot", "d3-scale"} <= names
    assert [part for part in parts if not any((unpacked / "licenses" / part).iterdir())] == []


def install(folder, *arguments):
    """Into a new virtual environment, whose bin/ is returned. pip keeps this process's variables."""
    call(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        "venv/bin/python",
        "install",
        "--no-compile",
        "--no-cache-dir",
    ]
    call(*pip, *arguments, cwd=folder, env=None)
    return folder / "venv/bin"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Where the wheel is installed."""
    return install(tmp_path_factory.mktemp("wheel"), *ROOT.glob("dist/*.whl"), "pytest")


@pytest.fixture(params=["unpacked", "programs"], ids=["archive", "wheel"])
def packaged(request):
    return request.getfixturevalue(request.param) / "nearquery"


def test_exec_runs_the_readme(packaged, tmp_path):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    printed = call(*LOOPBACK_ONLY, packaged, "exec", "--", sys.executable, "-c", code, cwd=tmp_path)
    assert printed.split() == ["id,total", "1,2.5", "2,5", "3,7.5"]


def test_an_export_reaches_bigtable(packaged, bigtable, tmp_path):
    read = """CREATE SCHEMA d; CREATE EXTERNAL TABLE d.t OPTIONS (format = 'CLOUD_BIGTABLE',
      uris = ['https://googleapis.com/bigtable/projects/p/instances/i/tables/t']);
      SELECT STRING_AGG(CAST(rowkey AS STRING)) AS keys FROM d.t"""
    printed = call(packaged, "query", "--format=csv", f"{TO_BIGTABLE}; {read}", cwd=tmp_path, env=bigtable)
    assert printed == "keys\nk\n"


def test_tls_and_the_connectors_that_use_it(packaged):
    variables = os.environ | {"NEARQUERY_PROGRAM": str(packaged)}
    call(sys.executable, "-m", "pytest", "tests/test_authorities.py", cwd=ROOT, env=variables)


def test_the_wheel_gives_the_command_and_the_fixtures(programs, tmp_path):
    check_export(programs / "nearquery", tmp_path / "empty")
    first_test = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1]
    (tmp_path / "empty/test_first.py").write_text(first_test)
    assert "1 passed" in call(programs / "pytest", cwd=tmp_path / "empty")


def test_pip_builds_the_last_commit(tmp_path):
    commit = call("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    programs = install(tmp_path, "--no-deps", f"git+{ROOT.as_uri()}@{commit}")
    check_export(programs / "nearquery", tmp_path / "empty")
