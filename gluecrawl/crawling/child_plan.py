"""A scrape whose rows are on its records' own pages, as reviews are on their products'."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import msgspec

from gluecrawl.columns import Row
from gluecrawl.crawling.digests import digest
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.crawling.scrape_plan import ScrapePlan
from gluecrawl.crawling.search_plan import SearchPlan
from gluecrawl.exports.data import json_text
from gluecrawl.extract.children import ChildPage
from gluecrawl.health.findings import Finding, odds
from gluecrawl.store import items
from gluecrawl.store.database import Database, id_range
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted

MOST_PAGES = 1000  # for one record
FEWER = 0.5  # a share of what there was, under which something has broken
ENOUGH = 5  # rows, to tell that from chance
_decode = msgspec.json.Decoder(ChildPage).decode


class ChildPlan(ScrapePlan):
    """A further page of children is a detail request that is `paged`. Its parent is the record's own page."""

    def faults(self) -> Iterator[Finding]:
        children = self.reader.config.children
        assert children
        total, filled, short = 0, Counter[str](), list[str]()
        for _, url, rows, stated in families(self.db, self.run):
            total += len(rows)
            filled.update(name for row in rows for name, cell in row.items() if cell is not None)
            if stated and stated > len(rows) and not self.preview:
                short.append(f"{url} says that it has {stated:,}, but {len(rows):,} were read")
        is_amiss = short or not self.run.detail_count or not (self.options.allow_empty or self.preview)
        if not total and self.run.item_count and is_amiss and not self.progress.lost_details.count:
            yield Finding("no-rows", f"The selector {children.rows.row_selector} found no {children.noun} on any page.")
            return
        for column in children.rows.columns:
            if total >= ENOUGH and column.fill >= 0.9 and filled[column.name] < FEWER * total:
                text = f"Column '{column.name}' is empty in {total - filled[column.name]:,} of {counted(total, 'row')}."
                yield Finding("column-changed", text, subject=column.name)
        if short:
            text = f"Rows are missing for {counted(len(short), 'record')}: {short[0]}."
            yield Finding("stated-total", text, odds(len(short), self.run.detail_count), children.noun)
        elif self.earlier and not children.counted and 0 < self.earlier.run.detail_count <= 2 * self.run.detail_count:
            before = sum(len(rows) for _, _, rows, _ in families(self.db, self.earlier.run))
            if before >= ENOUGH and total < FEWER * before * self.run.detail_count / self.earlier.run.detail_count:
                text = f"The pages have {counted(total, 'row')}, and the last good run found {before:,}."
                yield Finding("collapse", text, odds(before - total, before), children.noun)

    def _record(self, request: Request, outcome: Outcome) -> None:
        if request.role != "detail":
            return super()._record(request, outcome)
        found = outcome.reading.children if outcome.reading else None
        page, record = _decode(found) if found else None, request.id
        if not request.paged:
            super()._record(request, outcome)
        else:
            record = self.db.value("SELECT parent FROM visits WHERE id = ?", request.id)
            self._record_further(request, outcome, page)
        if page:
            self.db.execute("UPDATE visits SET children = ? WHERE id = ?", (found, request.id))
            # A pager that never ends shows the same rows again.
            is_new = not request.paged or self.frontier.claim(digest(f"{record} {page.tokens}"))
            if page.has_button and page.stated is None and not self.preview:
                self.progress.lost_details.add(outcome, "it has a button for more rows, which only a script can work.")
            if is_new and not self.preview:
                self._follow(request, outcome, page, record)
        return None

    def _record_further(self, request: Request, outcome: Outcome, page: ChildPage | None) -> None:
        if page is None:
            self._settle_unread(request, outcome)
            if outcome.skipped != "":
                self.progress.lost_details.add(outcome)
            return
        self._settle(request, outcome, "read")
        if not page.rows and request.depth == 1 and self._has_children(request):
            self.progress.lost_details.add(outcome, "it should have more of the rows, but none were found")

    def _has_children(self, request: Request) -> bool:
        sql = "SELECT children FROM visits WHERE id = (SELECT parent FROM visits WHERE id = ?)"
        return bool(_decode(self.db.value(sql, request.id)).rows)

    def _follow(self, request: Request, outcome: Outcome, page: ChildPage, record: int) -> None:
        turns = request.depth + 1 if request.paged else 1
        for fetch in page.further:
            if turns > MOST_PAGES:
                self.progress.lost_details.add(Outcome(fetch.url), f"a record's rows end after {MOST_PAGES:,} pages.")
            elif self.scope.excludes(fetch.url):
                self.progress.skip("excluded, so their rows are left out")
            else:
                self._add(Request.of(fetch, "detail", depth=turns, paged=True, trusted=outcome.private), record)


class ChildSearchPlan(SearchPlan, ChildPlan):
    """Both at once."""


def families(db: Database, run: Run) -> Iterator[tuple[int, str, list[Row], int | None]]:
    """Each record's page: its visit and address, its children from all their pages, and how many it states."""
    sql = (
        "SELECT iif(json_extract(task, '$.paged'), parent, id) AS record, id, url, children FROM visits "
        "WHERE id BETWEEN ? AND ? AND children IS NOT NULL AND state = 'read' ORDER BY record, id"
    )
    for record, group in groupby(db.execute(sql, id_range(run.number)), key=itemgetter(0)):
        visits = list(group)
        if visits[0][1] == record:  # else the page has turned out to be another record's
            pages = [_decode(visit[3]) for visit in visits]
            yield record, visits[0][2], _merged(pages), pages[0].stated


def _merged(pages: list[ChildPage]) -> list[Row]:
    """A child that two pages show counts once."""
    first, *others = pages
    # A list of all of them has those of the record's page too, though perhaps in other words.
    later = Counter(json_text(row) for page in others for row in page.rows)
    is_repeated = first.shows_some and not Counter(map(json_text, first.rows)) - later
    rows, seen = list[Row](), set[str]()
    for page in others if is_repeated else pages:
        rows += [row for row, token in zip(page.rows, page.tokens, strict=True) if token not in seen]
        seen.update(page.tokens)
    return rows


def spread_out(plan: Plan) -> list[str]:
    """Put each record's children in its place, with its cells. Returns notes for the user."""
    db, run, config = plan.db, plan.run, plan.reader.config
    columns, records, childless = config.output_columns, run.item_count, 0
    db.execute("CREATE TEMP TABLE families (record INTEGER PRIMARY KEY, rows TEXT)")
    db.executemany(
        "INSERT INTO families VALUES (?, ?)", ((id, json_text(rows)) for id, _, rows, _ in families(db, run))
    )

    def rows() -> Iterator[tuple[int, int, int, str]]:
        nonlocal childless
        sql = "SELECT visit, page, data, rows FROM items LEFT JOIN families ON record = detail WHERE id BETWEEN ? AND ?"
        positions = Counter[int]()
        for visit, page, data, found in db.execute(f"{sql} ORDER BY id", id_range(run.number)):
            parent, children = msgspec.json.decode(data), msgspec.json.decode(found or "[]")
            childless += not children
            for cells in (parent | child for child in children):
                yield visit, page, positions[visit], json_text({column.name: cells[column.name] for column in columns})
                positions[visit] += 1

    items.rewrite(db, run, rows(), [(column.name, column.type) for column in columns])
    db.execute("DROP TABLE families")
    noun = config.children.noun if config.children else ""
    return [f"Each row is one {noun}. Of {counted(records, 'record')}, {childless:,} had none, and gave no row."]
