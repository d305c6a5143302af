"""`nearquery test`."""

import re
from textwrap import dedent
from xml.etree import ElementTree

import pytest

SEED = """
CREATE SCHEMA shop;
CREATE TABLE shop.orders (id INT64 NOT NULL, who STRING DEFAULT 'nobody', total FLOAT64, day DATE)
  PARTITION BY day OPTIONS (require_partition_filter = TRUE);
INSERT shop.orders VALUES (1, 'ada', 5, '2024-01-01');
CREATE VIEW shop.spent AS SELECT who, SUM(total) AS total FROM shop.orders WHERE day > '2000-01-01' GROUP BY 1;
CREATE VIEW shop.best AS SELECT MAX(total) AS total FROM shop.spent;
CREATE TABLE shop.secrets (owner STRING);
CREATE ROW ACCESS POLICY own ON shop.secrets GRANT TO ('domain:example.com') FILTER USING (owner = SESSION_USER());
CREATE TABLE shop.brief (day DATE) PARTITION BY day OPTIONS (partition_expiration_days = 1);
"""
EVERY_TYPE = r"""SELECT 1 AS i, 0.1 + 0.2 AS f, -CAST('inf' AS FLOAT64) AS inf, CAST('nan' AS FLOAT64) AS nan,
  NUMERIC '12345678901234567890.123456789' AS n, BIGNUMERIC '1e-38' AS big, true AS b, b'\x00\xff' AS bytes,
  ['', 'null', 'a: b, #c', ' x', '007', "it's \"so\"", 'a\nb\t\x00\x7f\u0085\u2028', 'é😀', '😀\ufeff', '&a'] AS s,
  DATE '2024-01-31' AS d, TIME '01:02:03.5' AS t, DATETIME '2024-01-31 01:02:03' AS dt,
  TIMESTAMP '2024-01-31 01:02:03.000004' AS ts, INTERVAL -90 MINUTE AS iv, ST_GEOGPOINT(1, 2) AS g,
  [JSON '{"a": [1, "2"]}', JSON 'null', JSON '"it\'s"', JSON 'true'] AS j, RANGE(DATE '2024-01-01', NULL) AS r,
  [STRUCT(1 AS a, STRUCT(CAST(NULL AS STRING) AS `null`) AS b)] AS nested, CAST(NULL AS STRUCT<a INT64>) AS none"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "tests.yaml"


@pytest.fixture
def test(run, tmp_path, file):
    """test(text, *flags) runs the items of `unit_tests`; with no text, those that the file has."""
    (tmp_path / "seed.sql").write_text(SEED)

    def test(text, *flags):
        if text:
            file.write_text("unit_tests:" + dedent(text))
        return run("test", "--seed=seed.sql", *flags, ".")

    return test


def test_tests_that_pass(test, tmp_path):
    (tmp_path / "top.sql").write_text(
        "SELECT who FROM shop.spent WHERE total >= @least AND who IN UNNEST(@who)"
    )
    result = test("""
        - name: left out is NULL, even if required or with a default
          sql: SELECT id, who, total FROM shop.orders WHERE day = '2024-02-01'
          given: [{input: shop.orders, rows: [{day: 2024-02-01, TOTAL: 1}]}]
          expect: {rows: [{total: 1}]}
        - name: a view stands in for what it reads
          model: shop.best
          given: [{input: shop.spent, format: sql, rows: SELECT 7 AS total}]
          expect: {rows: [{total: 7}]}
        - name: a file with parameters
          file: top.sql
          parameters: {least: {type: FLOAT64, value: 2}, who: [bo, 'cy, jr']}
          given:
          - input: "`local.shop.orders`"
            format: csv
            rows: |
              who,total,day
              bo,,2024-01-01
              "cy, jr",2,2024-01-01
          expect: {format: csv, rows: "who\\n\\"cy, jr\\""}
        - name: a script changes tables and files
          now: 2024-03-01
          sql: |
            DELETE shop.orders WHERE day < CURRENT_DATE; INSERT shop.orders (id, day) SELECT n, CURRENT_DATE FROM fresh.t;
            DROP VIEW shop.best;
            EXPORT DATA OPTIONS (uri = 'gs://out/*.csv', format = 'CSV', header = TRUE) AS SELECT n FROM fresh.t;
            EXPORT DATA OPTIONS (uri = 'gs://out/*.parquet', format = 'PARQUET') AS SELECT n, [n] AS a FROM fresh.t;
            RAISE USING MESSAGE = 'half way';
          given: [{input: fresh.t, columns: {n: INT64, tags: ARRAY<STRING(3)>}, rows: [{n: 2}, {n: 3, tags: [a]}]}]
          expect:
            error: half way
            tables: [{table: shop.orders, partial: true, rows: [{id: 3, day: 2024-03-01}, {id: 2, day: 2024-03-01}]}]
            files:
            - {uri: gs://out/*.csv, text: "n\\n3\\n2"}
            - {uri: gs://out/*.parquet, rows: [{n: 2, a: [2]}, {n: 3, a: [3]}]}
        - name: and the next test sees none of it
          sql: |
            EXPORT DATA OPTIONS (uri = 'gs://out/*.csv', format = 'CSV', header = TRUE) AS SELECT 1 AS n;
            SELECT total, CURRENT_DATE > '2024-03-01' AS later FROM shop.best
          expect: {rows: [{total: 5, later: true}], files: [{uri: gs://out/*, text: "n\\n1"}]}
        - name: near floats are paired so that all have a partner
          sql: SELECT x FROM UNNEST([1.1, 0.9]) AS x
          expect: {tolerance: 0.15, rows: [{x: 1.0}, {x: 1.2}]}
        - name: a policy applies to the given rows
          model: shop.secrets
          as: ada@example.com
          given: [{input: shop.secrets, rows: [{owner: ada@example.com}, {owner: bo@example.com}]}]
          expect: {rows: [{owner: ada@example.com}]}
        """)
    assert (result.stdout, result.stderr, result.returncode) == ("7 passed\n", "", 0)
    assert not (tmp_path / "gcs").exists()


def test_a_failure_shows_rows_and_cells(test, tmp_path):
    result = test(
        """
        - name: <rows> & "cells"\x20
          sql: SELECT * FROM UNNEST([STRUCT(1 AS id, 'a' AS s, 1 AS n), (2, 'b', 2), (2, 'b', 2), (4, '\\x1b', 4)])
          expect:
            rows: [{id: 1, s: a, n: 9}, {id: 2, s: b, n: 2}, {id: 3}]
        - name: order
          sql: SELECT n FROM UNNEST([1, 2]) AS n ORDER BY n
          expect: {ordered: true, rows: [{n: 2}, {n: 1}]}
        - {name: fine, sql: SELECT 1 AS n, expect: {rows: [{n: 1}]}}
        """,
        "--junit=reports/junit.xml",
    )
    assert result.stdout == dedent(r"""        tests.yaml:2: FAILED <rows> & "cells"
          Expected 3 rows and got 4, of which 1 agrees.
          changed    {id: 1, s: a, n: 1}
                       n: expected 9, got 1
          missing    {id: 3, s: null, n: null}
          unexpected {id: 2, s: b, n: 2}
          unexpected {id: 4, s: "\u001b", n: 4}
        tests.yaml:6: FAILED order
          The rows agree, but their order does not. Row 1:
          expected   {n: 2}
          got        {n: 1}
        1 passed, 2 failed
        """)
    assert result.returncode == 1
    [suite] = ElementTree.parse(tmp_path / "reports/junit.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    assert [(case.get("name"), len(case)) for case in suite] == [
        ('<rows> & "cells"', 1),
        ("order", 1),
        ("fine", 0),
    ]
    assert "n: expected 9, got 1" in suite[0][0].text
    assert test("", "--select=fin").stdout == "1 passed\n"
    assert "No test has" in test("", "--select=other").stderr


def test_each_mistake_fails_its_own_test(test):
    one = "sql: SELECT 1 AS n"
    none = f"{one}, expect: {{rows: []}}"
    mistakes = {
        f"{one}, expect: {{rows: [{{m: 1}}]}}": "there is no column m; there are n",
        f"{one}, expect: {{rows: [{{n: one}}]}}": '"one" is no value for the column n, of type INT64',
        f"{one}, expect: {{error: zero}}": "The SQL succeeded",
        "sql: SELECT 1 / 0, expect: {error: other}": "division by zero",
        "sql: DROP VIEW shop.best, expect: {rows: []}": "no result to compare",
        "file: none.sql, expect: {rows: []}": "Cannot read none.sql",
        f"{one}, expect: {{files: [{{uri: gs://b/*, text: x}}]}}": "no file matches gs://b/*",
        f"{one}, expect: {{files: [{{uri: gs://../x/*, text: x}}]}}": "gs://../x/*",
        f"{none}, given: [{{input: shop.nope, rows: []}}]": "the seeds have no table local:shop.nope",
        f"{none}, given: [{{input: orders, rows: []}}]": "needs its dataset",
        f"{none}, given: [{{input: shop.brief, rows: [{{day: 2020-01-01}}]}}]": "set `now`",
        f'{none}, given: [{{input: shop.orders, format: csv, rows: "id\\n1\\nx"}}]': 'row 2: "x" is no value',
        "sql: 'FROM UNNEST(GENERATE_ARRAY(0, 10000))', expect: {rows: []}": "at most 10000",
    }
    result = test("".join(f"\n- {{name: t{i}, {keys}}}" for i, keys in enumerate(mistakes)))
    for shown, words in zip(result.stdout.split("FAILED")[1:], mistakes.values(), strict=True):
        assert words in shown
    assert "\n  tests.yaml:2: there is no column" in result.stdout


def test_a_malformed_file_is_refused_with_its_line(test, tmp_path):
    head = "unit_tests:\n- name: a\n  sql: SELECT 1\n"
    bomb = "".join(f"  - &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
    files = {
        head + "  expected: {}": "4: `expected` is not supported here",
        head: "2: `expect` is missing",
        head + "  model: b\n  expect: {rows: []}": "2: a test needs one of",
        head + "  expect: {ordered: true}": "4: `rows` is missing",
        head + "  expect: {rows: [1]}": "4: expected a mapping",
        head + "  expect: {rows: [], tolerance: -1}": "4: `tolerance` is a number",
        head + "  expect: {rows: [], error: x}": "4: a test that expects an `error`",
        head + "  now: soon": "4: The clock takes",
        head
        + "  given:\n  - {input: a.b, rows: [], columns: {n: INT64; SELECT 1}}": "5: INT64; SELECT 1 is not a type",
        head + "  expect: [": "4: ",
        head
        + "  expect: {rows: []}\n"
        + head[12:]
        + "  expect: {rows: []}": "5: the file has two tests named a",
        head + "  description:\n  - &a0 x\n" + bomb: "5: a file can have at most 1000000 values",
        "": "1: expected a mapping with `unit_tests`",
        ",": "1: a comma or other mark is out of place",
    }
    for number, text in enumerate(files):
        (tmp_path / f"{number:02}.yml").write_text(text)
    result = test("\n- {name: fine, sql: SELECT 1 AS n, expect: {rows: [{n: 1}]}}")
    *lines, summary = result.stdout.splitlines()
    for number, (line, start) in enumerate(zip(lines, files.values(), strict=True)):
        assert line.startswith(f"{number:02}.yml:{start}")
    assert (summary, result.returncode) == (f"1 passed, {len(files)} files refused", 1)


def test_update_changes_only_the_answers(test, file):
    template = """
        # Größe
        - name: block
          sql: SELECT n, 'x' AS s FROM UNNEST([10, 9]) AS n
          expect:
            rows:{}

            # stays
            partial: true
        - {{name: flow, sql: SELECT 1 AS n, expect: {{rows: {}, ordered: true}}}}  # stays too
        - name: text
          sql: EXPORT DATA OPTIONS (uri = 'gs://b/*', format = 'CSV') AS SELECT 1 AS n
          expect:
            files:
            - text:{}
              uri: gs://b/*
        - name: shared
          sql: SELECT 1 AS n
          expect:
            rows: &shared []
        - {{name: broken, sql: SELECT 1 / 0, expect: {{rows: []}}}}
        """
    below = "\n" + " " * 14
    result = test(
        template.format(f"{below}- n: 1{below}  gone: 2", """[{n: "]}"}, {n: 'a''}'}]""", ""), "--update"
    )
    assert (result.stdout.splitlines()[-1], result.returncode) == ("0 passed, 3 updated, 2 failed", 1)
    wanted = template.format(f"{below}- {{n: 9}}{below}- {{n: 10}}", "[{n: 1}]", f" |{below}  n{below}  1")
    assert file.read_text() == "unit_tests:" + dedent(wanted)
    assert test("").stdout.endswith("3 passed, 2 failed\n")


def test_every_type_reads_back_as_it_was_written(test, file, tmp_path):
    (tmp_path / "types.sql").write_text(EVERY_TYPE)
    (tmp_path / "more.sql").write_text(f"CREATE TABLE shop.types AS {EVERY_TYPE}")
    first = test("\n- name: a\n  file: types.sql\n  expect:\n    rows: []\n", "--update")
    assert first.stdout.endswith("0 passed, 1 updated\n")
    row = file.read_text().split("\n")[-2].removeprefix("    - ")
    with file.open("a") as more:
        more.write(f"- name: b\n  model: shop.types\n  given: [{{input: shop.types, rows: [{row}, {{}}]}}]\n")
        more.write(f"  expect: {{rows: [{{}}, {row}]}}\n")
    assert test("", "--seed=more.sql").stdout == "2 passed\n"


def test_an_error_has_its_places(test, tmp_path):
    (tmp_path / "more.sql").write_text(
        "CREATE VIEW shop.ids AS\nSELECT CAST(who AS INT64) AS id FROM shop.spent"
    )
    (tmp_path / "ids.sql").write_text("SELECT id\nFROM shop.ids")
    shown = test("\n- {name: a, file: ids.sql, expect: {rows: []}}", "--seed=more.sql").stdout
    assert re.search(r"Error: Bad int64 value: ada\n +in .*more.sql:2:8.*\n +in .*ids.sql:2:6", shown), shown


def test_seeded_chance_is_the_same_alone_as_after_others(test):
    tests = "".join(f"\n- {{name: {name}, sql: SELECT RAND() AS r, expect: {{rows: []}}}}" for name in "ab")
    assert test(tests, "--random-seed=1", "--update").returncode == 0
    assert test("", "--random-seed=1", "--select=b").stdout == "1 passed\n"


def test_a_gcs_root_is_only_copied(test, tmp_path):
    (tmp_path / "files/b").mkdir(parents=True)
    (tmp_path / "files/b/000000000000").write_text("1\n")
    sql = """LOAD DATA INTO shop.t (n INT64) FROM FILES (format = 'CSV', uris = ['gs://b/*']);
      EXPORT DATA OPTIONS (uri = 'gs://b/*', format = 'CSV', header = FALSE, overwrite = TRUE) AS SELECT 2; FROM shop.t"""
    tests = "".join(f'\n- {{name: {name}, sql: "{sql}", expect: {{rows: [{{n: 1}}]}}}}' for name in "ab")
    assert test(tests, "--gcs-root=files").stdout == "2 passed\n"
    assert (tmp_path / "files/b/000000000000").read_text() == "1\n"


def test_policies_hide_no_row_of_an_expected_table(test):
    result = test("""
        - name: a
          sql: INSERT shop.secrets VALUES ('bo')
          expect: {tables: [{table: shop.secrets, rows: []}]}
        - {name: the policy is back, model: shop.secrets, given: [{input: shop.secrets, rows: [{}]}], expect: {rows: []}}
        """)
    assert result.stdout.endswith("unexpected {owner: bo}\n1 passed, 1 failed\n")


def test_update_leaves_an_answer_that_another_test_shares(test, file):
    template = """
        - &first
          name: a
          sql: SELECT 1 AS n
          expect: {{rows: [{{n: 2}}]}}
        - {{<<: *first, name: b, sql: SELECT 2 AS n}}
        - &second
          name: c
          sql: SELECT 1 AS n
          expect:
            rows:{}
        - {{<<: *second, name: d, expect: {{rows: [{{n: 1}}]}}}}
        """
    assert test(template.format(" []  # stays"), "--update").stdout.endswith(
        "2 passed, 1 updated, 1 failed\n"
    )
    assert file.read_text() == "unit_tests:" + dedent(template.format("  # stays\n            - {n: 1}"))


def test_other_spellings(test):
    result = test("""
        - name: parameters
          sql: SELECT @a AND NOT @b AS b, @c + @d + @e + @f[1] AS n, @zip || '' AS zip
          parameters: {a: True, b: FALSE, c: 1e3, d: .5, e: +1, f: [1, 2.5], zip: 010}
          expect: {rows: [{b: true, n: 1004, zip: 010}]}
        - name: json
          sql: SELECT JSON_ARRAY(true, 'True') AS j
          parameters:
          expect: {rows: [{j: [True, 'True']}]}
        - {name: colon, model: 'local:shop.best', expect: {rows: [{total: 5}]}}
        """)
    assert result.stdout == "3 passed\n"


def test_shuffle_disturbs_only_the_sql_under_test(test):
    numbers = "SELECT n FROM UNNEST(GENERATE_ARRAY(1, 20)) AS n"
    answer = f"ordered: true, format: sql, rows: '{numbers}'"
    export = 'EXPORT DATA OPTIONS (uri = "gs://b/*.json", format = "JSON") AS'
    result = test(
        f"""
        - {{name: sorted, sql: '{numbers} ORDER BY n', expect: {{{answer}}}}}
        - {{name: file, sql: '{export} {numbers} ORDER BY n', expect: {{files: [{{uri: gs://b/*.json, {answer}}}]}}}}
        - {{name: unsorted, sql: '{numbers}', expect: {{{answer}}}}}
        """,
        "--shuffle",
        "--random-seed=1",
    )
    assert re.findall("FAILED (.*)", result.stdout) == ["unsorted"]


def test_no_type_is_guessed_for_exported_json(test):
    sql = """sql: 'EXPORT DATA OPTIONS (uri = "gs://b/*.json", format = "JSON") AS SELECT "007" AS s, 1.5 AS f'"""
    result = test(
        f"""
        - {{name: same, {sql}, expect: {{files: [{{uri: gs://b/*.json, rows: [{{s: "007", f: 1.5}}]}}]}}}}
        - {{name: other, {sql}, expect: {{files: [{{uri: gs://b/*.json, rows: [{{s: 7, f: 1.5}}]}}]}}}}
        """
    )
    assert re.findall("FAILED (.*)", result.stdout) == ["other"]
