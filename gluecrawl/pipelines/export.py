"""Scrapy's feeds and their options, written by our exports once the verdict is known."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

import msgspec
from msgspec.structs import replace
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import build_from_crawler, load_object
from w3lib.url import file_uri_to_path

from gluecrawl import settings as own
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.exports.data import ExportOptions, Pages, Table, as_table, decoded, json_text, with_fields
from gluecrawl.exports.targets import PAGES_ONLY, check_destination
from gluecrawl.exports.write import as_text, check_target, path_beside, stream, write_chunks
from gluecrawl.jobs.destinations import is_destination, masked, revealed
from gluecrawl.jobs.options import Kind, Options, absolute
from gluecrawl.pipelines.delivery import Destination
from gluecrawl.spiders.gluecrawl import GluecrawlSpider
from gluecrawl.store import runs
from gluecrawl.store.database import Database
from gluecrawl.store.publishing import STDOUT, Output, export_options
from gluecrawl.store.runs import Run, Verdict

SCHEME = re.compile(r"(\w{2,}):")
PLACEHOLDER = re.compile(r"%\([^)]+\)[-+ #0]*\d*[ds]")
BINARY = ("xlsx", "parquet", "folder")
ONLY_SCRAPYS = ("marshal", "pickle")
codecs.register_error("json", lambda error: (json.dumps(error.object[error.start : error.end])[1:-1], error.end))


def export_fields(settings: BaseSettings) -> dict[str, str]:
    return _headers(settings.getdictorlist("FEED_EXPORT_FIELDS"))


def outputs_for(spider: GluecrawlSpider, options: Options) -> list[Output]:
    """Under `scrapy crawl`, -O takes the place of the job's own output. The feed that Scrapyd adds does not."""
    settings, usual = spider.settings, export_options(options)
    outputs: list[Output] = []
    for uri, given in spider.feeds.items():
        feed = feed_complete_default_values_from_settings(dict(given), settings, str(uri))
        outputs.append(Feed(spider, str(uri), replace(usual, format=feed["format"] or None), feed))
    if _writes_own_output(spider):
        feed = feed_complete_default_values_from_settings({}, settings)
        feed |= {"mode": "overwrite", "batch_item_count": 0, "store_empty": True, "literal": True}
        if options.output not in (None, STDOUT):
            outputs.append(Feed(spider, str(options.output), usual, feed))
    return outputs


def _writes_own_output(spider: GluecrawlSpider) -> bool:
    return bool(spider.spec or not spider.feeds or spider.arguments.keys() & {"_job", "output"})


def remember_feeds(spider: GluecrawlSpider, db: Database, run: Run) -> None:
    """So that accepting the run later writes just what this command would have."""
    feeds = {str(uri): feed for uri, feed in spider.feeds.items()} if spider.were_feeds_typed else {}
    output = run.options.output if _writes_own_output(spider) else None
    runs.update(db, run, feeds=feeds, options=replace(run.options, output=output))


