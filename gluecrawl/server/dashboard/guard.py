"""What keeps other sites out of the dashboard, and the dashboard from reaching other sites."""

from ipaddress import ip_address

from starlette.requests import Request

from gluecrawl.environment import setting
from gluecrawl.pages.urls import hostname_of
from gluecrawl.server.dashboard.sessions import User, same_token
from gluecrawl.server.errors import RefusalError

PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# The same origin lets the picker's script look into the frame. Nothing in the frame can run.
COPY_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
HEADERS = {
    "Content-Security-Policy": PAGE_POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def check_host(request: Request) -> None:
    """Another site can point its own name at this machine. It cannot do that with an IP address."""
    named = setting("GLUECRAWL_DASHBOARD_HOSTS").lower().replace(",", " ").split()
    try:
        host = hostname_of(f"http://{request.headers.get('host', '')}")
        if host not in ("localhost", *named):
            ip_address(host)
    except ValueError:
        advice = "Use the address that `gluecrawl serve` printed, or add the name to GLUECRAWL_DASHBOARD_HOSTS."
        raise RefusalError(421, "foreign_host", f"The dashboard does not answer to this host name. {advice}") from None


def check_not_embedded(request: Request) -> None:
    """A saved page's styles could name any of our addresses as an image, and so set off costly work."""
    if request.headers.get("sec-fetch-dest") in ("image", "style", "font", "script"):
        raise RefusalError(403, "embedded", "This address is a page. Open it in a tab of its own.")


def check_form(request: Request, user: User | None, token: str) -> None:
    """Cookies know no ports, so a site on another port of this machine is held off here too."""
    origin = request.headers.get("origin")
    foreign = origin is not None and origin.partition("://")[2] != request.headers.get("host")
    if foreign or (user and not same_token(token, user.csrf)):
        raise RefusalError(403, "forged", "This form is out of date, or came from another site. Reload the page.")
