"""Signing in, by the one-time link or an API key, and signing out."""

from starlette.requests import Request
from starlette.responses import Response

from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.sessions import User
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.routing import Endpoints
from gluecrawl.store import sign_ins

endpoint = Endpoints()


def cookie_name(request: Request) -> str:
    """Servers on two ports of one host share their cookies, and must not sign each other out."""
    return f"gluecrawl_{request.scope['server'][1]}"


@endpoint("GET", "/enter", public=True)
def enter(call: Call) -> Response:
    user = call.sessions.by_link(call.db, call.text("token")) or call.signed_in
    return _admit(call, user, "That link has been used, or a newer one has taken its place.")


@endpoint("POST", "/sign-in", public=True)
def sign_in(call: Call) -> Response:
    user = call.sessions.by_key(call.db, call.text("key"))
    return _admit(call, user, "That is not a key of this server. Check it, or make a new one.")


@endpoint("POST", "/sign-out")
def sign_out(call: Call) -> Response:
    sign_ins.end(call.db, call.user.token)
    response = call.go("/")
    response.delete_cookie(cookie_name(call.request))
    return response


def _admit(call: Call, user: User | None, refusal: str) -> Response:
    if user is None:
        raise RefusalError(401, "not_admitted", refusal)
    response = call.go("/")
    secure, seconds = call.request.url.scheme == "https", int(sign_ins.LIFETIME.total_seconds())
    response.set_cookie(cookie_name(call.request), user.token, seconds, secure=secure, httponly=True)
    return response
