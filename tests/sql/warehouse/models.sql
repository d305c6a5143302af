# The label is 3x + 1, and 10 more in the town.
CREATE TABLE t AS
SELECT x, place, 3 * x + 1 + IF(place = 'town', 10, 0) AS label, x > 20 AS big
FROM UNNEST(GENERATE_ARRAY(1, 40)) x, UNNEST(['town', 'field']) place

CREATE MODEL line OPTIONS (model_type = 'linear_reg') AS SELECT x, place, label FROM t

SELECT * FROM ML.PREDICT(MODEL line, TABLE t) LIMIT 0
-- types: FLOAT64, INT64, STRING, INT64, BOOL
-- no rows

# A NULL number is the mean, and an unseen category weighs nothing. Names match in any case.
SELECT id, ROUND(predicted_label, 6) FROM ML.PREDICT(MODEL line, (
  SELECT 1 id, 100 X, 'town' Place UNION ALL SELECT 2, NULL, 'field' UNION ALL SELECT 3, 0, 'sea')) ORDER BY id
-- 1 | 311
-- 2 | 62.5
-- 3 | 6

SELECT processed_input, ROUND(weight, 6), ARRAY(SELECT AS STRUCT category, ROUND(weight, 6) FROM w.category_weights)
FROM ML.WEIGHTS(MODEL line) w
-- x | 3 | []
-- place | NULL | [{field, -5}, {town, 5}]
-- __INTERCEPT__ | 6 | []

SELECT ROUND(weight, 6) FROM ML.WEIGHTS(MODEL line, STRUCT(TRUE AS standardize)) WHERE processed_input = '__INTERCEPT__'
-- 67.5

SELECT input, min, max, mean, median, ROUND(stddev, 4), category_count, null_count, dimension FROM ML.FEATURE_INFO(MODEL line)
-- x | 1 | 40 | 20.5 | 20 | 11.6162 | NULL | 0 | NULL
-- place | NULL | NULL | NULL | NULL | NULL | 2 | 0 | NULL

SELECT training_run, iteration, ROUND(loss, 6), eval_loss, learning_rate FROM ML.TRAINING_INFO(MODEL line)
-- 0 | 0 | 0 | NULL | NULL

SELECT ROUND(mean_absolute_error, 6), ROUND(r2_score, 6), ROUND(explained_variance, 6)
FROM ML.EVALUATE(MODEL line, (SELECT x, place, label + 13 AS label FROM t))
-- 13 | 0.861956 | 1

SELECT * FROM ML.EVALUATE(MODEL line, (SELECT * FROM t WHERE FALSE))
-- NULL | NULL | NULL | NULL | NULL | NULL

SELECT ROUND(predicted_label, 6), ARRAY(SELECT AS STRUCT feature, ROUND(attribution, 6) FROM UNNEST(top_feature_attributions)),
  ROUND(baseline_prediction_value, 6), approximation_error, x
FROM ML.EXPLAIN_PREDICT(MODEL line, (SELECT 20 x, 'town' place))
-- 71 | [{place, 5}, {x, -1.5}] | 67.5 | 0 | 20

# A model serves in pipes and subqueries.
WITH few AS (SELECT * FROM t WHERE x = 2)
FROM few |> CALL ML.PREDICT(MODEL line) |> AGGREGATE ROUND(SUM(predicted_label), 6)
-- 24

SELECT n, (SELECT ROUND(predicted_label, 6) FROM ML.PREDICT(MODEL line, (SELECT n AS x, 'field' AS place))) FROM UNNEST([1, 2]) n ORDER BY n
-- 1 | 4
-- 2 | 7

SELECT * FROM ML.PREDICT(MODEL line, (SELECT 1 AS x))
-- error: Column place is not found in the input data to the PREDICT function.

SELECT * FROM ML.PREDICT(MODEL line, (SELECT 1.5 AS x, 'a' AS place))
-- error: Column x with type FLOAT64 cannot be converted to type INT64 from training

SELECT * FROM ML.EVALUATE(MODEL line, (SELECT 1 AS x, 'a' AS place))
-- error: Column label is not found

SELECT * FROM ML.EVALUATE(MODEL line, (SELECT 1 AS x, 'a' AS place, NULL AS label))
-- error: cannot have NULL values

SELECT * FROM ML.PREDICT(MODEL line)
-- error: A table or a query must follow the model

SELECT * FROM ML.PREDICT(MODEL line, TABLE t, STRUCT(0.5 AS threshold))
-- error: unsupported setting field 'threshold'

