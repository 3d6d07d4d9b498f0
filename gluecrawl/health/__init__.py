"""Whether a run's rows can be trusted: figures are gathered page by page, then judged against earlier runs."""

from gluecrawl.health.emptiness import detail_lost_reason, lost_reason
from gluecrawl.health.observe import observe_detail, observe_listing
from gluecrawl.health.tally import Tally
from gluecrawl.health.verdict import Findings, judge

__all__ = ["Findings", "Tally", "detail_lost_reason", "judge", "lost_reason", "observe_detail", "observe_listing"]
