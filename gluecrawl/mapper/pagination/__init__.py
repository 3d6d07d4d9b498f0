"""Works out how a listing goes on, and where it states its totals."""

from gluecrawl.mapper.pagination.propose import find_next_url, propose_pagers
from gluecrawl.mapper.pagination.totals import find_count

__all__ = ["find_count", "find_next_url", "propose_pagers"]
