"""Saves the file behind each row's address, and adds its path to the row."""

import asyncio
import mimetypes
import os
import re
import unicodedata
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from gluecrawl.columns import ColumnType
from gluecrawl.crawling.digests import digest
from gluecrawl.crawling.progress import Unread
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.crawling.session import Session
from gluecrawl.crawling.verdicts import Judgement
from gluecrawl.errors import UsageError
from gluecrawl.jobs.scope import Scope
from gluecrawl.jobs.url_table import same_name
from gluecrawl.pages.urls import absolute_url, split
from gluecrawl.pages.walls import is_login_address
from gluecrawl.store import items
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted

CAUSE = "lost-files"
LONGEST_STEM = 120  # bytes
_SAVED = re.compile(r"[^.].*-([\da-f]{12})(?:\.\w+)*")
_EXTENSION = re.compile(r"(?:\.tar)?\.(?!php|aspx?$|ashx|jsp|cgi|cfm|do$)(?=\d*[a-z])[a-z\d]{1,7}$", re.I)
_PAGES = ("text/html", "application/xhtml+xml")


def file_columns(session: Session, columns: list[tuple[str, ColumnType]]) -> dict[str, tuple[str, ColumnType]]:
    """For each column to download, the one that gets its paths. Raises UsageError."""
    known, added = {same_name(name): (name, type) for name, type in columns}, dict[str, tuple[str, ColumnType]]()
    for typed in session.options.download:
        name, type = known.get(same_name(typed), (None, None))
        if name is None or type in ("number", "date"):
            links = ", ".join(name for name, type in columns if type == "url") or "none; ask for one as NAME:url"
            raise UsageError(f"There is no column of addresses named {typed!r} to download. The job has: {links}.")
        if same_name(f"{name}_file") in known:
            raise UsageError(f"The paths would go to {name}_file, which is a column already. Rename that one.")
        added[name] = (f"{name}_file", "array" if type == "array" else "text")
    return added


