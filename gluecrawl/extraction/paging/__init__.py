"""From one listing page to the next."""

from gluecrawl.extraction.paging.addresses import predict
from gluecrawl.extraction.paging.rules import Pager, next_fetch, unfollowed_pager

__all__ = ["Pager", "next_fetch", "predict", "unfollowed_pager"]
