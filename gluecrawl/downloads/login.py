"""Logging in through a site's form before the first request, and again when the session lapses."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from gluecrawl.crawling.answers import outcome_of
from gluecrawl.crawling.fetcher import Fetcher
from gluecrawl.crawling.request import JobContext, Outcome, Request, Send
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.downloads.http import header_texts
from gluecrawl.downloads.login_page import (
    LOG_OUT,
    LoginPage,
    field_names,
    is_same_page,
    offers_login,
    offers_logout,
    unfilled,
)
from gluecrawl.environment import reveal
from gluecrawl.errors import LoginError
from gluecrawl.jobs.url_list import clean_url
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.urls import host_of, split
from gluecrawl.pages.walls import LOGIN_WALL, is_login_address

MOST_STEPS = 3  # a form may ask for the name first, and for the password on the next page
MOST_IN_VAIN = 2  # logins after which the page stayed shut: then it is the account that may not see it
MOST_FOR_A_PAGE = 3
BY_HAND = "Log in by hand with `gluecrawl login`, and pass its file with --login."

Download = Callable[[Request], Awaitable[Response]]
# Fills the page's form in a browser. It gives the request with which the page then leaves, or else what it shows.
FillIn = Callable[[LoginPage, dict[str, str]], Awaitable[Fetch | LoginPage]]


class FormLogin:
    def __init__(self, context: JobContext, download: Download, fill_in: FillIn) -> None:
        options = context.options
        self.url = clean_url(options.login_url or "")
        pairs = (field.partition("=") for field in options.login_field)
        self._fields = {name.strip(): reveal(value, context.origin) for name, _, value in pairs}
        self._options, self._trusted = options, context.origin == "local"
        self._hosts = {host_of(url).removeprefix("www.") for url in (self.url, *context.homes)}
        self._download, self._fill_in = download, fill_in
        self._turn = asyncio.Lock()
        self._failure: LoginError | None = None
        self._logins = self._in_vain = 0
        self._served: set[int] = set()  # the logins under which a page was read
        self._watches_links = True
        self._got_cookie = False  # in answer to the form
        self._for_strangers: set[str] = set()

    async def send(self, request: Request, send: Send) -> Outcome:
        if not request.start and self._is_ours(request.url) and _logs_out(request.url):
            return Outcome(request.url, skipped="a link that logs out")
        await self._renew(0)
        if request.url.endswith("/robots.txt") or not self._is_ours(request.url) or self._is_login_page(request.url):
            return await send(request)
        for again in range(MOST_FOR_A_PAGE + 1):
            async with self._turn:  # nothing is sent during a login, since its answer could set another session
                login = self._logins
            outcome = await send(request)
            is_shut, is_for_strangers = self._is_shut(request, outcome), request.url in self._for_strangers
            self._for_strangers.discard(request.url)
            if not (is_shut or is_for_strangers):
                self._served |= {login} if outcome.reading else set()
                return outcome
            if (again and not (is_shut and login in self._served)) or again == MOST_FOR_A_PAGE:
                break
            if self._in_vain >= MOST_IN_VAIN and is_shut:
                return outcome
            await self._renew(login)
        if not is_shut:  # this site shows its link to everyone
            self._watches_links = False
        elif request.start and not self._served:
            raise LoginError(
                f"The login at {self.url} went through, but {request.url} still asks for one. "
                "Check the --login-field values, and that this account may see the page."
            )
        else:
            self._in_vain += 1
        return outcome

    def look_at(self, url: str, response: Response) -> None:
        """Some sites answer a lapsed session with no refusal, but with the fewer rows that a stranger may see."""
        if self._watches_links:
            page = LoginPage(response)
            has_form = "password" in page.text and not offers_logout(page.text) and page.asks_for(self._fields)
            if has_form or offers_login(page.text, url, self.url):
                self._for_strangers.add(url)

    def _is_login_page(self, url: str) -> bool:
        return is_login_address(url) and is_same_page(url, self.url)

    def _is_ours(self, url: str) -> bool:
        return host_of(url).removeprefix("www.") in self._hosts

    def _is_shut(self, request: Request, outcome: Outcome) -> bool:
        if location := outcome.location:
            is_login = is_login_address(location.partition("?")[0]) and not is_login_address(request.url)
            return is_login or is_same_page(location, self.url)
        return outcome.status in (401, 403, 419, 440) or outcome.cause == LOGIN_WALL

    async def _renew(self, lapsed: int) -> None:
        """Requests that met the same lapse share one login. A refused one is never repeated: accounts get locked."""
        async with self._turn:
            if self._failure is None and self._logins == lapsed:
                try:
                    await self._log_in()
                    self._logins += 1
                except (LoginError, DownloadFailure) as error:
                    again = "The session lapsed, and Gluecrawl cannot log in again" if lapsed else "Cannot log in"
                    self._failure = LoginError(f"{again} at {self.url}: {str(error).rstrip('.')}.")
            if self._failure:
                raise self._failure

    async def _log_in(self) -> None:
        page = await self._login_page()
        self._fields = page.named(self._fields)
        form = page.form_for(self._fields)
        if form is None and self._logins and offers_logout(page.text):
            return None  # the session had not lapsed
        may_render = self._options.mode != "http" and page.has_scripts
        if form is not None and not page.needs_scripts(form) and not (may_render and self._options.mode == "browser"):
            landed = await self._post_forms(page)
            # Unless the site blames the password, it may have missed something that its scripts add.
            if not (may_render and self._refusal(landed)) or landed.blames_password or landed.asks_for_code:
                return self._check(landed)
            page = await self._login_page()
        elif self._options.mode == "http" and page.has_scripts:
            raise LoginError("its form needs a browser. Leave out --mode http")
        elif not page.has_scripts and (form is None or "onsubmit" not in form.attrib):
            raise LoginError("it has no login form that is sent by POST. Give the form's own page as --login-url")
        left = await self._fill_in(page, self._fields)
        return self._check(left if isinstance(left, LoginPage) else await self._submit(left, page))

    async def _login_page(self) -> LoginPage:
        page = await self._past_stopovers(await self._open(Fetch(self.url), self._trusted))
        if page.status >= 400 and page.status != 401:
            raise LoginError(f"it answers HTTP {page.status}. Check --login-url")
        return page

    async def _post_forms(self, page: LoginPage) -> LoginPage:
        unsent = dict(self._fields)
        for _ in range(MOST_STEPS):
            form = page.form_for(unsent)
            if form is None:
                break
            asked, is_last = field_names(form), bool(form.css("input[type=password]"))
            known = {*asked, *form.css("[name]::attr(name)").getall()}
            unknown = [name for name in unsent if name not in known]
            if is_last and unknown and unfilled(form, self._fields):
                raise LoginError(f"its form has no field {unknown[0]!r}. Its fields are: {', '.join(asked)}")
            if is_last and not page.asks_for(self._fields):
                raise LoginError(f"no --login-field gives its password. Its fields are: {', '.join(asked)}")
            values = {name: value for name, value in self._fields.items() if name in known} | (
                unsent if is_last else {}
            )
            fetch = page.submission(form, values)
            if fetch is None:
                raise LoginError(f"its form is not sent to a web address. {BY_HAND}")
            page = await self._submit(fetch, page)
            unsent = {name: value for name, value in unsent.items() if name not in values}
            if not unsent:
                return page
        raise LoginError(self._refusal(page) or f"no form asked for {', '.join(unsent)}. Check the fields' names")

    async def _submit(self, fetch: Fetch, page: LoginPage) -> LoginPage:
        return await self._past_stopovers(await self._leave(page, fetch))

    async def _past_stopovers(self, page: LoginPage) -> LoginPage:
        for _ in range(MOST_STEPS):
            if fetch := page.onward:
                page = await self._leave(page, fetch)
        return page

    async def _leave(self, page: LoginPage, fetch: Fetch) -> LoginPage:
        if page.url.startswith("https:") and fetch.url.startswith("http:") and fetch.method == "POST":
            raise LoginError(f"its form would send the password without encryption. {BY_HAND}")
        return await self._open(fetch, page.trusted)

    def _check(self, landed: LoginPage) -> None:
        if refusal := self._refusal(landed):
            raise LoginError(refusal)

    def _refusal(self, page: LoginPage) -> str | None:
        """A page that is not found is no refusal: many sites send their members on to one that was never made."""
        if offers_logout(page.text) and not (page.notice and page.asks_for(self._fields)):
            return None
        if page.asks_for_code:
            return f"it asks for a one-time code. {BY_HAND}"
        has_failed = page.status >= 400 and (page.status != 404 or page.is_answer_to_form)
        # A member's own page may have a notice too: "2 invalid attempts since your last visit".
        is_told = page.notice and (page.is_answer_to_form or not self._got_cookie or is_same_page(page.url, self.url))
        if not (has_failed or is_told or page.asks_for(self._fields) or offers_login(page.text, page.url, self.url)):
            return None
        said = page.notice
        for value in sorted(filter(None, self._fields.values()), key=len, reverse=True):
            said = said.replace(value, "(hidden)")
        why = f' ("{said}")' if said else f" (HTTP {page.status})" if has_failed else ""
        advice = "Try again later" if page.status >= 500 or page.status == 429 else "Check the --login-field values"
        return f"the site refused the login{why}. {advice}"

    async def _open(self, fetch: Fetch, trusted: bool) -> LoginPage:
        """The user named this page, so robots.txt is not asked. A form is never sent twice."""
        pages: list[LoginPage] = []
        fetcher = Fetcher(partial(self._exchange, pages), replace(self._options, ignore_robots=True), 1)
        outcome = await fetcher.fetch(Request.of(fetch, "file", trusted=trusted), retry=fetch.method == "GET")
        if not outcome.status or outcome.status in range(300, 400):
            raise LoginError(f"{outcome.error}. Check --login-url, or try again later")
        return pages[-1]

    async def _exchange(self, pages: list[LoginPage], request: Request) -> Outcome:
        try:
            response = await self._download(request)
        except DownloadFailure as failure:
            return Outcome(request.url, error=str(failure).rstrip("."), retry=failure.retry)
        except IgnoreRequest:
            return Outcome(request.url, error="a middleware dropped it")
        if request.method == "POST":
            self._got_cookie = b"Set-Cookie" in response.headers
        outcome = outcome_of(request, request.url, response.status, header_texts(response))
        outcome.private = bool(response.request and response.request.meta.get("private"))
        pages.append(LoginPage(response, request.trusted and outcome.private, request.method == "POST"))
        return outcome


def _logs_out(url: str) -> bool:
    """By the end of the path, or a value in the query. An article about logging out has more words than that."""
    _, path, query = split(url)
    parts = [path.rstrip("/").rpartition("/")[2].partition(".")[0], *re.split("[=&:]", query)]
    return any(len(part) <= 16 and LOG_OUT.search(part) for part in parts)
