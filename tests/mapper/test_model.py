import os
import subprocess
import sys
import time
from email.utils import formatdate

import pytest

from gluecrawl.errors import MissingExtraError, UsageError
from gluecrawl.mapper.model.client import ModelError, named_model
from tests.mapper.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, SILENCE, Ended, configured_mock, limited

SCHEMA = {
    "type": "object",
    "properties": {"price": {"enum": ["f1", "f2"]}},
    "required": ["price"],
    "additionalProperties": False,
}
GOOD = {"price": "f2"}


@pytest.fixture
def model(monkeypatch):
    with configured_mock(monkeypatch) as server:
        yield server


def question(asked=None):
    return (asked or named_model()).ask("Pick.", "Which is the price?", SCHEMA)


def test_answer_comes_under_the_schema_and_tokens_add_up(model):
    model.replies = [GOOD]
    asked = named_model()
    assert question(asked) == question(asked) == GOOD
    assert (asked.input_tokens, asked.output_tokens) == (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS)
    assert model.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA


def test_local_server_needs_no_key(model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    model.replies = [GOOD]
    assert question() == GOOD


def test_fenced_json_is_read(model):
    model.replies = ['```json\n{"price": "f2"}\n```']
    assert question() == GOOD


@pytest.mark.parametrize("bad", ["Sure!", '{"price": ', "", None, "[]", {"price": "f9"}, {}], ids=repr)
def test_bad_answer_is_asked_again_and_still_paid_for(model, bad):
    model.replies = [bad, GOOD]
    asked = named_model()
    assert question(asked) == GOOD
    assert asked.input_tokens == 2 * INPUT_TOKENS


@pytest.mark.parametrize("status", [429, 500, 503])
def test_passing_fault_is_retried(model, status):
    model.replies = [status, status, GOOD]
    assert question() == GOOD


@pytest.mark.parametrize(
    ("reply", "attempts", "cause"),
    [(429, 3, "RateLimit"), ("Sure!", 3, "JSON"), (401, 1, "Authentication"), (404, 1, "NotFound")],
)
def test_retries_are_bounded_and_the_cause_is_named(model, capsys, reply, attempts, cause):
    model.replies = [reply]
    with pytest.raises(ModelError, match=f"openai/mock.*{cause}"):
        question()
    assert len(model.requests) == attempts
    assert capsys.readouterr().out == ""


def test_silent_model_times_out(model, monkeypatch):
    monkeypatch.setenv("GLUECRAWL_MODEL_TIMEOUT", "1")
    model.replies = [SILENCE]
    with pytest.raises(ModelError, match="within 1 s"):
        question()
    assert len(model.requests) == 1


def test_server_that_is_down_is_reported(monkeypatch):
    with configured_mock(monkeypatch):
        pass
    with pytest.raises(ModelError, match="GLUECRAWL_API_BASE"):
        question()


def test_unknown_provider_is_reported(model, monkeypatch):
    monkeypatch.setenv("GLUECRAWL_MODEL", "no-such-provider/model")
    with pytest.raises(ModelError, match="Check the model's name"):
        question()


def test_bad_timeout_is_a_usage_error(model, monkeypatch):
    monkeypatch.setenv("GLUECRAWL_MODEL_TIMEOUT", "soon")
    with pytest.raises(UsageError, match="GLUECRAWL_MODEL_TIMEOUT"):
        question()


def test_key_alone_sends_nothing(model, monkeypatch):
    monkeypatch.setenv("GLUECRAWL_MODEL", " ")
    assert named_model() is None
    assert named_model("openai/other").name == "openai/other"


@pytest.mark.parametrize("after", ["7", "7.0", "date"])
def test_retry_after_is_honoured(model, monkeypatch, after):
    pauses = []
    monkeypatch.setattr("gluecrawl.mapper.model.client.sleep", pauses.append)
    model.replies = [lambda _: limited(formatdate(time.time() + 7.9, usegmt=True) if after == "date" else after), GOOD]
    assert question() == GOOD
    assert pauses == [pytest.approx(7, abs=4)]


def test_a_long_retry_after_is_said_and_not_sat_through(model):
    model.replies = [limited("3600")]
    with pytest.raises(ModelError, match="rate-limited for another 3,600 s"):
        question()


def test_a_reply_that_is_cut_off_gets_more_room_once(model):
    model.replies = [Ended('{"pri', "length")]
    with pytest.raises(ModelError, match="cut off at 16,000 tokens"):
        question()
    assert [request["max_tokens"] for request in model.requests] == [4000, 16_000]


@pytest.mark.parametrize("reply", [Ended(None, "content_filter"), Ended(None, "stop", refusal="I cannot help.")])
def test_a_refusal_is_not_asked_again(model, reply):
    model.replies = [reply]
    with pytest.raises(ModelError, match="refused"):
        question()
    assert len(model.requests) == 1


@pytest.mark.parametrize(("name", "temperature"), [("gpt-4o-mini", 0), ("o3", None), ("next-years-model", None)])
def test_only_a_model_known_not_to_reason_gets_a_temperature(model, name, temperature):
    model.replies = [GOOD]
    question(named_model(f"openai/{name}"))
    assert model.requests[0].get("temperature") == temperature


def test_missing_extra_says_how_to_install_it(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "litellm", None)
    with pytest.raises(MissingExtraError, match=r"pip install.*\[llm\]"):
        question()


def test_litellm_loads_late_reads_no_env_file_and_looks_up_no_other_host(model, tmp_path):
    model.replies = [GOOD]
    (tmp_path / ".env").write_text("FROM_ENV_FILE=1\n")
    script = f"""
import os, sys
hosts = set()
def loopback_only(event, arguments):
    if event == "socket.getaddrinfo":
        hosts.add(arguments[0])
        if arguments[0] != "127.0.0.1":
            raise OSError("refused")
sys.addaudithook(loopback_only)
from gluecrawl.mapper.model.client import named_model
print("litellm" in sys.modules)
named_model().ask("Pick.", "Which?", {SCHEMA!r})
print("FROM_ENV_FILE" in os.environ, hosts)
"""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LITELLM_") and "proxy" not in k.lower()}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout == "False\nFalse {'127.0.0.1'}\n", done.stderr
