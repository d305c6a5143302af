"""A library is a script to a scalar function, and a module to an aggregate."""


def library(server, dataset, source):
    path = server.gcs_root / dataset / "library.js"
    path.parent.mkdir(parents=True)
    path.write_text(source)
    return f"gs://{dataset}/library.js"


def test_a_scalar_function_sees_the_globals_of_its_library(server, dataset):
    uri = library(server, dataset, "function square(x) { return x * x; }")
    sql = f"""
        CREATE TEMP FUNCTION f(x FLOAT64) RETURNS INT64 LANGUAGE js OPTIONS (library = ['{uri}']) AS 'return square(x);';
        SELECT f(3)"""
    assert server.rows(sql) == [["9"]]


def test_an_aggregate_imports_its_library(server, dataset):
    uri = library(server, dataset, "export default (x) => x * x;")
    sql = f"""
        CREATE TEMP AGGREGATE FUNCTION f(x FLOAT64) RETURNS INT64 LANGUAGE js OPTIONS (library = ['{uri}']) AS '''
          import square from "{uri}";
          export const initialState = () => [0];
          export function aggregate(state, x) {{ state[0] += square(x); }}
          export function merge(state, other) {{ state[0] += other[0]; }}
          export const finalize = (state) => state[0];
        ''';
        SELECT f(x) FROM UNNEST([3, 4]) AS x"""
    assert server.rows(sql) == [["25"]]
