SELECT ML.DISTANCE([4.1, 0.5, 1.0], [3.0, 0.0, 2.5]), ML.DISTANCE([1, 2], [4, -2], 'manhattan'),
  ML.DISTANCE([1.0, 2.0], [2.0, 4.0], 'COSINE'), ML.DISTANCE([NUMERIC '3'], [NUMERIC '1.5']), ML.DISTANCE(NULL, [1.0])
-- 1.926136028425822 | 7 | 0 | 1.5 | NULL

SELECT ML.DISTANCE([('a', 3), ('b', 1)], [('c', 4), ('b', 1)]), ML.DISTANCE([(1, 2.0)], [(2, 2.0)], 'COSINE')
-- 5 | 1

SELECT ML.DISTANCE([1.0], [1.0, 2.0])
-- error: Array inputs are not equal in length

SELECT ML.DISTANCE([('a', 1), ('a', 2)], [('a', 1)])
-- error: Duplicate index a

SELECT ML.DISTANCE([1.0], [1.0], 'DOT_PRODUCT')
-- error: must be EUCLIDEAN, MANHATTAN or COSINE

SELECT SAFE.ML.DISTANCE([1.0, NULL], [1.0, 2.0])
-- NULL

SELECT ML.LP_NORM([3.0, 0.0, 2.5], 2), ML.LP_NORM([3, 0, -4], 0), ML.LP_NORM([3, -4], 1),
  ML.LP_NORM([3, -4], CAST('inf' AS FLOAT64)), ML.LP_NORM([1e200, 0], 2), ML.LP_NORM([], 2)
-- 3.905124837953327 | 2 | 7 | 4 | 1e+200 | 0

SELECT ML.LP_NORM([1.0], 0.5)
-- error: must be 0, at least 1, or infinity

SELECT ML.NORMALIZER([4.0, 1.0, 2.0, 2.0, 0.0]), ML.NORMALIZER([1, -3], 1), ML.NORMALIZER([0, 0])
-- [0.8, 0.2, 0.4, 0.4, 0] | [0.25, -0.75] | [0, 0]

SELECT ML.BUCKETIZE(x, [1, 2, 3]), ML.BUCKETIZE(x, [1, 2, 3], TRUE), ML.BUCKETIZE(x, [1, 2.5], FALSE, 'bucket_ranges'),
  ML.BUCKETIZE(x, [2], FALSE, 'bucket_ranges_json')
FROM UNNEST([0, 1, 2.5, NULL]) AS x ORDER BY x
-- NULL | NULL | NULL | NULL
-- bin_1 | bin_1 | (-inf, 1) | {"start": "-Infinity", "end": "2"}
-- bin_2 | bin_1 | [1, 2.5) | {"start": "-Infinity", "end": "2"}
-- bin_3 | bin_2 | [2.5, +inf) | {"start": "2", "end": "Infinity"}

SELECT ML.BUCKETIZE(1, [2, 1])
-- error: in order from lowest to highest

SELECT ARRAY_AGG(ML.HASH_BUCKETIZE(f, 3) ORDER BY f) FROM UNNEST(['a', 'b', 'c', 'd']) AS f
-- [0, 1, 1, 2]

SELECT ML.HASH_BUCKETIZE('a', 0)
-- error: ML.HASH_BUCKETIZE with 0 buckets is not supported

SELECT ML.NGRAMS(['a', 'b', 'c'], [2, 3], '#'), ML.NGRAMS(['a', 'b', 'c'], 2), ML.NGRAMS(['a'], [2, 9223372036854775807])
-- [a#b, a#b#c, b#c] | [a b, b c] | []

SELECT ML.NGRAMS(['a'], [2, 1])
-- error: in order from lower to higher

SELECT TO_JSON_STRING(ML.FEATURE_CROSS(STRUCT('a' AS f1, 'b' AS f2, 'c' AS f3))),
  ML.FEATURE_CROSS(STRUCT('a' AS f1, 'b' AS f2, 'c' AS f3), 3).f1_f2_f3
-- {"f1_f2":"a_b","f1_f3":"a_c","f2_f3":"b_c"} | a_b_c

SELECT TO_JSON_STRING(ML.POLYNOMIAL_EXPAND(STRUCT(a AS f1, 3 AS f2))), ML.POLYNOMIAL_EXPAND(STRUCT(a), 3).*
FROM UNNEST([2]) AS a
-- types: STRING, FLOAT64, FLOAT64, FLOAT64
-- {"f1":2,"f1_f1":4,"f1_f2":6,"f2":3,"f2_f2":9} | 2 | 4 | 8

SELECT ML.POLYNOMIAL_EXPAND(STRUCT(SUM(a) AS s)).s_s FROM UNNEST([1, 2]) AS a
-- 9

SELECT ML.POLYNOMIAL_EXPAND(STRUCT(1 AS a), 5)
-- error: takes a constant degree from 1 to 4

SELECT ML.FEATURE_CROSS(('a', 'b'))
-- error: needs a name of its own for each feature

SELECT ML.FEATURE_CROSS(STRUCT('a' AS a, 1 AS b))
-- error: takes STRINGs, and b is of type INT64