def folder_of(session: Session) -> Path:
    """Raises UsageError if it cannot be written to."""
    options, job = session.options, session.job
    if options.download_dir:
        folder = Path(options.download_dir)
    elif options.output and Path(options.output).is_absolute():
        folder = Path(options.output).with_name(f"{Path(options.output).stem}_files")
    else:
        folder = session.db.path.parent / "files" / job.name
    nearest = next(place for place in (folder, *folder.parents) if os.access(place, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UsageError(f"Cannot save files in {folder}: {nearest} is no folder to write in. Give --download-dir.")
    return folder


async def save_files(session: Session, run: Run, judgement: Judgement) -> None:
    """A file that the site has, and that could not be saved, makes the run partial."""
    db, columns = session.db, file_columns(session, run.columns)
    folder = FileFolder(session, folder_of(session))
    rows = map(msgspec.json.decode, items.texts(db, run))
    urls = dict.fromkeys(url for row in rows for name in columns for url in _listed(row.get(name)))
    await folder.fill(list(urls))

    def with_paths(data: str) -> list[str]:
        row = msgspec.json.decode(data)
        for name, (column, type) in columns.items():
            paths = list(filter(None, map(folder.path_of, _listed(row.get(name)))))
            row[column] = (paths if type == "array" else paths[0]) if paths else None
        return [msgspec.json.encode(row).decode()]

    items.transform(db, run, with_paths, [*run.columns, *columns.values()])
    judgement.notes.append(f"Saved {counted(folder.new, 'new file')} in {folder.shown}.")
    lost, gone = folder.lost, folder.gone
    if gone.count > max(1, len(urls) / 2) and not lost.count:  # so many were not withdrawn: the addresses are wrong
        lost, gone = gone, lost
    judgement.notes += [gone.summary("file")] if gone.count else []
    if lost.count > session.job.accepted_causes.get(CAUSE, 0):
        error = f"{lost.summary('file')} {lost.advice}".strip()
        judgement.verdict, judgement.error = "partial", " ".join(filter(None, [judgement.error, error]))
        judgement.causes = {**judgement.causes, CAUSE: lost.count}
    elif lost.count:
        judgement.notes.append(lost.summary("file"))


class FileFolder:
    """A file's name ends in a hash of its address, so no two collide, and the folder tells which it has."""

    def __init__(self, session: Session, path: Path) -> None:
        self._session, self._path = session, path
        # A caller of the API is not told where the database is.
        self.shown = path if session.job.origin == "local" else Path(*path.parts[-2:])
        saved = (_SAVED.fullmatch(file.name) for file in path.iterdir()) if path.is_dir() else ()
        self._names = {match[1]: match[0] for match in saved if match}
        self._excludes = Scope(session.options, ()).excludes
        self.new, self.lost, self.gone = 0, Unread(), Unread()

    def path_of(self, url: str) -> str | None:
        name = self._names.get(_mark(url))
        return str(self.shown / name) if name else None

    async def fill(self, urls: list[str]) -> None:
        wanted = list({_mark(url): url for url in urls if not self.path_of(url)}.values())
        queue, trusted = iter(wanted), bool(wanted) and await self._is_private_site()

        async def work() -> None:
            for url in queue:
                await self._save(url, trusted)

        workers = [asyncio.create_task(work()) for _ in range(self._session.options.concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()

    async def _is_private_site(self) -> bool:
        """Only if no public page had a hand in the rows may their addresses be private ones."""
        job, fetcher = self._session.job, self._session.fetcher
        if job.origin == "local" and not fetcher.answered_privately:  # a run that resumed may have fetched nothing
            await fetcher.fetch(Request(job.target.urls[0], role="file", start=True, trusted=True))
        return job.origin == "local" and fetcher.answered_privately == {True}

    async def _save(self, cell: str, trusted: bool) -> None:
        url = absolute_url(cell)
        if url is None:
            return self.lost.add(Outcome(repr(cell[:80])), "it is no address. Give its column the type url.")
        if self._excludes(url):
            return self.gone.add(Outcome(url, skipped="excluded"))
        request = Request(url.partition("#")[0], role="file", trusted=trusted)
        outcome = await self._session.fetcher.fetch(request, lambda place: not self._excludes(place))
        if outcome.reading is None:
            return (self.gone if outcome.status in (404, 410) else self.lost).add(outcome)
        name, body = _file_name(url, _mark(cell), outcome), outcome.reading.body
        is_page = outcome.content_type in _PAGES and body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
        if is_page and (mimetypes.guess_type(name)[0] not in _PAGES or is_login_address(outcome.url)):
            return self.lost.add(Outcome(url), "the site sent a web page in its place")
        await asyncio.to_thread(self._write, name, body)
        self._names[_mark(cell)] = name
        self.new += 1
        return None

    def _write(self, name: str, body: bytes) -> None:
        """Whole or not at all, since a file that is there is not fetched again."""
        unfinished = self._path / f".{os.getpid()}-{name}"
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            unfinished.write_bytes(body)
            unfinished.replace(self._path / name)
        except OSError as error:
            unfinished.unlink(missing_ok=True)
            raise UsageError(f"Cannot save files in {self.shown}: {error.strerror}. Fix that, and run again.") from None


def _listed(cell: Any) -> list[str]:
    return [str(each) for each in (cell if isinstance(cell, list) else [cell]) if each]


def _mark(url: str) -> str:
    return digest(url.partition("#")[0])[:12]


def _file_name(url: str, mark: str, outcome: Outcome) -> str:
    """Letters, digits and dashes from the address, so that the site chooses no folder and no hidden name."""
    names = [unquote(split(each)[1].rstrip("/").rpartition("/")[2]) for each in (url, outcome.url)]
    found = next(filter(None, map(_EXTENSION.search, names)), None)
    stem = found.string[: found.start()] if found else names[0]
    stem = re.sub(r"\W+", "-", unicodedata.normalize("NFC", stem)).encode()[:LONGEST_STEM].decode(errors="ignore")
    extension = found[0].lower() if found else mimetypes.guess_extension(outcome.content_type) or ""
    return f"{stem.strip('-') or 'file'}-{mark}{extension}"
