import os
import subprocess
import sys

import pytest

from gluecrawl.errors import MissingExtraError, UsageError
from gluecrawl.mapper.model.client import ModelError, Usage, ask, configured_model
from tests.mapper.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, SILENCE, configured_mock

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


def question(usage=None):
    return ask("Pick.", "Which is the price?", SCHEMA, usage or Usage())


def test_answer_comes_under_the_schema_and_tokens_add_up(model):
    model.replies = [GOOD]
    usage = Usage(1, 1)
    assert question(usage) == GOOD
    assert usage == Usage(1 + INPUT_TOKENS, 1 + OUTPUT_TOKENS)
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
    usage = Usage()
    assert question(usage) == GOOD
    assert usage.input_tokens == 2 * INPUT_TOKENS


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
    with pytest.raises(ModelError, match="Check GLUECRAWL_MODEL"):
        question()


def test_bad_timeout_is_a_usage_error(model, monkeypatch):
    monkeypatch.setenv("GLUECRAWL_MODEL_TIMEOUT", "soon")
    with pytest.raises(UsageError, match="GLUECRAWL_MODEL_TIMEOUT"):
        question()


def test_key_alone_sends_nothing(model, monkeypatch):
    monkeypatch.setenv("GLUECRAWL_MODEL", " ")
    assert configured_model() is None
    with pytest.raises(ModelError, match="No model is configured"):
        question()
    assert model.requests == []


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
from gluecrawl.mapper.model.client import Usage, ask
print("litellm" in sys.modules)
ask("Pick.", "Which?", {SCHEMA!r}, Usage())
print("FROM_ENV_FILE" in os.environ, hosts)
"""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LITELLM_") and "proxy" not in k.lower()}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout == "False\nFalse {'127.0.0.1'}\n", done.stderr
