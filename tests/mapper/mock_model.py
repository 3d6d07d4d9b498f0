"""An OpenAI-style chat server on loopback, for real litellm to talk to."""

import json
from contextlib import closing, contextmanager

from tests.support.site import Reply, Site

INPUT_TOKENS, OUTPUT_TOKENS = 120, 7
SILENCE = object()


class MockModel(Site):
    """Gives `replies` in turn and repeats the last one.

    A reply is a dict (sent as JSON), a str (sent as it is), an HTTP status, SILENCE, or a function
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
        message = {"role": "assistant", "content": json.dumps(reply) if isinstance(reply, dict) else reply}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return _json({"id": "1", "created": 1, "model": "mock", "choices": [choice], "usage": usage})


def _json(body, status=200):
    return Reply(json.dumps(body), status, content_type="application/json")


@contextmanager
def configured_mock(monkeypatch):
    """A running mock, set as the model, with no pause between attempts."""
    with closing(MockModel()) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("gluecrawl.mapper.model.client.PAUSES_S", (0, 0, 0))
        yield server
