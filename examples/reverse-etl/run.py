"""Reverse ETL: computes each customer's spending in BigQuery, and keeps a PostgreSQL table in step with it.

Usage: run.py PATH_TO_NEARQUERY, or run.py --compose for the servers that compose.yaml has started
"""

import sys

from alloydb_instance import INSTANCE, create_connection, nearquery
from google.api_core.exceptions import BadRequest
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery
from scratch_postgres import Postgres, scratch_postgres

EXPORT = f"""
EXPORT DATA WITH CONNECTION `demo.us-central1.shop` OPTIONS (
  format = 'ALLOYDB',
  uri = 'https://alloydb.googleapis.com/v1/{INSTANCE}',
  alloydb_options = '{{"table": "spending", "write_mode": "WRITE_MODE"}}')
AS SELECT customer, COUNT(*) AS orders, SUM(total) AS spent FROM shop.orders GROUP BY customer
"""


def show_table(postgres: Postgres) -> None:
    with postgres.connect() as database:
        for customer, orders, spent in database.execute("SELECT * FROM spending ORDER BY customer"):
            print(f"  {customer:8}{orders:3}{spent:9}")


def demonstrate(endpoint: str, postgres: Postgres) -> None:
    with postgres.connect() as database:
        database.execute("CREATE TABLE spending (customer text PRIMARY KEY, orders int, spent numeric(9, 2))")
    create_connection(endpoint, postgres)
    client = bigquery.Client("demo", AnonymousCredentials(), client_options={"api_endpoint": endpoint})
    run = client.query_and_wait
    run("CREATE SCHEMA shop")
    run("CREATE TABLE shop.orders (customer STRING, total NUMERIC)")
    run("INSERT shop.orders VALUES ('Ada', 19.99), ('Ada', 5), ('Grace', 120.50)")

    print("After the first export, PostgreSQL holds:")
    run(EXPORT.replace("WRITE_MODE", "APPEND"))
    show_table(postgres)

    run("INSERT shop.orders VALUES ('Grace', 30), ('Edsger', 7.25)")
    try:
        run(EXPORT.replace("WRITE_MODE", "APPEND"))
    except BadRequest as error:
        print(f"Appending again fails, and changes nothing:\n  {error.errors[0]['message']}")

    print("After an UPSERT:")
    run(EXPORT.replace("WRITE_MODE", "UPSERT"))
    show_table(postgres)

    [row] = run("SELECT * FROM EXTERNAL_QUERY('demo.us-central1.shop', 'SELECT sum(spent) FROM spending')")
    print(f"Read back with EXTERNAL_QUERY, the total is {row[0]}.")


def main(program: str) -> None:
    if program == "--compose":
        demonstrate("http://127.0.0.1:9050", Postgres(5432, "example"))
        return
    with scratch_postgres() as postgres, nearquery(program, postgres) as endpoint:
        demonstrate(endpoint, postgres)


if __name__ == "__main__":
    main(sys.argv[1])
