"""One fetched page, parsed once."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

import turbohtml

from gluecrawl.pages.fetch import Fetch


class Page:
    def __init__(
        self,
        url: str,
        html: str,
        *,
        request: Fetch | None = None,
        rendered: bool = False,
        json_calls: Sequence["Page"] = (),
    ) -> None:
        self.url = url
        self.html = html
        self.request = request or Fetch(url)
        self.rendered = rendered
        self.json_calls = json_calls  # the JSON answers that a browser saw while it rendered this page

    @cached_property
    def document(self) -> turbohtml.Document:
        return turbohtml.parse(self.html)

    @cached_property
    def json(self) -> Any:
        """The parsed body if it is JSON, else None."""
        try:
            return json.loads(self.html) if self.html.lstrip()[:1] in ("[", "{") else None
        except ValueError:
            return None

    @cached_property
    def base_url(self) -> str:
        base = self.document.select_one("base[href]")
        return urljoin(self.url, base.attr("href") or "") if base else self.url

    @cached_property
    def language(self) -> str | None:
        root = self.document.select_one("html[lang]")
        return root.attr("lang") if root else None

    def resolve(self, href: str) -> str | None:
        """The absolute http(s) address of a link on this page, or None."""
        try:
            url = urljoin(self.base_url, href.strip())
        except ValueError:
            return None
        return url if url.startswith(("http://", "https://")) else None
