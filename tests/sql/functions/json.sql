# On a STRING the text keeps its order and spelling, and a JSON null is NULL.
SELECT JSON_QUERY(s, '$.o'), JSON_QUERY(PARSE_JSON(s), '$.o'), JSON_QUERY(s, '$.n') IS NULL, JSON_QUERY(PARSE_JSON(s), '$.n') IS NULL
FROM UNNEST(['{"o": {"b": "x y", "a": [ ]}, "n": null}']) AS s
-- {"b":"x y","a":[]} | {"a":[],"b":"x y"} | true | false

SELECT JSON_VALUE(r'{"a.b": ["\ud83d\ude00\t"]}', '$."a.b"[0]') = '😀\t', JSON_EXTRACT_SCALAR('{"a.b": 1}', "$['a.b']"),
  JSON_VALUE('{"a": [1]}', '$.a'), JSON_VALUE('not json'), JSON_VALUE('12abc'), JSON_VALUE('[1]', '$[1]'), JSON_VALUE('', '$.a')
-- true | 1 | NULL | NULL | NULL | NULL | NULL

SELECT JSON_VALUE('{}', '$.*')
-- error: Unsupported operator in JSONPath: *

SELECT JSON_VALUE('{}', "$['a']")
-- error: Invalid token in JSONPath

SELECT JSON_QUERY(REPEAT('[', 100000), '$')
-- error: nested more than 500 levels

SELECT JSON_QUERY_ARRAY('[1, "a", {"k" : null}]'), JSON_VALUE_ARRAY('[1, "a", true]'), JSON_VALUE_ARRAY('[[1]]') IS NULL,
  JSON_VALUE_ARRAY('[null]')[0] IS NULL
-- [1, "a", {"k":null}] | [1, a, true] | true | true

SELECT j.a[1].b, j['a'][0], j.a[-1], j.missing.deeper, JSON_TYPE(j.a), JSON_QUERY(j, 'lax $.a.b'), JSON_KEYS(j), JSON_KEYS(j, mode => 'lax')
FROM UNNEST([JSON '{"a": [7, {"b": "x"}]}']) AS j
-- "x" | 7 | NULL | NULL | array | ["x"] | [a] | [a, a.b]

SELECT INT64(JSON '3.0'), FLOAT64(JSON '3'), STRING(JSON '"s"'), BOOL(JSON 'false'), SAFE.INT64(JSON '3.5'), SAFE.STRING(JSON 'null'),
  SAFE.FLOAT64(JSON '9007199254740993', wide_number_mode => 'exact')
-- 3 | 3 | s | false | NULL | NULL | NULL

SELECT LAX_INT64(JSON '"-2.5"'), LAX_INT64(JSON '1e30'), LAX_BOOL(JSON '"TRUE"'), LAX_BOOL(JSON '2'), LAX_FLOAT64(JSON '"1.5"'), LAX_STRING(JSON '[]')
-- -3 | NULL | true | true | 1.5 | NULL

SELECT SAFE.PARSE_JSON('{'), SAFE.PARSE_JSON('123456789012345678901'), JSON_TYPE(PARSE_JSON('123456789012345678901', wide_number_mode => 'round'))
-- NULL | NULL | number

SELECT TO_JSON_STRING(STRUCT(9007199254740993 AS z, NUMERIC '1.5' AS n, 2.0 AS f, CAST('-inf' AS FLOAT64) AS i, b'hi' AS b,
  TIMESTAMP '2024-01-02 03:04:05+00' AS t, [INTERVAL 1 DAY] AS a, NULL AS x))
-- {"z":"9007199254740993","n":"1.5","f":2,"i":"-Infinity","b":"aGk=","t":"2024-01-02T03:04:05Z","a":["P1D"],"x":null}

SELECT TO_JSON_STRING(STRUCT([1] AS a, ARRAY<INT64>[] AS b), TRUE) = '{\n  "a": [\n    1\n  ],\n  "b": []\n}', TO_JSON(NULL),
  TO_JSON(STRUCT(9007199254740993 AS z, NUMERIC '1.5' AS n))
-- true | null | {"n":1.5,"z":9007199254740993}

SELECT JSON_OBJECT('b', 1, 'a', [NULL], 'b', 2), JSON_OBJECT(['k'], ['v']), JSON_OBJECT(), JSON_ARRAY(1, 'a', NULL)
-- {"a":[null],"b":1} | {"k":"v"} | {} | [1,"a",null]

SELECT JSON_OBJECT(CAST(NULL AS STRING), 1)
-- error: A key cannot be NULL

SELECT JSON_SET(j, '$.a[1].c', 2), JSON_SET(j, '$.z.c', 2), JSON_SET(j, '$.a', 2, create_if_missing => FALSE), JSON_REMOVE(j, '$.y[0]', '$.z')
FROM UNNEST([JSON '{"y": [0, 1], "z": 1}']) AS j
-- {"a":[null,{"c":2}],"y":[0,1],"z":1} | {"y":[0,1],"z":1} | {"y":[0,1],"z":1} | {"y":[1]}

SELECT JSON_ARRAY_INSERT(JSON '[0]', '$[2]', [1, 2]), JSON_ARRAY_APPEND(JSON '[0]', '$', [1], append_each_element => FALSE),
  JSON_STRIP_NULLS(JSON '{"a": [null], "b": null, "c": {"d": null}}'),
  JSON_STRIP_NULLS(JSON '{"a": [null], "c": {"d": null}}', include_arrays => FALSE, remove_empty => TRUE)
-- [0,null,1,2] | [0,[1]] | {"a":[],"c":{}} | {"a":[null]}

SELECT JSON_SET(JSON '[]', '$[99999999999]', 1)
-- error: Exceeded maximum array size

SELECT LAX_INT64(JSON '0.4999999999'), PARSE_JSON('[1e14, 1.5e15]')
-- 0 | [100000000000000.0,1.5e+15]

# In a STRING, a comma may follow the last member.
SELECT JSON_VALUE(s, '$.b'), JSON_QUERY(s, '$.a'), JSON_VALUE_ARRAY(s, '$.a.c') FROM (SELECT '{"a": {"c": [1, 2, ], }, "b": "x"}' AS s)
-- x | {"c":[1,2]} | [1, 2]
