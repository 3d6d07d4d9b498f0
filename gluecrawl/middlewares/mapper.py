"""Maps a job before its first run, and heals its config when the site has changed."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from gluecrawl.component import Component
from gluecrawl.crawling import verdicts
from gluecrawl.crawling.progress import Healing
from gluecrawl.errors import MappingError, StartPageError
from gluecrawl.store import runs


class MapperMiddleware(Component):
    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        session = self.session
        if errand := session.order.errand:
            await self._run_errand(errand.name, **errand.arguments)
            return
        if due := self._due_errand():
            await self._run_errand(due)
            runs.clear(session.db, session.run)
        session.prepare()
        self._show_filters()
        may_heal = session.job.kind == "scrape" and not (due or session.options.no_heal or session.order.preview)
        may_heal = may_heal and not session.plan.progress.healed
        look_early = may_heal and not session.run.page_count and len(session.job.target.urls) == 1
        drift: list[str] = []
        async for batch in start:
            yield batch
            if look_early and session.run.page_count:  # if page 1 shows the change, the rest need not be fetched
                look_early = False
                if drift := verdicts.findings(session.plan, complete=False).drift:
                    break
        if may_heal and not drift and session.judgement.verdict == "stale":
            drift = [session.judgement.error or ""]
        if drift:
            await self._heal(drift)
            async for batch in session.batches():
                yield batch

    def _due_errand(self) -> str | None:
        job, options = self.session.job, self.session.options
        if job.kind == "crawl":
            followed = job.filters.instructions if job.filters else None
            return "follow_instructions" if options.instructions not in (None, followed) else None
        if job.config_version is None or options.date_order not in (None, *job.hints):
            return "map_job"
        return "pin" if set(options.example) - set(job.hints) else None

    async def _run_errand(self, name: str, **arguments: Any) -> None:
        # A replay needs none of the mapper, so it is imported only here.
        from gluecrawl.crawling import errands
        from gluecrawl.crawling.live_site import LiveSite

        self.session.phase = "Mapping"
        site = LiveSite(self.session)
        self.session.notes += await site.work(partial(getattr(errands, name), site, **arguments))

    def _show_filters(self) -> None:
        filters = self.session.job.filters
        if filters and filters.instructions == self.session.options.instructions:
            rules = [f"--include '{p}'" for p in filters.include] + [f"--exclude '{p}'" for p in filters.exclude]
            self.session.notes.append(f"The instructions stand for: {' '.join(rules) or 'every page'}.")

    async def _heal(self, drift: list[str]) -> None:
        """Start the run afresh on a healed config. If there is none, the run goes no further and is stale."""
        from gluecrawl.crawling.known_rows import known_rows
        from gluecrawl.crawling.live_site import LiveSite
        from gluecrawl.extract.config import dump_config
        from gluecrawl.mapper.heal import heal

        session = self.session
        session.stop_fetching()
        session.phase = "Healing"
        known = known_rows(session.db, session.job, session.plan.reader.config)
        suspects = verdicts.findings(session.plan, complete=False).columns
        site, config = LiveSite(session), session.plan.reader.config
        try:
            healed = await site.work(lambda: heal(config, known, site.start, site, suspects=suspects))
        except (MappingError, StartPageError) as error:
            raise verdicts.StaleError(f"{' '.join(drift)} It could not be healed: {error}") from None
        healing = Healing(dump_config(healed.config), drift, healed.changes)
        with session.db.transaction():
            runs.clear(session.db, session.run)
            session.prepare(healing.config)
            session.plan.progress.healed = healing
            session.plan.save()
