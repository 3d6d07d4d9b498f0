"""Whole runs in this process, with a function in place of the network. Hundreds of them take a few seconds."""

import asyncio
import json

from msgspec.structs import replace

from gluecrawl.crawling import sites, verdicts
from gluecrawl.crawling.answers import outcome_of
from gluecrawl.crawling.plan import context_of
from gluecrawl.crawling.reading import PageReader
from gluecrawl.crawling.session import Limits, Session
from gluecrawl.errors import MappingError, StartPageError
from gluecrawl.extract.config import dump_config
from gluecrawl.jobs.job import describe
from gluecrawl.jobs.spec import RunSpec
from gluecrawl.store import configs, items, jobs
from tests.support.site import Reply

HOME = "http://shop.test"


class InterruptionError(Exception):
    pass


class Wire:
    most_at_once, is_watched = 4, False

    def __init__(self, answer, context, asked):
        self.answer, self.reader, self.asked = answer, PageReader(context), asked

    def use(self, context):
        self.reader = PageReader(context)

    def cookies(self):
        return []

    def restore(self, cookies):
        pass

    def can_render(self):
        return False

    async def close(self):
        pass

    async def send(self, request):
        target, reply = request.url.removeprefix(HOME), None
        if target != "/robots.txt":
            self.asked.append(target)
            reply = self.answer(target)
        reply = Reply(status=404) if reply is None else reply if isinstance(reply, Reply) else Reply(reply)
        headers = {"content-type": reply.content_type} | {name.lower(): text for name, text in reply.headers.items()}
        outcome = outcome_of(request, request.url, reply.status, headers)
        if reply.status == 200:
            self.reader.read_body(request, outcome, headers, reply.body.encode())
        return outcome


class OfflineJob:
    """With a config, it is never healed. With columns or a goal, its first run maps it. Else it is a crawl."""

    def __init__(self, db, config=None, columns=None, paths=("/",), goal=None, **values):
        kind = "scrape" if config or columns or goal else "crawl"
        values = {"retries": 0, **({"no_heal": True} if config else {}), **values}
        goal = "rows" if config else goal
        self.db, self.asked = db, []
        self.job = jobs.create(db, *describe(kind, [HOME + path for path in paths], goal, columns, values))
        if config:
            configs.save(db, self.job, dump_config(config), "mapped")

    def run(self, answer, stop_after=None, **changes):
        """`answer` gives what a path leads to, or None. Returns the run; its rows are then in `rows`."""
        self.asked.clear()
        self.last = asyncio.run(self._run(answer, stop_after, replace(self.job.options, **changes)))
        self.rows = list(map(json.loads, items.texts(self.db, self.last)))
        return self.last

    def accept(self):
        jobs.accept_causes(self.db, self.job, self.last)
        self.db.update("runs", self.last.id, verdict="ok")

    async def _run(self, answer, stop_after, options):
        async def after_batch(plan, pages):
            if stop_after and plan.run.page_count >= stop_after:
                raise InterruptionError

        spec = RunSpec(db=str(self.db.path), job_id=self.job.id, options=options)
        session = Session(self.db, spec, Wire(answer, context_of(self.job, options), self.asked), Limits())
        run = session.begin()
        try:
            judgement = await sites.read_and_judge(session, run, after_batch)
        except InterruptionError:
            return run
        except verdicts.StaleError as error:
            judgement = verdicts.Judgement("stale", "the site changed", str(error))
        except (MappingError, StartPageError) as error:
            judgement = verdicts.Judgement("failed", "error", str(error))
        finally:
            await session.close()
        judgement.notes[:0] = session.notes
        verdicts.finish(self.db, session.job, run, judgement, session.plan and session.plan.progress.healed)
        return run
