CREATE TABLE sales AS SELECT * FROM UNNEST([
  STRUCT('pen' AS item, 1 AS quarter, 10 AS n), ('pen', 2, 20), ('ink', 1, 5), ('pen', 2, 1)])

SELECT item, _1, later FROM sales PIVOT(SUM(n) FOR quarter IN (1, 2 AS later)) ORDER BY item
-- ink | 5 | NULL
-- pen | 10 | 21

SELECT total_pen, c_pen FROM (SELECT item, n FROM sales) PIVOT(SUM(n) AS total, COUNT(*) AS c FOR item IN ('pen'))
-- 31 | 3

SELECT * FROM (SELECT 'x' AS k, 1 AS a, NULL AS b, 3 AS c) UNPIVOT(v FOR name IN (a, b, c AS 'third')) ORDER BY v
-- x | 1 | a
-- x | 3 | third

SELECT * FROM (SELECT 1 AS a, 'b' AS b) UNPIVOT(v FOR name IN (a, b))
-- error: does not match with other datatypes

FROM sales
|> WHERE n > 1
|> EXTEND n * 2 AS twice
|> SET quarter = quarter * 10
|> AGGREGATE SUM(twice) AS total DESC, MAX(quarter) AS last GROUP BY item
|> RENAME item AS product
|> AS s
|> LEFT JOIN (SELECT 'pen' AS product, 'blue' AS colour) USING (product)
|> ORDER BY s.total DESC
|> DROP last
-- pen | 60 | blue
-- ink | 10 | NULL

FROM sales |> SELECT item |> DISTINCT |> WITH more AS (SELECT 'nib') |> UNION ALL (FROM more) |> ORDER BY 1 |> LIMIT 2
-- ink
-- nib

FROM sales |> SELECT SUM(n)
-- error: Aggregate function SUM not allowed in pipe SELECT

FROM sales |> DROP nope
-- error: Column name in pipe DROP not found in input table: nope

# Each fall and the rise after it.
SELECT * FROM (SELECT price, day FROM UNNEST([5, 3, 2, 4, 4, 1, 2, 3]) AS price WITH OFFSET AS day)
MATCH_RECOGNIZE(
  ORDER BY day
  MEASURES MATCH_NUMBER() AS n, FIRST(day) AS first_day, MIN(down.price) AS low, ARRAY_AGG(CLASSIFIER()) AS steps
  PATTERN (down+ up+)
  DEFINE down AS price < PREV(price), up AS price > PREV(price))
ORDER BY n
-- 1 | 1 | 2 | [down, down, up]
-- 2 | 5 | 1 | [down, up, up]

FROM sales
|> MATCH_RECOGNIZE(PARTITION BY item ORDER BY n MEASURES COUNT(*) AS c AFTER MATCH SKIP TO NEXT ROW
                   PATTERN (a{2,}? $) DEFINE a AS TRUE)
|> ORDER BY c
-- pen | 2
-- pen | 3

SELECT * FROM sales MATCH_RECOGNIZE(ORDER BY n MEASURES COUNT(*) AS c PATTERN (a b) DEFINE a AS TRUE)
-- error: Pattern variable b is not defined

SELECT session_range FROM RANGE_SESSIONIZE(
  (SELECT r FROM UNNEST([RANGE<DATE> '[UNBOUNDED, 2024-01-03)', RANGE<DATE> '[2024-01-03, 2024-01-05)',
                         RANGE<DATE> '[2024-01-06, 2024-01-07)']) AS r), 'r', [])
ORDER BY r
-- [UNBOUNDED, 2024-01-05)
-- [UNBOUNDED, 2024-01-05)
-- [2024-01-06, 2024-01-07)

SELECT * FROM GAP_FILL(
  (SELECT day, v AS a, v AS b, v AS c FROM UNNEST([STRUCT(DATE '2024-01-01' AS day, 10 AS v), ('2024-01-04', 40)])),
  ts_column => 'day', bucket_width => INTERVAL 1 DAY, value_columns => [('a', 'null'), ('b', 'locf'), ('c', 'linear')])
ORDER BY day
-- 2024-01-01 | 10 | 10 | 10
-- 2024-01-02 | NULL | 10 | 20
-- 2024-01-03 | NULL | 10 | 30
-- 2024-01-04 | 40 | 40 | 40

SELECT * FROM ML.PREDICT(MODEL m, TABLE sales)
-- error: Not found: Model
