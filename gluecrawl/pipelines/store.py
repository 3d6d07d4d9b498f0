"""Stages each batch of rows or pages in SQLite, and publishes them there with the verdict."""

from gluecrawl.component import Component
from gluecrawl.crawling.session import Batch, Ending
from gluecrawl.crawling.verdicts import Judgement
from gluecrawl.store import configs, events, lifecycle, retention, runs


class StorePipeline(Component):
    def process_item(self, item: Batch | Ending) -> Batch | Ending:
        session = self.session
        if session.run.state == "finished":  # it was cancelled
            return item
        if isinstance(item, Batch):
            session.plan.record(item.visits)
        elif session.order.preview and item.judgement.verdict != "failed":
            # Whoever asked for the preview reads and deletes it. It never counts as a good run.
            runs.update(session.db, session.run, notes=item.judgement.notes, error=item.judgement.error)
        else:
            self._finish(item.judgement)
        return item

    def _finish(self, ending: Judgement) -> None:
        db, job, run = self.session.db, self.session.job, self.session.run
        with db.transaction():
            if ending.verdict in ("ok", "partial") and (healing := self.session.plan.progress.healed):
                version = configs.save(db, job, healing.config, "healed", healing.changes)
                runs.update(db, run, config_version=version)
                events.emit(
                    db, "job.healed", job_id=job.id, run_id=run.id, job_status=job.status, changes=healing.changes
                )
            lifecycle.finish(db, job, run, ending.verdict, ending.stop_reason, ending.error, ending.notes)
        retention.prune(db, job)
