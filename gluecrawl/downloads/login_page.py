"""What a page met while logging in shows: its form, whether that needs scripts, and whether the login was taken."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from html import unescape
from urllib.parse import parse_qsl, urlencode

from form2request import form2request
from parsel import Selector
from scrapy.http import Response
from w3lib.encoding import html_to_unicode
from w3lib.html import get_meta_refresh

from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.urls import absolute_url, home_of, host_of, split, without_fragment
from gluecrawl.pages.walls import is_login_address

URLENCODED = "application/x-www-form-urlencoded"
LOG_OUT = re.compile(r"(?<![a-z])(?:(?:user)?(?:log|sign)[-_]?(?:out|off)|abmelden|deconnexion)(?![a-z])", re.I)
_SAYS_LOG_OUT = re.compile(
    r'(?:>|value=")\s*(?:(?:log|sign)[- ]?(?:out|off)|abmelden|(?:se )?déconne\w+|cerrar sesión|uitloggen)\s*[<"(]',
    re.I,
)
_SAYS_LOG_IN = re.compile(r"<a\b[^<>]{0,300}>\s*(?:log|sign)[- ]?in\s*</a", re.I)
_ADDRESS = re.compile(r"""\b(?:href|action)\s*=\s*["']?([^"'\s>]+)""", re.I)
_PASSWORD = "input[type=password], input[type=PASSWORD]"
_CODE = re.compile(r"one-time-code|(?<![a-z])(?:t?otp|[2m]fa|two.?fa(?:ctor)?)(?![a-z])", re.I)
_NOTICES = "[role=alert], [class*=error], [id*=error], [class*=danger], [class*=alert], [class*=flash]"
_REFUSAL = re.compile(
    r"invalid|incorrect|wrong|not (?:correct|valid|recogni|registered)|correct user|log.?in fail|denied"
    r'|"(?:ok|success)"\s*:\s*false',
    re.I,
)
_TOKEN = re.compile(r"[cx]srf|token|nonce", re.I)
LONGEST_NOTICE = 200
LONGEST_STOPOVER = 400  # characters of text
# In place of a field's name, for those who do not know it.
USER_BOX, PASSWORD_BOX = "@user", "@password"
_TEXT_BOX = "input[not(@type) or @type='text' or @type='email' or @type='tel']"
BOX_PATHS = {
    USER_BOX: f"//input[@type='password']/preceding::{_TEXT_BOX}[1] | //input[contains(@autocomplete, 'username')]",
    PASSWORD_BOX: "//input[@type='password']",
}


class LoginPage:
    def __init__(self, response: Response, trusted: bool = False, is_answer_to_form: bool = False) -> None:
        self.response, self.url, self.status = response, response.url, response.status
        self.trusted = trusted  # what it leads to may be a private address
        self.is_answer_to_form = is_answer_to_form  # with no redirect between
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        self._encoding, self.text = html_to_unicode(content_type, response.body)

    @cached_property
    def _root(self) -> Selector:
        return Selector(self.text or " ", type="html", base_url=self.url)

    def form_for(self, names: Collection[str]) -> Selector | None:
        """The form with most of these fields. Of a login and a sign-up form, it is the one that asks for less."""

        def fit(form: Selector) -> tuple[int, bool, int]:
            asked = field_names(form)
            return len(asked.keys() & set(names)), len(form.css(_PASSWORD)) == 1, -len(asked)

        forms = [form for form in self._root.css("form") if fit(form)[0] or form.css(_PASSWORD)]
        return max(forms, key=fit, default=None)

    def named(self, fields: Mapping[str, str]) -> dict[str, str]:
        """With the names that its login form has for the user's box and the password's."""
        form = self.form_for(fields)
        own = field_names(form) if form is not None else {}
        names = {
            role: next((name for name in self._root.xpath(f"({path})/@name").getall() if name in own), role)
            for role, path in BOX_PATHS.items()
        }
        return {names.get(name, name): value for name, value in fields.items()}

    def asks_for(self, names: Collection[str]) -> bool:
        """Whether it has a password box of one of these names, as the page after a refusal does."""
        boxes = [box for box in self._root.css(_PASSWORD) if box.attrib.get("autocomplete") != "new-password"]
        return any(PASSWORD_BOX in names or box.attrib.get("name", box.attrib.get("id")) in names for box in boxes)

    @property
    def asks_for_code(self) -> bool:
        boxes = self._root.css("form input:not([type=hidden]):not([type=checkbox])")
        return any(_CODE.search(box.attrib.get(key, "")) for box in boxes for key in ("name", "id", "autocomplete"))

    @property
    def has_scripts(self) -> bool:
        return bool(self._root.css("script"))

    def needs_scripts(self, form: Selector) -> bool:
        """Without POST, the password would go into an address. A script may also have a hidden field to fill."""
        if form.attrib.get("method", "").lower() != "post" or "onsubmit" in form.attrib:
            return True
        code = " ".join(self._root.css("script::text").getall())
        empty = [box for box in form.css("input[type=hidden]") if not box.attrib.get("value")]
        names = filter(None, (box.attrib.get(key) for box in empty for key in ("name", "id")))
        return any(re.search(rf"\b{re.escape(name)}\b.{{0,20}}\.val", code) for name in names)

    def submission(self, form: Selector, fields: Mapping[str, str]) -> Fetch | None:
        """With the form's hidden fields and its button. None if it is not sent by POST to a web address."""
        try:
            sent = form2request(form, dict(fields), method="POST", enctype=URLENCODED)
        except ValueError:
            return None
        url = absolute_url(sent.url)
        headers = (*sent.headers, ("Referer", self.url), ("Origin", home_of(self.url)))
        encoding = "utf-8" if "utf-8" in form.attrib.get("accept-charset", "").lower() else self._encoding
        pairs = parse_qsl(sent.body.decode(), keep_blank_values=True)
        body = urlencode(pairs, encoding=encoding, errors="xmlcharrefreplace")
        return Fetch(without_fragment(url), "POST", body, headers) if url else None

    @property
    def onward(self) -> Fetch | None:
        """Where a browser would go by itself, from a page that only hands a ticket on."""
        if len(self._shown) > LONGEST_STOPOVER or self.notice or offers_logout(self.text):
            return None
        forms = self._root.css("form")
        if any(map(field_names, forms)):
            return None
        if len(forms) == 1 and ".submit(" in self.text and forms[0].attrib.get("method", "").lower() == "post":
            return self.submission(forms[0], {})
        url = absolute_url(target) if (target := get_meta_refresh(self.text, self.url)[1]) else None
        return Fetch(without_fragment(url)) if url else None

    @cached_property
    def _shown(self) -> str:
        return " ".join(" ".join(self._root.xpath("//body//text()[not(parent::script)]").getall()).split())

    @property
    def blames_password(self) -> bool:
        """And not a token, which the page's scripts may have had to add."""
        return bool(self.notice) and not _TOKEN.search(self.notice)

    @cached_property
    def notice(self) -> str:
        """What the site says went wrong, if it does."""
        texts = [" ".join(part.xpath("string()").get("").split()) for part in self._root.css(_NOTICES)]
        texts.append(self._shown)
        return next((text for text in texts if len(text) <= LONGEST_NOTICE and _REFUSAL.search(text)), "")


def field_names(form: Selector) -> dict[str, None]:
    """Of the fields that a person fills."""
    boxes = form.css("input:not([type=hidden]):not([type=submit]), select, textarea")
    return dict.fromkeys(boxes.xpath("@name").getall())


def unfilled(form: Selector, given: Collection[str]) -> list[str]:
    """The boxes for text that would stay empty."""
    boxes = form.css("input:not([type]), input[type=text], input[type=email], input[type=password]")
    return [
        name for box in boxes if (name := box.attrib.get("name")) and not (name in given or box.attrib.get("value"))
    ]


def offers_logout(html: str) -> bool:
    return any(map(LOG_OUT.search, _ADDRESS.findall(html))) or bool(_SAYS_LOG_OUT.search(html))


def offers_login(html: str, url: str, login_url: str) -> bool:
    """Whether the page links to a login, and not to a way out: it is then as a stranger sees it."""
    name = split(login_url)[1].rstrip("/").rpartition("/")[2]
    addresses = _ADDRESS.findall(html) if name and name in html else []
    links = (absolute_url(unescape(link), url) for link in addresses if name in link)
    has_link = any(link and is_same_page(link, login_url) for link in links) or _SAYS_LOG_IN.search(html)
    return bool(has_link) and not offers_logout(html)


def is_same_page(url: str, login_url: str) -> bool:
    """A query may be added, such as where to go afterwards. What names the login page has to be there."""
    (_, path, query), (_, login_path, login_query) = split(url), split(login_url)
    pairs = {pair for pair in parse_qsl(login_query) if "/" not in pair[1]}
    named_by = {pair for pair in pairs if re.search(r"(log|sign).?[io]n$", pair[1], re.I)}
    needed = named_by or (set() if is_login_address(login_url.partition("?")[0]) else pairs)
    is_same_path = host_of(url) == host_of(login_url) and path.rstrip("/") == login_path.rstrip("/")
    return is_same_path and needed <= set(parse_qsl(query))
