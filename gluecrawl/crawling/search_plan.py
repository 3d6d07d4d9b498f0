"""A scrape whose start URLs were filled from inputs. Two of them may find the same rows, and each keeps its own."""

import re

from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.crawling.scrape_plan import ScrapePlan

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
        if request.start and outcome.status == 404 and _SEARCH.search(request.url.split("/", 3)[-1]):
            self._settle(request, outcome, "skipped")
            self.progress.unread_starts.add(outcome)  # if all are, it is the search that has gone
        else:
            super()._record(request, outcome)
        self._input = ""
