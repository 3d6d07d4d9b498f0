"""From one listing page to the next."""

from gluecrawl.extract.paging.addresses import predict
from gluecrawl.extract.paging.rules import (
    Pager,
    guesses_end,
    has_uneven_pages,
    next_fetch,
    turns_at_the_end,
    unfollowed_pager,
)

__all__ = ["Pager", "guesses_end", "has_uneven_pages", "next_fetch", "predict", "turns_at_the_end", "unfollowed_pager"]
