"""A folder with one markdown file a page.

A manifest in the folder records what we wrote. A file is ours only while it still has the content recorded there,
so nothing that a person added or edited is replaced or removed.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gluecrawl.exports.data import Pages, decoded, json_text
from gluecrawl.exports.files import locked, replace_file

MANIFEST = ".gluecrawl-files"
_ENTRY = re.compile(r"^(\w+) (\w+) (\w[\w-]*\.md)$", re.M)  # crawl, content, file name
_GONE = (404, 410)


def write_folder(data: Pages, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        files = _Files(folder)
        crawl = ""
        for page in decoded(data.pages):
            crawl = crawl or _digest(page["url"].encode())  # several crawls can share a folder
            if page.get(data.content) is not None:
                files.write(crawl, page["url"], _document(page, data.content))
            elif page.get("status") in _GONE:
                files.note_gone(page["url"])
            elif page.get("error"):
                files.note_failed(page["url"])
        files.remove_stale(crawl)


class _Files:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifest = folder / MANIFEST
        self._current: set[str] = set()
        self._gone: set[str] = set()
        self._links_are_missing = False
        self._entries: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        with suppress(FileNotFoundError):
            for crawl, content, name in _ENTRY.findall(self._manifest.read_text("utf-8", "replace")):
                self._entries[name].append((crawl, content))

    def write(self, crawl: str, url: str, body: bytes) -> None:
        name = self._name_for(url)
        self._current.add(name)
        path, entry = self._folder / name, (crawl, _digest(body))
        if self._entries[name] != [entry] or not path.exists():
            # Recorded first, so that the file is still known as ours after a crash.
            with self._manifest.open("a", encoding="utf-8") as manifest:
                manifest.write(_line(entry, name))
            replace_file(path, [body], durable=False)
            self._entries[name] = [entry]

    def note_gone(self, url: str) -> None:
        self._gone.add(self._name_for(url))

    def note_failed(self, url: str) -> None:
        """One bad night must remove neither this page nor those that only its links led to."""
        name = self._name_for(url)
        self._current.add(name)
        self._links_are_missing |= not self._entries.keys().isdisjoint([name, next(_names(url))])

    def remove_stale(self, crawl: str) -> None:
        unseen = self._entries.keys() - self._current
        for name in unseen & self._gone if self._links_are_missing else unseen:
            if self._entries[name][-1][0] == crawl:
                if self._is_ours(name):
                    (self._folder / name).unlink()
                del self._entries[name]
        lines = (_line(entry, name).encode() for name, entries in self._entries.items() for entry in entries)
        replace_file(self._manifest, lines)

    def _name_for(self, url: str) -> str:
        free = (name for name in _names(url) if name not in self._current)
        return next(name for name in free if not os.path.lexists(self._folder / name) or self._is_ours(name))

    def _is_ours(self, name: str) -> bool:
        path = self._folder / name
        if name not in self._entries or path.is_symlink() or not path.is_file():
            return False
        return _digest(path.read_bytes()) in (content for _, content in self._entries[name])


def _names(url: str) -> Iterator[str]:
    """Readable, lower-case and the same on every run. The digest tells apart addresses that read alike."""
    address = re.sub(r"^\w+://(?:[^/]*@)?|\.html?$", "", url)
    words = re.sub(r"[\W_]+", "-", unquote(address).casefold())
    stem = words.encode()[-120:].decode(errors="ignore").strip("-") or "page"
    for number in count(1):
        yield f"{stem}-{_digest(url.encode())[:10]}{f'-{number}' if number > 1 else ''}.md"


def _document(page: dict[str, Any], content: str) -> bytes:
    title = (page.get("metadata") or {}).get("title")
    return f"---\nurl: {json_text(page['url'])}\ntitle: {json_text(title)}\n---\n\n{page[content]}\n".encode()


def _line(entry: tuple[str, str], name: str) -> str:
    return f"{entry[0]} {entry[1]} {name}\n"


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
