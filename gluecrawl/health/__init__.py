"""Whether a run's rows can be trusted: each page gets a profile, and their sum is judged against what is usual."""

from gluecrawl.health.emptiness import detail_lost_reason, lost_reason
from gluecrawl.health.findings import Finding, Findings
from gluecrawl.health.observe import observe_detail, observe_listing, profile_of
from gluecrawl.health.profile import Profile
from gluecrawl.health.verdict import judge

__all__ = [
    "Finding",
    "Findings",
    "Profile",
    "detail_lost_reason",
    "judge",
    "lost_reason",
    "observe_detail",
    "observe_listing",
    "profile_of",
]
