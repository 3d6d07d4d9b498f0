"""A page that makes its visitors wait, so that a test can act in the middle of a run."""

import threading

from tests.support.commands import wait_until


class Gate:
    def __init__(self, site, path):
        self._page, self._open = site.pages[path], threading.Event()
        self.arrivals = 0
        site.pages[path] = self

    def __call__(self, seen):
        self.arrivals += 1
        self._open.wait(120)
        return self._page

    def wait(self, arrivals=1):
        wait_until(lambda: self.arrivals >= arrivals)

    def open(self):
        self._open.set()
