"""Change data capture through the Storage Write API, by Google's documentation, and against a model."""

import random

import pytest
from exported import refusal
from storage_calls import Storage, flat_fields, path_of, proto_request

KEYED = "(k INT64, v STRING, PRIMARY KEY (k) NOT ENFORCED)"
FIELDS = flat_fields(k="int64", v="string", _CHANGE_TYPE="string", _CHANGE_SEQUENCE_NUMBER="string")


def changes(table, *rows, stream="_default"):
    """A row is its key, its value or None to delete it, and perhaps a sequence number."""
    messages = [
        {
            "k": k,
            "v": v,
            "_CHANGE_TYPE": "UPSERT" if v else "DELETE",
            "_CHANGE_SEQUENCE_NUMBER": number[0] if number else None,
        }
        for k, v, *number in rows
    ]
    return proto_request(f"{table}/streams/{stream}", FIELDS, messages)


def apply(storage, table, *rows):
    [response] = storage.append(changes(table, *rows))
    assert not response.error.message


def state(server, dataset):
    rows = server.rows("SELECT k, v FROM t", dataset)
    assert len(rows) == len(dict(rows))
    return {int(k): v for k, v in rows}


def test_an_upsert_replaces_the_whole_row_and_the_last_change_wins(server, storage, create, dataset):
    table = create("(k INT64, v STRING, extra STRING, PRIMARY KEY (k) NOT ENFORCED) AS SELECT 1, 'a', 'b'")
    apply(storage, table, (1, "x"), (2, "y"), (2, None), (3, None), (3, "z"))
    assert server.rows("FROM t |> ORDER BY k", dataset) == [["1", "x", None], ["3", "z", None]]
    watermark = "SELECT upsert_stream_apply_watermark IS NOT NULL FROM INFORMATION_SCHEMA.TABLES"
    assert server.rows(watermark.replace("INFO", f"{dataset}.INFO")) == [["true"]]


def test_a_delete_is_remembered_and_dml_refused_for_a_while(start_server):
    server = start_server("--now=2024-01-01")
    server.query(f"CREATE SCHEMA d; CREATE TABLE d.t {KEYED} OPTIONS (enable_change_history = TRUE)")
    storage, table = Storage(server), path_of("d", "t")
    apply(storage, table, (1, None, "A/1"), (2, "new", "10"))
    for sql in (
        "DELETE t WHERE true",
        "FROM `d.t*`",
        "CREATE SEARCH INDEX i ON t (v)",
        "FROM CHANGES(TABLE t)",
    ):
        assert "change data capture" in refusal(server.query, sql, "d").message
    server.advance(days=1)
    apply(storage, table, (1, "late", "a"), (2, "late", "F"))
    assert state(server, "d") == {2: "new"}
    server.advance(days=2)
    server.query("UPDATE t SET v = 'set' WHERE true", "d")
    apply(storage, table, (1, "later", "a"), (2, "later", "F"))
    assert state(server, "d") == {1: "later", 2: "set"}


def test_refusals_change_nothing(server, storage, create, dataset):
    def error(*requests):
        response = storage.append(*requests)[-1]
        return " ".join([response.error.message, *(f"{e.index}: {e.message}" for e in response.row_errors)])

    assert "primary key" in error(changes(create("(k INT64, v STRING)"), (1, "a")))
    table = create(KEYED)
    assert "1: _CHANGE_SEQUENCE_NUMBER" in error(changes(table, (1, "a", "1"), (2, "b", "1/2/3/4/5")))
    for kind in "MERGE", None:
        request = proto_request(f"{table}/_default", FIELDS, [{"k": 1, "_CHANGE_TYPE": kind}])
        assert "0: The given value is not a valid CHANGE_TYPE" in error(request)
    stream = storage.stream(table, "COMMITTED").rpartition("/")[2]
    assert "default stream" in error(changes(table, (1, "a"), stream=stream))
    plain = proto_request(f"{table}/_default", flat_fields(k="int64"), [{"k": 1}])
    assert "in insert mode: UPSERT" in error(changes(table, (1, None)), plain)
    assert state(server, dataset) == {}


