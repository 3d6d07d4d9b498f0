"""A scrape whose start URLs were filled from inputs. Two of them may find the same rows, and each keeps its own."""

import re
from functools import cached_property
from urllib.parse import unquote

from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.crawling.scrape_plan import ScrapePlan
from gluecrawl.health.emptiness import denies
from gluecrawl.pages.urls import split

_SEARCH = re.compile(r"\?|search|such|recherch|busca|cerca|zoek|find", re.I)
_OF = " of input "


class SearchPlan(ScrapePlan):
    _input = ""  # the start URL, by its number, whose page is being recorded

    def key(self, request: Request) -> str:
        return super().key(request) + (_OF + self._input if self._input and request.role == "listing" else "")

    def _record(self, request: Request, outcome: Outcome) -> None:
        self._input = request.key.partition(_OF)[2] or str(request.id - self.frontier.first)
        if outcome.reading and outcome.reading.digest:
            outcome.reading.digest = outcome.reading.digest.partition(_OF)[0] + _OF + self._input
        # Some sites answer a search that finds nothing with a 404. A category that is not found is another matter.
        if request.start and outcome.status == 404 and _is_search(request):
            self._settle(request, outcome, "skipped")
            self.progress.unread_starts.add(outcome)  # if all are, it is the search that has gone
        elif request.start and self._has_other_rows(request, outcome):
            self._settle(request, outcome, "skipped")
        elif request.start and self._is_only_hit(request, outcome):
            error = f"it leads straight to {outcome.url}, which is no list of results. Scrape that in a job of its own."
            super()._record(request, Outcome(request.url, 302, error=error, lost=True))
        else:
            super()._record(request, outcome)
        self._input = ""

    def _has_other_rows(self, request: Request, outcome: Outcome) -> bool:
        """A search that finds nothing may show suggestions, the home page, or a row that says so."""
        reading = outcome.reading
        if not (reading and reading.profile):
            return False
        if split(outcome.url)[1:] == ("/", "") and _is_search(request):
            return True
        is_denied = reading.profile.denials or (len(reading.items) == 1 and denies(reading.items[0][:200].lower()))
        # Such words may be on every page, hidden by a style sheet.
        return bool(is_denied) and not self._mentions(request, " ".join(reading.items))

    def _is_only_hit(self, request: Request, outcome: Outcome) -> bool:
        """Whether the site has gone on to the record's own page, where the rows are at most its neighbours."""
        reading, has_left = outcome.reading, split(outcome.url)[1] != split(request.url)[1]
        if not (has_left and reading and reading.profile and _is_search(request)):
            return False
        headline = reading.profile.headline or ""
        is_named = self._mentions(request, headline) and not _SEARCH.search(f"{headline} {split(outcome.url)[1]}")
        is_listing = any(self._mentions(request, row) for row in reading.items) or reading.next
        return is_named and not is_listing and not (reading.profile.empty_pages and not reading.profile.unexplained)

    def _mentions(self, request: Request, text: str) -> bool:
        """Whether the text has a word of the request's input."""
        return any(word in text.casefold() for word in _words(unquote(" ".join(split(request.url)[1:]))) & self._typed)

    @cached_property
    def _typed(self) -> set[str]:
        return _words(" ".join(value for line in self.options.inputs for value in line.values()))


def _is_search(request: Request) -> bool:
    return bool(_SEARCH.search(request.url.split("/", 3)[-1]))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{2,}", text.casefold()))
