"""Keeps a whole crawl for the rest of its day (UTC)."""

from gluecrawl.component import Component
from gluecrawl.crawling.session import Batch, Ending
from gluecrawl.store import cache, lifecycle


class CachePipeline(Component):
    def process_item(self, item: Batch | Ending) -> Batch | Ending:
        session = self.session
        if isinstance(item, Ending) and session.job.kind == "crawl":
            key = lifecycle.cache_key(session.job, session.options)
            if session.run.verdict == "ok" and not session.run.lost_count:
                cache.remember(session.db, key, session.run)
            elif session.run.verdict == "ok":  # the older crawl must not come back after this newer one
                cache.forget(session.db, key)
        return item
