"""Whether a run's rows can be trusted: each page gets a profile, and their sum is judged against what is usual."""

from gluecrawl.health.emptiness import detail_lost_reason, lost_reason
from gluecrawl.health.findings import Finding, Findings
from gluecrawl.health.observe import observe_detail, observe_listing
from gluecrawl.health.profile import Profile
from gluecrawl.health.trail import Trail, profile_of
from gluecrawl.health.verdict import collapse, hollowing, judge

__all__ = [
    "Finding",
    "Findings",
    "Profile",
    "Trail",
    "collapse",
    "detail_lost_reason",
    "hollowing",
    "judge",
    "lost_reason",
    "observe_detail",
    "observe_listing",
    "profile_of",
]
