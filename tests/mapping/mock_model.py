"""An OpenAI-style chat server on loopback, for real litellm to talk to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 120, 7
SILENCE = object()


class MockModel(ThreadingHTTPServer):
    """Gives `replies` in turn and repeats the last one.

    A reply is a dict (sent as JSON), a str (sent as it is), an HTTP status, SILENCE, or a function
    from the prompt to one of those.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = []
        self.requests = []
        self.closing = threading.Event()

    @property
    def environment(self):
        return {
            "GLUECRAWL_MODEL": "openai/mock",
            "GLUECRAWL_API_BASE": f"http://127.0.0.1:{self.server_port}/v1",
            "OPENAI_API_KEY": "not-a-key",
        }

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if callable(reply):
            reply = reply(server.prompts[-1])
        if reply is SILENCE:
            server.closing.wait()
        elif isinstance(reply, int):
            self.answer(reply, {"error": {"message": f"status {reply}"}})
        else:
            message = {"role": "assistant", "content": json.dumps(reply) if isinstance(reply, dict) else reply}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
            self.answer(200, {"id": "1", "created": 1, "model": "mock", "choices": [choice], "usage": usage})

    def answer(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def configured_mock(monkeypatch):
    """A running mock, set as the model, with no pause between attempts."""
    with MockModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("gluecrawl.mapping.model.PAUSES_S", (0, 0, 0))
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
