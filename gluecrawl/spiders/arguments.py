"""Turning what Scrapy was given (-a arguments, settings and feeds) into an order."""

import os
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from gluecrawl.errors import UsageError
from gluecrawl.jobs.options import Options, absolute, parse_options
from gluecrawl.jobs.orders import Order
from gluecrawl.jobs.url_list import read_urls
from gluecrawl.store import jobs, schedules
from gluecrawl.store.database import connect
from gluecrawl.store.publishing import Output, export_options, outputs_of


def adopt_settings(settings: BaseSettings) -> None:
    """An operator's GLUECRAWL_ settings may be Scrapy settings too. The rest of the code reads the environment."""
    os.environ.update({name: str(settings[name]) for name in settings if str(name).startswith("GLUECRAWL_")})


def order_from_arguments(arguments: dict[str, str], settings: BaseSettings) -> tuple[Order, list[Output]]:
    adopt_settings(settings)
    values = {name: value for name, value in arguments.items() if not name.startswith("_")}
    if not (reference := values.pop("job", None)):
        raise UsageError("Name the job to run: scrapy crawl gluecrawl -a job=NAME. `gluecrawl jobs` lists them.")
    with closing(connect(values.pop("db", None))) as db:
        job = schedules.as_written(db, jobs.resolve(db, reference))
    urls = tuple(read_urls(values.pop("from"))) if "from" in values else ()
    options = parse_options(values, job.kind, job.options)
    options = replace(options, delay=max(options.delay, settings.getfloat("DOWNLOAD_DELAY")))
    scheduled = "_job" in arguments  # Scrapyd adds it
    order = Order(db=str(db.path), job_id=job.id, options=options, urls=urls, use_cache=not (scheduled or urls))
    feeds = [_feed(str(uri), feed, options, arguments) for uri, feed in settings.getdict("FEEDS").items()]
    # -O takes the place of the job's own output. The feed that Scrapyd adds to every job does not.
    return order, feeds + (outputs_of(options) if scheduled or "output" in values or not feeds else [])


def _feed(uri: str, feed: dict[str, Any], options: Options, arguments: dict[str, str]) -> Output:
    time = datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%S+00-00")
    for name, value in {**arguments, "name": "gluecrawl", "time": time}.items():
        uri = uri.replace(f"%({name})s", str(value))
    scheme = urlsplit(uri).scheme
    if scheme not in ("file", "stdout") and "://" in uri:
        raise UsageError(f"Feeds go to local files only, not to {scheme}. Write a file, then upload it.")
    path = "/dev/stdout" if scheme == "stdout" else absolute(file_uri_to_path(uri) if scheme == "file" else uri)
    if scheme != "stdout":
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)  # as Scrapy's own feeds do
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    append = feed.get("mode") != "overwrite" and not feed.get("overwrite") and Path(path).is_file()
    return Output(path, replace(export_options(options), format=feed.get("format"), append=append))
