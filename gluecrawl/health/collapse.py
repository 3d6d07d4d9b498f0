"""A run that has far less than the last good one."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median_high

from gluecrawl.health.findings import Finding, odds


def collapse(now: int, before: int, noun: str, may_be_few: bool = False) -> Iterator[Finding]:
    """Far fewer than last time. Small numbers halve by chance, so they must fall further."""
    is_halved = 2 * now < before and before - now >= 20
    if is_halved or (not may_be_few and (5 * now <= before >= 8 or (noun == "page" and now == 1 and before > 3))):
        text = (
            f"The run has {now:,} of the {before:,} {noun}s that the last good run had, and the site does not say why."
        )
        # An accepted fall becomes the new level. A fall from there is another fault.
        yield Finding("collapse", text, odds(before - now, before), f"from {2 ** (before.bit_length() - 1)}")


def hollowing(now: Mapping[int, int], before: Mapping[int, int]) -> Iterator[Finding]:
    """Pages that keep their titles and lose their text, as behind a paywall. Both count pages by powers of length."""
    usual = median_high(Counter(before).elements())
    full, were_full = (sum(pages for power, pages in run.items() if power >= usual - 1) for run in (now, before))
    expected = were_full * min(sum(now.values()) / sum(before.values()), 1)
    if full <= 0.6 * expected and expected - full >= 5:
        text = f"About {expected - full:,.0f} pages have lost most of their text since the last good run."
        yield Finding("holding-page", text, odds(expected - full, expected), f"from {2**usual} characters")
