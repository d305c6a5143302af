from google.cloud.bigquery import QueryJobConfig
from server import PROJECT, ApiError

SQL_NAMES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


def describe(fields):
    """A schema in short: "n:INT64,r:[<s:STRING>]" has a repeated record."""

    def kind(field):
        name = f"<{describe(field['fields'])}>" if field["type"] == "RECORD" else field["type"]
        name = SQL_NAMES.get(name, name)
        return f"[{name}]" if field["mode"] == "REPEATED" else name

    return ",".join(f"{field['name']}:{kind(field)}" for field in fields)


class Loader:
    """Loads files of a bucket of its own into the table `t` of a dataset of its own."""

    def __init__(self, server, client, dataset):
        self.server, self.client, self.dataset = server, client, dataset
        self.reference = {"projectId": PROJECT, "datasetId": dataset, "tableId": "t"}
        self.name = f"{dataset}.t"

    def uri(self, name):
        return f"gs://{self.dataset}/{name}"

    def put(self, name, data):
        file = self.server.gcs_root / self.dataset / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data.encode() if isinstance(data, str) else data)
        return self.uri(name)

    def run(self, data, schema=None, **options):
        """`data` is one file, or a dict of them by name; `schema` is "n:INT64,s:STRING" or a list of fields."""
        files = data if isinstance(data, dict) else {"data": data}
        load = {"destinationTable": self.reference, "sourceUris": [self.put(*file) for file in files.items()]}
        if isinstance(schema, str):
            schema = [
                dict(zip(("name", "type"), column.split(":"), strict=True)) for column in schema.split(",")
            ]
        if schema:
            load["schema"] = {"fields": schema}
        return self.server.job({"load": load | options})

    def load(self, data, schema=None, **options):
        job = self.run(data, schema, **options)
        assert "errorResult" not in job["status"], job["status"]["errors"]
        return job

    def rows(self, data, schema=None, **options):
        self.load(data, schema, **options)
        return self.read()

    def failure(self, data, schema=None, reason="invalid", **options):
        """The messages of a load that is refused or fails."""
        try:
            errors = self.run(data, schema, **options)["status"]
        except ApiError as error:
            assert error.reason == reason, error
            return error.message
        assert errors["errorResult"]["reason"] == reason, errors
        return "\n".join(error["message"] for error in errors["errors"])

    def read(self):
        return [row.values() for row in self.client.list_rows(self.name)]

    def sql(self, sql):
        config = QueryJobConfig(default_dataset=f"{PROJECT}.{self.dataset}")
        return [
            row.values()
            for row in self.client.query_and_wait(sql, job_config=config, retry=None, job_retry=None)
        ]

    def table(self, name="t"):
        return self.server.call("GET", f"datasets/{self.dataset}/tables/{name}")

    def columns(self):
        return describe(self.table()["schema"]["fields"])
