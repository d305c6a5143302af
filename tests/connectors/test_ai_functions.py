import json

import pytest
from json_endpoint import JsonEndpoint
from server import ApiError, Server

ANSWERS = r"""
- prompt: |
    Name the agent:
    Bond
  answer: 007
- {prompt: great, answer: positive}
- {prompt: great, answer: True}
- {prompt: great, answer: 4.5}
- {prompt: great, answer: [price, speed]}
- {prompt: great, embedding: [3, 4, 12]}
- {prompt: Ada, answer: {name: Ada, age: 36, homes: [{city: London}]}}
- {matches: '^busy', error: RESOURCE_EXHAUSTED}
- {matches: '(?i)awful', answer: false}
- {matches: '', embedding: [1, 0, 0]}
"""
MODELS = """CREATE SCHEMA d;
    CREATE MODEL d.writer REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'gemini-2.5-flash');
    CREATE MODEL d.embedder REMOTE WITH CONNECTION DEFAULT OPTIONS (endpoint = 'text-embedding-005')"""


def ask(server, sql):
    return [dict(row) for row in server.client().query_and_wait(sql)]


def value(server, expression):
    return ask(server, f"SELECT {expression} AS x")[0]["x"]


@pytest.fixture(scope="module")
def canned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canned")
    (folder / "answers.yaml").write_text(ANSWERS, "utf-8-sig", newline="\r\n")
    running = Server(folder, "--ai-answers", "answers.yaml")
    running.query(MODELS)
    yield running
    assert running.stop() == 0


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with JsonEndpoint() as endpoint:
        flags = ("--ai-endpoint", endpoint.url + "/v1/", "--ai-embedding-model", "small")
        running = Server(tmp_path_factory.mktemp("served"), *flags, env={"NEARQUERY_AI_KEY": "secret"})
        running.query(MODELS)
        yield running, endpoint
        assert running.stop() == 0


def chat(content, finish="stop"):
    usage = {"prompt_tokens": 3, "completion_tokens": 2}
    return {"choices": [{"message": {"content": content}, "finish_reason": finish}], "usage": usage}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (r"AI.GENERATE(('Name the agent:', ['\n', 'Bond'])).result", "007"),
        ("JSON_VALUE(AI.GENERATE('great').full_response.candidates[0].content.parts[0].text)", "positive"),
        ("AI.GENERATE_BOOL('great').result", True),
        ("AI.GENERATE_DOUBLE('great').result", 4.5),
        (
            "AI.GENERATE_INT('busy day')",
            {"result": None, "full_response": None, "status": "RESOURCE_EXHAUSTED"},
        ),
        ("AI.IF('It is AWFUL')", False),
        ("AI.SCORE('great')", 4.5),
        ("AI.CLASSIFY('great', ['negative', 'positive'])", "positive"),
        ("AI.CLASSIFY('great', [('positive', 'happy')], output_mode => 'single')", ["positive"]),
        ("AI.CLASSIFY('great', ['price', 'size', 'speed'], output_mode => 'multi')", ["price", "speed"]),
        ("AI.EMBED('great', endpoint => 'e')", {"result": [3, 4, 12], "status": ""}),
        (
            """AI.EMBED('great', endpoint => 'e', model_params => JSON '{"outputDimensionality": 2}').result""",
            [3, 4],
        ),
        ("AI.SIMILARITY('great', 'other', endpoint => 'e')", pytest.approx(3 / 13)),
        ("AI.SIMILARITY('great', 'busy', endpoint => 'e')", None),
    ],
)
def test_the_first_canned_answer_that_fits_is_taken(canned, expression, expected):
    assert value(canned, expression) == expected


