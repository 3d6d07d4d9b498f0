"""Follows one listing from page to page, and notes each page that is unlike those before it."""

from msgspec import Struct

from gluecrawl.health.profile import Profile, Sighting, Sign
from gluecrawl.health.turns import Course

_THIN = 0.75
_TENTH = 0.1
_EXCEEDED = 1.25
_SLACK = 0.02  # an exact total may count a row or two that the listing hides


class Trail(Struct, omit_defaults=True):
    """A listing so far. It travels with the request for the next page."""

    start: int = 0  # the visit of its first page
    lap: int = 0  # how often it has been read before in this run
    whole: bool = True  # it has been seen from its first page on
    pages: int = 0
    rows: int = 0
    size: int = 0  # the rows of the page before
    full: int = 0  # and of the fullest
    last_url: str = ""
    url_before: str = ""
    uneven: int = 0  # pages before the last with another number of rows than the page before
    thin: list[str] = []  # those with far fewer
    headline: str = ""  # of the page before
    retitled: bool = False  # its pages differ in their headline as a rule
    courses: dict[str, Course] = {}
    stride: int = 0  # the least by which the number in its addresses has grown
    leap: tuple[int, str] = (0, "")  # and the most, with where that led
    has_notice: bool = False  # the page before says something that the first did not
    # Of its first page:
    farthest: str = ""  # the last page that its pager names, until that is reached
    notices: list[int] = []
    denied: bool = False
    spare: int = 0
    strays: int = 0
    blanks: int = 0
    outsiders: int = 0
    gates: list[str] = []
    # What the site states:
    total: int = 0
    total_pages: int = 0
    rough: bool = False
    miscounts: bool = False  # its figure has turned out to count something else, such as one page's rows
    stated: int = 0  # the latest figure of either kind
    rose: bool = False
    fell: bool = False

    @property
    def is_complete(self) -> bool:
        """By the site's own count."""
        counted = self.total_pages or (self.total and self.pages > 1)
        return bool(counted) and self.whole and self.rows >= self.total and self.pages >= self.total_pages

    @property
    def has_run_out(self) -> bool:
        """Whether the last page read was plainly the listing's last, whatever its pager says."""
        return (self.size < self.full and self.uneven <= 1) or self.is_complete or 0 < self.total <= self.rows

    def step(self, page: Profile, url: str, run: Profile, repeated: int = 0) -> None:
        """Add a page to the run. `repeated` of its rows were dropped, as earlier pages had them."""
        self._measure_step(url)
        if not page.rows:
            if self.pages:
                self._step_past_end(page, url, run)
            return run.add(page, url, again=bool(self.lap))
        if self.pages:
            self._compare(page, url, run)
        else:
            self.denied, self.spare, self.strays, self.gates = bool(page.denials), page.spare, page.strays, page.gates
            self.notices, self.farthest, self.blanks = page.notices, page.farthest, page.blanks
            self.outsiders = page.outsiders
            if page.ends and (plea := next((gate for gate in page.gates if gate.startswith("'")), None)):
                run.note("gated", url, plea)
        if page.torn or (page.ends and not page.closed):
            run.note("torn" if page.torn else "unclosed", url)
        self._count(page, url, repeated)
        if self.is_complete:
            page.unfollowed = page.hinted = None
        self._note_turns(page, url, run)
        run.add(page, url, again=bool(self.lap))
        for name, column in page.columns.items():
            if name not in self.courses:
                self.courses[name] = Course.of(column)
            self.courses[name].follow(column, run.columns[name])
        return None

    def repeat(self, url: str, run: Profile) -> None:
        """The pager has led to rows that this listing has already given."""
        self._measure_step(url)
        if self.has_run_out:
            self._overrun("repeat", run)
        else:
            run.note("repeat", url, "repeats an earlier page")

    def end(self, url: str, run: Profile) -> None:
        is_counted = 0 < self.total <= self.rows and not self.rough
        if self.uneven <= 2 * len(self.thin) and not is_counted:  # else its pages differ in size as a rule
            for thin in self.thin:
                run.note("thin", thin, f"has far fewer rows than the usual {self.full:,}")
        step, after = self.leap
        if self.stride in (1, self.full) and step > self.stride and not step % self.stride and not is_counted:
            run.note("skipped", after, rows=(step // self.stride - 1) * self.full)
        if not (self.whole and self.pages):
            return
        if is_short(self.rows, self.total, self.rough):
            said = f"{self.total:,} rows, but only {self.rows:,}"
            run.note("short", url, said, self.total - self.rows)
        elif self.pages < self.total_pages and not 0 < self.total <= self.rows:
            said = f"{self.total_pages:,} pages, but only {self.pages:,}"
            run.note("short", url, said, (self.total_pages - self.pages) * self.full)
        elif self.total or self.total_pages:
            run.vouched += 1
        elif self.farthest:
            run.note("unreached", self.last_url, self.farthest)

    def _overrun(self, sign: Sign, run: Profile) -> None:
        run.overruns += [sign] * (sign not in run.overruns)
        self.thin, self.farthest = [url for url in self.thin if url != self.last_url], ""

    def _count(self, page: Profile, url: str, repeated: int) -> None:
        self.pages += 1
        self.headline = page.headline or ""
        self.rows += page.rows - repeated
        self.size, self.full = page.rows, max(self.full, page.rows)
        self.last_url, self.url_before = url, self.last_url
        if self.farthest and self.pages > 1 and _step(url, self.farthest) < max(self.stride, 1):
            self.farthest = ""
        if self.total and self.rows >= max(self.total + page.rows, _EXCEEDED * self.total):
            self.miscounts, self.total, self.stated = True, 0, 0
        total = 0 if self.miscounts else page.most_rows
        self.total = self.total or total
        self.total_pages = page.most_pages or self.total_pages
        self.rough |= page.rough
        if (stated := total or page.most_pages) and not self.rough:
            self.rose |= 0 < self.stated < stated
            self.fell |= stated < self.stated
            self.stated = stated

    def _compare(self, page: Profile, url: str, run: Profile) -> None:
        fewer = self.size - page.rows
        # An item of another build may be an advert, unless the page has that many rows too few.
        replaced = fewer if not page.ends and 0 < fewer <= page.spare - self.spare else 0
        if missed := replaced or max(page.strays - self.strays, min(page.blanks - self.blanks, fewer), 0):
            run.note("other rows", url, rows=missed)
        elif not page.ends and (fewer > 0 or (fewer and self.pages > 1)):
            self.uneven += 1
            if page.rows <= _THIN * self.size and fewer > 1 and len(self.thin) < 5:
                self.thin = [*self.thin, url]
        if page.outsiders and not self.outsiders:
            run.note("outsiders", url, rows=page.outsiders)
        retitled = is_retitled(page, self.headline)
        is_settled = self.pages > (2 if self.stride else 1)  # an address without a number vouches for nothing
        if (page.denials and not self.denied) or (retitled and not self.retitled and (page.ends or is_settled)):
            run.note("other page", url, f"has rows, but is another page than {self.headline!r}")
        self.retitled |= retitled
        self.has_notice = not set(page.notices).issubset(self.notices)
        if page.ends or fewer > 0:
            self._note_gate(page, url, run)

    def _measure_step(self, url: str) -> None:
        if self.pages and (step := _step(self.last_url, url)):
            self.stride, self.leap = min(self.stride or step, step), max(self.leap, (step, url))

    def _note_turns(self, page: Profile, url: str, run: Profile) -> None:
        for name, course in self.courses.items():
            if name in page.columns and (clause := course.oddity(page.columns[name], run.columns[name])):
                run.turns.setdefault(name, Sighting(url, clause)).rows += page.rows

    def _note_gate(self, page: Profile, url: str, run: Profile) -> bool:
        gate = next((gate for gate in page.gates if gate not in self.gates), None)
        if gate:
            run.note("teaser", url, gate)
        return bool(gate)

    def _step_past_end(self, page: Profile, url: str, run: Profile) -> None:
        sign: Sign = "empty end"
        remark = "has no rows, though the page before it was full and led there"
        if page.unexplained:
            sign = "bare end" if page.unexplained_headline == self.headline else "dead end"
            remark = "has no rows, and does not say that the list is at its end"
        has_new_list = page.unexplained and not set(run.other_lists).issuperset(page.unread_lists)
        page.unexplained = page.unexplained_headline = None  # it is judged here, not as a listing that is empty
        is_gated = not self.is_complete and self._note_gate(page, url, run)
        if has_new_list and not self.is_complete:
            run.note("other layout", url, "has no rows, but a list in another layout")
        elif is_gated:
            return
        elif self.has_run_out:
            self._overrun(sign, run)
        else:
            run.note(sign, url, remark)


def is_retitled(page: Profile, headline: str) -> bool:
    """A single letter, as in "Glossary: B", only says where in the list a page is."""
    words, before = (
        {w for w in text.lower().split() if w[1:] or not w.isascii()} for text in (page.headline or "", headline)
    )
    return not (words <= before or before <= words or page.numbered)


def _step(before: str, url: str) -> int:
    """By how much the one page number or offset in two addresses has grown; else 0."""
    from gluecrawl.extract.paging.addresses import positions

    old, new = list(positions(before).values()), list(positions(url).values())
    old = old or [1] * (new == [2])  # a first page often has no number
    return max(new[0] - old[0], 0) if len(old) == len(new) == 1 and old[0] is not None and new[0] else 0


def is_short(rows: int, total: int, rough: bool) -> bool:
    allowed = _TENTH * total if rough else min(_TENTH * total, max(2, _SLACK * total))
    return total - rows >= max(allowed, 1)
