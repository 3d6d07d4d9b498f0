"""A download that gave no usable answer."""

from gluecrawl.crawling.request import Cause


class DownloadFailure(OSError):
    """The message reads after "Cannot read URL:". To Scrapy's components, an OSError is a fault of the network."""

    def __init__(self, reason: str, *, retry: bool = False, lost: bool = True, cause: Cause | None = None) -> None:
        super().__init__(reason)
        self.retry = retry
        self.lost = lost
        self.cause = cause


def too_large(max_bytes: int) -> DownloadFailure:
    return DownloadFailure(f"it is over the limit of {max_bytes / 2**20:g} MB (Scrapy's DOWNLOAD_MAXSIZE)")
