"""An OpenAI-style chat server on loopback, for real litellm to talk to."""

import json
import re
from contextlib import closing, contextmanager
from typing import NamedTuple

from tests.support.site import Reply, Site

INPUT_TOKENS, OUTPUT_TOKENS = 120, 7
SILENCE = object()


class Ended(NamedTuple):
    content: str | None
    reason: str
    refusal: str | None = None


def limited(retry_after):
    return Reply('{"error": {"message": "slow down"}}', 429, headers={"Retry-After": retry_after})


class MockModel(Site):
    """Gives `replies` in turn and repeats the last one.

    A reply is a dict (sent as JSON), a str (sent as it is), an HTTP status, a Reply, an Ended, SILENCE, or a function
    from the prompt to one of those.
    """

    def __init__(self):
        super().__init__({"/v1/chat/completions": self._complete})
        self.replies = []
        self.requests = []
        self.environment = {
            "GLUECRAWL_MODEL": "openai/mock",
            "GLUECRAWL_API_BASE": self.url("/v1"),
            "OPENAI_API_KEY": "not-a-key",
        }

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    @property
    def schema(self):
        return self.requests[-1]["response_format"]["json_schema"]["schema"]

    def _complete(self, seen):
        self.requests.append(json.loads(seen.body))
        reply = self.replies[min(len(self.requests), len(self.replies)) - 1]
        if callable(reply):
            reply = reply(self.prompts[-1])
        if reply is SILENCE:
            self.closing.wait()
            return None
        if isinstance(reply, int):
            return _json({"error": {"message": f"status {reply}"}}, reply)
        if isinstance(reply, Reply):
            return reply
        if not isinstance(reply, Ended):
            reply = Ended(json.dumps(reply) if isinstance(reply, dict) else reply, "stop")
        message = {"role": "assistant", "content": reply.content, "refusal": reply.refusal}
        choice = {"index": 0, "message": message, "finish_reason": reply.reason}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return _json({"id": "1", "created": 1, "model": "mock", "choices": [choice], "usage": usage})


class Reading:
    """Answers as a model would that takes each column to be the line which shows the given value.

    `slips` are wrong places that it gives once, `finds` texts that it first asks for, `link` the first detail link.
    """

    def __init__(self, model, values, types=None, slips=None, finds=(), link=None, verdict="right"):
        self.model, self.values, self.link, self.verdict = model, values, link, verdict
        self.types, self.slips, self.finds = types or {}, dict(slips or {}), list(finds)

    def __call__(self, prompt):
        keys = self.model.schema["properties"]
        reply = dict.fromkeys(keys)
        if "verdict" in keys:
            return reply | {"verdict": self.verdict}
        if "rows" in keys:
            first = next(iter(self.values.values()))
            rows = re.findall(rf'^(r\d+) .*? "[^"]*{re.escape(first)}', prompt, re.M)[:1]
            find = {"find": self.finds.pop()} if self.finds else {}
            return reply | {"rows": rows, "next": "p1" if "\np1 " in prompt else None} | find
        if len(keys) == 1:
            return {"columns": list(self.values)}
        names = re.sub(r" \(.*?\)", "", re.search(r"^Columns: (.*)", prompt, re.M)[1]).split(", ")
        link = {"detail_link": f"{_line(prompt, self.link)}@href"} if self.link and "detail_link" in keys else {}
        return reply | link | {"columns": [self._column(name, prompt, bool(link)) for name in names]}

    def _column(self, name, prompt, has_details):
        value = self.values.get(name)
        at = value and (self.slips.pop(name, None) or _line(prompt, value) or ("detail" if has_details else None))
        given = {"name": name, "at": at, "example": value, "type": self.types.get(name, "text")}
        return {key: given.get(key) for key in self.model.schema["properties"]["columns"]["items"]["properties"]}


def _line(prompt, value):
    found = re.search(rf'^ *(\d+) .*"{re.escape(value)}"', prompt, re.M)
    return found and found[1]


def _json(body, status=200):
    return Reply(json.dumps(body), status, content_type="application/json")


@contextmanager
def configured_mock(monkeypatch):
    """A running mock, set as the model, with no pause between attempts."""
    with closing(MockModel()) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("gluecrawl.mapper.model.client.PAUSES_S", (0, 0))
        yield server
