"""The other orders in which a site offers a listing."""

import re

from gluecrawl.extract.paging.addresses import positions, with_parameter
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split, without_fragment

MOST_ORDERS = 4
_MENUS = "select:is([name*=sort i], [name*=order i])"
_LINKS = "a:is([href*='sort' i], [href*='order' i])"
_SORTS = re.compile(r"(?:sort|order)\w*=", re.I)
_SELDOM_TIED = re.compile(r"title|name|alpha|price|\bid\b", re.I)


def other_orders(page: Page) -> list[str]:
    """Their first pages. Those by a name or a price come first, since few rows are tied in them."""
    if page.json is not None:
        return []
    urls = [
        with_parameter(Fetch(page.url), menu.attr("name") or "", value).url
        for menu in page.document.select(_MENUS)
        for option in menu.select("option:not([selected])")
        if (value := option.attr("value"))
    ]
    links = filter(None, (page.resolve(link.attr("href") or "") for link in page.document.select(_LINKS)[:100]))
    urls += [
        without_fragment(url)
        for url in links
        if split(url)[:2] == split(page.url)[:2] and _SORTS.search(split(url)[2]) and not positions(url)
    ]
    return sorted(dict.fromkeys(urls), key=lambda url: not _SELDOM_TIED.search(split(url)[2]))[:MOST_ORDERS]
