import pytest
from alloydb import connect
from scratch_postgres import scratch_postgres


@pytest.fixture(scope="session")
def postgres():
    with scratch_postgres() as running:
        yield running


@pytest.fixture(scope="session")
def connection(server, postgres):
    """The name of the shared server's connection to it."""
    return connect(server, postgres, "shared")


@pytest.fixture(scope="session")
def session(postgres):
    with postgres.connect() as opened:
        yield opened


@pytest.fixture
def database(session):
    """database(sql) runs PostgreSQL's SQL, in an empty public schema, and returns any rows."""
    session.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def run(sql):
        cursor = session.execute(sql)
        return cursor.fetchall() if cursor.description else None

    return run
