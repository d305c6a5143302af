import datetime
import json
import re
import signal
import subprocess
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow
import pyarrow.parquet
import pytest
from server import PROGRAM, PROJECT, ApiError

LIBRARY = """
projects:
- id: town
  datasets:
  - id: empty
  - id: library
    tables:
    - id: books
      columns:
      - {name: id, type: INTEGER, mode: required}
      - {name: code, type: STRING}
      - {name: price, type: NUMERIC}
      - {name: weight, type: DOUBLE}
      - {name: lent, type: BOOLEAN}
      - {name: added, type: TIMESTAMP}
      - {name: notes, type: JSON}
      - name: authors
        type: RECORD
        mode: repeated
        fields: [{name: name, type: STRING}, {name: born, type: DATE}]
      data:
      - &first
        id: 1
        code: 007
        price: 12345678901234567890.123456789
        weight: 0.5
        lent: true
        added: 2024-01-02T03:04:05
        notes: '{"shelf": 4}'
        authors: [{name: Ōe, born: 1935-01-31}]
      - <<: *first
        id: 2
        code: ~
        notes: {shelf: "4", copies: [1, true]}
        authors: []
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def rows(run):
    def rows(sql, *seeds):
        result = run("query", "--format=json", *(f"--seed={seed}" for seed in seeds), sql)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return rows


def test_yaml_keeps_every_value(rows, tmp_path):
    write(tmp_path, {"library.yaml": LIBRARY})
    first = {
        "id": 1,
        "code": "007",
        "price": "12345678901234567890.123456789",
        "weight": 0.5,
        "lent": True,
        "added": "2024-01-02 03:04:05 UTC",
        "notes": {"shelf": 4},
        "authors": [{"name": "Ōe", "born": "1935-01-31"}],
    }
    second = first | {"id": 2, "code": None, "notes": {"shelf": "4", "copies": [1, True]}, "authors": []}
    assert rows("SELECT * FROM town.library.books ORDER BY id", "library.yaml") == [first, second]
    assert len(rows("SELECT * FROM town.INFORMATION_SCHEMA.SCHEMATA", "library.yaml")) == 2


def test_a_folder_holds_tables_in_four_formats_and_sql(rows, tmp_path):
    write(
        tmp_path / "seed",
        {
            "d/words.csv": 'word,meaning\nfell,"a hill,\nor past of fall"\n',
            "d/lines.jsonl": '{"n": 1, "tags": ["a"]}\n',
            "d/.hidden.csv": "not a table",
            "views.sql": "CREATE VIEW d.v AS SELECT word FROM d.words",
        },
    )
    pyarrow.parquet.write_table(pyarrow.table({"a": [[Decimal("1.5")]]}), tmp_path / "seed/d/p.parquet")
    field = {"name": "day", "type": {"type": "int", "logicalType": "date"}}
    with (tmp_path / "seed/d/av.avro").open("wb") as file:
        fastavro.writer(
            file, {"type": "record", "name": "r", "fields": [field]}, [{"day": datetime.date(2024, 2, 29)}]
        )
    assert rows("SELECT * FROM d.words JOIN d.v USING (word), d.lines, d.p, d.av", "seed") == [
        {
            "word": "fell",
            "meaning": "a hill,\nor past of fall",
            "n": 1,
            "tags": ["a"],
            "a": ["1.5"],
            "day": "2024-02-29",
        }
    ]


def test_a_declared_table_keeps_its_types(rows, tmp_path):
    schema = "CREATE SCHEMA d; CREATE TABLE d.t (zip STRING, n NUMERIC)"
    write(tmp_path, {"schema.sql": schema, "seed/d/t.csv": "n,zip\n1,01234\n"})
    assert rows("SELECT * FROM d.t", "schema.sql", "seed") == [{"zip": "01234", "n": "1"}]


def test_other_files_are_named(run, tmp_path):
    write(tmp_path, {"seed/d/t.xlsx": ""})
    assert "seed/d/t.xlsx is not a seed" in run("query", "--seed=seed", "SELECT 1").stderr


def table(text):
    return "projects: [{id: p, datasets: [{id: d, tables: [\n{id: t, " + text + "}]}]}]"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.sql", "SELECT 1;\nSELECT nope", "  2 | SELECT nope"),
        ("a.csv", "n\n1\n", "FOLDER/DATASET/a.csv"),
        ("a.yaml", "", "expected a mapping with `projects`"),
        ("a.yaml", "projects: [", "line 1"),
        ("a.yaml", "{projects: [\n]},\n", "line 2: a comma or other mark is out of place"),
        ("a.yaml", "projects: [{id: p, jobs: []}]", "`jobs` is not supported"),
        ("a.yaml", "projects: [{datasets: []}]", "`id` is missing"),
        ("a.yaml", table("columns: [{name: n, type: WORD}]"), "WORD"),
        (
            "a.yaml",
            table("columns: [{name: n, type: INT64}], data: [{m: 1}]"),
            "line 2: there is no column m",
        ),
        ("a.yaml", table("columns: [{name: n, type: INT64}], data: [{n: one}]"), "one"),
        ("a.yaml", table("columns: [{name: n, type: JSON}], data: [{n: &a [*a]}]"), "nested too deeply"),
        ("seed/d/t.jsonl", '{"n": 1}\n{"n"', "seed/d/t.jsonl"),
    ],
)
def test_a_bad_seed_is_named(run, tmp_path, name, text, words):
    write(tmp_path, {name: text})
    result = run("serve", "--port=0", "--seed", name.split("/")[0])
    assert (result.returncode, f"The seed {name} failed" in result.stderr) == (1, True)
    assert words in result.stderr


def test_a_data_folder_is_seeded_once_and_wholly(run, tmp_path):
    write(tmp_path, {"seed/d/t.csv": "n\n1\n", "bad.sql": "SELECT 1 / 0"})
    count = ["query", "--data-dir=data", "--format=csv", "--seed=seed", "SELECT COUNT(*) AS n FROM d.t"]
    assert run(*count, "--seed=bad.sql").returncode == 1
    write(tmp_path, {"seed/d/t.csv": "n\n1\n2\n"})
    assert [run(*count).stdout, run(*count).stdout] == ["n\n2\n"] * 2


def test_a_signal_stops_a_seed(tmp_path):
    slow = "LOOP SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(1, 1000000)); END LOOP"
    write(tmp_path, {"first.sql": "SELECT 1", "slow.sql": slow})
    command = [PROGRAM, "serve", "--port=0", "--seed=first.sql", "--seed=slow.sql"]
    with subprocess.Popen(command, cwd=tmp_path, env={}, stderr=subprocess.PIPE, text=True) as process:
        assert "SELECT 1" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        assert "cancelled" in process.communicate(timeout=60)[1]


def test_a_reset_returns_to_the_seeds(start_server, tmp_path):
    write(tmp_path, {"seed/d/t.csv": "n\n1\n"})
    running = start_server("--project", PROJECT, "--seed", tmp_path / "seed")
    job = running.query("INSERT d.t VALUES (2); CREATE SCHEMA more")["jobReference"]["jobId"]
    assert running.send("POST", "/nearquery/v1/reset")[0] == 204
    assert running.rows("SELECT n FROM d.t") == [["1"]]
    for gone in "datasets/more", f"jobs/{job}":
        with pytest.raises(ApiError, match="404"):
            running.call("GET", gone)


def test_the_documented_yaml(rows, tmp_path):
    page = (Path(__file__).parents[2] / "docs/seeds.md").read_text()
    write(tmp_path, {"shop.yaml": re.search(r"```yaml\n(.*?)```", page, re.S)[1]})
    assert rows("SELECT items FROM shop.orders", "shop.yaml") == [
        {"items": [{"sku": "007", "price": "19.99"}]}
    ]
