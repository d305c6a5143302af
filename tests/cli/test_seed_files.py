"""Seeds as people save or type them load as the clean file does, or are refused with a cause."""

import json
import signal
import subprocess

import pytest
from server import PROGRAM

CLEAN = 'id,city,day,price\n1,Oslo,2024-01-31,1234.5\n2,"Å, Moskenes",2024-02-03,0.25\n'
ROWS = [
    {"id": 1, "city": "Oslo", "day": "2024-01-31", "price": 1234.5},
    {"id": 2, "city": "Å, Moskenes", "day": "2024-02-03", "price": 0.25},
]


@pytest.fixture
def load(run, tmp_path):
    """Returns the rows, or the error."""

    def load(data, name="t.csv", columns=None):
        (tmp_path / "seed/d").mkdir(parents=True, exist_ok=True)
        (tmp_path / "seed/d" / name).write_bytes(data.encode() if isinstance(data, str) else data)
        declared = f"; CREATE TABLE d.t ({columns})" if columns else ""
        (tmp_path / "schema.sql").write_text("CREATE SCHEMA d" + declared)
        result = run("query", "--format=json", "--seed=schema.sql", "--seed=seed", "SELECT * FROM d.t")
        return result.stderr if result.returncode else [json.loads(row) for row in result.stdout.splitlines()]

    return load


def dates(first, second):
    return CLEAN.replace("2024-01-31", first).replace("2024-02-03", second)


@pytest.mark.parametrize("columns", [None, "id INT64, city STRING, day DATE, price FLOAT64"])
@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        "id;city;day;price\n1;Oslo;31.01.2024;1.234,5\n2;Å, Moskenes;3.2.2024;0,25\n",
        "id\tcity\tday\tprice\n1\tOslo\t2024-01-31\t1234.5\n2\tÅ, Moskenes\t2024-02-03\t.25\n",
        "sep=|\nid|city|day|price\n1|Oslo|2024/1/31|1,234.50\n2|Å, Moskenes|2024/2/3|0.25",
        'id, city, day, price\n1, Oslo, 2024-01-31, 1234.5\n2, "Å, Moskenes" , 2024-02-03, 0.25\n',
        "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("\n", ",\n"),
        "Prices in Norway\n" + CLEAN,
        "Prices,,,\nMade on 5 May, by hand\n,,,\n" + CLEAN,
        dates("31/01/2024", "03/02/2024"),
        dates("1/31/2024", "2/3/2024"),
        dates("31-Jan-2024", '"February 3, 2024"'),
    ],
)
def test_it_loads_as_the_clean_file(load, data, columns):
    assert load(data, columns=columns) == ROWS


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["01234", "99999"], ["01234", "99999"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["+4712345678", "12E3"], ["+4712345678", "12E3"]),
        (["NO", "no"], ["NO", "no"]),
        (["NA", "SE"], ["NA", "SE"]),
        (["TRUE", "false"], [True, False]),
        (["1", "N/A"], [1, None]),
        (["0.10000000000000001", "1e-7"], [0.1, 1e-7]),
        (["1234567890123456789.25", "1"], ["1234567890123456789.25", "1"]),
        (["1.2.10", "192.168.100.200"], ["1.2.10", "192.168.100.200"]),
        (["a", " b "], ["a", " b "]),
        (["1/31/2024 9:30 PM", "2/1/2024"], ["2024-01-31 21:30:00 UTC", "2024-02-01 00:00:00 UTC"]),
        (["2024-01-31T21:30:00+01:00"], ["2024-01-31 20:30:00 UTC"]),
        (["1"] * 600 + ["007"], ["1"] * 600 + ["007"]),
    ],
)
def test_no_value_is_changed(load, texts, values):
    assert load("n,v\n" + "".join(f"1,{text}\n" for text in texts)) == [{"n": 1, "v": v} for v in values]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "empty"),
        (CLEAN.partition("\n")[2], "line 1: the file has no header"),
        ("01234,Oslo\n04321,Bergen\n", "line 1: the file has no header"),
        ("ada@example.com,Ada\nbob@example.com,Bob\n", "no header"),
        (CLEAN + CLEAN, "line 4: the row repeats the header"),
        (CLEAN.replace("\n", "\nNumber,Town,Date,NOK\n", 1), "line 2: the row looks like a second header"),
        (CLEAN + "Total,,,1234.75\n", "line 4: the row looks like totals"),
        ("name\nDoe, Jane\nRoe, Kim\n", "line 1: this may be a title"),
        (CLEAN + ",,,1234.75\n", "line 4: the row looks like totals"),
        (CLEAN + "Summe,,,1234.75\n", "line 4: the row looks like totals"),
        (CLEAN + "\ufeff" + CLEAN, "line 4: the row repeats the header"),
        ("Buyer,Acme,,\nArea,West,,\n,,,\n" + CLEAN, "line 4: the row looks like a second header"),
        ("Sales,,Costs\nq1,q2,q3\n1,2,3\n4,5,6\n", "line 2: the row looks like a second header"),
        ("n,s\n1,a\n\nsku,price\nx,3\n", "line 4: the row looks like a second header"),
        ("Made for,Acme\n\nname,city\nAl,Rome\n", "line 1: this may be a title"),
        ("n,s\n1,a,x\n2,b,x\n", "a header with fewer cells"),
        ("n;v\n1;1.234\n2;12\n", "line 2: '1.234' in the column v may or may not have a decimal point"),
        (CLEAN + "3,Bergen\n", "line 4: the row has 2 cells"),
        (CLEAN + '3,"Bergen,2024-01-01,1\n', "line 4: a quote is not closed"),
        (dates("01/02/2024", "02/02/2024"), "line 2: '01/02/2024' in the column day is an ambiguous date"),
        (dates("31/01/2024", "02/13/2024"), "has the day first"),
        (dates("1/31/24", "2/3/24"), "two digits"),
        ("n;v\n1;1,234\n", "line 2: '1,234' in the column v may or may not have a decimal comma"),
        ("a,b;c\n1,2;3\n", "sep="),
        (CLEAN.encode("cp1252"), "line 3: the text is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "line 1: the text is not UTF-8"),
    ],
)
def test_a_doubt_is_named(load, data, words):
    error = load(data)
    assert "The seed seed/d/t.csv failed" in error and words in error


