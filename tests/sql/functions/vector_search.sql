CREATE TABLE animals (id STRING, e ARRAY<FLOAT64>);
INSERT animals VALUES ('dog', [1, 2]), ('wolf', [2, 4]), ('snake', [-2, 3]), ('lion', [2, -2.5]), ('tiger', [3, -2]);
CREATE TABLE pets AS SELECT 'dog' AS name, [1.0, 2.0] AS v UNION ALL SELECT 'cat', [1.0, -1.0]

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', TABLE pets, 'v', top_k => 2) ORDER BY query.name, distance
-- {cat, [1, -1]} | {lion, [2, -2.5]} | 1.8027756377319946
-- {cat, [1, -1]} | {tiger, [3, -2]} | 2.23606797749979
-- {dog, [1, 2]} | {dog, [1, 2]} | 0
-- {dog, [1, 2]} | {wolf, [2, 4]} | 2.23606797749979

# The query's only vector is the one to search for.
SELECT query.name, base.id, distance
FROM VECTOR_SEARCH((SELECT * FROM animals WHERE id != 'dog'), 'E', (FROM pets), distance_type => 'cosine', top_k => 2,
                   options => '{"use_brute_force": true}')
WHERE distance < 0.1 ORDER BY distance
-- dog | wolf | 0
-- cat | lion | 0.0061162653263812095
-- cat | tiger | 0.019419324309079777

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', query_value => [1.0, 1.0], top_k => 1, distance_type => 'DOT_PRODUCT')
-- {wolf, [2, 4]} | -6

# A filter outside sees only the nearest rows.
SELECT base.id FROM VECTOR_SEARCH(TABLE animals, 'e', query_value => [1.0, 2.0], top_k => 1) WHERE base.id != 'dog'
-- no rows

SELECT (SELECT COUNT(*) FROM VECTOR_SEARCH(TABLE animals, 'e', TABLE pets, top_k => -1)),
  (SELECT COUNT(*) FROM VECTOR_SEARCH(TABLE animals, 'e', TABLE pets, top_k => 0)),
  (SELECT COUNT(*) FROM VECTOR_SEARCH(TABLE animals, 'e', TABLE pets, top_k => 9223372036854775807)),
  (SELECT COUNT(*) FROM VECTOR_SEARCH(TABLE animals, 'e', (FROM pets |> WHERE FALSE))),
  (SELECT COUNT(*) FROM VECTOR_SEARCH((SELECT * FROM animals WHERE id = ''), 'e', TABLE pets)),
  (SELECT COUNT(*) FROM VECTOR_SEARCH(TABLE animals, 'e', (SELECT [1.0, 1.0] FROM pets), top_k => 3))
-- 10 | 0 | 10 | 0 | 0 | 6

SELECT name, (SELECT base.id FROM VECTOR_SEARCH((SELECT * FROM animals WHERE id != name), 'e', query_value => v, top_k => 1))
FROM pets ORDER BY name
-- cat | lion
-- dog | wolf

WITH RECURSIVE r AS (
  SELECT 0 AS n
  UNION ALL SELECT n + 1 FROM r, VECTOR_SEARCH(TABLE animals, 'e', query_value => [1.0, 2.0], top_k => 2) WHERE n < 3)
SELECT COUNT(*) FROM r
-- 15

CREATE TABLE FUNCTION nearest(v ARRAY<FLOAT64>, k INT64) AS
  SELECT base.id FROM VECTOR_SEARCH((SELECT 'a' AS id, [1.0] AS e UNION ALL SELECT 'b', [5.0]), 'e', (SELECT v), top_k => k);
SELECT * FROM nearest([4.0], 1)
-- b

FROM animals |> CALL VECTOR_SEARCH('e', TABLE pets, top_k => 1) |> AGGREGATE STRING_AGG(base.id ORDER BY base.id)
-- dog,lion

SELECT base.e FROM VECTOR_SEARCH((SELECT [CAST(x AS FLOAT64)] AS e FROM UNNEST(['nan', '2', 'inf']) AS x), 'e',
                                 query_value => [0.0], top_k => 1)
-- [2]

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', (SELECT [1.0] AS q))
-- error: Dimension of column `e` in the base table does not match the dimension of column `q` in the query data.

SELECT * FROM VECTOR_SEARCH((SELECT e FROM animals UNION ALL SELECT []), 'e', TABLE pets, top_k => -1)
-- error: Array inputs are not equal in length

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', query_value => [1.0, NULL])
-- error: NULL array element

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', query_value => [0.0, 0.0], distance_type => 'COSINE')
-- error: zero vector

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'id', TABLE pets)
-- error: one column named `id`, of type ARRAY<FLOAT64>

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', (SELECT v, v AS w FROM pets))
-- error: query_column_to_search

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e')
-- error: either a query table or query_value

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', TABLE pets, distance_type => 'MANHATTAN')
-- error: must be EUCLIDEAN, COSINE or DOT_PRODUCT

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', TABLE pets, options => '{"use_brute_force": true, "fraction_lists_to_search": 0.5}')
-- error: without fraction_lists_to_search

SELECT * FROM VECTOR_SEARCH(TABLE animals, 'e', TABLE pets, options => '{"fast": true}')
-- error: Argument options of VECTOR_SEARCH

# An index gives the type of distance, but only to a table that is large enough for BigQuery to use it.
CREATE TABLE large AS SELECT [3.0, 4.0] AS e, REPEAT('a', 2100) AS text FROM UNNEST(GENERATE_ARRAY(1, 5000));
CREATE TABLE small AS SELECT e FROM large;
CREATE VECTOR INDEX i ON large(e) OPTIONS (index_type = 'IVF', distance_type = 'DOT_PRODUCT');
CREATE VECTOR INDEX i ON small(e) OPTIONS (index_type = 'IVF', distance_type = 'DOT_PRODUCT');
SELECT (SELECT distance FROM VECTOR_SEARCH(TABLE large, 'e', query_value => [3.0, 0.0], top_k => 1)),
  (SELECT distance FROM VECTOR_SEARCH(TABLE small, 'e', query_value => [3.0, 0.0], top_k => 1)),
  (SELECT distance FROM VECTOR_SEARCH(TABLE large, 'e', query_value => [3.0, 0.0], top_k => 1, options => '{"use_brute_force": true}'))
-- -9 | 4 | 4
