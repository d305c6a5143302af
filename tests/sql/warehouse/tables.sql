CREATE TABLE parts (
  id INT64 NOT NULL,
  code STRING(4) DEFAULT 'none' OPTIONS (description = 'short'),
  price NUMERIC(5, 2),
  box STRUCT<width INT64 NOT NULL, tags ARRAY<STRING>>,
  PRIMARY KEY (id) NOT ENFORCED)

CREATE TABLE parts (id INT64)
-- error: Already Exists: Table

CREATE TABLE IF NOT EXISTS parts (other BOOL)

CREATE OR REPLACE TABLE IF NOT EXISTS parts (id INT64)
-- error: cannot have both OR REPLACE and IF NOT EXISTS

# Defaults apply, decimals round to their scale, and a missing array is empty.
INSERT parts (id, price, box) VALUES (1, 1.005, (3, NULL));
SELECT * FROM parts
-- 1 | none | 1.01 | {3, []}

INSERT parts (code) VALUES ('a')
-- error: Required field id cannot be null

INSERT parts (id, code) VALUES (2, 'fine'), (3, 'too long')
-- error: has maximum length 4

INSERT parts (id, price) VALUES (2, 1000)
-- error: NUMERIC(5, 2)

SELECT COUNT(*) FROM parts
-- 1

CREATE TABLE bad (a INT64, A STRING)
-- error: Duplicate column name A

CREATE TABLE bad (a ARRAY<INT64> NOT NULL)
-- error: NOT NULL cannot be applied to ARRAY field 'a'

CREATE TABLE bad (a INT64 DEFAULT 'x')
-- error: Invalid default value for column a

CREATE TABLE bad (a INT64) OPTIONS (colour = 'red')
-- error: Unknown option: colour at [1:37]

CREATE TABLE bad (a INT64, PRIMARY KEY (a))
-- error: Enforcement of primary keys is not supported

CREATE TABLE bad (a STRING REFERENCES parts (code) NOT ENFORCED)
-- error: must refer to the columns of the primary key

CREATE TABLE bad AS SELECT 1
-- error: CREATE TABLE columns must be named, but column 1 has no name

CREATE TABLE bad AS SELECT 1 AS a, 2 AS a
-- error: CREATE TABLE has columns with duplicate name a

# A query that fails leaves no table.
CREATE TABLE bad AS SELECT 1 / x AS y FROM UNNEST([1, 0]) x
-- error: division by zero

SELECT * FROM bad
-- error: Not found: Table

CREATE TABLE typed (n FLOAT64, d DATE) AS SELECT 1, '2024-02-03';
SELECT * FROM typed
-- types: FLOAT64, DATE
-- 1 | 2024-02-03

CREATE OR REPLACE TABLE typed AS SELECT n + 1 AS n FROM typed;
SELECT * FROM typed
-- 2

CREATE OR REPLACE TABLE typed AS SELECT ERROR('no') AS n
-- error: no

SELECT * FROM typed
-- 2

CREATE TABLE empty LIKE parts;
CREATE TABLE copied COPY parts;
INSERT empty (id) VALUES (7);
SELECT id, code FROM empty UNION ALL SELECT id, code FROM copied ORDER BY id
-- 1 | none
-- 7 | none

CREATE TABLE folded (name STRING) DEFAULT COLLATE 'und:ci';
INSERT folded VALUES ('Oak'), ('OAK');
SELECT COUNT(DISTINCT name) FROM folded
-- 1

CREATE TABLE gone (a INT64) OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 1 DAY));
ALTER TABLE gone SET OPTIONS (expiration_timestamp = TIMESTAMP '2020-01-01');
SELECT * FROM gone
-- error: Not found: Table

DROP TABLE IF EXISTS gone

DROP VIEW typed
-- error: is not allowed for this operation because it is currently a TABLE

CREATE SEARCH INDEX words ON parts (ALL COLUMNS);
SELECT index_name, table_name FROM INFORMATION_SCHEMA.SEARCH_INDEXES
-- words | parts

DROP SEARCH INDEX words ON parts;
DROP SEARCH INDEX words ON parts
-- error: Not found: Index words

CREATE MODEL m OPTIONS (model_type = 'arima_plus') AS SELECT 1 AS label
-- error: The model type ARIMA_PLUS is not supported

CREATE TABLE bad (a STRING DEFAULT UPPER('x'))
-- error: must be made of literals

CREATE TABLE stamped (n INT64 DEFAULT -1, days ARRAY<DATE> DEFAULT [CURRENT_DATE, '2020-01-01'], s STRUCT<id STRING, x NUMERIC> DEFAULT (GENERATE_UUID(), 1.5));
INSERT stamped (n) VALUES (DEFAULT), (2);
SELECT SUM(n), MAX(days[1]), COUNT(DISTINCT s.id), SUM(s.x) FROM stamped
-- 1 | 2020-01-01 | 2 | 3

# Literals of every type, which reach the engine as batches, are stored as a query stores them.
CREATE TABLE selected AS SELECT 1 AS i, 1.5 AS f, NUMERIC '2.5' AS n, BIGNUMERIC '-3' AS b, 'a\x00é' AS s, b'\xff' AS y, DATE '0001-01-01' AS d,
  TIME '01:02:03' AS t, TIMESTAMP '2024-01-01' AS ts, JSON '{"b": 1, "a": null}' AS j, INTERVAL 1 DAY AS v,
  RANGE<DATE> '[2024-01-01, UNBOUNDED)' AS r, [STRUCT(1.0 AS x, ['p'] AS tags), (NULL, [])] AS a, CAST(NULL AS STRUCT<z ARRAY<INT64>>) AS e;
CREATE TABLE listed LIKE selected;
INSERT listed VALUES (1, 1.5, 2.5, -3, 'a\x00é', b'\xff', '0001-01-01', '01:02:03', '2024-01-01', JSON '{"b": 1, "a": null}', INTERVAL 1 DAY,
  RANGE<DATE> '[2024-01-01, UNBOUNDED)', [(1, ['p']), (NULL, NULL)], NULL);
SELECT (SELECT FORMAT('%T', x) FROM listed x) = (SELECT FORMAT('%T', x) FROM selected x), COUNT(DISTINCT size_bytes)
FROM __TABLES__ WHERE table_id IN ('listed', 'selected')
-- true | 1
