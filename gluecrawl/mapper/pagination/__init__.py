"""Works out how a listing goes on, and where it states its totals."""

from gluecrawl.extract.paging.totals import find_count
from gluecrawl.mapper.pagination.propose import find_next_url, propose_pagers

__all__ = ["find_count", "find_next_url", "propose_pagers"]
