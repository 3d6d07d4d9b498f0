"""The things that one clicks in a pager: what each says, and the request that a click makes."""

import re
from itertools import islice
from typing import TypeVar

from turbohtml import Element

from gluecrawl.extract.paging.addresses import same_page
from gluecrawl.extract.paging.scripts import form_fetch, script_fetch
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

Item = TypeVar("Item")

_ADDRESS_ATTRIBUTES = (
    *("href", "data-href", "data-url", "data-next", "data-next-url", "data-next-page", "data-next-page-url"),
    *("data-link", "data-load-more-url", "hx-get", "data-hx-get"),
)
CONTROLS = ", ".join(
    ["a", "button", "link[rel~=next i]", "input[type=submit i]", "input[type=image i]", "input[type=button i]"]
    + ["select[name*=page i] option", "option[value*=page i]"]
    + [f"[{name}]" for name in ("onclick", "role=button", *_ADDRESS_ATTRIBUTES[1:])]
)
_DISABLED = re.compile(r"(?<![:\w])(?<!not-)(?:\w*[dD]isabled?|inactive|unavailable)\b(?![:-])")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_UTILITY_CLASS = re.compile(r"\S*[:\[]\S*")  # such as "disabled:opacity-50", which says nothing of the present state


def outermost(items: list[Item], most: int) -> list[Item]:
    """The first and the last few. Pagers and totals stand before or after the rows, however many those are."""
    return items if len(items) <= most else items[: most // 2] + items[-(most // 2) :]


def label(control: Element) -> str:
    """The text that a control shows."""
    return " ".join((control.attr("value") or "" if control.tag == "input" else control.text).split())


def hints(control: Element) -> list[str]:
    """What a control says to a screen reader or in a tooltip."""
    parts = [control, *islice(control.select("img, svg, [title], [aria-label]"), 3)]
    return [hint for part in parts for name in ("aria-label", "title", "alt") if (hint := part.attr(name))]


def names(*elements: Element) -> str:
    """The words in these elements' classes, ids and like attributes."""
    attributes = ("class", "id", "rel", "name", "data-testid", "data-test", "data-role", "data-icon")
    text = " ".join(value for element in elements for name in attributes if (value := element.attr(name)))
    images = " ".join((element.attr("src") or "").rpartition("/")[2][:60] for element in elements)
    return _WORD_START.sub(" ", f"{_UTILITY_CLASS.sub('', text)} {images}").lower()


def ancestors(element: Element, count: int) -> list[Element]:
    """The nearest ancestors inside the body."""
    nearest = islice(element.ancestors, count)
    return [node for node in nearest if isinstance(node, Element) and node.tag not in ("body", "html")]


def with_wrapper(control: Element) -> list[Element]:
    """The control, and the item that holds it alone: state is often marked on that."""
    return [control, *(parent for parent in ancestors(control, 1) if parent.text.strip() == control.text.strip())]


def is_disabled(control: Element) -> bool:
    return any(
        element.attr("disabled") is not None
        or element.attr("aria-disabled") == "true"
        or _DISABLED.search(element.attr("class") or "")
        for element in with_wrapper(control)
    )


def address_of(control: Element) -> str | None:
    for name in _ADDRESS_ATTRIBUTES:
        address = (control.attr(name) or "").strip()
        is_address = name == "href" or "/" in address or "?" in address
        if address and is_address and not address.lower().startswith(("#", "javascript:")):
            return address
    return None


def control_fetch(control: Element, page: Page) -> Fetch | None:
    """The request behind a control, or None if only a browser could tell."""
    if (address := address_of(control)) and (url := page.resolve(address)):
        return Fetch(url.partition("#")[0])
    if control.tag == "option":
        return _chosen(control, page)
    script = f"{control.attr('onclick') or ''};{control.attr('href') or ''}"
    if "(" in script or "=" in script:
        return script_fetch(script, page)
    submits = control.tag in ("button", "input") and (control.attr("type") or "submit").lower() in ("submit", "image")
    form = control.closest("form") if submits else None
    return form_fetch(form, page, _pressed(control)) if form else None


def _chosen(option: Element, page: Page) -> Fetch | None:
    value, menu, form = option.attr("value") or label(option), option.closest("select[name]"), option.closest("form")
    if not value.isdigit():
        url = page.resolve(value)
        return Fetch(url) if url else None
    return form_fetch(form, page, {menu.attr("name") or "": value}) if form and menu else None


def _pressed(button: Element) -> dict[str, str]:
    name = button.attr("name")
    if name and (button.attr("type") or "").lower() == "image":
        return {f"{name}.x": "1", f"{name}.y": "1"}
    return {name: button.attr("value") or ""} if name else {}


def leads_back(fetch: Fetch, page: Page) -> bool:
    """Whether this request would only load the same page again."""
    if fetch.method != "GET":
        return fetch == page.request
    return page.request.method == "GET" and (same_page(fetch.url, page.url) or same_page(fetch.url, page.request.url))
