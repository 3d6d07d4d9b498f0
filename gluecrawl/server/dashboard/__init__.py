"""The web pages at /."""

from starlette.types import ASGIApp

from gluecrawl.server.service import Service


def create_dashboard(service: Service, address: str, rate_factor: float = 1) -> tuple[ASGIApp, str]:
    """The pages for a server at `address`, and the link that signs in once."""
    from gluecrawl.server.dashboard.app import Dashboard

    dashboard = Dashboard(service, address, rate_factor)
    return dashboard.router, dashboard.link
