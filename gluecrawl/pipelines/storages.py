"""Scrapy's feed storages: S3, Google Cloud Storage, FTP, and those that a project adds in FEED_STORAGES."""

import asyncio
import ftplib
import inspect
import logging
import ssl
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import BlockingFeedStorage, FTPFeedStorage, GCSFeedStorage, S3FeedStorage
from scrapy.settings import Settings
from scrapy.utils.misc import build_from_crawler, load_object

from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.destinations import masked, reason, scheme_of

CONNECT_SECONDS = 10
TALKATIVE = ("boto3", "botocore", "s3transfer", "google")  # at DEBUG they log credentials


def idle_spider(settings: Settings) -> Spider:
    """A storage takes its settings from a spider, and `export` has none."""
    return Spider.from_crawler(Crawler(Spider, settings), name="gluecrawl")


class FeedStorage:
    def __init__(self, url: str, spider: Spider, feed: dict[str, Any]) -> None:
        self._url, self._spider = url, spider
        known = spider.settings.getwithbase("FEED_STORAGES")
        if not (named := known.get(scheme_of(url))):
            offered = ", ".join(name for name in known if known[name] and name not in ("", "file", "stdout"))
            raise UsageError(f"Cannot write to {scheme_of(url)}://. Use one of: {offered}, postgresql, sqlite.")
        for name in TALKATIVE:
            logging.getLogger(name).setLevel(logging.WARNING)
        with self._reporting():
            storage_class, crawler, parts = load_object(named), spider.crawler, urlsplit(url)
            if issubclass(storage_class, S3FeedStorage) and parts.password:  # it would not unescape the key
                settings = crawler.settings.copy_to_dict()
                settings |= {"AWS_ACCESS_KEY_ID": parts.username, "AWS_SECRET_ACCESS_KEY": unquote(parts.password)}
                crawler, url = Crawler(Spider, settings), f"s3://{parts.hostname}{parts.path}"
            self._storage: Any = build_from_crawler(storage_class, crawler, url, feed_options=feed)

    def check(self) -> None:
        """Whether the server answers, and knows the user and the bucket. Nothing is written."""
        with self._reporting():
            if isinstance(self._storage, S3FeedStorage):
                _ask_s3(self._storage)
            elif isinstance(self._storage, GCSFeedStorage):
                _ask_gcs(self._storage)
            elif isinstance(self._storage, FTPFeedStorage):
                _ask_ftp(self._storage)

    def store(self, chunks: Iterable[bytes]) -> None:
        storage = self._storage
        with self._reporting():
            file = _awaited(storage.open(self._spider))
            for chunk in chunks:
                file.write(chunk)
            if isinstance(storage, BlockingFeedStorage):
                storage._store_in_thread(file)  # store() needs a running reactor
            else:
                _awaited(storage.store(file))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except GluecrawlError:
            raise
        except Exception as error:  # each storage has errors of its own
            raise GluecrawlError(
                f"Cannot write to {masked(self._url)}: {reason(error, self._url)}. Check the URL and its credentials."
            ) from None


def _awaited(value: Any) -> Any:
    if not inspect.isawaitable(value):
        return value
    if not inspect.iscoroutine(value):
        raise UsageError("A feed storage gave a Deferred. Make its method async, or subclass BlockingFeedStorage.")
    with ThreadPoolExecutor(1) as pool:  # this thread's loop may be the one that waits for us
        return pool.submit(asyncio.run, value).result()


def _ask_s3(storage: S3FeedStorage) -> None:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import ClientError

    client = boto3.client(
        "s3",
        aws_access_key_id=storage.access_key,
        aws_secret_access_key=storage.secret_key,
        aws_session_token=storage.session_token,
        endpoint_url=storage.endpoint_url,
        region_name=storage.region_name,
        config=Config(connect_timeout=CONNECT_SECONDS, read_timeout=CONNECT_SECONDS, retries={"max_attempts": 1}),
    )
    try:
        client.list_objects_v2(Bucket=storage.bucketname, Prefix=storage.keyname, MaxKeys=1)
    except ClientError as error:
        if error.response["Error"]["Code"] != "AccessDenied":  # a user may be allowed to write and nothing else
            raise


def _ask_gcs(storage: GCSFeedStorage) -> None:
    from google.api_core.exceptions import Forbidden
    from google.cloud.storage import Client

    with suppress(Forbidden):
        Client(project=storage.project_id).get_bucket(storage.bucket_name, timeout=CONNECT_SECONDS, retry=None)


def _ask_ftp(storage: FTPFeedStorage) -> None:
    with closing(ftplib.FTP_TLS(context=ssl.create_default_context()) if storage.tls else ftplib.FTP()) as ftp:
        ftp.connect(storage.host, storage.port, CONNECT_SECONDS)
        ftp.login(storage.username, storage.password)
