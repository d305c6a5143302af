"""Scoring: learns from past customers who is likely to leave, and gives PostgreSQL a score for each present one.

Usage: run.py PATH_TO_NEARQUERY
"""

import sys

from alloydb_instance import INSTANCE, create_connection, nearquery
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery
from scratch_postgres import Postgres, scratch_postgres

# Made-up customers, of whom the idle and those on the monthly plan tend to leave. The last 200 have not decided.
CUSTOMERS = """
CREATE SCHEMA shop;
CREATE TEMP FUNCTION draw(id INT64, what STRING) AS (ABS(MOD(FARM_FINGERPRINT(what || id), 100)));
CREATE TABLE shop.customers AS
SELECT *, IF(id > 2000, NULL, idle_days + IF(plan = 'monthly', 30, 0) + draw(id, 'whim') > 130) AS has_left
FROM (
  SELECT id, draw(id, 'idle') AS idle_days, IF(draw(id, 'plan') < 60, 'monthly', 'yearly') AS plan
  FROM UNNEST(GENERATE_ARRAY(1, 2200)) AS id)
"""

TRAIN = """
CREATE MODEL shop.churn
TRANSFORM (ML.STANDARD_SCALER(idle_days) OVER () AS idleness, plan, has_left)
OPTIONS (model_type = 'LOGISTIC_REG', input_label_cols = ['has_left'])
AS SELECT * FROM shop.customers WHERE has_left IS NOT NULL
"""

EXPORT = f"""
EXPORT DATA WITH CONNECTION `demo.us-central1.shop` OPTIONS (
  format = 'ALLOYDB',
  uri = 'https://alloydb.googleapis.com/v1/{INSTANCE}',
  alloydb_options = '{{"table": "churn_risk", "write_mode": "UPSERT"}}')
AS SELECT id, (SELECT prob FROM UNNEST(predicted_has_left_probs) WHERE label) AS risk
FROM ML.PREDICT(MODEL shop.churn, (SELECT * FROM shop.customers WHERE has_left IS NULL))
"""


def demonstrate(endpoint: str, postgres: Postgres) -> None:
    with postgres.connect() as database:
        database.execute("CREATE TABLE churn_risk (id bigint PRIMARY KEY, risk double precision)")
    create_connection(endpoint, postgres)
    client = bigquery.Client("demo", AnonymousCredentials(), client_options={"api_endpoint": endpoint})
    client.query_and_wait(CUSTOMERS)
    client.query_and_wait(TRAIN)
    [metrics] = client.query_and_wait("SELECT roc_auc FROM ML.EVALUATE(MODEL shop.churn)")
    print(f"On the customers that training held out, the area under the ROC curve is {metrics.roc_auc:.2f}.")

    client.query_and_wait(EXPORT)
    with postgres.connect() as database:
        scores = database.execute("SELECT id, risk FROM churn_risk ORDER BY risk DESC, id").fetchall()
    print(f"PostgreSQL has the scores of {len(scores)} customers. These are likeliest to leave:")
    for customer, risk in scores[:3]:
        print(f"  {customer}  {risk:.2f}")


def main(program: str) -> None:
    with scratch_postgres() as postgres, nearquery(program, postgres) as endpoint:
        demonstrate(endpoint, postgres)


if __name__ == "__main__":
    main(sys.argv[1])
