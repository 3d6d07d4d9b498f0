"""The form for a new job."""

from starlette.responses import Response

from gluecrawl.jobs.options import Kind, declared
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.limits import NEW_JOBS
from gluecrawl.server.routing import Endpoints

endpoint = Endpoints()
# The options that the form offers, and their labels. Their help, types and checks are the declared ones.
LABELS = {
    "max_pages": "Page limit",
    "max_depth": "Link depth",
    "include": "Only paths that match",
    "exclude": "Never paths that match",
    "mode": "Browser",
    "date_order": "Date order",
    "content": "Content",
    "delay": "Delay in seconds",
    "cookie": "Cookie",
    "header": "Header",
    "main_only": "Main content only",
    "sitemap": "Use the sitemap",
    "subdomains": "Follow subdomains",
    "allow_empty": "Allow an empty list",
}


def _kind(call: Call) -> Kind:
    return "crawl" if call.text("kind") == "crawl" else "scrape"


@endpoint("GET", "/new")
def form(call: Call) -> Response:
    kind = _kind(call)
    offered = [(label, declared()[name]) for name, label in LABELS.items() if declared()[name].applies_to(kind)]
    return call.page("new_job", kind=kind, offered=offered)


@endpoint("POST", "/new", limit=NEW_JOBS)
def create(call: Call) -> Response:
    values = {name: text for name in (*LABELS, "instructions") if (text := call.text(name))}
    _, run = call.service.create_job(
        _kind(call),
        filter(None, [call.text("url")]),
        call.text("goal"),
        call.text("columns"),
        values,
        call.text("name") or None,
        call.user.origin,
    )
    return call.go(f"/runs/{run.id}")