def test_an_output_schema_gives_fields(canned):
    schema = "name STRING, age INT64, homes ARRAY<STRUCT<city STRING>>, retired BOOL"
    fields = {"name": "Ada", "age": 36, "homes": [{"city": "London"}], "retired": None, "status": ""}
    assert ask(
        canned, f"SELECT AI.GENERATE('Ada', output_schema => '{schema}').* EXCEPT (full_response)"
    ) == [fields]
    table = (
        f"AI.GENERATE_TABLE(MODEL d.writer, (SELECT 'Ada' AS prompt), STRUCT('{schema}' AS output_schema))"
    )
    assert ask(canned, f"SELECT * EXCEPT (full_response, prompt) FROM {table}") == [fields]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT AI.GENERATE('new')", 'finds no answer in answers.yaml for the prompt "new"'),
        ("SELECT AI.GENERATE_INT('great')", "finds no answer of the form"),
        ("SELECT AI.CLASSIFY('great', ['other'])", "finds no answer of the form"),
        ("SELECT AI.GENERATE('Ada', output_schema => 'nick STRING')", "finds no answer of the form"),
        ("SELECT AI.IF('busy')", "AI.IF failed for 1 of 1 rows: RESOURCE_EXHAUSTED"),
        (
            "SELECT AI.IF(p, max_error_ratio => 0.4) FROM UNNEST(['busy', 'great']) AS p",
            "failed for 1 of 2 rows",
        ),
        ("FROM ML.GENERATE_TEXT(MODEL d.writer, (SELECT 'a' AS text))", "a column named prompt"),
        ("FROM ML.GENERATE_TEXT(MODEL d.embedder, (SELECT 'a' AS prompt))", "makes no text"),
        ("FROM ML.GENERATE_TEXT(MODEL d.writer, (SELECT 'a' AS prompt), STRUCT(3 AS top_p))", "from 0 to 1"),
        (
            "FROM ML.GENERATE_TEXT(MODEL d.writer, (SELECT 'a' AS prompt), STRUCT(3 AS heat))",
            "setting field heat",
        ),
        (
            "FROM ML.PREDICT(MODEL d.writer, (SELECT 1 AS x))",
            "ML.PREDICT with a remote model is not supported",
        ),
        ("CREATE MODEL d.m REMOTE WITH CONNECTION us.no OPTIONS (endpoint = 'e')", "Not found: Connection"),
        (
            "CREATE MODEL d.m REMOTE WITH CONNECTION DEFAULT OPTIONS (remote_service_type = 'X')",
            "not supported",
        ),
    ],
)
def test_what_cannot_be_answered_fails_the_query(canned, sql, message):
    with pytest.raises(ApiError, match=message):
        canned.query(sql)


def test_a_failed_row_is_null_among_others(canned):
    assert canned.rows("SELECT AI.IF(p) FROM UNNEST(['busy', 'great']) AS p") == [[None], ["true"]]


@pytest.mark.parametrize(
    ("call", "settings", "columns"),
    [
        (
            "ML.GENERATE_TEXT(MODEL d.writer",
            "",
            "ml_generate_text_result:JSON ml_generate_text_status:STRING",
        ),
        (
            "ML.GENERATE_TEXT(MODEL d.writer",
            ", STRUCT(TRUE AS flatten_json_output)",
            "ml_generate_text_llm_result:STRING ml_generate_text_rai_result:JSON ml_generate_text_status:STRING",
        ),
        (
            "AI.GENERATE_TEXT(MODEL d.writer",
            "",
            "result:STRING rai_result:JSON grounding_result:JSON statistics:JSON full_response:JSON status:STRING",
        ),
        (
            "ML.GENERATE_EMBEDDING(MODEL d.embedder",
            "",
            "ml_generate_embedding_result:FLOAT ml_generate_embedding_statistics:JSON ml_generate_embedding_status:STRING",
        ),
        (
            "ML.GENERATE_EMBEDDING(MODEL d.embedder",
            ", STRUCT(FALSE AS flatten_json_output)",
            "ml_generate_embedding_result:JSON ml_generate_embedding_status:STRING",
        ),
        ("AI.GENERATE_EMBEDDING(MODEL d.embedder", "", "embedding:FLOAT statistics:JSON status:STRING"),
    ],
)
def test_a_model_has_its_columns_with_no_rows_and_no_source(server, dataset, call, settings, columns):
    server.query(MODELS.removeprefix("CREATE SCHEMA d;").replace(" d.", " "), dataset)
    rows = "(SELECT p AS prompt, p AS content FROM UNNEST(ARRAY<STRING>[]) AS p)"
    reply = server.query(f"SELECT * FROM {call.replace(' d.', ' ')}, {rows}{settings})", dataset)
    given = " ".join(f"{field['name']}:{field['type']}" for field in reply["schema"]["fields"])
    assert (given, reply["totalRows"]) == (columns + " prompt:STRING content:STRING", "0")


