# Within one row's arrays, joins and groups keep the order of their input.
CREATE TABLE t AS SELECT [3, 1, NULL, 2, 1][SAFE_OFFSET(0)] AS id, [3, 1, 2, 1] AS xs, [1, 4, 3, 1] AS ys, ARRAY<INT64>[] AS nothing

SELECT (SELECT STRING_AGG(FORMAT('%d%d', x, y)) FROM UNNEST(xs) x CROSS JOIN UNNEST([7, 8]) y) FROM t
-- 37,38,17,18,27,28,17,18

SELECT (SELECT STRING_AGG(FORMAT('%d%d', i, j)) FROM UNNEST(xs) x WITH OFFSET i JOIN UNNEST(ys) y WITH OFFSET j ON x = y) FROM t
-- 02,10,13,30,33

SELECT (SELECT STRING_AGG(FORMAT('%t/%t', x, j)) FROM UNNEST(xs) x LEFT JOIN UNNEST(ys) y WITH OFFSET j ON x = y AND j > 0) FROM t
-- 3/2,1/3,2/NULL,1/3

SELECT (SELECT STRING_AGG(FORMAT('%t/%t', x, y)) FROM (FROM UNNEST(xs) x) RIGHT JOIN (FROM UNNEST(ys) y) ON x > y + 1) FROM t
-- 3/1,NULL/4,NULL/3,3/1

CREATE TEMP FUNCTION either(a ARRAY<INT64>, b ARRAY<INT64>) AS (ARRAY(
  WITH l AS (SELECT DISTINCT x AS v FROM UNNEST(a) x), r AS (SELECT DISTINCT y AS v FROM UNNEST(b) y)
  SELECT v FROM l FULL JOIN r USING (v)));
SELECT either(xs, ys), either(nothing, ys), either(xs, NULL), either(NULL, NULL) FROM t
-- [3, 1, 2, 4] | [1, 4, 3] | [3, 1, 2] | []

# NULL and NaN equal nothing.
SELECT (SELECT COUNT(*) FROM UNNEST([NULL, IEEE_DIVIDE(0, 0), 0]) x JOIN UNNEST([NULL, IEEE_DIVIDE(0, 0), -0.0]) y ON x = y)
-- 1

SELECT ARRAY_LENGTH(ARRAY(SELECT x FROM UNNEST(GENERATE_ARRAY(1, 50000)) x JOIN UNNEST(GENERATE_ARRAY(2, 50001)) y ON x = y))
-- 49999

# A WITH table sees those before it, and an outer one of its own name.
WITH w AS (SELECT 10 AS n)
SELECT (WITH v AS (SELECT 1 AS n), w AS (SELECT w.n + v.n AS n FROM w, v), u AS (SELECT 5 AS n FROM v) SELECT w.n + u.n FROM w, u)
-- 16

SELECT (WITH w AS (SELECT 1 AS n) SELECT (WITH w AS (SELECT n + 1 AS n FROM w) SELECT a.n * b.n FROM w a, w b))
-- 4

CREATE TEMP FUNCTION inverses(a ARRAY<INT64>) AS ((WITH w AS (SELECT 1 / (x - 1) AS v FROM UNNEST(a) x) SELECT SUM(v) FROM w));
SELECT IF(id = 3, 0, inverses(xs)) FROM t
-- 0
