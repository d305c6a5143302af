"""Data folders of version 1, written by release 0.1.0, open whole."""

import json
import random
import subprocess
import tarfile
import time
from pathlib import Path

import pytest
from server import PROGRAM, PROJECT, ApiError

ADA = {"X-Emulator-Caller": "user:ada@example.com"}
BEFORE_THE_DELETE = [["1", "a"], ["2", "z"], ["3", "c"]]

# What the folder that was killed holds. A transaction that changed `plain` was open at the time.
ROWS = {
    "SELECT id, name FROM plain": BEFORE_THE_DELETE[:2],
    "SELECT id, name FROM snap": BEFORE_THE_DELETE,
    "SELECT id, name FROM frozen": BEFORE_THE_DELETE,
    "SELECT id, name FROM copied": BEFORE_THE_DELETE,
    "FROM loose.MIXED": [["1"]],
    "FROM child": [["1"]],
    "SELECT n FROM daily WHERE day > '2024-01-02'": [["2"], ["3"]],
    "FROM ranged": [["15"], ["5"]],
    "SELECT _PARTITIONDATE AS day, n FROM ingested": [["2024-05-06", "7"]],
    "FROM altered": [["2", None]],
    "SELECT k FROM named": [["1"], ["2"]],
    "FROM summed": [["3"]],
    "FROM outside": [["42"]],
    "#legacySQL\nSELECT id FROM [shop.legacy]": [["1"], ["2"]],
    "SELECT shop.twice(2), shop.script(1), shop.scaled(id, 10) FROM plain": [["4", "2.0", "30"]],
    "FROM shop.above(1)": [["2"]],
    "FROM shop.counted((SELECT id FROM plain))": [["2"]],
    "DECLARE x DEFAULT 1; CALL shop.bump(x); SELECT x": [["2"]],
    "FROM secret": [],
    "SELECT index_name FROM shop.INFORMATION_SCHEMA.SEARCH_INDEXES": [["words"]],
}


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def part_like(found, expected):
    """`found` without the members that `expected` lacks."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: part_like(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and len(found) == len(expected):
        return [part_like(*pair) for pair in zip(found, expected, strict=True)]
    return found


def check_everything(server, folder):
    for path, resource in json.loads((folder / "resources.json").read_text()).items():
        assert part_like(server.call("GET", path), resource) == resource
    assert {sql: sorted(server.rows(sql, "shop")) for sql in ROWS} == ROWS
    assert server.rows("FROM shop.secret", headers=ADA) == [["1"]]
    policy = server.call("POST", "datasets/shop/tables/plain:getIamPolicy", {})
    assert policy["bindings"] == [{"role": "roles/bigquery.dataViewer", "members": ["user:ada@example.com"]}]
    with pytest.raises(ApiError, match="without a filter over column"):
        server.query("FROM shop.daily")


def test_every_type_and_the_jobs(start_server, tmp_path):
    server = start_server("--data-dir", unpack("data_folder_v1", tmp_path / "data"))
    assert server.rows("SELECT TO_JSON_STRING(e) FROM shop.every_type e") == [
        [
            '{"i":1,"f":1.5,"n":"2.25","b":"-7.5","t":true,"s":"é","y":"AAE=","d":"2024-02-29","tm":"01:02:03",'
            '"dt":"2024-02-29T01:02:03","ts":"2024-02-29T01:02:03Z","j":{"a":[1]},"r":{"x":[1,2]}}'
        ]
    ]
    assert server.rows(
        "SELECT ST_ASTEXT(g), CAST(v AS STRING), CAST(RANGE_END(p) AS STRING) FROM shop.rare_types"
    ) == [["POINT(1 2)", "0-0 3 0:0:0", "2024-02-01"]]
    assert server.rows("SELECT * FROM shop.totals ORDER BY 1") == [["2024-01-01", "20"], ["2024-01-02", "60"]]
    assert server.rows("SELECT n FROM shop.secret") == []
    assert server.rows("SELECT n FROM shop.secret", headers=ADA) == [["1"]]
    assert server.call("GET", "jobs/changed")["statistics"]["query"]["numDmlAffectedRows"] == "1"
    connection = server.call("GET", f"/v1/projects/{PROJECT}/locations/us/connections/books")
    assert connection["cloudSql"]["database"] == "ledger"
    assert server.rows("DELETE shop.sales WHERE n = 10; SELECT SUM(n) FROM shop.sales") == [["30"]]


def test_every_kind_of_resource_in_the_log_of_a_killed_server(start_server, tmp_path):
    data = unpack("data_folder_v1_killed", tmp_path) / "data"
    server = start_server("--data-dir", data)
    check_everything(server, tmp_path)
    assert (data / "FORMAT").read_text() == "2\n"

    server.query("INSERT plain (id) VALUES (4); DELETE snap WHERE id = 1", "shop")
    server.process.kill()
    server.process.wait()
    server = start_server("--data-dir", data)
    assert server.rows("SELECT id, name FROM shop.plain ORDER BY 1")[1:] == [["2", "z"], ["4", "none"]]
    assert server.rows("SELECT id, name FROM shop.snap ORDER BY 1") == BEFORE_THE_DELETE[1:]
    assert server.rows("SELECT id, name FROM shop.frozen ORDER BY 1") == BEFORE_THE_DELETE


@pytest.mark.parametrize("seed", range(3))
def test_kills_during_the_upgrade_lose_nothing(start_server, tmp_path, seed):
    data = unpack("data_folder_v1_killed", tmp_path) / "data"
    chance, delay = random.Random(seed), 0.0
    while (data / "FORMAT").read_text() == "1\n":
        delay += chance.uniform(0.001, 0.01)
        assert delay < 10
        process = subprocess.Popen(
            [PROGRAM, "serve", "--port=0", "--data-dir", data], stderr=subprocess.DEVNULL
        )
        time.sleep(delay)
        process.kill()
        process.wait()
    check_everything(start_server("--data-dir", data), tmp_path)


def test_values_that_were_stored_unchecked_stand_in_nobodys_way(start_server, tmp_path):
    server = start_server("--data-dir", unpack("data_folder_v1_killed", tmp_path) / "data")
    for path in ["datasets/odd", "datasets/odd/tables/sorted", "datasets/odd/tables/t"]:
        changed = server.call("PATCH", path, {"description": "new"})
        assert changed["description"] == "new"
    assert changed["defaultRoundingMode"] == "x"
    assert server.rows("SELECT routine_name, odd.one() FROM odd.INFORMATION_SCHEMA.ROUTINES") == [
        ["one", "1"]
    ]