def test_embeddings_are_stored_and_searched(canned):
    assert canned.rows("""
        CREATE TEMP TABLE docs AS SELECT content, embedding
        FROM AI.GENERATE_EMBEDDING(MODEL d.embedder, (FROM UNNEST(['great', 'busy', 'plain']) AS content))
        WHERE status = '';
        SELECT base.content, distance FROM VECTOR_SEARCH(
            TABLE docs, 'embedding', query_value => AI.EMBED('great', endpoint => 'e').result, top_k => 1)
    """) == [["great", "0.0"]]
    remote = canned.call("GET", "datasets/d/models/embedder")["remoteModelInfo"]
    assert remote["endpoint"] == "text-embedding-005"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prompt: a", "line 1: expected a list"),
        ("- {prompt: a, answer: b}\n- {prompt: a}", "line 2: An entry has either prompt or matches"),
        ("- {prompt: a, reply: b}", "line 1: The key reply is not"),
        ("- {prompt: a, answer: }", "line 1: The answer has no value"),
        ("- {matches: '(', answer: b}", "line 1: The regular expression is not valid"),
        ("- {prompt: a, embedding: [1, x]}", "line 1: An embedding has finite numbers"),
    ],
)
def test_a_bad_file_of_answers_names_its_line(run, tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    done = run("query", "--ai-answers", "a.yaml", "SELECT 1")
    assert done.returncode != 0
    assert f"a.yaml: {message}" in done.stderr


def test_a_json_file_of_answers_outranks_a_server_in_the_variables(run, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"prompt": "a", "answer": "canned\\😀"}]))
    server = {
        "NEARQUERY_AI_ENDPOINT": "http://ai.invalid",
        "NEARQUERY_AI_MODEL": "m",
        "NEARQUERY_AI_KEY": "k",
    }
    done = run("query", "--ai-answers=a.json", "--format=csv", "SELECT AI.GENERATE('a').result", env=server)
    assert done.stdout.split() == ["result", "canned\\😀"], done.stderr


def test_a_server_gets_the_prompt_and_the_settings_once_a_row(served):
    server, endpoint = served
    endpoint.requests.clear()
    endpoint.answer = lambda body: chat(body["messages"][0]["content"].upper(), "length")
    [row] = ask(
        server,
        """FROM AI.GENERATE_TEXT(MODEL d.writer, (SELECT 'a "b"' AS prompt),
               STRUCT(0.5 AS temperature, 9 AS max_output_tokens, ['.'] AS stop_sequences)) |> WHERE status = ''""",
    )
    assert (row["result"], row["statistics"]["total_token_count"]) == ('A "B"', 5)
    assert row["full_response"]["candidates"][0]["finish_reason"] == "MAX_TOKENS"
    [request] = endpoint.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer secret")
    assert request.body == {
        "model": "gemini-2.5-flash",
        "messages": [{"role": "user", "content": 'a "b"'}],
        "temperature": 0.5,
        "max_tokens": 9,
        "stop": ["."],
    }
    ask(server, """SELECT AI.GENERATE('a', model_params => JSON '{"generationConfig": {"topP": 0.1}}').*""")
    assert [later.body for later in endpoint.requests[1:]] == [
        {"messages": [{"role": "user", "content": "a"}], "top_p": 0.1}
    ]


def test_a_server_is_held_to_a_schema(served):
    server, endpoint = served
    endpoint.answer = lambda _: chat(json.dumps({"result": "b"}))
    assert value(server, "AI.CLASSIFY('x', ['a', 'b'])") == "b"
    schema = endpoint.requests[-1].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"result": {"type": "string", "enum": ["a", "b"]}}
    answer = value(server, """AI.GENERATE('x', output_schema => 'n INT64 OPTIONS (description = "Years")')""")
    assert (answer["n"], answer["status"][:43]) == (None, "The model's answer does not have the form t")
    schema = endpoint.requests[-1].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"n": {"type": "integer", "description": "Years"}}


def test_a_server_embeds(served):
    server, endpoint = served
    endpoint.answer = lambda _: {"data": [{"embedding": [0.1, 1e-300]}], "usage": {"prompt_tokens": 4}}
    [row] = ask(server, "FROM AI.GENERATE_EMBEDDING(MODEL d.embedder, (SELECT 'a' AS content))")
    assert (row["embedding"], row["statistics"]) == ([0.1, 1e-300], {"token_count": 4, "truncated": False})
    assert (endpoint.requests[-1].path, endpoint.requests[-1].body) == (
        "/v1/embeddings",
        {"input": "a", "model": "small"},
    )


def test_a_fault_of_a_row_is_its_status_and_one_of_the_server_fails_the_query(served):
    server, endpoint = served
    endpoint.answer = lambda _: (400, {"error": "too long"})
    assert "too long" in value(server, "AI.GENERATE('a').status")
    for answer, message in [
        ((401, {}), "response code 401"),
        ({"choices": []}, "not in the form of OpenAI's API"),
    ]:
        endpoint.answer = lambda _, answer=answer: answer
        with pytest.raises(ApiError, match=message):
            server.query("SELECT AI.GENERATE('a')")
    with pytest.raises(ApiError, match="parameter tools is not supported"):
        server.query("""SELECT AI.GENERATE('a', model_params => JSON '{"tools": []}')""")
