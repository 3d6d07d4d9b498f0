"""From one listing page to the next."""

from gluecrawl.extraction.paging.addresses import predict
from gluecrawl.extraction.paging.rules import Pager, guesses_end, next_fetch, unfollowed_pager

__all__ = ["Pager", "guesses_end", "next_fetch", "predict", "unfollowed_pager"]
