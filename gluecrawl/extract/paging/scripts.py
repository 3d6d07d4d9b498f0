"""Form posts, and the few script idioms that pagers use in place of links. No script is ever run."""

import re
from urllib.parse import unquote, urlencode

from turbohtml import Element

from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

_FORM_TYPE = (("Content-Type", "application/x-www-form-urlencoded"),)
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*\\?['"]([^'"\\]*)\\?['"]\s*,\s*\\?['"]([^'"\\]*)""")
_CALL = re.compile(r"([\w$]+)\s*\(([^()]*)\)")
_TERM = r"""(?:'[^']*'|"[^"]*"|[\w$]+(?![\w$.(\[]))"""
_SUM = rf"({_TERM}(?:\s*\+\s*{_TERM})*)(?!\s*[-+*])"
_NAVIGATION = re.compile(rf"location(?:\.href\s*=|\.search\s*=|\s*=|\.(?:assign|replace)\s*\()\s*{_SUM}")
_ASSIGNMENT = re.compile(rf"""([\w$-]+)['"]?[\])]*\.(?:value\s*=|val\s*\()\s*{_SUM}""")
_QUOTED_ADDRESS = re.compile(r"""['"]((?:https?://|/|\?|[\w./-]+\?)[^'"\s<>]*\d[^'"\s<>]*)['"]\s*[,)]""")


def form_fetch(form: Element, page: Page, values: dict[str, str]) -> Fetch | None:
    """The request that submits a form with some fields set."""
    action = form.attr("action")
    url = page.resolve(action) if action else page.url
    if url is None or form.select_one("input[type=password i]"):
        return None
    url = url.partition("#")[0]
    data = urlencode([*(pair for pair in form.form_data() if pair[0] not in values), *values.items()])
    if (form.attr("method") or "").lower() == "post":
        return Fetch(url, "POST", data, _FORM_TYPE)
    return Fetch(f"{url.partition('?')[0]}?{data}")


def script_fetch(script: str, page: Page) -> Fetch | None:
    """The request that a click handler or a javascript: link makes, directly or through a function on the page."""
    if match := _POSTBACK.search(unquote(script)):
        state = page.document.select_one("input[name=__VIEWSTATE], input[name=__EVENTTARGET]")
        form = state.closest("form") if state else page.document.select_one("form")
        return form_fetch(form, page, {"__EVENTTARGET": match[1], "__EVENTARGUMENT": match[2]}) if form else None
    if fetch := _effect(script, {}, page):
        return fetch
    for name, arguments in _CALL.findall(script)[:3]:
        if name != "void" and (function := _function(name, page)):
            values = [_value(argument.strip(), {}) for argument in arguments.split(",")]
            bound = {key: value for key, value in zip(function[0], values, strict=False) if value is not None}
            if fetch := _effect(function[1], bound, page):
                return fetch
    match = _QUOTED_ADDRESS.search(script)
    url = page.resolve(match[1]) if match else None
    return Fetch(url) if url else None


def _function(name: str, page: Page) -> tuple[list[str], str] | None:
    """The parameters and the start of the body of a function that the page defines."""
    name = re.escape(name)
    match = re.search(rf"function\s+{name}\s*\(([^)]*)\)", page.html) or re.search(
        rf"{name}\s*[=:]\s*function\s*\(([^)]*)\)", page.html
    )
    if not match:
        return None
    body = re.split(r"\bfunction\b|</script", page.html[match.end() : match.end() + 1500])[0]
    return [parameter.strip() for parameter in match[1].split(",")], body


def _value(expression: str, variables: dict[str, str]) -> str | None:
    """A sum of strings, whole numbers and known variables."""
    terms = re.findall(_TERM, expression)
    values = [term[1:-1] if term[0] in "'\"" else term if term.isdigit() else variables.get(term) for term in terms]
    if not values or None in values or (len(terms) > 1 and not any(term[0] in "'\"" for term in terms)):
        return None
    return "".join(filter(None, values))


def _effect(code: str, variables: dict[str, str], page: Page) -> Fetch | None:
    if (match := _NAVIGATION.search(code)) and (address := _value(match[1], variables)):
        url = page.resolve(f"?{address.lstrip('?')}" if ".search" in match[0] else address)
        return Fetch(url.partition("#")[0]) if url else None
    assigned = {key: value for key, term in _ASSIGNMENT.findall(code) if (value := _value(term, variables)) is not None}
    if not assigned or "submit" not in code:
        return None
    for form in page.document.select("form"):
        fields = {
            key: name
            for field in form.select("[name]")
            if (name := field.attr("name"))
            for key in (name, field.attr("id"))
        }
        if values := {fields[key]: value for key, value in assigned.items() if key in fields}:
            return form_fetch(form, page, values)
    return None
