"""The web pages at /."""

from starlette.routing import Router
from starlette.types import ASGIApp

from gluecrawl.server.service import Service


def create_dashboard(service: Service, address: str) -> tuple[ASGIApp, str]:
    """The pages for a server at `address`, and the link that signs in once."""
    return Router(), address
