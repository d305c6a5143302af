"""The backups are built here from the format's description: protocol buffers in a LevelDB log."""

import struct
from datetime import UTC, datetime

import google_crc32c

BACKUP = {"sourceFormat": "DATASTORE_BACKUP"}
BLOCK = 32 * 1024


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field, value):
    return varint(field << 3) + varint(value)


def double(field, value):
    return varint(field << 3 | 1) + struct.pack("<d", value)


def text(field, value):
    return varint(field << 3 | 2) + varint(len(value)) + value


def group(field, value):
    return varint(field << 3 | 3) + value + varint(field << 3 | 4)


def prop(name, value, meaning=0, multiple=0):
    return text(14, number(1, meaning) + text(3, name) + number(4, multiple) + text(5, value))


def entity(identity, *properties):
    path = group(1, text(2, b"Land") + text(4, b"NO")) + group(1, text(2, b"Town") + number(3, identity))
    return text(13, text(13, b"app") + text(14, path)) + b"".join(properties)


def log(records):
    out = b""
    for record in records:
        rest, first = record, True
        while rest:
            room = BLOCK - len(out) % BLOCK - 7
            piece, rest = rest[:room], rest[room:]
            typed = bytes([(2 if first else 3) if rest else (1 if first else 4)]) + piece
            crc = google_crc32c.value(typed)
            out += struct.pack("<IH", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32, len(piece)) + typed
            first = False
    return out


def backup(loader, output):
    loader.put("town/output-0", output)
    uri = loader.put(
        "town/Town.export_metadata",
        text(1, text(1, b"name")) + text(2, text(1, b"Town") + text(2, b"output-0")),
    )
    return BACKUP | {"sourceUris": [uri]}


OUTPUT = log(
    [
        entity(
            1,
            prop(b"n", number(1, 5)),
            prop(b"at", number(1, 1_000_000), meaning=7),
            prop(b"tags", text(3, b"a"), multiple=1),
            prop(b"tags", text(3, b"b"), multiple=1),
            prop(b"place", group(5, double(6, 1.5) + double(7, 2.5))),
            prop(b"inner", text(3, prop(b"ok", number(2, 1))), meaning=19),
            prop(b"mixed", number(1, 1)),
        ),
        entity(
            2,
            prop(b"mixed", text(3, b"x" * 70_000)),
            prop(b"blob", text(3, b"\xff"), meaning=14),
            prop(b"n", b""),
        ),
    ]
)


def test_entities_become_rows_with_their_keys(loader):
    first, second = loader.rows({}, **backup(loader, OUTPUT))
    key = {
        "namespace": "",
        "app": "app",
        "path": '"Land", "NO", "Town", 1',
        "kind": "Town",
        "name": None,
        "id": 1,
    }
    assert first == (
        5,
        datetime(1970, 1, 1, 0, 0, 1, tzinfo=UTC),
        ["a", "b"],
        {"lat": 1.5, "long": 2.5},
        {"ok": True},
        {"integer": 1, "string": None, "provided": "integer"},
        None,
        key,
    )
    assert second[:7] == (
        None,
        None,
        [],
        None,
        None,
        {"integer": None, "string": "x" * 65536, "provided": "string"},
        b"\xff",
    )


def test_projection_and_no_appending(loader):
    options = backup(loader, OUTPUT) | {"projectionFields": ["n"]}
    loader.load({}, **options)
    assert loader.columns().startswith("n:INT64,__key__:")
    assert "Cannot append a datastore backup" in loader.failure({}, **options)
    assert len(loader.rows({}, writeDisposition="WRITE_TRUNCATE", **options)) == 2


def test_a_damaged_backup_is_refused(loader):
    for output in OUTPUT[:3], OUTPUT[:BLOCK], OUTPUT[:-1], OUTPUT.replace(b"tags", b"togs"):
        assert "truncated or corrupt" in loader.failure({}, **backup(loader, output))


def test_exactly_one_uri(loader):
    assert "exactly one URI" in loader.failure({}, sourceUris=[loader.uri("*.export_metadata")], **BACKUP)
