"""A crawl: every page in scope, breadth-first."""

from gluecrawl.crawling.plan import Plan, Visit
from gluecrawl.crawling.reading import page_record
from gluecrawl.crawling.tasks import Reading, Task
from gluecrawl.jobs.scope import split
from gluecrawl.pages.fetch import Fetch
from gluecrawl.store import items


class CrawlPlan(Plan):
    def start_task(self, url: str) -> Task:
        return Task(Fetch(url), "page", start=True, trusted=self.job.origin == "local")

    def may_land(self, task: Task, url: str) -> bool:
        return task.start or self.scope.allows(url)

    def _record(self, visit: Visit) -> None:
        outcome, reading = visit.outcome, visit.outcome.reading
        if outcome.skipped is not None:
            self._settle_unread(visit)
        elif not self._is_new(visit) and not outcome.lost:
            self._settle(visit, "skipped")
        elif reading is None:
            self._settle_unread(visit)
            self._give(visit, page_record(self.options, visit.task, outcome, None))
        else:
            if self._is_variant(outcome.url, reading):
                self._settle(visit, "skipped")
            else:
                self._settle(visit, "read")
                item = self._give(visit, reading.record)
                self._keep(visit, Reading(digest=reading.digest, shell=reading.shell), item)
                self.progress.shells += reading.shell
            self._follow_links(visit, reading.links, "page")

    def _is_variant(self, url: str, reading: Reading) -> bool:
        """Whether the same content was already found under another query."""
        if self.options.query != "auto" or not reading.digest:
            return False
        host, path, _ = split(url)
        return not self.frontier.claim(f"{reading.digest} {host}{path}")

    def _give(self, visit: Visit, record: bytes) -> int:
        self.run.page_count += 1
        return items.stage(self.db, self.run, visit.id, [record])