SELECT * FROM ML.PREDICT(MODEL line, STRUCT(0.5 AS threshold), TABLE t)
-- error: Argument 3 is not expected

SELECT * FROM ML.PREDICT(TABLE t)
-- error: The first argument of ML.PREDICT must be MODEL

SELECT * FROM ML.CENTROIDS(MODEL line)
-- error: It does not apply to a model of type LINEAR_REG

SELECT * FROM ML.ADVANCED_WEIGHTS(MODEL line)
-- error: ML.ADVANCED_WEIGHTS with a model of type LINEAR_REG is not supported

SELECT * FROM ML.GLOBAL_EXPLAIN(MODEL line)
-- error: ENABLE_GLOBAL_EXPLAIN

SELECT * FROM ML.TRANSFORM(MODEL line, TABLE t)
-- error: The model has no TRANSFORM clause

SELECT LENGTH(MODEL line)
-- error: A MODEL can only be the first argument

CREATE MODEL dummy OPTIONS (model_type = 'LINEAR_REG', category_encoding_method = 'dummy_encoding', enable_global_explain = TRUE)
AS SELECT x, place, label FROM t UNION ALL SELECT 1, 'town', 14

SELECT category, ROUND(c.weight, 6) FROM ML.WEIGHTS(MODEL dummy), UNNEST(category_weights) c ORDER BY category
-- field | -10
-- town | 0

SELECT feature, ROUND(attribution) FROM ML.GLOBAL_EXPLAIN(MODEL dummy)
-- x | 30
-- place | 5

CREATE MODEL through_zero OPTIONS (model_type = 'linear_reg', fit_intercept = FALSE) AS SELECT x, 2 * x AS label FROM t

SELECT ROUND(weight, 6) FROM ML.WEIGHTS(MODEL through_zero)
-- 2
-- 0

# Every type that can be a feature.
CREATE TABLE mixed AS
SELECT TIMESTAMP_SECONDS(n * 90000) AS seen, STRUCT(n AS a, MOD(n, 2) = 0 AS b) AS s, [n, 1] AS vector, [DATE '2024-01-01' + MOD(n, 3)] AS days,
  [(MOD(n, 2), NUMERIC '2')] AS sparse, IF(n = 1, NULL, b'\xff') AS bytes, BIGNUMERIC '1' AS same, n AS label
FROM UNNEST(GENERATE_ARRAY(1, 30)) n

CREATE MODEL everything OPTIONS (model_type = 'linear_reg', optimize_strategy = 'normal_equation') AS SELECT * FROM mixed

SELECT STRING_AGG(processed_input, ' ') FROM ML.WEIGHTS(MODEL everything)
-- seen _TS_DOM_seen _TS_DOW_seen _TS_MOY_seen _TS_HOD_seen _TS_MOH_seen _TS_WOY_seen _TS_YEAR_seen s_a s_b vector days sparse bytes same __INTERCEPT__

SELECT category FROM ML.WEIGHTS(MODEL everything), UNNEST(category_weights) WHERE processed_input = 'bytes' ORDER BY 1
-- /w==
-- _null_filler

SELECT MAX(ABS(predicted_label - label)) < 1e-6 FROM ML.PREDICT(MODEL everything, TABLE mixed)
-- true

SELECT mean_absolute_error < 1e-6 FROM ML.EVALUATE(MODEL everything, TABLE mixed)
-- true

SELECT predicted_label FROM ML.PREDICT(MODEL everything, (SELECT * REPLACE ([1, 2, 3] AS vector) FROM mixed))
-- error: Found lengths 2 and 3

CREATE MODEL classes OPTIONS (model_type = 'logistic_reg', input_label_cols = ['big']) AS SELECT x, big FROM t

SELECT predicted_big, ARRAY(SELECT AS STRUCT label, prob > 0.9 FROM UNNEST(predicted_big_probs)), x FROM ML.PREDICT(MODEL classes, (SELECT 1 AS x))
-- false | [{true, false}, {false, true}] | 1

SELECT * FROM ML.PREDICT(MODEL classes, (SELECT 1 AS x)) LIMIT 0
-- types: BOOL, ARRAY<STRUCT<label BOOL, prob FLOAT64>>, INT64
-- no rows

SELECT expected_label, `false`, `true` FROM ML.CONFUSION_MATRIX(MODEL classes)
-- false | 40 | 0
-- true | 0 | 40

SELECT * FROM ML.CONFUSION_MATRIX(MODEL classes, (SELECT * FROM t WHERE x > 30), STRUCT(1 AS threshold))
-- true | 20 | 0