class Feed(Output):
    def __init__(self, spider: GluecrawlSpider, uri: str, options: ExportOptions, feed: dict[str, Any]) -> None:
        self._spider, self._uri, self._feed = spider, uri, feed
        self._time = datetime.now(UTC)
        self._format = ""  # known once it has been checked
        path = self._path(batch=1)
        self.is_remote = is_destination(path)
        append = feed["mode"] in (None, "append") and not self.is_remote and Path(path).is_file()
        super().__init__(masked(path), replace(options, append=append))
        named = spider.settings.getdict("FEED_EXPORTERS").get(options.format)
        is_theirs = named and named != own.FEED_EXPORTERS.get(options.format or "") and not feed.get("literal")
        self._uses_scrapys = bool(is_theirs or feed["item_export_kwargs"] or options.format in ONLY_SCRAPYS)

    def check(self, kind: Kind, options: Options) -> None:
        feed = self._feed
        if feed.get("item_classes"):
            raise UsageError("Stored rows have no class for a feed's item_classes. Give it an item_filter.")
        if feed["batch_item_count"] and not re.search(r"%\(batch_(id|time)\)", self._uri):
            raise UsageError(f"Each batch of {masked(self._uri)} would replace the last. Put %(batch_id)d in its name.")
        if feed["mode"] == "create" and Path(self.path).exists():
            raise UsageError(f"{self.path} exists, and the feed's mode is create. Remove it, or change the mode.")
        try:
            codecs.lookup(feed["encoding"] or "utf-8")
        except LookupError:
            raise UsageError(f"There is no encoding named {feed['encoding']!r}. Use one such as utf-8.") from None
        checked = replace(self.options, format="jsonl") if self._uses_scrapys else self.options
        if self.is_remote:
            self._format = check_destination(revealed(self._path(batch=1)), kind, checked)
            Destination(self._path(batch=1), checked, self._spider, feed).check(kind, options)
            return
        self._make_folder(self.path)
        self._format = check_target(self.path, kind, checked, options.content)
        if self._format == "folder" and (feed["batch_item_count"] or feed.get("postprocessing")):
            raise UsageError(f"{self.path} is a folder, which cannot be cut in batches or compressed. Name a file.")

    def check_columns(self, names: Sequence[str]) -> None:
        if self.is_remote and not (self._feed["fields"] or self._feed.get("item_processor")):
            Destination(self._path(batch=1), self.options, self._spider).check_columns(names)

    def write(self, data: Table | Pages, verdict: Verdict) -> list[str]:
        written, whole = [], verdict == "ok"
        for batch, part in enumerate(self._batches(self._chosen(data)), 1):
            path = self._path(batch)
            if self.is_remote:
                destination = Destination(path, self.options, self._spider, self._feed)
                chunks = None if self._format == "sql" else self._special_chunks(part)
                written += destination.write_chunks(chunks) if chunks else destination.write(part)
                continue
            self._make_folder(path)
            options = replace(self.options, append=self.options.append and whole)
            if chunks := self._special_chunks(part):
                written.append(path if whole else path_beside(path, verdict, options))
                write_chunks(chunks, written[-1], options.append)
            else:
                written += Output(path, options).write(part, verdict)
        return written

    def _path(self, batch: int) -> str:
        uri, spider = self._uri, self._spider
        if self._feed.get("literal"):
            return uri
        if "%(" in uri:
            parameters = {name: getattr(spider, name) for name in dir(spider)} | spider.arguments
            parameters["time"] = self._time.replace(microsecond=0).isoformat().replace(":", "-")
            batch_time = self._time if batch == 1 else datetime.now(UTC)
            parameters |= {"batch_id": batch, "batch_time": batch_time.isoformat().replace(":", "-")}
            if self._feed["uri_params"]:
                parameters = load_object(self._feed["uri_params"])(parameters, spider) or parameters
            try:
                uri = PLACEHOLDER.sub(lambda match: match[0] % parameters, uri)
            except KeyError as error:
                raise UsageError(f"The feed {masked(uri)} names {error}, which the spider lacks. Correct it.") from None
        scheme = match[1] if (match := SCHEME.match(uri)) else ""
        return "/dev/stdout" if scheme == "stdout" else absolute(file_uri_to_path(uri) if scheme == "file" else uri)

    def _make_folder(self, path: str) -> None:
        """As Scrapy's own feeds do."""
        try:
            if not self._feed.get("literal"):
                Path(path).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None

    def _chosen(self, data: Table | Pages) -> Table | Pages:
        feed = self._feed
        if feed.get("item_filter"):
            accepts = load_object(feed["item_filter"])(feed).accepts
            data = _holding(data, [text for text in _records(data) if accepts(msgspec.json.decode(text))])
        if feed.get("item_processor"):
            made = list(chain.from_iterable(map(load_object(feed["item_processor"]), decoded(_records(data)))))
            blank = dict.fromkeys(name for item in made for name in item)
            data = Table("items", [(name, "text") for name in blank], (json_text(blank | dict(item)) for item in made))
        if feed["fields"] and self._format not in (*PAGES_ONLY, "folder"):
            data = with_fields(data, _headers(feed["fields"]))
        return data

    def _batches(self, data: Table | Pages) -> Iterator[Table | Pages]:
        records, size = iter(_records(data)), self._feed["batch_item_count"]
        for batch in count():
            first = next(records, None)
            if first is None:
                yield from [_holding(data, [])] if not batch and self._feed["store_empty"] else []
                return
            yield _holding(data, [first, *islice(records, size - 1)] if size else chain([first], records))

    def _special_chunks(self, data: Table | Pages) -> Iterator[bytes] | None:
        """None if the feed's bytes are those of a plain export."""
        feed, format_ = self._feed, self._format
        encoding = codecs.lookup(feed["encoding"] or "utf-8").name
        recoded, indented = encoding != "utf-8" and format_ not in BINARY, feed["indent"] and format_ == "json"
        if self._uses_scrapys or (feed["indent"] and format_ == "xml"):
            chunks = self._from_scrapys_exporter(as_table(data))
        elif recoded or indented or feed.get("postprocessing"):
            chunks = stream(data, format_, self.options)
            if indented:
                chunks = iter([msgspec.json.format(b"".join(chunks), indent=feed["indent"]), b"\n"])
            chunks = self._recoded(chunks, encoding) if recoded else chunks
        else:
            return None
        return self._postprocessed(chunks) if feed.get("postprocessing") else chunks

    def _recoded(self, chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
        errors = {"json": "json", "jsonl": "json", "xml": "xmlcharrefreplace"}.get(self._format, "strict")
        texts = codecs.iterdecode(chunks, "utf-8-sig")
        if self._format == "xml":
            texts = chain([next(texts).replace("utf-8", self._feed["encoding"], 1)], texts)  # type: ignore[assignment]
        try:
            yield from codecs.iterencode(texts, encoding, errors)
        except UnicodeEncodeError as error:
            sign = error.object[error.start]
            raise GluecrawlError(f"Cannot write {self.path}: {encoding} has no {sign!r}. Use utf-8.") from None

    def _from_scrapys_exporter(self, table: Table) -> Iterator[bytes]:
        from scrapy.exporters import CsvItemExporter

        feed, crawler, format_ = self._feed, self._spider.crawler, self.options.format or self._format
        exporter_class = load_object(crawler.settings.getwithbase("FEED_EXPORTERS")[format_])
        fields = [name for name, _ in table.columns]
        options = {"fields_to_export": fields, "encoding": feed["encoding"], "indent": feed["indent"]}
        with TemporaryFile() as file:
            exporter = build_from_crawler(exporter_class, crawler, file, **options | feed["item_export_kwargs"])
            exporter.start_exporting()
            for row in decoded(table.rows):
                if isinstance(exporter, CsvItemExporter):
                    row = {name: as_text(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
                exporter.export_item(row)
            exporter.finish_exporting()
            yield from _contents(file)

    def _postprocessed(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        from scrapy.extensions.postprocessing import PostProcessingManager

        with TemporaryFile() as file, open(file.fileno(), "wb", closefd=False) as closable:  # a plugin may close it
            plugins = PostProcessingManager(self._feed["postprocessing"], cast(IO[bytes], closable), self._feed)
            for chunk in chunks:
                plugins.write(chunk)
            plugins.close()
            closable.close()
            yield from _contents(file)


def _headers(fields: Any) -> dict[str, str]:
    return dict(fields) if isinstance(fields, dict) else {name: name for name in fields}


def _records(data: Table | Pages) -> Any:
    return data.rows if isinstance(data, Table) else data.pages


def _holding(data: Table | Pages, records: Any) -> Table | Pages:
    if isinstance(data, Table):
        return replace(data, rows=records)
    return replace(data, pages=records, total=len(records) if isinstance(records, list) else data.total)


def _contents(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(1 << 16):
        yield chunk
