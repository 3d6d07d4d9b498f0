"""A web site on loopback whose pages a test sets and changes."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


@dataclass
class Seen:
    method: str
    target: str
    headers: object
    body: bytes
    time: float
    handler: BaseHTTPRequestHandler


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


def html(body, title="Page"):
    return f'<!doctype html><html lang="en"><head><title>{title}</title></head><body>{body}</body></html>'


def links(*targets, text="A page with some links."):
    return html(f"<p>{text}</p>" + "".join(f'<a href="{target}">{target}</a> ' for target in targets))


class Site(ThreadingHTTPServer):
    """`pages` maps a path with its query to HTML, a Reply, or a function of the Seen request that gives either.

    A function that gives None has answered by itself, and the connection is closed. "*" stands for any other path.
    """

    request_queue_size = 128

    def __init__(self, pages=None, host="127.0.0.1", tls=None):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = pages or {}
        self.seen = []
        self.closing = threading.Event()  # what a page that never answers waits for
        self.home = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return self.home + path

    @property
    def requested(self):
        return [seen.target for seen in self.seen if seen.target != "/robots.txt"]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.socket.close()

    def handle_error(self, request, client_address):
        pass


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(self.command, self.path, self.headers, body, time.time(), self)
        self.server.seen.append(seen)
        fallback = None if self.path == "/robots.txt" else self.server.pages.get("*")
        reply = self.server.pages.get(self.path, fallback or Reply("Not found", 404))
        reply = reply(seen) if callable(reply) else reply
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": reply.content_type,
            "Content-Length": len(content),
            **reply.headers,
        }.items():
            if value is not None:
                self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_PUT = do_GET

    def log_message(self, *args):
        pass
