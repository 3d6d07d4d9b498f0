"""Writes the run's output files, CSV or any other format, once its verdict is known."""

from gluecrawl.component import Component
from gluecrawl.crawling.session import Batch, Ending
from gluecrawl.store.publishing import publish


class ExportPipeline(Component):
    """It comes before the run is finished, so a run whose file could not be written stays open to be resumed."""

    def process_item(self, item: Batch | Ending) -> Batch | Ending:
        session, spider = self.session, self.spider
        if isinstance(item, Ending) and spider.outputs and not session.order.preview:
            db, verdict, with_source = session.db, item.judgement.verdict, session.options.with_source
            with db.checkpointing():
                spider.result.written = publish(db, session.job, session.run, verdict, spider.outputs, with_source)
        return item