SELECT * FROM ML.ROC_CURVE(MODEL classes, TABLE t, [0.0, 0.5])
-- 0 | 1 | 1 | 40 | 40 | 0 | 0
-- 0.5 | 1 | 0 | 40 | 0 | 40 | 0

SELECT COUNT(*) > 10, MAX(true_positives) FROM ML.ROC_CURVE(MODEL classes)
-- true | 40

SELECT predicted_big, probability > 0.9, ABS(baseline_prediction_value + top_feature_attributions[0].attribution - prediction_value) < 1e-9, prediction_value > 0
FROM ML.EXPLAIN_PREDICT(MODEL classes, (SELECT 1 AS x), STRUCT(1 AS top_k_features))
-- false | true | true | true

SELECT * FROM ML.EVALUATE(MODEL classes, STRUCT(0.3 AS threshold))
-- error: A threshold needs a table or a query

SELECT * FROM ML.PREDICT(MODEL classes, TABLE t, STRUCT(2 AS threshold))
-- error: must be a number from 0 to 1

# Classes that are numbers are in the order of numbers.
CREATE MODEL three OPTIONS (model_type = 'logistic_reg') AS SELECT CAST(n AS STRING) AS name, n AS label FROM UNNEST([10, 9, -1]) n

SELECT expected_label, _1, _9, _10 FROM ML.CONFUSION_MATRIX(MODEL three)
-- types: INT64, INT64, INT64, INT64
-- -1 | 1 | 0 | 0
-- 9 | 0 | 1 | 0
-- 10 | 0 | 0 | 1

SELECT * FROM ML.CONFUSION_MATRIX(MODEL three, (SELECT '9' AS name, 5 AS label))
-- 5 | 0 | 1 | 0

SELECT DISTINCT class_label FROM ML.WEIGHTS(MODEL three) ORDER BY 1
-- -1
-- 10
-- 9

SELECT * FROM ML.ROC_CURVE(MODEL three)
-- error: only to a model of two classes

CREATE MODEL pairs OPTIONS (model_type = 'kmeans', num_clusters = 2, standardize_features = FALSE)
AS SELECT * FROM UNNEST([0, 2, 100, 104]) x

SELECT feature, numerical_value, categorical_value FROM ML.CENTROIDS(MODEL pairs) ORDER BY 2
-- x | 1 | []
-- x | 102 | []

SELECT CENTROID_ID = NEAREST_CENTROIDS_DISTANCE[0].CENTROID_ID, ARRAY(SELECT DISTANCE FROM UNNEST(NEAREST_CENTROIDS_DISTANCE))
FROM ML.PREDICT(MODEL pairs, (SELECT 4 AS x))
-- true | [3, 98]

SELECT ROUND(davies_bouldin_index * 101, 9), mean_squared_distance FROM ML.EVALUATE(MODEL pairs)
-- 3 | 2.5

SELECT is_anomaly, normalized_distance, x FROM ML.DETECT_ANOMALIES(MODEL pairs, STRUCT(0.1 AS contamination), (SELECT * FROM UNNEST([103, 4]) x)) ORDER BY x
-- true | 3 | 4
-- false | 0.5 | 103

SELECT cluster_radius, cluster_size FROM (SELECT * FROM ML.TRAINING_INFO(MODEL pairs) ORDER BY iteration DESC LIMIT 1), UNNEST(cluster_info) ORDER BY 1
-- 1 | 2
-- 2 | 2

CREATE MODEL angles OPTIONS (model_type = 'kmeans', distance_type = 'cosine', kmeans_init_method = 'kmeans++')
AS SELECT * FROM UNNEST([STRUCT([1, 0] AS v), STRUCT([50, 0]), STRUCT([0, 2]), STRUCT([0, 70])])

SELECT ARRAY(SELECT DISTANCE FROM UNNEST(NEAREST_CENTROIDS_DISTANCE)) FROM ML.PREDICT(MODEL angles, (SELECT [0, 9] AS v))
-- [0, 1]

CREATE MODEL axis OPTIONS (model_type = 'pca', pca_explained_variance_ratio = 0.9, scale_features = FALSE)
AS SELECT 3 * n AS a, 4 * n AS b FROM UNNEST([-1, 0, 1]) n

# Its features are left out, and other columns pass.
SELECT * REPLACE (ROUND(principal_component_1, 9) AS principal_component_1) FROM ML.PREDICT(MODEL axis, (SELECT 6 a, 'x' id, 8 b))
-- 10 | x

