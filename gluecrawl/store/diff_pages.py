"""How the pages of two crawls compare, and which of them one crawl had no chance to see."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, json

from gluecrawl.jobs.scope import Scope
from gluecrawl.store import items
from gluecrawl.store.database import Database, id_range
from gluecrawl.store.runs import PAGE_LIMIT, Run


class _Standing(Struct):
    url: str
    links: list[str] = []


_decode_place = json.Decoder(_Standing).decode


class PageComparison:
    source = "items JOIN visits ON visits.id = visit AND state = 'read'"  # a 404 has an item too, but is no page

    def __init__(self, db: Database, old: Run, new: Run) -> None:
        self._db, self._old, self._new = db, old, new
        self._address = lru_cache(50_000)(Scope(new.options, ()).key)
        self._landings: dict[str, str] = {}  # where the links that redirect led, in the run that has the pages
        self.key = ["url"]
        self.columns = ["contentType", "metadata", new.options.content]
        self.notes: list[str] = []

    def digest_of(self, data: str) -> int:
        page = json.decode(data)
        return hash(json.encode([self._address(page["url"]), *map(page.get, self.columns)]))

    def key_of(self, data: str) -> str:
        return self._address(_decode_place(data).url)

    def drop_unknown(self) -> None:
        old, new = self._old, self._new
        blind = new.stop_reason == PAGE_LIMIT or _missed_sitemap(new, old)
        unknown = self._unseen("removed", "old", new, blind)
        blind = (old.stop_reason == PAGE_LIMIT and old.options.sitemap) or _missed_sitemap(old, new)
        unknown += self._unseen("added", "new", old, blind)
        self._db.executemany("UPDATE differences SET kind = 'unknown' WHERE rowid = ?", zip(unknown))

    def _unseen(self, kind: str, side: str, other: Run, blind: bool) -> list[int]:
        """The differences of this kind whose pages may have been there all along, though the other run lacks them."""
        rows = self._db.execute(
            f"SELECT differences.rowid, items.id, url, key FROM differences JOIN items ON items.id = {side} "
            "JOIN visits ON visits.id = visit WHERE kind = ?",
            [kind],
        )
        lacking: dict[str, tuple[int, int]] = {}
        hidden: set[str] = set()
        for difference, item, url, asked in rows:
            address = self._address(url)
            answered = self._was_answered(other, address, asked)
            if not answered:
                lacking[address] = (difference, item)
            if answered is False:
                hidden.add(address)
        if lacking and not blind:
            self._landings = self._redirects(self._new if other is self._old else self._old)
            # A page that the other run links to, but never asked for, lay past one of its limits.
            hidden.update(
                link for page in items.texts(self._db, other) for link in self._links(page) if link in lacking
            )
            newly_linked = self._newly_linked(lacking) if kind == "added" and hidden else set()
            self._spread(hidden, lacking, newly_linked)
        return [difference for address, (difference, _) in lacking.items() if blind or address in hidden]

    def _was_answered(self, run: Run, address: str, asked: str) -> bool | None:
        """True if the site said that it has no such page, False if it was lost or forbidden, None if not asked for."""
        sql = "SELECT state = 'gone' OR coalesce(error, '') = '' FROM visits WHERE run = ? AND key = ?"
        for key in (address, asked):  # they differ if a redirect led to the page
            if (answered := self._db.value(sql, run.number, key)) is not None:
                return bool(answered)
        return None

    def _newly_linked(self, lacking: dict[str, tuple[int, int]]) -> set[str]:
        """What pages that both runs read now link to."""
        own = {item for _, item in lacking.values()}
        pages = self._db.execute("SELECT id, data FROM items WHERE id BETWEEN ? AND ?", id_range(self._new.number))
        return {link for item, page in pages if item not in own for link in self._links(page) if link in lacking}

    def _spread(self, hidden: set[str], lacking: dict[str, tuple[int, int]], spared: set[str]) -> None:
        """Add what lies behind the hidden pages, by the links of the run that read them."""
        queue = list(hidden)
        while queue:
            page = self._db.value("SELECT data FROM items WHERE id = ?", lacking[queue.pop()][1])
            behind = {link for link in self._links(page) if link in lacking} - hidden - spared
            hidden |= behind
            queue += behind

    def _redirects(self, run: Run) -> dict[str, str]:
        visits = self._db.execute("SELECT key, url FROM visits WHERE id BETWEEN ? AND ?", id_range(run.number))
        return {key: landing for key, url in visits if (landing := self._address(url)) != key}

    def _links(self, page: str) -> Iterator[str]:
        return (self._landings.get(link, link) for link in map(self._address, _decode_place(page).links))


def _missed_sitemap(run: Run, other: Run) -> bool:
    return run.options.sitemap and any("sitemap" in note and note not in other.notes for note in run.notes)
