"""Every request field of Google's discovery documents is read, refused, or listed as having no local meaning.

A field counts as read or refused when a value of the wrong kind gets an error that names it.
"""

import itertools
import json
import re
from pathlib import Path

import pytest
from googleapiclient.discovery_cache import get_static_doc
from server import PROJECT, ApiError

SCHEMAS = {
    name: schema
    for api in [("bigqueryconnection", "v1"), ("bigquery", "v2")]
    for name, schema in json.loads(get_static_doc(*api))["schemas"].items()
}
MANUAL = Path(__file__).parents[2] / "docs/compatibility.md"
WRONG = {"array": 7, "object": 7}
TABLE = {"projectId": PROJECT, "datasetId": "d", "tableId": "t"}
NEW_TABLE = TABLE | {"tableId": "new_{n}"}
INT64 = {"typeKind": "INT64"}
QUERY = {"query": "SELECT 1 AS n", "useLegacySql": False, "destinationTable": NEW_TABLE}
numbers = itertools.count()

# The least that makes each kind of object valid.
VALID = {
    "Dataset": {"datasetReference": {"datasetId": "new_{n}"}},
    "DatasetReference": {"datasetId": "d"},
    "Table": {"tableReference": NEW_TABLE},
    "TableReference": TABLE,
    "TableFieldSchema": {"name": "n", "type": "INT64"},
    "TimePartitioning": {"type": "DAY"},
    "RangePartitioning": {"field": "n", "range": {"start": 0, "end": 9, "interval": 1}},
    "ViewDefinition": {"query": "SELECT 1 AS n", "useLegacySql": False},
    "MaterializedViewDefinition": {"query": "SELECT n FROM d.t"},
    "ExternalDataConfiguration": {"sourceUris": ["gs://b/f.csv"], "sourceFormat": "CSV", "autodetect": True},
    "foreignKeys": {"referencedTable": TABLE},
    "columnReferences": {"referencingColumn": "n", "referencedColumn": "n"},
    "Routine": {
        "routineReference": {"projectId": PROJECT, "datasetId": "d", "routineId": "new_{n}"},
        "routineType": "SCALAR_FUNCTION",
        "definitionBody": "1",
    },
    "Argument": {"name": "a", "dataType": INT64},
    "StandardSqlDataType": INT64,
    "StandardSqlField": {"name": "n", "type": INT64},
    "Job": {"configuration": {"query": QUERY}},
    "JobConfigurationLoad": {
        "sourceUris": ["gs://b/f.csv"],
        "autodetect": True,
        "destinationTable": NEW_TABLE,
    },
    "JobConfigurationExtract": {"sourceTable": TABLE, "destinationUris": ["gs://b/out_{n}.csv"]},
    "JobConfigurationTableCopy": {"sourceTable": TABLE, "destinationTable": NEW_TABLE},
    "QueryRequest": {"query": "SELECT 1", "useLegacySql": False},
    "QueryParameter": {"name": "p", "parameterType": {"type": "INT64"}, "parameterValue": {"value": "1"}},
    "ConnectionProperty": {"key": "time_zone", "value": "UTC"},
    "TableDataInsertAllRequest": {"rows": [{"json": {"n": 1}}]},
    "SetIamPolicyRequest": {"policy": {}},
    "Binding": {"role": "roles/bigquery.dataViewer", "members": ["user:ada@example.com"]},
    "Connection": {"cloudSql": {"instanceId": "localhost:5432", "database": "books", "type": "POSTGRES"}},
    "RowAccessPolicy": {"rowAccessPolicyReference": {"policyId": "new_{n}"}, "filterPredicate": "TRUE"},
}

# What an object needs in place of that, or beside it, for one of its members to apply.
FOR_MEMBER = {
    ("JobConfiguration", "load"): {"query": None},
    ("JobConfiguration", "extract"): {"query": None},
    ("JobConfiguration", "copy"): {"query": None},
    ("JobConfigurationTableCopy", "sourceTables"): {"sourceTable": None},
    ("StandardSqlDataType", "arrayElementType"): {"typeKind": "ARRAY"},
    ("StandardSqlDataType", "rangeElementType"): {"typeKind": "RANGE"},
    ("StandardSqlDataType", "structType"): {"typeKind": "STRUCT"},
    ("Routine", "returnTableType"): {"routineType": "TABLE_VALUED_FUNCTION"},
    ("Argument", "tableType"): {"argumentKind": "FIXED_TABLE", "dataType": None},
    ("TableFieldSchema", "fields"): {"type": "RECORD"},
    ("TableFieldSchema", "rangeElementType"): {"type": "RANGE"},
    ("QueryParameterType", "arrayType"): {"type": "ARRAY"},
    ("QueryParameterType", "structTypes"): {"type": "STRUCT"},
    ("QueryParameterType", "rangeElementType"): {"type": "RANGE"},
    ("QueryParameter", "parameterValue", "arrayValues"): {
        "parameterType": {"type": "ARRAY", "arrayType": {"type": "INT64"}}
    },
    ("QueryParameter", "parameterValue", "rangeValue"): {
        "parameterType": {"type": "RANGE", "rangeElementType": {"type": "DATE"}}
    },
    ("JobConfigurationQuery", "scriptOptions"): {"query": "SELECT 1; SELECT 2", "destinationTable": None},
    ("JobConfigurationQuery", "tableDefinitions"): {"query": "FROM k"},
    ("QueryRequest", "arrowSerializationOptions"): {"queryResultsFormat": "ARROW"},
    ("ExternalDataConfiguration", "jsonOptions"): {"sourceFormat": "NEWLINE_DELIMITED_JSON"},
}