SELECT * EXCEPT (principal_component_1) FROM ML.PREDICT(MODEL axis, (SELECT 6 a, 8 b), STRUCT(TRUE AS keep_original_columns))
-- 6 | 8

SELECT COUNT(principal_component_1) FROM ML.PREDICT(MODEL axis, (SELECT 6 a, 8 b))
-- 1

SELECT principal_component_id, feature, ROUND(numerical_value, 9) FROM ML.PRINCIPAL_COMPONENTS(MODEL axis)
-- 0 | a | 0.6
-- 0 | b | 0.8

SELECT is_anomaly, ROUND(mean_squared_error, 9) FROM ML.DETECT_ANOMALIES(MODEL axis, STRUCT(0.1 AS contamination), (SELECT -4 a, 3 b))
-- true | 12.5

# TRANSFORM keeps what its analytic functions have learnt.
CREATE MODEL prepare
TRANSFORM (ML.MIN_MAX_SCALER(x) OVER () AS x, ML.LABEL_ENCODER(place) OVER () AS code, ML.QUANTILE_BUCKETIZE(x, 2, 'bucket_ranges') OVER () AS half,
  ML.IMPUTER(place, 'most_frequent') OVER () AS known, ML.ONE_HOT_ENCODER(place, 'most_frequent') OVER () AS hot)
OPTIONS (model_type = 'transform_only') AS SELECT * FROM t

SELECT * FROM ML.TRANSFORM(MODEL prepare, (SELECT 1 id, 14 x, 'town' place UNION ALL SELECT 2, 99, NULL)) ORDER BY id
-- 0.3333333333333333 | 2 | (-inf, 20) | town | [{2, 1}] | 1
-- 1 | 0 | [20, +inf) | field | [{0, 1}] | 2

SELECT input, max, category_count FROM ML.FEATURE_INFO(MODEL prepare)
-- x | 40 | NULL
-- place | NULL | 2

SELECT * FROM ML.PREDICT(MODEL prepare, TABLE t)
-- error: It does not apply to a model of type TRANSFORM_ONLY

CREATE MODEL curve
TRANSFORM (* EXCEPT (x, big, place), ML.POLYNOMIAL_EXPAND(STRUCT(x)) AS p, ML.ONE_HOT_ENCODER(place) OVER () AS hot)
OPTIONS (model_type = 'linear_reg') AS SELECT * REPLACE (label + x * x AS label) FROM t

# It needs only the columns that the features are made from.
SELECT ROUND(predicted_label, 5), x, place FROM ML.PREDICT(MODEL curve, (SELECT 100 x, 'town' place))
-- 10311 | 100 | town

SELECT ROUND(r2_score, 9) FROM ML.EVALUATE(MODEL curve, (SELECT x, place, label + x * x AS label FROM t))
-- 1

CREATE MODEL bad TRANSFORM (x + 1, label) OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: Anonymous columns are not allowed in the TRANSFORM clause; give the expression a name at [1:29]

CREATE MODEL bad TRANSFORM (SUM(x) AS x, label) OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: Aggregate function SUM not allowed in the TRANSFORM clause

CREATE MODEL bad TRANSFORM (SUM(x) OVER () AS x, label) OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: Analytic functions other than those of BigQuery ML are not allowed

CREATE MODEL bad TRANSFORM ((SELECT 1) AS x, label) OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: Subqueries are not allowed

CREATE TEMP FUNCTION f(x INT64) AS (x);
CREATE MODEL bad TRANSFORM (f(x) AS x, label) OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: can call no user-defined function

CREATE MODEL bad TRANSFORM (x, label + 1 AS label) OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: must pass through the TRANSFORM clause unchanged

CREATE MODEL bad OPTIONS (model_type = 'transform_only') AS SELECT * FROM t
-- error: needs a TRANSFORM clause

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT x FROM t
-- error: Missing 'label' column in query statement.

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT label FROM t
-- error: at least one feature column

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT x + 1, label FROM t
-- error: CREATE MODEL columns must be named

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT x, place AS label FROM t
-- error: has type STRING, which a linear regression model cannot predict

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT x, NULLIF(label, 4) AS label FROM t
-- error: The label column 'label' cannot have NULL values

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t WHERE FALSE
-- error: Input data doesn't contain any rows.

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT IEEE_DIVIDE(1, x - 1) AS x, label FROM t
-- error: The column 'x' cannot have NaN or infinite values

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT NULL AS x, label FROM t
-- error: Failed to calculate mean since the entries in corresponding column 'x' are all NULLs.

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT GENERATE_ARRAY(1, x) AS x, label FROM t
-- error: must all have one length

