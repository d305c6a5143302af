CREATE FUNCTION f(x ARRAY<INT64>) RETURNS INT64 REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'https://f.invalid')
-- error: Remote functions do not support the type ARRAY<INT64>

CREATE FUNCTION f(x ANY TYPE) RETURNS INT64 REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'https://f.invalid')
-- error: cannot have templated arguments

CREATE FUNCTION f() REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'https://f.invalid')
-- error: needs a return type

CREATE FUNCTION f() RETURNS INT64 REMOTE WITH CONNECTION DEFAULT
-- error: needs the option endpoint

CREATE FUNCTION f() RETURNS INT64 REMOTE WITH CONNECTION us.missing OPTIONS (endpoint = 'https://f.invalid')
-- error: Not found: Connection

CREATE CONNECTION eu.far_from_functions OPTIONS (connection_type = 'CLOUD_RESOURCE')

CREATE FUNCTION f() RETURNS INT64 REMOTE WITH CONNECTION eu.far_from_functions OPTIONS (endpoint = 'https://f.invalid')
-- error: is not in US

DROP CONNECTION eu.far_from_functions

CREATE AGGREGATE FUNCTION f(x INT64) RETURNS INT64 REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'https://f.invalid')
-- error: Only a scalar function can be remote

CREATE FUNCTION f(x INT64) AS (x) OPTIONS (endpoint = 'https://f.invalid')
-- error: Unknown option: endpoint

CREATE TEMP FUNCTION g() RETURNS INT64 REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'https://f.invalid');
SELECT g()
-- error: --remote-endpoint

CREATE FUNCTION f(x INT64) RETURNS INT64 REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'https://f.invalid');
CREATE TABLE t (n INT64);
SELECT f(n) FROM t
-- no rows

EXECUTE IMMEDIATE FORMAT('CREATE MATERIALIZED VIEW m AS SELECT %s.f(n) AS m FROM %s.t', @@dataset_id, @@dataset_id)
-- error: Materialized views do not support remote functions

# With no source of answers, AI functions have their types, and fail only for a row.
SELECT AI.GENERATE(CAST(n AS STRING)).result, AI.GENERATE_BOOL('a').result, AI.GENERATE_INT('a').result,
  AI.GENERATE_DOUBLE(prompt => 'a').full_response, AI.GENERATE('a', output_schema => 'x ARRAY<INT64>').x,
  AI.IF(('a', ['b'])), AI.SCORE('a'), AI.CLASSIFY('a', ['b']), AI.CLASSIFY('a', [('b', 'c')], output_mode => 'multi'),
  AI.EMBED('a', endpoint => 'text-embedding-005').result, AI.SIMILARITY('a', 'b', connection_id => 'us.any')
FROM t
-- types: STRING, BOOL, INT64, JSON, ARRAY<INT64>, BOOL, FLOAT64, STRING, ARRAY<STRING>, ARRAY<FLOAT64>, FLOAT64
-- no rows

SELECT AI.GENERATE('a poem')
-- error: Give it a file of answers with --ai-answers, or a server with --ai-endpoint

SELECT IF(n = 0, AI.IF('a'), TRUE), AI.IF(NULL), AI.GENERATE(('a', CAST(NULL AS STRING))).result FROM UNNEST([1]) AS n
-- true | NULL | NULL

SELECT AI.GENERATE(('a', 1))
-- error: The input must be a STRING

SELECT AI.GENERATE('a', output_schema => 'day DATE')
-- error: Invalid output_schema: The types are STRING

SELECT AI.GENERATE('a', output_schema => 'a INT64, status STRING')
-- error: a field of its own named status

SELECT AI.GENERATE('a', request_type => 'fast')
-- error: request_type must be one of

SELECT AI.GENERATE('a', temperature => 1)
-- error: No matching signature for function AI.GENERATE

SELECT AI.EMBED('a')
-- error: endpoint or model is required

SELECT AI.CLASSIFY('a', [])
-- error: There must be a category
