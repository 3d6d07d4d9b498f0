"""From one listing page to the next."""

from gluecrawl.extract.paging.addresses import predict
from gluecrawl.extract.paging.rules import Pager, guesses_end, next_fetch, unfollowed_pager

__all__ = ["Pager", "guesses_end", "next_fetch", "predict", "unfollowed_pager"]
