"""Avro's defaults, and ORC's far timestamps."""

import datetime
import io

import fastavro
import pyarrow
import pyarrow.orc


def record(name, *fields):
    return {"type": "record", "name": name, "fields": list(fields)}


def avro(schema, rows):
    fastavro.writer(file := io.BytesIO(), schema, rows)
    return file.getvalue()


def test_an_earlier_avro_file_takes_the_last_files_defaults(loader):
    n = {"name": "n", "type": "long"}
    added = [
        {"name": "s", "type": "string", "default": "none given, é"},
        {"name": "i", "type": ["long", "null"], "default": -300},
        {"name": "absent", "type": ["null", "long"], "default": None},
        {"name": "f", "type": "double", "default": 1.5},
        {"name": "b", "type": "boolean", "default": True},
        {"name": "e", "type": {"type": "enum", "name": "e", "symbols": ["X", "Y"]}, "default": "Y"},
        {"name": "a", "type": {"type": "array", "items": "int"}, "default": [4, 5]},
        {"name": "p", "type": record("p", n), "default": {"n": 6}},
    ]
    old = record("row", n, {"name": "r", "type": record("r", n)})
    new = record("row", n, {"name": "r", "type": record("r", n, added[0])}, *added)
    files = {"a": avro(old, [{"n": 1, "r": {"n": 2}}]), "b": avro(new, [])}
    [resolved] = fastavro.reader(io.BytesIO(files["a"]), new)
    assert loader.rows(files, sourceFormat="AVRO") == [tuple(resolved.values())]


def test_avro_defaults_of_bytes_maps_and_the_wrong_type(loader):
    def files(kind, default):
        n = {"name": "n", "type": "long"}
        later = avro(record("row", n, {"name": "v", "type": kind, "default": default}), [])
        return {"a": avro(record("row", n), [{"n": 1}]), "b": later}

    options = {"sourceFormat": "AVRO", "writeDisposition": "WRITE_TRUNCATE"}
    assert loader.rows(files("bytes", "\u00ff\u0000"), **options) == [(1, b"\xff\x00")]
    pairs = files({"type": "map", "values": "long"}, {"k": 2})
    assert loader.rows(pairs, **options) == [(1, [{"key": "k", "value": 2}])]
    wrong = files("long", 123)
    wrong["b"] = wrong["b"].replace(b"123", b'"x"', 1)
    assert "default of the Avro field 'v'" in loader.failure(wrong, **options)


def test_orc_timestamps_of_every_year(loader):
    edges = [
        datetime.datetime(9999, 12, 31, 23, 59, 59, 999999, datetime.UTC),
        datetime.datetime(1, 1, 1, tzinfo=datetime.UTC),
        datetime.datetime(1500, 6, 7, 8, 9, 10, 11, datetime.UTC),
        None,
        datetime.datetime(2024, 2, 29, 1, 2, 3, 4, datetime.UTC),
    ]
    stamp = pyarrow.timestamp("us", "UTC")
    schema = pyarrow.schema(
        {"n": "int64", "t": stamp, "r": pyarrow.struct({"s": "string", "a": pyarrow.list_(stamp)})}
    )
    rows = [
        {"n": n, "t": edges[n % 5], "r": {"s": "x", "a": edges[: n % 4]} if n % 7 else None}
        for n in range(20_000)
    ]
    file = io.BytesIO()
    pyarrow.orc.write_table(pyarrow.Table.from_pylist(rows, schema), file, stripe_size=4096, batch_size=999)
    assert pyarrow.orc.ORCFile(file).nstripes > 1
    assert loader.rows(file.getvalue(), sourceFormat="ORC") == [tuple(row.values()) for row in rows]