# Each request, the row of the manual's table that speaks of it, and where it goes.
REQUESTS = {
    "Dataset": ("Datasets", "datasets"),
    "Table": ("Tables and views", "datasets/d/tables"),
    "Routine": ("Routines", "datasets/d/routines"),
    "Job": ("Jobs", "jobs"),
    "QueryRequest": ("Jobs", "queries"),
    "TableDataInsertAllRequest": ("Streaming", "datasets/d/tables/t/insertAll"),
    "RowAccessPolicy": ("IAM", "datasets/d/tables/t/rowAccessPolicies"),
    "BatchDeleteRowAccessPoliciesRequest": ("IAM", "datasets/d/tables/t/rowAccessPolicies:batchDelete"),
    "GetIamPolicyRequest": ("IAM", "datasets/d/tables/t:getIamPolicy"),
    "SetIamPolicyRequest": ("IAM", "datasets/d/tables/t:setIamPolicy"),
    "TestIamPermissionsRequest": ("IAM", "datasets/d/tables/t:testIamPermissions"),
    "Connection": ("Connections", f"/v1/projects/{PROJECT}/locations/us/connections?connectionId=new_{{n}}"),
}


def listed_for(row):
    section = MANUAL.read_text().split("## Options with no local meaning")[1].split("\n## ")[0]
    lines = [line for line in section.splitlines() if line.startswith((f"| {row} |", "| Any request |"))]
    return set(re.findall(r"`([\w.]+)`", " ".join(lines)))


def is_output(field):
    return field.get("readOnly") or re.match(r"\[?Output.only", field.get("description", ""), re.IGNORECASE)


def probes(field, name, within=(), value=None):
    """Yields the path of each field at or below this one, with a value in which that field alone is wrong."""
    yield (), WRONG.get(field.get("type", "object"), [[7]])
    if field.get("type") == "array":
        yield from ((path, [item]) for path, item in probes(field["items"], name, within) if path)
    elif isinstance(field.get("additionalProperties"), dict):
        entries = probes(field["additionalProperties"], name, within)
        yield from ((path, {"k": entry}) for path, entry in entries if path)
    elif (kind := field.get("$ref", name)) not in within:
        valid = value if isinstance(value, dict) else VALID.get(kind, {})
        for key, member in SCHEMAS.get(field.get("$ref"), field).get("properties", {}).items():
            if not is_output(member):
                for path, wrong in probes(member, key, (*within, kind), valid.get(key)):
                    beside = FOR_MEMBER.get((kind, key, *path[:1]), FOR_MEMBER.get((kind, key), {}))
                    yield (key, *path), valid | beside | {key: wrong}


def complaint_about(server, url, body):
    number = str(next(numbers))
    try:
        reply = server.call(
            "POST", url.replace("{n}", number), json.loads(json.dumps(body).replace("{n}", number))
        )
    except ApiError as error:
        assert error.status < 500, body
        return error.message
    return server.wait(reply)["status"].get("errorResult", {}).get("message", "") if url == "jobs" else ""


@pytest.mark.parametrize("request_name", REQUESTS)
def test_no_field_is_ignored_in_silence(start_server, request_name):
    server = start_server()
    (server.gcs_root / "b").mkdir(parents=True)
    (server.gcs_root / "b/f.csv").write_text("n\n1\n")
    server.query("CREATE SCHEMA d; CREATE TABLE d.t (n INT64, PRIMARY KEY (n) NOT ENFORCED)")
    row, url = REQUESTS[request_name]
    listed = listed_for(row)
    assert complaint_about(server, url, VALID.get(request_name, {})) == ""

    ignored = {}
    for path, body in probes({"$ref": request_name}, request_name):
        names = {*path, *map(".".join, itertools.pairwise(path))}
        if path and listed.isdisjoint(names) and not any(path[:n] in ignored for n in range(len(path))):
            complaint = complaint_about(server, url, body)
            named = path if "not supported by Nearquery" in complaint else path[-1:]
            if not any(re.search(rf"\b{key}\b", complaint) for key in named):
                ignored[path] = complaint
    assert not ignored, "\n".join(f"{'.'.join(path)}: {complaint}" for path, complaint in ignored.items())
