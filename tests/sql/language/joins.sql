CREATE TABLE l AS SELECT * FROM UNNEST([STRUCT(1 AS k, 'a' AS x, [10, 20] AS items), (2, 'b', []), (NULL, 'c', [30])])

CREATE TABLE r AS SELECT * FROM UNNEST([STRUCT(2 AS k, 'p' AS y), (3, 'q')])

SELECT * EXCEPT (items) FROM l FULL JOIN r USING (k) ORDER BY k
-- NULL | c | NULL
-- 1 | a | NULL
-- 2 | b | p
-- 3 | NULL | q

SELECT x, y FROM l RIGHT JOIN r ON l.k = r.k ORDER BY y
-- b | p
-- NULL | q

SELECT x, item, n FROM l, l.items AS item WITH OFFSET AS n ORDER BY item
-- a | 10 | 0
-- a | 20 | 1
-- c | 30 | 0

SELECT x, item, n FROM l LEFT JOIN UNNEST(items) AS item WITH OFFSET AS n ON item = 20 ORDER BY x
-- a | 20 | 1
-- b | NULL | NULL
-- c | NULL | NULL

SELECT x, item FROM l LEFT JOIN UNNEST(items) AS item ORDER BY x, item
-- a | 10
-- a | 20
-- b | NULL
-- c | 30

# A subquery in the condition of an outer join, reading one side and then both.
WITH w AS (SELECT 2 AS k, 'p' AS y UNION ALL SELECT 3, 'q')
SELECT x, y FROM l LEFT JOIN r ON l.k < r.k AND r.k IN (SELECT MAX(k) FROM w) ORDER BY x
-- a | q
-- b | q
-- c | NULL

WITH w AS (SELECT 2 AS k, 'p' AS y UNION ALL SELECT 3, 'q')
SELECT x, y FROM l LEFT JOIN r ON EXISTS (SELECT 1 FROM w AS s WHERE s.k = l.k AND s.y = r.y) ORDER BY x
-- a | NULL
-- b | p
-- c | NULL

SELECT x, a.y, b.y FROM l LEFT JOIN r AS a JOIN r AS b ON a.k < b.k ON l.k = a.k ORDER BY x
-- a | NULL | NULL
-- b | p | q
-- c | NULL | NULL

# NaN joins nothing.
SELECT COUNT(*) FROM UNNEST([1, CAST('nan' AS FLOAT64)]) AS a JOIN UNNEST([1, CAST('nan' AS FLOAT64)]) AS b ON a = b
-- 1

SELECT 1 FROM l JOIN r
-- error: INNER JOIN must have an immediately following ON or USING clause

SELECT 1 FROM l, l
-- error: Duplicate table alias l in the same FROM clause

SELECT 1 FROM l JOIN r USING (x)
-- error: Column x in USING clause not found on right side of join

SELECT 1 FROM l FULL JOIN UNNEST(items) ON TRUE
-- error: Array scan is not allowed with FULL JOIN

SELECT 1 FROM l, UNNEST(k)
-- error: Values referenced in UNNEST must be arrays