CREATE MODEL bad OPTIONS (model_type = 'linear_reg') AS SELECT JSON '1' AS x, label FROM t
-- error: has type JSON, which cannot be a feature

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', optimize_strategy = 'batch_gradient_descent', learn_rate_strategy = 'constant', learn_rate = 1e300)
AS SELECT x, label FROM t
-- error: The training loss is not finite

CREATE MODEL bad OPTIONS (model_type = 'logistic_reg') AS SELECT x, 1 AS label FROM t
-- error: Classification model requires at least 2 unique labels and the label column had only 1 unique label.

CREATE MODEL bad OPTIONS (model_type = 'logistic_reg') AS SELECT x, label FROM t
-- error: up to 50 unique labels and the label column had 80

CREATE MODEL bad OPTIONS (model_type = 'logistic_reg', class_weights = [('true', 2)]) AS SELECT x, big AS label FROM t
-- error: no weight for the label false

CREATE MODEL bad OPTIONS (model_type = 'kmeans', num_clusters = 3) AS SELECT place FROM t
-- error: only 2 distinct rows, which are too few for 3 clusters

CREATE MODEL bad OPTIONS (model_type = 'kmeans', kmeans_init_method = 'custom', kmeans_init_col = 'big') AS SELECT * FROM t
-- error: KMEANS_INIT_COL, 40, must equal NUM_CLUSTERS, 2

CREATE MODEL bad OPTIONS (model_type = 'pca') AS SELECT * FROM t
-- error: Exactly one of NUM_PRINCIPAL_COMPONENTS and PCA_EXPLAINED_VARIANCE_RATIO

CREATE MODEL bad OPTIONS (model_type = 'pca', num_principal_components = 2) AS SELECT x FROM t
-- error: cannot be larger

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', data_split_method = 'custom', data_split_col = 'x') AS SELECT * FROM t
-- error: must be a BOOL

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', data_split_method = 'random', data_split_eval_fraction = 1) AS SELECT * FROM t
-- error: leaves no rows to train on

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', learn_rate = 0.3) AS SELECT * FROM t
-- error: Option LEARN_RATE can be set only where LEARN_RATE_STRATEGY is CONSTANT

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', l2_reg = -1) AS SELECT * FROM t
-- error: Invalid value for option L2_REG

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', l2_reg = HPARAM_RANGE(0, 1), num_trials = 5) AS SELECT * FROM t
-- error: The option num_trials is not supported

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', warm_start = TRUE) AS SELECT * FROM t
-- error: The option warm_start = TRUE is not supported

CREATE MODEL bad OPTIONS (model_type = 'linear_reg', num_clusters = 2) AS SELECT * FROM t
-- error: Unknown option: num_clusters

CREATE MODEL bad OPTIONS (model_type = 'boosted_tree_regressor') AS SELECT * FROM t
-- error: The model type BOOSTED_TREE_REGRESSOR is not supported

CREATE MODEL bad OPTIONS (model_type = 'magic') AS SELECT * FROM t
-- error: Invalid value for option MODEL_TYPE: magic

CREATE MODEL bad AS SELECT * FROM t
-- error: Missing required option MODEL_TYPE

EXPORT MODEL line OPTIONS (uri = 'gs://b/m')
-- error: EXPORT MODEL is not supported

# None of those has made a model, and one that fails replaces none.
DROP MODEL bad
-- error: Not found: Model

CREATE OR REPLACE MODEL line OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t WHERE FALSE
-- error: any rows

CREATE MODEL IF NOT EXISTS line OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t WHERE FALSE

SELECT COUNT(*) FROM ML.WEIGHTS(MODEL line)
-- 3

CREATE MODEL line OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: Already Exists: Model

CREATE OR REPLACE MODEL t OPTIONS (model_type = 'linear_reg') AS SELECT * FROM t
-- error: Already Exists: Table

CREATE OR REPLACE TABLE line (n INT64)
-- error: Already Exists: Model

ALTER TABLE mixed RENAME TO line
-- error: Already Exists: Model

BEGIN TRANSACTION; DROP MODEL line; COMMIT TRANSACTION
-- error: DDL statements are not supported in a transaction

ALTER MODEL line SET OPTIONS (l2_reg = 1)
-- error: Unknown option: l2_reg

ALTER MODEL IF EXISTS absent SET OPTIONS (description = 'x')

DROP MODEL line

DROP MODEL IF EXISTS line

SELECT * FROM ML.PREDICT(MODEL line, TABLE t)
-- error: Not found: Model
