# An item that repeats a key of GROUP BY is grouped, whatever the function's body.
CREATE TEMP FUNCTION initial(s STRING) RETURNS STRING LANGUAGE js AS 'return s[0]';
CREATE TEMP FUNCTION letters(s STRING) AS ((SELECT COUNT(DISTINCT c) FROM UNNEST(SPLIT(s, '')) c));
CREATE TEMP FUNCTION same(s STRING) AS (s);
SELECT UPPER(initial(b)), letters(b || 'x') + 1, same(b), COUNT(*) FROM UNNEST(['tern', 'tern']) b
GROUP BY initial(b), letters(b || 'x'), b
-- T | 6 | tern | 2

CREATE TEMP FUNCTION letters(s STRING) AS ((SELECT COUNT(DISTINCT c) FROM UNNEST(SPLIT(s, '')) c));
SELECT letters(b || 'x') FROM UNNEST(['tern', 'teal']) b GROUP BY letters(b || 'x')
-- 5

CREATE TEMP FUNCTION letters(s STRING) AS ((SELECT COUNT(DISTINCT c) FROM UNNEST(SPLIT(s, '')) c));
SELECT letters(b || 'x') FROM UNNEST(['tern']) b GROUP BY letters(b || 'y')
-- error: neither grouped nor aggregated

# An argument's fields take the declared names, by their places.
CREATE PROCEDURE span(leg STRUCT<low INT64, high INT64>) BEGIN SELECT leg.high - leg.low; END;
CALL span(STRUCT(2 AS high, 9 AS low))
-- 7

CREATE TEMP FUNCTION part() RETURNS STRUCT<item JSON, depth FLOAT64> LANGUAGE js AS '''
  const up = (k) => k ? 1 + up(k - 1) : 0;
  console.log('unseen');
  return {item: null, depth: up(5000)}''';
SELECT part().item IS NULL, part().depth
-- true | 5000
