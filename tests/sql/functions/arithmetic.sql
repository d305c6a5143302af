# The result is of the wider type, and a literal bends to a column.
SELECT 1 + 2, 7 / 2, 1 + 0.5, n + 0.1, n * 2, n + BIGNUMERIC '1', n + f FROM (SELECT NUMERIC '1.5' AS n, 0.25 AS f)
-- types: INT64, FLOAT64, FLOAT64, NUMERIC, NUMERIC, BIGNUMERIC, FLOAT64
-- 3 | 3.5 | 1.5 | 1.6 | 3 | 2.5 | 1.75

SELECT x + 1 FROM UNNEST([9223372036854775807]) AS x
-- error: Integer Overflow

SELECT -x FROM UNNEST([-9223372036854775808]) AS x
-- error: int64 overflow

SELECT x * 10 FROM UNNEST([1e308]) AS x
-- error: double overflow: 1e+308 * 10

SELECT 3 / x FROM UNNEST([0]) AS x
-- error: division by zero: 3 / 0

SELECT NUMERIC '99999999999999999999999999999' + 1
-- error: numeric overflow

SELECT SAFE_ADD(9223372036854775807, 1), SAFE_SUBTRACT(-9223372036854775808, 1), SAFE_MULTIPLY(1e200, 1e200),
  SAFE_DIVIDE(NUMERIC '1', 0), SAFE_NEGATE(-9223372036854775808), IEEE_DIVIDE(-1, 0), SAFE_ADD(1, 2)
-- NULL | NULL | NULL | NULL | NULL | -Infinity | 3

# Products and quotients round half away from zero, on the short path and the long.
SELECT NUMERIC '0.000000001' * 0.5, NUMERIC '-0.000000003' * 0.5, NUMERIC '2' / 3, NUMERIC '-2' / 3,
  NUMERIC '12345678901234.5' * NUMERIC '100000000000000.000000001', NUMERIC '90000000000000000000000000000' / 7
-- 0.000000001 | -0.000000002 | 0.666666667 | -0.666666667 | 1234567890123450000000012345.678901235 | 12857142857142857142857142857.142857143

SELECT BIGNUMERIC '1' / 3, BIGNUMERIC '1e-38' * BIGNUMERIC '0.5', -BIGNUMERIC '5e38'
-- 0.33333333333333333333333333333333333333 | 0.00000000000000000000000000000000000001 | -500000000000000000000000000000000000000

SELECT DIV(-7, 2), MOD(-7, 2), DIV(7, -2), MOD(7, -2), MOD(-9223372036854775808, -1), DIV(NUMERIC '7.5', 2), MOD(NUMERIC '-7.5', 2)
-- -3 | -1 | -3 | 1 | 0 | 3 | -1.5

SELECT MOD(1, 0)
-- error: division by zero

SELECT MOD(1.5, 2)
-- error: No matching signature for function MOD

SELECT 6 & 3, 6 | 3, 6 ^ 3, ~5, 1 << 63, -1 >> 60, 1 << 64, BIT_COUNT(-1), BIT_COUNT(b'\x0f\x01')
-- 2 | 7 | 5 | -6 | -9223372036854775808 | 15 | 0 | 64 | 5

SELECT TO_HEX(b'\x01\x80' << 1), TO_HEX(b'\x01\x80' >> 4), TO_HEX(b'\x01\x80' >> 9), TO_HEX(~b'\x0f'), TO_HEX(b'\x0f' ^ b'\xff')
-- 0300 | 0018 | 0000 | f0 | f0

SELECT b'ab' & b'a'
-- error: requires equal length

SELECT 1 << -1
-- error: negative offset

SELECT TRUE + 1
-- error: No matching signature for operator + for argument types: BOOL, INT64

SELECT SAFE_NEGATE(CAST(NULL AS NUMERIC))
-- types: NUMERIC
-- NULL

# A comparison does not hide an overflow.
SELECT n + 9223372036854775807 > 0 FROM UNNEST([1, 0]) n
-- error: Overflow

SELECT IS_INF(7e400), AVG(x) FROM UNNEST([1, 1.5, 5 / 3]) x
-- true | 1.3888888888888888
