# The values of the first eight are those in Google's documentation.
SELECT ML.STANDARD_SCALER(f) OVER () FROM UNNEST([1, 2, 3, 4, 5]) f ORDER BY f
-- types: FLOAT64
-- -1.2649110640673518
-- -0.6324555320336759
-- 0
-- 0.6324555320336759
-- 1.2649110640673518

SELECT ML.MIN_MAX_SCALER(f) OVER () FROM UNNEST([1, 2, 3, 4, 5]) f ORDER BY f
-- 0
-- 0.25
-- 0.5
-- 0.75
-- 1

SELECT ML.MAX_ABS_SCALER(f) OVER (), ML.ROBUST_SCALER(f) OVER () FROM UNNEST([NULL, -3, 1, 2, 3, 4, 5]) f ORDER BY f
-- NULL | NULL
-- -0.6 | -1.6666666666666667
-- 0.2 | -0.3333333333333333
-- 0.4 | 0
-- 0.6 | 0.3333333333333333
-- 0.8 | 0.6666666666666666
-- 1 | 1

SELECT ML.QUANTILE_BUCKETIZE(f, 3) OVER (), ML.QUANTILE_BUCKETIZE(f, 3, 'bucket_ranges') OVER ()
FROM UNNEST([1, 2, 3, 4, 5]) f ORDER BY f
-- bin_1 | (-inf, 2)
-- bin_2 | [2, 4)
-- bin_2 | [2, 4)
-- bin_3 | [4, +inf)
-- bin_3 | [4, +inf)

SELECT ML.IMPUTER(f, 'mean') OVER (), ML.IMPUTER(f, 'median') OVER (), ML.IMPUTER(f, 'most_frequent') OVER ()
FROM UNNEST([NULL, -3, -3, -3, 1, 2, 3, 4, 5]) f ORDER BY f LIMIT 2
-- types: FLOAT64, FLOAT64, FLOAT64
-- 0.75 | 1 | -3
-- -3 | -3 | -3

SELECT ML.IMPUTER(f, 'most_frequent') OVER () FROM UNNEST([NULL, NULL, NULL, 'a', 'c', 'c']) f ORDER BY f LIMIT 4
-- c
-- c
-- c
-- a

SELECT DISTINCT f, ML.LABEL_ENCODER(f, 2, 1) OVER (), TO_JSON_STRING(ML.ONE_HOT_ENCODER(f, 'most_frequent', 10, 0) OVER ())
FROM UNNEST([NULL, 'a', 'b', 'b', 'c', 'c', 'c', 'd', 'd']) f ORDER BY f
-- NULL | 0 | [{"index":0,"value":1}]
-- a | 0 | [{"index":1,"value":1}]
-- b | 1 | [{"index":2,"value":1}]
-- c | 2 | [{"index":3,"value":0}]
-- d | 0 | [{"index":4,"value":1}]

SELECT ML.MULTI_HOT_ENCODER(f, 3, 1) OVER ()
FROM (SELECT ['a', 'b', 'b', 'c', NULL] f UNION ALL SELECT ['c', 'c', 'd', 'd', NULL]) ORDER BY f[0]
-- types: ARRAY<STRUCT<index INT64, value FLOAT64>>
-- [{1, 1}, {2, 1}, {3, 1}, {0, 1}]
-- [{3, 1}, {0, 1}]

# A category must occur five times by default.
SELECT DISTINCT f, ML.LABEL_ENCODER(f) OVER () FROM UNNEST(SPLIT('a,z,z,z,z,z')) f ORDER BY f
-- a | 0
-- z | 1

SELECT ML.STANDARD_SCALER(7) OVER (), ML.MIN_MAX_SCALER(NULL) OVER (), ML.LABEL_ENCODER(NULL) OVER (), ML.IMPUTER(CAST(NULL AS STRING), 'most_frequent') OVER ()
FROM (SELECT 1)
-- 0 | NULL | 0 | NULL

