# A volatile value is drawn once for each row, whatever compares it.
SELECT COUNTIF(CAST(FLOOR(RAND() * 3) AS INT64) IN (0, 1, 2)), COUNTIF(CAST(FLOOR(RAND() * 2) AS INT64) NOT IN (0, 1))
FROM UNNEST(GENERATE_ARRAY(1, 500)) WHERE CAST(FLOOR(RAND() * 2) AS INT64) IN (1, 0)
-- 500 | 0

CREATE TABLE marks AS SELECT 'x' AS mark

CREATE TEMP FUNCTION marked(s STRING) AS (s || (SELECT MAX(mark) FROM marks) || s);
SELECT COUNT(DISTINCT marked(GENERATE_UUID())), COUNTIF(LEFT(m, 36) = RIGHT(m, 36)), COUNT(DISTINCT m)
FROM (SELECT marked(GENERATE_UUID()) AS m FROM UNNEST(GENERATE_ARRAY(1, 500)))
-- 500 | 500 | 500

CREATE TEMP FUNCTION low(f FLOAT64) AS ((SELECT COUNT(*) FROM marks WHERE f < 0.5) = 1);
SELECT COUNT(*) BETWEEN 1 AND 499 FROM UNNEST(GENERATE_ARRAY(1, 500)) WHERE low(RAND())
-- true

# The words of a literal are not SQL.
SELECT CASE RAND() < 2 WHEN TRUE THEN 'taken' ELSE ERROR(s || ' (SELECT 1)') END FROM UNNEST(['a']) AS s
-- taken

# A policy's hidden rows reach no expression of the query's.
CREATE TABLE readings PARTITION BY day AS
SELECT * FROM UNNEST([STRUCT('x' AS mark, '5' AS level, DATE '2024-01-01' AS day), ('y', 'secret', DATE '2024-01-02')])

CREATE ROW ACCESS POLICY marked ON readings GRANT TO ('allUsers') FILTER USING (mark IN ('x', 'z'))

SELECT level FROM readings WHERE CAST(level AS INT64) > 0 AND IF(day > '2024-01-01', ERROR(CAST(day AS STRING)), TRUE)
-- 5

# Counting a query's bytes fails on nothing that the query would not.
CREATE TABLE log_7 AS SELECT 1 AS n; CREATE TABLE log_draft AS SELECT 2 AS n

SELECT n FROM `log_*` WHERE _TABLE_SUFFIX != 'draft' AND CAST(_TABLE_SUFFIX AS INT64) > 6
-- 1

# The condition of WHEN MATCHED sees only the rows that match.
CREATE TABLE stock AS SELECT * FROM UNNEST([STRUCT(1 AS id, 4 AS n), (2, 0), (3, 9223372036854775807)])

MERGE stock USING (SELECT 1 AS k) ON id = k WHEN MATCHED AND 8 / n > 1 AND n + 1 > 0 THEN DELETE

SELECT id FROM stock ORDER BY id
-- 2
-- 3
