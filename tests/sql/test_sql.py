"""Runs the files in sql/, each in a default dataset of its own. docs/contributing.md gives their format."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from server import ApiError

FOLDER = Path(__file__).parent
SQL_NAMES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


def type_name(field):
    name = SQL_NAMES.get(field["type"], field["type"])
    if name == "RECORD":
        parts = [re.sub(r"^_field_\d+ ", "", f"{part['name']} {type_name(part)}") for part in field["fields"]]
        name = f"STRUCT<{', '.join(parts)}>"
    elif name == "RANGE":
        name = f"RANGE<{field['rangeElementType']['type']}>"
    return f"ARRAY<{name}>" if field["mode"] == "REPEATED" else name


def cells(fields, record):
    return [text(field, cell["v"]) for field, cell in zip(fields, record["f"], strict=True)]


def text(field, value):
    if value is None:
        return "NULL"
    if field["mode"] == "REPEATED":
        return f"[{', '.join(text(field | {'mode': 'NULLABLE'}, item['v']) for item in value)}]"
    if field["type"] == "RECORD":
        return f"{{{', '.join(cells(field['fields'], value))}}}"
    if field["type"] == "TIMESTAMP":
        return f"{datetime(1970, 1, 1) + timedelta(microseconds=int(value))}+00"
    return value.removesuffix(".0") if field["type"] == "FLOAT" else value


def answer(server, dataset, sql, wanted):
    """What the server answers, in the form of `wanted`."""
    try:
        reply = server.query(sql, dataset)
    except ApiError as error:
        expected = (
            len(wanted) == 1
            and wanted[0].startswith("error: ")
            and wanted[0].removeprefix("error: ") in error.message
        )
        return wanted if expected and error.status < 500 else [f"error: {error}"]
    if not wanted:
        return []
    fields = reply.get("schema", {}).get("fields", [])
    types = [f"types: {', '.join(map(type_name, fields))}"] if wanted[0].startswith("types: ") else []
    return types + ([" | ".join(cells(fields, row)).rstrip() for row in reply.get("rows", [])] or ["no rows"])


@pytest.mark.parametrize(
    "file", sorted(FOLDER.rglob("*.sql")), ids=lambda file: str(file.relative_to(FOLDER))
)
def test_file(server, dataset, file):
    failures = []
    for case in file.read_text(encoding="utf-8").split("\n\n"):
        lines = [line for line in case.strip("\n").split("\n") if not line.startswith("# ")]
        wanted = [line[3:].rstrip() for line in lines if f"{line} ".startswith("-- ")]
        sql = "\n".join(line for line in lines if not f"{line} ".startswith("-- "))
        if sql and (got := answer(server, dataset, sql, wanted)) != wanted:
            failures.append(
                "\n".join([sql, *(f"  want {line}" for line in wanted), *(f"  got  {line}" for line in got)])
            )
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)
