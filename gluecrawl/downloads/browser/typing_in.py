"""Filling in a login form that needs its page's scripts."""

from base64 import b64decode
from contextlib import suppress
from json import dumps
from typing import Any

from playwright.async_api import Error, Locator
from scrapy.http import Response
from yarl import URL

from gluecrawl.downloads.access import Access
from gluecrawl.downloads.browser.rendering import Rendering
from gluecrawl.downloads.browser.traffic import DATA
from gluecrawl.downloads.http import jars
from gluecrawl.downloads.login import MOST_STEPS
from gluecrawl.downloads.login_page import BOX_PATHS, LoginPage
from gluecrawl.errors import LoginError
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

BOXES = "input:not([type=hidden]):not([type=submit]):visible, select:visible, textarea:visible"
BUTTONS = ":is(button, input[type=submit], input[type=button], [role=button]):visible"
KEPT_HEADERS = ("Content-Type", "Origin", "Referer")
REACTION_MS = 1500


async def type_in(rendering: Rendering, fields: dict[str, str], access: Access) -> Fetch | LoginPage:
    """The request with which the page tries to leave, or else the page as it then stands."""
    traffic, tab = rendering.traffic, rendering.tab

    def lacks_boxes(page: Page) -> bool:
        return page.document.select_one("input:not([type=hidden])") is None

    page, unsent = await rendering.load(lacks_boxes), dict(fields)
    for _ in range(MOST_STEPS):
        if traffic.navigation or not unsent:
            break
        boxes = {name: box for name in unsent if await (box := _box(rendering, name)).count()}
        has_password = await tab.page.locator("input[type=password]:visible").count()
        if not boxes or (has_password and len(boxes) < len(unsent)):
            names = await tab.page.locator(BOXES).evaluate_all("all => all.map(box => box.name || box.id)")
            lacking = next(name for name in unsent if name not in boxes)
            raise LoginError(f"its form has no field {lacking!r}. Its fields are: {', '.join(names) or 'none'}")
        for name, box in boxes.items():
            await _fill(box, name, unsent.pop(name))
        page = await _send(rendering, list(boxes.values())[-1])
    await _keep_session(rendering, access)
    if navigation := traffic.navigation:
        return _as_fetch(navigation)
    answers = [call.response for call in traffic.calls if call.kind in DATA and call.request.method == "POST"]
    status = next((answer.status for answer in answers if answer and answer.status >= 400), 200)
    # A page often keeps its form after the login, and only hides it.
    html = await tab.evaluate(
        "(() => { for (const part of document.querySelectorAll('body *'))"
        " if (!part.checkVisibility() && getComputedStyle(part).display != 'contents') part.remove();"
        " return document.documentElement.outerHTML })()"
    )
    headers = {"Content-Type": "text/html; charset=utf-8"}
    return LoginPage(Response(page.url, status, headers, html.encode(errors="replace")), is_answer_to_form=True)


def _box(rendering: Rendering, name: str) -> Locator:
    if name in BOX_PATHS:
        return rendering.tab.page.locator(f"xpath={BOX_PATHS[name]}").filter(visible=True).first
    quoted = dumps(name, ensure_ascii=False)
    return rendering.tab.page.locator(f":is(input, select, textarea):is([name={quoted}], [id={quoted}]):visible").first


async def _fill(box: Locator, name: str, value: str) -> None:
    try:
        kind = await box.evaluate("box => box.type")
        if kind in ("checkbox", "radio"):
            await box.set_checked(value.lower() not in ("", "0", "no", "off", "false"))
        else:
            await (box.select_option(value) if kind.startswith("select") else box.fill(value))
    except Error:  # Playwright's message would quote the value
        raise LoginError(f"its field {name!r} does not take the value. Check it") from None


async def _send(rendering: Rendering, box: Locator) -> Page:
    """By the Enter key, or else by the button after the box."""
    traffic, page = rendering.traffic, rendering.tab.page
    shown = await page.locator(BOXES).count()
    traffic.forget()
    button = box.locator("xpath=following::*").and_(page.locator(BUTTONS)).filter(has_not_text="Show").first
    for by_key in (True, False):
        with suppress(Error):
            await (box.press("Enter", no_wait_after=True) if by_key else button.dispatch_event("click", timeout=1000))
        for _ in range(REACTION_MS // 100):
            settled = await rendering.settle(patient=True)
            if traffic.navigation or await page.locator(BOXES).count() != shown or not await box.is_visible():
                return settled
            await page.wait_for_timeout(100)
        if any(call.request.method != "GET" for call in traffic.calls):
            break
    return await rendering.settle(patient=True)


async def _keep_session(rendering: Rendering, access: Access) -> None:
    """Plain requests need the cookies that scripts have set, and no config may hold what they have stored."""
    state = await rendering.tab.page.context.storage_state()
    for cookie in state["cookies"]:
        domain = f"; Domain={cookie['domain']}" if cookie["domain"].startswith(".") else ""
        line = f"{cookie['name']}={cookie['value']}; Path={cookie['path']}{domain}{'; Secure' * cookie['secure']}"
        jars[access].update_cookies_from_headers([line], URL.build(scheme="https", host=cookie["domain"].lstrip(".")))
    access.login = {"cookies": [], **(access.login or {}), "origins": state["origins"]}


def _as_fetch(navigation: dict[str, Any]) -> Fetch:
    body = b"".join(b64decode(part.get("bytes", "")) for part in navigation.get("postDataEntries", ()))
    headers = {name.title(): value for name, value in navigation["headers"].items()}
    kept = tuple((name, headers[name]) for name in KEPT_HEADERS if name in headers)
    return Fetch(navigation["url"], navigation["method"], body.decode(errors="replace"), kept)
