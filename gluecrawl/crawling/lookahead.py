"""Pagination is a serial chain, unless the numbers of the coming pages can be told in advance."""

from msgspec.structs import replace

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Outcome, Reading, Request
from gluecrawl.extract.paging import predict

BLIND_GUESSES = 4  # the most requests that are wasted past the last page, where the site gives no count


class Lookahead:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._guesses: list[Request] = []
        self._guessed_to = 0

    def take(self) -> list[Request]:
        guesses, self._guesses = self._guesses, []
        return guesses

    def guess_after(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        plan, read = self._plan, self._plan.run.page_count
        alone = len(plan.job.target.urls) == 1 and not reading.links and not reading.detail_urls
        if not (alone and reading.next and request.paged) or plan.options.delay or outcome.rendered or request.lap:
            return
        ahead = reading.last_page - read - 1 if reading.last_page else min(read // 2 - 1, BLIND_GUESSES)
        ahead = min(ahead, plan.options.concurrency - 1, plan.room - 1)
        if ahead > 0 and read + ahead > self._guessed_to:
            fetches = predict(request.fetch, reading.next, ahead)[max(self._guessed_to - read, 0) :]
            requests = [request.turned_to(fetch, outcome) for fetch in fetches if not plan.scope.excludes(fetch.url)]
            self._guesses += [replace(guess, key=plan.key(guess)) for guess in requests]
            self._guessed_to = read + ahead
