"""Models as objects of the catalog: in the API, in jobs, and over time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from google.api_core.exceptions import BadRequest, NotFound, PreconditionFailed
from google.cloud import bigquery
from server import PROGRAM, ApiError, clean_environment

ROOT = Path(__file__).parents[2]
ROWS = "SELECT x, CAST(MOD(x, 2) AS STRING) AS odd, 2 * x AS label FROM UNNEST(GENERATE_ARRAY(1, 50)) x"


def create(name, options="", transform=""):
    return f"CREATE MODEL {name} {transform} OPTIONS (model_type = 'linear_reg' {options}) AS {ROWS}"


def predict(name):
    return f"SELECT ROUND(predicted_label, 6) FROM ML.PREDICT(MODEL {name}, (SELECT 100 x, '1' odd))"


def test_the_resource_and_the_job(client, dataset):
    transform = "TRANSFORM (ML.MAX_ABS_SCALER(x) OVER () AS scaled, label)"
    job = client.query(create(f"{dataset}.m", ", description = 'A line'", transform))
    job.result()
    assert (job.statement_type, job.ddl_operation_performed) == ("CREATE_MODEL", "CREATE")
    assert job.ddl_target_table.table_id == job.destination.table_id == "m"
    assert job._properties["statistics"]["query"]["mlStatistics"]["modelType"] == "LINEAR_REGRESSION"

    model = client.get_model(f"{dataset}.m")
    assert (model.model_type, model.description, model.location) == ("LINEAR_REGRESSION", "A line", "US")
    assert [(c.name, c.type.type_kind) for c in model.feature_columns] == [("x", "INT64")]
    assert [c.name for c in model.label_columns] == ["predicted_label"]
    assert [(c.name, c.transform_sql) for c in model.transform_columns] == [
        ("scaled", "ML.MAX_ABS_SCALER(x) OVER ()")
    ]
    [run] = model.training_runs
    assert run["trainingOptions"]["optimizationStrategy"] == "NORMAL_EQUATION"
    assert run["evaluationMetrics"]["regressionMetrics"]["rSquared"] == pytest.approx(1)

    model.labels = {"team": "a"}
    assert client.update_model(model, ["labels"]).description == "A line"
    with pytest.raises(PreconditionFailed):
        client.update_model(model, ["labels"])
    client.query(f"ALTER MODEL {dataset}.m SET OPTIONS (description = NULL)").result()
    assert client.get_model(f"{dataset}.m").description is None
    client.query(create(f"{dataset}.a")).result()
    listed = client.list_models(dataset, page_size=1)
    assert [(m.model_id, m.labels) for m in listed] == [("a", {}), ("m", {"team": "a"})]
    assert list(client.list_tables(dataset)) == []

    client.delete_model(f"{dataset}.m")
    with pytest.raises(NotFound, match="Not found: Model"):
        client.get_model(f"{dataset}.m")
    with pytest.raises(BadRequest, match="still in use"):
        client.delete_dataset(dataset)


def test_dry_runs_count_bytes_and_train_nothing(server, client, dataset):
    server.query(f"CREATE TABLE t AS {ROWS}", dataset)
    sql = f"CREATE MODEL {dataset}.m OPTIONS (model_type = 'kmeans') AS SELECT x FROM {dataset}.t"
    dry = bigquery.QueryJobConfig(dry_run=True)
    assert client.query(sql, dry).total_bytes_processed == 400
    assert list(client.list_models(dataset)) == []
    server.query(sql)
    job = client.query(f"SELECT CENTROID_ID FROM ML.PREDICT(MODEL {dataset}.m, TABLE {dataset}.t)", dry)
    assert (job.total_bytes_processed, [field.name for field in job.schema]) == (400, ["CENTROID_ID"])


def test_views_and_routines_use_the_model_as_it_now_is(server, dataset):
    server.query(create("m"), dataset)
    server.query(f"CREATE VIEW v (score) AS {predict(f'{dataset}.m')}", dataset)
    server.query(
        f"""CREATE TABLE FUNCTION best(n INT64) AS SELECT ARRAY_LENGTH(top_feature_attributions) AS length
            FROM ML.EXPLAIN_PREDICT(MODEL {dataset}.m, ({ROWS} LIMIT 1), STRUCT(n AS top_k_features))""",
        dataset,
    )
    assert server.rows("FROM v, best(1)", dataset) == [["200.0", "1"]]
    server.query(create("m").replace("CREATE", "CREATE OR REPLACE").replace("2 * x", "3 * x"), dataset)
    server.query("CREATE TABLE kept AS FROM v; INSERT kept FROM v", dataset)
    assert server.rows("FROM kept", dataset) == [["300.0"]] * 2


def test_training_sees_only_the_rows_that_a_policy_allows(server, dataset):
    server.query(f"CREATE TABLE t AS {ROWS}", dataset)
    server.query(
        "CREATE ROW ACCESS POLICY few ON t GRANT TO ('user:a@example.com') FILTER USING (x <= 5)", dataset
    )
    caller = {"X-Emulator-Caller": "user:a@example.com"}
    server.query("CREATE MODEL m OPTIONS (model_type = 'kmeans') AS SELECT x FROM t", dataset, caller)
    assert server.rows("SELECT max FROM ML.FEATURE_INFO(MODEL m)", dataset) == [["5.0"]]


def test_a_model_is_kept_restored_and_expires(start_server, tmp_path):
    flags = "--now=2024-01-01", "--data-dir", tmp_path / "data"
    server = start_server(*flags)
    server.query("CREATE SCHEMA d OPTIONS (default_table_expiration_days = 2)")
    transform = (
        "TRANSFORM (ML.STANDARD_SCALER(x) OVER () AS x, ML.ONE_HOT_ENCODER(odd) OVER () AS odd, label)"
    )
    server.query(create("d.m", transform=transform))
    questions = [
        predict("d.m"),
        *(f"FROM ML.{name}(MODEL d.m)" for name in ("WEIGHTS", "EVALUATE", "FEATURE_INFO")),
    ]
    before = [server.rows(sql) for sql in questions], server.call("GET", "datasets/d/models/m")
    server.stop()

    server = start_server(*flags)
    server.call("PUT", "/nearquery/v1/snapshots/trained")
    server.query("DROP SCHEMA d CASCADE; CREATE SCHEMA d")
    assert server.call("GET", "datasets/d/models") == {}
    server.call("POST", "/nearquery/v1/snapshots/trained:restore")
    assert ([server.rows(sql) for sql in questions], server.call("GET", "datasets/d/models/m")) == before

    server.advance(days=3)
    with pytest.raises(ApiError, match="Not found: Model"):
        server.query(predict("d.m"))
    server.query("DROP SCHEMA d")


def test_a_long_training_can_be_cancelled(server, dataset):
    sql = f"""CREATE MODEL {dataset}.m OPTIONS (model_type = 'kmeans', num_clusters = 100, early_stop = FALSE,
              max_iterations = 10000) AS SELECT RAND() AS x FROM UNNEST(GENERATE_ARRAY(1, 200000))"""
    job = server.job({"query": {"query": sql, "useLegacySql": False}, "jobTimeoutMs": 500})
    assert job["status"]["errorResult"]["reason"] == "stopped"
    assert server.call("GET", f"datasets/{dataset}/models") == {}


def test_check_follows_a_model_without_training_it(run, tmp_path):
    (tmp_path / "a.sql").write_text("""CREATE SCHEMA d;
        CREATE TABLE d.t (x INT64, label STRING);
        CREATE MODEL d.m TRANSFORM (ML.STANDARD_SCALER(x) OVER () AS x, label) OPTIONS (model_type = 'logistic_reg') AS FROM d.t;
        SELECT predicted_label || '!', predicted_label_probs[0].prob FROM ML.PREDICT(MODEL d.m, TABLE d.t);
        SELECT roc_auc FROM ML.EVALUATE(MODEL d.m, TABLE d.t);
        SELECT * FROM ML.CONFUSION_MATRIX(MODEL d.m);
        SELECT * FROM ML.PREDICT(MODEL d.m, (SELECT 1 AS y));""")
    result = run("check", ".")
    notice, error = (line for line in result.stdout.splitlines() if line.startswith("a.sql"))
    assert notice.startswith("a.sql:6:") and "is not checked" in notice
    assert error.startswith("a.sql:7:") and "Column x is not found" in result.stdout
    assert result.returncode == 1


def test_the_example_trains_scores_and_exports():
    environment = clean_environment({"PYTHONPATH": os.fspath(ROOT / "examples/reverse-etl")})
    command = [sys.executable, ROOT / "examples/scoring/run.py", PROGRAM]
    lines = subprocess.check_output(command, env=environment, text=True).splitlines()
    assert float(lines[0].split()[-1].rstrip(".")) > 0.8
    assert lines[1].startswith("PostgreSQL has the scores of 200 customers")
    assert len(lines) == 5 and all(float(line.split()[-1]) > 0.8 for line in lines[2:])