@pytest.mark.parametrize("seed", range(3))
def test_late_and_repeated_changes_follow_a_model_across_kills(start_server, tmp_path, seed):
    chance, rows, latest, sent = random.Random(seed), {}, {}, []
    server = start_server("--data-dir", tmp_path / "data")
    server.query(f"CREATE SCHEMA d; CREATE TABLE d.t {KEYED}")
    for step in range(40):
        batch = []
        for place in range(chance.randint(1, 8)):
            parts = [chance.choice([0, 9, 10, 16, 2**64 - 1]) for _ in range(chance.randint(1, 4))]
            number = ["/".join(f"{part:x}" for part in parts)] if chance.random() < 0.85 else []
            fresh = (
                chance.randrange(6),
                chance.choice([None, f"v{step}.{place}", f"w{step}.{place}"]),
                *number,
            )
            batch.append(chance.choice(sent) if sent and chance.random() < 0.2 else fresh)
        sent += batch
        apply(Storage(server), path_of("d", "t"), *batch)
        for key, value, *number in batch:
            parts = [int(part, 16) for part in number[0].split("/")] if number else []
            if not parts or parts >= latest.get(key, []):
                latest[key], rows[key] = parts, value
        if chance.random() < 0.1:
            server.query(f"ALTER TABLE d.t ADD COLUMN extra{step} INT64")
        if chance.random() < 0.1:
            server.process.kill()
            server.process.wait()
            server = start_server("--data-dir", tmp_path / "data")
        assert state(server, "d") == {key: value for key, value in rows.items() if value}


def test_keys_are_compared_as_stored_and_truncating_forgets_numbers(server, storage, create, dataset):
    table = create("(k NUMERIC(5, 1), v STRING, PRIMARY KEY (k) NOT ENFORCED)")

    def upsert(*rows):
        messages = [{"k": k, "v": v, "_CHANGE_TYPE": "UPSERT", "_CHANGE_SEQUENCE_NUMBER": v} for k, v in rows]
        storage.append(proto_request(f"{table}/_default", FIELDS.replace("INT64", "STRING"), messages))
        return server.rows("FROM t", dataset)

    assert upsert(("1.04", "5"), ("1.0", "3")) == upsert(("0.99", "4")) == [["1", "5"]]
    server.query("TRUNCATE TABLE t", dataset)
    assert upsert(("1", "1")) == [["1", "1"]]


def test_a_snapshot_keeps_the_sequence_numbers_that_it_had(start_server):
    server = start_server()
    server.query(f"CREATE SCHEMA d; CREATE TABLE d.t {KEYED}")
    storage, table = Storage(server), path_of("d", "t")
    apply(storage, table, (1, "saved", "5"))
    server.call("PUT", "/nearquery/v1/snapshots/s")
    for number in "9", "8", "7":
        apply(storage, table, (1, "stale", "4"))
        assert state(server, "d") == {1: "saved"}
        apply(storage, table, (1, number, number))
        assert state(server, "d") == {1: number}
        server.call("POST", "/nearquery/v1/snapshots/s:restore")


@pytest.mark.parametrize("number", [None, "5"])
def test_null_parts_of_a_key_match_each_other(server, storage, create, dataset, number):
    create("(k INT64, j INT64, v STRING, PRIMARY KEY (k, j) NOT ENFORCED)")
    keys = [(None, None), (1, None), (None, 1), (1, 1)]
    server.query(
        "INSERT t VALUES (NULL, NULL, 'old'), (1, NULL, 'old'), (NULL, 1, 'old'), (2, NULL, 'kept')", dataset
    )
    server.query("CREATE TABLE copied CLONE t", dataset)
    fields = flat_fields(
        k="int64", j="int64", v="string", _CHANGE_TYPE="string", _CHANGE_SEQUENCE_NUMBER="string"
    )
    for name in "t", "copied":
        for value, given in ("new", number), ("late", number and "4"), ("last", number and "3"):
            rows = [
                {"k": k, "j": j, "v": value, "_CHANGE_TYPE": "UPSERT", "_CHANGE_SEQUENCE_NUMBER": given}
                for k, j in keys
            ]
            storage.append(proto_request(f"{path_of(dataset, name)}/_default", fields, rows))
        counts = server.rows(f"SELECT v, COUNT(*) FROM {name} GROUP BY v ORDER BY v", dataset)
        assert counts == [["kept", "1"], ["new" if number else "last", "4"]]
