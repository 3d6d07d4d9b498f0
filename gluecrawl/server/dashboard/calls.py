"""One request as a page's handler sees it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from gluecrawl.jobs.job import Job
from gluecrawl.server import rights
from gluecrawl.server.dashboard.sessions import Sessions, User
from gluecrawl.server.dashboard.templating import templates
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.service import Service
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run


class TablePage(NamedTuple):
    number: int
    size: int
    total: int

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def stop(self) -> int:
        return min(self.start + self.size, self.total)


@dataclass
class Call:
    service: Service
    sessions: Sessions
    request: Request
    signed_in: User | None = None
    form: QueryParams = field(default_factory=QueryParams)

    @property
    def db(self) -> Database:
        return self.service.db

    @property
    def user(self) -> User:
        if self.signed_in is None:
            raise RefusalError(401, "signed_out", "You are signed out. Reload the page to sign in.")
        return self.signed_in

    @property
    def scripted(self) -> bool:
        """Our script made the request, and shows the answer within the page that is open."""
        return "x-scripted" in self.request.headers

    @cached_property
    def run(self) -> Run:
        return rights.find_run(self.db, self.request.path_params["run"])

    @cached_property
    def job(self) -> Job:
        return rights.find_job(self.db, self.request.path_params.get("job") or self.run.job_id)

    def text(self, name: str) -> str:
        """A field of the form, or else of the query."""
        return (self.form if self.request.method == "POST" else self.request.query_params).get(name, "").strip()

    def texts(self, name: str) -> list[str]:
        return (self.form if self.request.method == "POST" else self.request.query_params).getlist(name)

    def number(self, name: str, default: int) -> int:
        text = self.text(name)
        return int(text) if text.isdecimal() and len(text) < 10 else default

    def paging(self, total: int, size: int) -> TablePage:
        return TablePage(max(min(self.number("page", 1), TablePage(1, size, total).last), 1), size, total)

    def here(self, **changes: object) -> str:
        """This page's address with another query. An empty value is left out."""
        query = {
            name: value for name, value in {**self.request.query_params, **changes}.items() if value not in (None, "")
        }
        return f"?{urlencode(query)}"

    def page(self, template: str, status: int = 200, **context: Any) -> Response:
        user, notes, secret = self.signed_in, [], None
        if user and not self.scripted and status == 200 and template != "copying":  # which is gone in a moment
            (notes, secret), (user.notes, user.secret) = (user.notes, user.secret), ([], None)
        shared = {"user": user, "notes": notes, "secret": secret, "here": self.here, "path": self.request.url.path}
        return HTMLResponse(templates.get_template(f"{template}.html").render(shared | context), status)

    def go(self, path: str, *notes: str) -> Response:
        if self.signed_in:
            self.signed_in.notes += notes
        return Response(status_code=204, headers={"Location": path}) if self.scripted else RedirectResponse(path, 303)
