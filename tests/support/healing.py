"""A run's judging and healing on saved pages, with no server."""

from gluecrawl import Page
from gluecrawl.health import verdict
from gluecrawl.health.observe import profile_of
from tests.support.listings import name_of, price_of

HOME = "http://shop.test/"


class SavedSite:
    max_depth, can_render = 2, False

    def __init__(self, pages):
        self.pages = {HOME + path: body for path, body in pages.items()}
        self.start = Page(HOME, self.pages[HOME])

    def get(self, fetches, *, render=False):
        return [Page(f.url, self.pages[f.url]) if f.url in self.pages else None for f in fetches]

    def in_scope(self, url):
        return url.startswith(HOME)


def run(config, page, history):
    profile = profile_of(config, [page])
    return config.rows(page), profile, verdict.judge(config, profile, history)


def items(template, numbers):
    return "".join(template.format(n=n, name=name_of(n), price=price_of(n)) for n in numbers)
