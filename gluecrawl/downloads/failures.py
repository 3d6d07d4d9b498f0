"""A download that gave no usable answer."""


class DownloadFailure(Exception):
    """The message reads after "Cannot read URL:"."""

    def __init__(self, reason: str, *, retry: bool = False, lost: bool = True) -> None:
        super().__init__(reason)
        self.retry = retry
        self.lost = lost


def too_large(max_bytes: int) -> DownloadFailure:
    return DownloadFailure(f"it is over the limit of {max_bytes / 2**20:g} MB (Scrapy's DOWNLOAD_MAXSIZE)")