SELECT ML.STANDARD_SCALER(f) OVER () FROM UNNEST([1]) f WHERE f > 1
-- no rows

CREATE TABLE sales PARTITION BY day AS
SELECT DATE '2024-01-01' + n AS day, MOD(n, 2) AS shop, n * NUMERIC '10' AS amount FROM UNNEST([0, 1, 2, 3, 4]) n

# They see the groups, and go with other windows.
SELECT shop, ML.MAX_ABS_SCALER(SUM(amount) - 20) OVER (), RANK() OVER (ORDER BY shop DESC) FROM sales GROUP BY shop ORDER BY shop
-- 0 | 1 | 2
-- 1 | 0.5 | 1

# A filter above them does not narrow what they learn from.
SELECT scaled FROM (SELECT day, ML.MIN_MAX_SCALER(amount) OVER () scaled FROM sales) WHERE day = '2024-01-02'
-- 0.25

SELECT day, ML.MIN_MAX_SCALER(amount) OVER () FROM sales WHERE shop = 0 QUALIFY day = '2024-01-03'
-- 2024-01-03 | 0.5

FROM sales a JOIN sales b USING (day) |> EXTEND ML.MIN_MAX_SCALER(a.amount + b.amount) OVER () AS scaled |> AGGREGATE SUM(scaled)
-- 2.5

SELECT shop, (SELECT SUM(s) FROM (SELECT ML.MAX_ABS_SCALER(amount) OVER () s FROM sales WHERE sales.shop = mine.shop))
FROM (SELECT 0 shop UNION ALL SELECT 1) mine ORDER BY shop
-- 0 | 1.5
-- 1 | 1.3333333333333333

SELECT ARRAY(SELECT ML.MAX_ABS_SCALER(x) OVER () FROM UNNEST(xs) x ORDER BY x) FROM (SELECT [1, 2] xs UNION ALL SELECT [2, 8]) ORDER BY xs[0]
-- [0.5, 1]
-- [0.25, 1]

SELECT ML.STANDARD_SCALER(amount) FROM sales
-- error: without an OVER clause

SELECT ML.STANDARD_SCALER(amount) OVER (PARTITION BY shop) FROM sales
-- error: The OVER clause of ML.STANDARD_SCALER must be empty

SELECT ML.STANDARD_SCALER(ML.IMPUTER(amount, 'mean') OVER ()) OVER () FROM sales
-- error: Analytic function cannot be an argument of another analytic function

SELECT ML.STANDARD_SCALER('a') OVER ()
-- error: No matching signature for analytic function ML.STANDARD_SCALER

SELECT ML.STANDARD_SCALER(CAST('nan' AS FLOAT64)) OVER () FROM sales
-- error: cannot learn from NaN or infinite values

SELECT ML.QUANTILE_BUCKETIZE(amount, shop) OVER () FROM sales
-- error: must be a literal or query parameter

SELECT ML.QUANTILE_BUCKETIZE(amount, 0) OVER () FROM sales
-- error: must be from 1 to 10000

SELECT ML.ROBUST_SCALER(amount, [75, 25]) OVER () FROM sales
-- error: two ascending numbers between 1 and 99

SELECT ML.IMPUTER('a', 'mean') OVER () FROM sales
-- error: must be most_frequent, not mean

SELECT ML.ONE_HOT_ENCODER('a', NULL) OVER () FROM sales
-- error: Only the first argument of ML.ONE_HOT_ENCODER can be NULL

# Only a filter below them prunes partitions.
ALTER TABLE sales SET OPTIONS (require_partition_filter = TRUE)

SELECT ML.MAX_ABS_SCALER(amount) OVER () FROM sales WHERE day = '2024-01-02'
-- 1

SELECT * FROM (SELECT day, ML.MAX_ABS_SCALER(amount) OVER () FROM sales) WHERE day = '2024-01-02'
-- error: without a filter over column(s) 'day'
