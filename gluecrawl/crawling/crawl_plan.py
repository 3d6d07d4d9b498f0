"""A crawl: every page in scope, breadth-first."""

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.reading import page_record
from gluecrawl.crawling.request import Outcome, Reading, Request
from gluecrawl.pages.urls import split
from gluecrawl.store import items


class CrawlPlan(Plan):
    _last_digest = ""

    def start_request(self, url: str) -> Request:
        return Request(url, role="page", start=True, trusted=self.job.origin == "local")

    def may_land(self, request: Request, url: str) -> bool:
        return request.start or self.scope.allows(url)

    def _record(self, request: Request, outcome: Outcome) -> None:
        reading = outcome.reading
        if outcome.skipped is not None:
            self._settle_unread(request, outcome)
        elif not self._is_new(request, outcome) and not outcome.lost:
            self._settle(request, outcome, "skipped")
        elif reading is None:
            self._settle_unread(request, outcome)
            self._give(request, page_record(self.options, request, outcome, None))
        else:
            if self._is_variant(outcome.url, reading):
                self._settle(request, outcome, "skipped")
            else:
                self._settle(request, outcome, "read")
                item = self._give(request, reading.record)
                self._keep(
                    request,
                    outcome,
                    Reading(digest=reading.digest, canonical=reading.canonical, shell=reading.shell),
                    item,
                )
                self.progress.shells += reading.shell
                self.progress.echoes += bool(reading.digest) and reading.digest == self._last_digest
                self._last_digest = reading.digest
                power = reading.length.bit_length()
                self.progress.lengths[power] = self.progress.lengths.get(power, 0) + 1
            self._follow_links(request, outcome, reading.links, "page")

    def _is_variant(self, url: str, reading: Reading) -> bool:
        """Whether the same content was already found under another query, or with the same canonical address."""
        host, path, _ = split(reading.canonical or url)
        query = f"?{split(url)[2]}" if self.options.query == "keep" else ""
        return bool(reading.digest) and not self.frontier.claim(f"{reading.digest} {host}{path}{query}")

    def _give(self, request: Request, record: bytes) -> int:
        self.run.page_count += 1
        return items.stage(self.db, self.run, request.id, [record])