@pytest.mark.parametrize(
    ("data", "columns", "values"),
    [
        ("v\n1\n\n3\n", None, [1, 3]),
        ('v\n1\n""\nN/A\n', None, [1, None, None]),
        ("k,v\nmean,2\ncount,5\ntotal,10\n", None, [2, 5, 10]),
        ("w;v\n0,5;1.234\n", None, [1234]),
        ("w;v\n0.5;1.234\n", None, [1.234]),
        ("w,v\n1,1.234\n", None, [1.234]),
        ("v\na|b\nc|d\n", "v STRING", ["a|b", "c|d"]),
        ("v\n1,5\n2,5\n", "v FLOAT64", [1.5, 2.5]),
    ],
)
def test_the_rest_of_the_file_or_the_table_settles_a_doubt(load, data, columns, values):
    assert [row["v"] for row in load(data, columns=columns)] == values


def test_no_advice_is_of_an_option(load):
    for name, data in ("t.csv", "d\nx\n"), ("t.jsonl", '{"d": "x"}\n'):
        error = load(data, name, "d DATE")
        assert f"{name} failed" in error and "option" not in error
        load("d\n")


def test_json_with_an_empty_object_or_no_number(load):
    assert load('{"m": {}}\n', "t.jsonl") == [{"m": {}}]
    assert "line 1: this is no JSON object, from 'NaN}' on" in load('{"m": NaN}\n', "t.jsonl")


def test_a_declared_table_settles_doubts_and_keeps_the_files_lines(load):
    assert load("v\n01/02/2024\n", columns="v STRING") == [{"v": "01/02/2024"}]
    assert "no header" in load("Oslo\nBergen\n", columns="v STRING")
    assert "no column 'w'" in load("v,w\n1,2\n", columns="v STRING")
    assert "line 5: 'x' is no value for the column n" in load(
        "Title\n\nn;m\n1;1\nx;1\n", columns="n INT64, m INT64"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_keeps_every_value(load, encoding):
    line = '{"zip": "01234", "country": "NO", "id": 12345678901234567890123, "r": [{"n": 1, "d": "2024-01-31"}]}\n'
    row = {
        "zip": "01234",
        "country": "NO",
        "id": "12345678901234567890123",
        "r": [{"n": 1, "d": "2024-01-31"}],
    }
    late = '{"late": 1.5}\n'
    rows = load((line * 600 + late).encode(encoding), "t.jsonl")
    assert (rows[0], rows[600]["late"]) == (row | {"late": None}, 1.5)


TABLE = "projects:\n- id: p\n  datasets:\n  - id: d\n    tables:\n    - id: t\n      columns:\n"
COLUMNS = "      - {name: n, type: INT64, mode: REQUIRED}\n      - {name: d, type: DATE}\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TABLE + COLUMNS + "      data:\n      - {n: 1}\n      - n: 2\n        d: 31.1.2024\n", 13),
        (TABLE + COLUMNS + "      data:\n      - {n: 1}\n      - {d: 2024-01-31}\n", 12),
        (TABLE + COLUMNS + "      data:\n      - {n: 1, n: 2}\n", 11),
        (TABLE + COLUMNS + "      - {name: w, type: WORD}\n", 10),
        (TABLE + COLUMNS + '      data:\n      - n: "1\n      - n: 2\n', 11),
        (TABLE + COLUMNS + COLUMNS, 6),
        (TABLE.replace("id: d", "id: no good"), 4),
        (TABLE + COLUMNS + "---\nprojekts: []\n", 11),
    ],
)
def test_a_yaml_error_gives_the_yamls_line(run, tmp_path, text, line):
    (tmp_path / "seed.yaml").write_text(text)
    assert f"line {line}:" in run("query", "--seed=seed.yaml", "SELECT 1").stderr


def test_a_kill_during_seeding_does_not_count_as_seeded(run, tmp_path):
    (tmp_path / "first.sql").write_text("CREATE TABLE t AS SELECT 1 AS n")
    (tmp_path / "second.sql").write_text(
        "LOOP SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(1, 999999)); END LOOP"
    )
    flags = ["--data-dir=data", "--dataset=d", "--seed=first.sql", "--seed=second.sql"]
    command = [PROGRAM, "serve", "--port=0", *flags]
    with subprocess.Popen(command, cwd=tmp_path, env={}, stderr=subprocess.PIPE, text=True) as process:
        assert "CREATE TABLE" in process.stderr.readline()
        process.send_signal(signal.SIGKILL)
    (tmp_path / "second.sql").write_text("INSERT t VALUES (2)")
    assert run("query", *flags, "--format=csv", "SELECT SUM(n) AS n FROM t").stdout == "n\n3\n"
