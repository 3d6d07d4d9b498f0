"""When a job runs: a cron line or an interval, in a named time zone."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from cronsim import CronSim, CronSimError
from msgspec import Meta, Struct
from msgspec.structs import replace

from gluecrawl.errors import UsageError
from gluecrawl.jobs.options import Positive

Interval = Literal["one-time", "minutes", "hours", "days", "weeks", "months"]
WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")
SHORTHANDS = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}
DAY_NAMES = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
DAY_GROUPS = {"weekday": (1, 2, 3, 4, 5), "workday": (1, 2, 3, 4, 5), "weekend": (0, 6)}
UNITS = {"m": "minutes", "min": "minutes", "h": "hours", "hr": "hours", "d": "days", "w": "weeks"}
UNITS |= {unit[:-1]: unit for unit in ("minutes", "hours", "days", "weeks", "months")}
ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
TIME = re.compile(r"\bat (\S+(?: [ap]\.?m\b\.?)?)|\b([0-9]{1,2}(?:[:.][0-9]{2})? ?[ap]\.?m\b\.?|[0-9]{1,2}:[0-9]{2})")
INTERVAL = re.compile(rf"(?:every|each|once an?) ([0-9]{{1,9}})? ?({'|'.join(UNITS)})s?\b(.*)")
DAY_OF_MONTH = re.compile(r"(?:on )?(?:the |day )?([12]?[0-9]|3[01])(?:st|nd|rd|th)?")
EXAMPLES = 'Write one such as "daily at 9am", "every 6 hours" or "Mondays at 7:30", or five cron fields in quotes.'


class Schedule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    enabled: bool = True
    cron: Annotated[str, Meta(max_length=500)] | None = None
    timezone: Annotated[str, Meta(max_length=100)] | None = None
    interval_type: Interval | None = None
    every: Annotated[int, Meta(ge=1, le=10_000)] = 1
    time: Annotated[str, Meta(max_length=20)] | None = None  # "6:30 PM" or "18:30"
    weekdays: tuple[Annotated[int, Meta(ge=0, le=6)], ...] = ()  # 0 is Sunday, as in cron
    day_of_month: Annotated[int, Meta(ge=1, le=31)] | None = None
    start_date: Annotated[str, Meta(max_length=40)] | None = None
    max_pages: Positive | None = None

    def describe(self) -> str:
        return f"{self.when()} ({self.timezone}){'' if self.enabled else ', paused'}"

    def when(self) -> str:
        if self.cron:
            when = self.cron
        elif self.interval_type == "one-time":
            when = f"once, on {self.start_date} at {_clock(self):%H:%M}"
        else:
            unit = str(self.interval_type)
            when = f"every {unit[:-1]}" if self.every == 1 else f"every {self.every} {unit}"
            if unit == "weeks" and set(self.weekdays) == set(DAY_GROUPS["weekday"]):
                when = "every weekday"
            elif unit == "weeks":
                when += f" on {', '.join(WEEKDAYS[day] for day in sorted(set(self.weekdays)))}"
            elif unit == "months":
                when += f" on day {self.day_of_month}"
            if unit not in ("minutes", "hours"):
                when += f" at {_clock(self):%H:%M}"
        return when

    def next_after(self, moment: datetime) -> datetime | None:
        """In UTC, or None if it never comes again. The schedule must have been `checked`."""
        # Times of one zone compare by their wall clocks, which repeat in autumn. So compare in UTC.
        times = (each.astimezone(UTC) for each in _times_from(self, moment))
        return next((each for each in times if each > moment), None) if self.enabled else None


def parse_schedule(text: str, timezone: str | None = None, old: Schedule | None = None) -> Schedule:
    """A checked schedule from what a person types: "0 6 * * *", "@daily", "every 6h" or "Mondays at 6:30 pm".

    It keeps all of the `old` one but its times.
    """
    text = " ".join(text.split()).strip("\"'“”‘’")
    if old and text == old.when():  # which does not say from when an interval is counted
        return checked(replace(old, timezone=timezone or old.timezone))
    zone = _zone_name(timezone or (old.timezone if old else None))
    is_cron = text.lower() in SHORTHANDS or re.fullmatch(r"@.*|[0-9*][0-9*,/-]* [0-9*].*", text)
    try:
        fields = {"cron": text} if is_cron else _interval(text.lower(), datetime.now(ZoneInfo(zone)).date())
        schedule = msgspec.convert({**fields, "timezone": zone}, Schedule)
    except ValueError:
        raise UsageError(f"{text!r:.80} is not a schedule. {EXAMPLES}") from None
    return checked(replace(schedule, enabled=old.enabled, max_pages=old.max_pages) if old else schedule)


def _interval(text: str, today: date) -> dict[str, Any]:
    """Raises ValueError for any word that is not understood, since leaving it out would give other times."""
    clock = TIME.search(text)
    text = " ".join(TIME.sub("", text, count=1).split()).strip(", ")
    text = re.sub(rf"^({'|'.join(ADVERBS)})\b", lambda word: f"every {ADVERBS[word[0]]}", text)
    match = INTERVAL.fullmatch(text)
    if not (match or text):
        raise ValueError(text)
    every, unit, rest = (int(match[1] or 1), UNITS[match[2]], match[3].strip(", ")) if match else (1, "weeks", text)
    fields = {"interval_type": unit, "every": every, "time": clock and (clock[1] or clock[2])}
    if unit == "weeks":
        weekdays = _weekdays(rest) if rest else [today.isoweekday() % 7]
        if every == 1:
            return fields | {"weekdays": weekdays}
        [weekday] = weekdays
        start = today + timedelta(days=(weekday - today.isoweekday()) % 7)
        return fields | {"interval_type": "days", "every": 7 * every, "start_date": start.isoformat()}
    if unit == "months" and (day := DAY_OF_MONTH.fullmatch(rest)):
        return fields | {"day_of_month": int(day[1])}
    if rest:
        raise ValueError(rest)
    return fields


def _weekdays(text: str) -> list[int]:
    def number(word: str) -> int:
        [day] = (day for day, name in enumerate(DAY_NAMES) if name.startswith(word.removesuffix("s")) and word[2:])
        return day

    days: set[int] = set()
    for part in re.sub(r" ?(?:\bto\b|[-–]) ?", "-", re.sub(r"^(?:every|each|on) |\band\b|[,&]", " ", text)).split():
        if group := DAY_GROUPS.get(part.removesuffix("s")):
            days.update(group)
        else:
            first, _, last = part.partition("-")
            start = number(first)
            days.update((start + step) % 7 for step in range((number(last or first) - start) % 7 + 1))
    if not days:
        raise ValueError(text)
    return sorted(days)


def checked(schedule: Schedule, now: datetime | None = None) -> Schedule:
    """With what was left open filled in, so that it means the same tomorrow and on another machine."""
    now = now or datetime.now(UTC)
    zone = _zone_name(schedule.timezone)
    if bool(schedule.cron) == bool(schedule.interval_type):
        if not (schedule.enabled or schedule.cron):
            return replace(schedule, timezone=zone, interval_type="days", start_date=now.date().isoformat())
        raise UsageError(f"Give either cron or interval_type. {EXAMPLES}")
    if schedule.cron:
        schedule = replace(schedule, timezone=zone, cron=_checked_cron(schedule.cron, now))
    if schedule.interval_type or schedule.start_date:
        start = _start_date(schedule.start_date) or now.astimezone(ZoneInfo(zone)).date()
        schedule = replace(schedule, timezone=zone, start_date=start.isoformat())
        _clock(schedule)
        if schedule.interval_type == "months":
            schedule = replace(schedule, day_of_month=schedule.day_of_month or start.day)
    if schedule.interval_type == "weeks" and (schedule.every != 1 or not schedule.weekdays):
        raise UsageError("A weekly schedule needs every = 1 and at least one of the weekdays (0 is Sunday).")
    if schedule.enabled and schedule.next_after(now) is None:
        raise UsageError(f"The schedule {schedule.describe()} has no time left to come. Choose a later one.")
    return schedule


def _checked_cron(text: str, now: datetime) -> str:
    line = SHORTHANDS.get(text.strip().lower().removeprefix("@"), " ".join(text.split()))
    try:
        if len(line.split()) != 5:
            raise CronSimError("it does not have five fields")
        # Sunday is both 0 and 7, and at the end of a range of days it can only be 7.
        line = re.sub(r"(?i)(?<!\bsun)(?<!\b0)-(?:sun|0)\b(?=\S*$)", "-7", line)
        CronSim(line, now)
    except CronSimError as error:
        raise UsageError(f"{text!r:.80} is not a schedule: {str(error).lower()}. {EXAMPLES}") from None
    return line


def _zone_name(typed: str | None) -> str:
    if not typed:
        from tzlocal import get_localzone_name

        with suppress(LookupError, ValueError):
            typed = get_localzone_name()
        if not typed:
            raise UsageError("This machine's time zone has no name. Give one, such as Europe/Berlin.")
    zones = {name.lower(): name for name in available_timezones() - {"localtime"}}
    wanted = typed.strip().lower().replace(" ", "_")
    if wanted in zones:
        return zones[wanted]
    from difflib import get_close_matches

    close = [name for name in zones if name.endswith(f"/{wanted}")] or get_close_matches(wanted, zones, 1, 0.8)
    hint = f"Did you mean {zones[close[0]]}?" if close else "Use a name such as Europe/Berlin or UTC."
    raise UsageError(f"There is no time zone named {typed!r}. {hint}")


def _start_date(text: str | None) -> date | None:
    with suppress(ValueError):
        day = datetime.fromisoformat(text).date() if text else None
        if day is None or 1970 <= day.year <= 3000:
            return day
    raise UsageError(f"{text!r} is not a start date. Write one such as 2027-03-01.")


def _clock(schedule: Schedule) -> time:
    text = "".join((schedule.time or "0:00").lower().replace(".m", "m").split()).rstrip(".").replace(".", ":")
    text = {"noon": "12", "midnight": "0"}.get(text, text)
    for pattern in ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p", "%H"):
        with suppress(ValueError):
            return datetime.strptime(text, pattern).time()
    raise UsageError(f"{schedule.time!r} is not a time of day. Write one such as 6:30 PM or 18:30.")


def _times_from(schedule: Schedule, moment: datetime) -> Iterator[datetime]:
    """The schedule's times in order, from shortly before the moment."""
    zone, clock = ZoneInfo(str(schedule.timezone)), _clock(schedule)
    start = _start_date(schedule.start_date) or date(1970, 1, 1)
    first = datetime.combine(start, clock, zone).astimezone(UTC)
    if schedule.cron:
        return CronSim(schedule.cron, max(moment, first - timedelta(seconds=1)).astimezone(zone))
    if schedule.interval_type in ("minutes", "hours"):  # elapsed time, whatever the clocks do
        step = timedelta(**{schedule.interval_type: schedule.every})
        return (first + step * n for n in count(max((moment - first) // step, 0)))
    yesterday = moment.astimezone(zone).date() - timedelta(days=1)
    return (datetime.combine(day, clock, zone) for day in _days(schedule, start, max(start, yesterday)))


def _days(schedule: Schedule, start: date, since: date) -> Iterator[date]:
    every = schedule.every
    if schedule.interval_type == "days":
        yield from (start + timedelta(days=n * every) for n in count((since - start).days // every))
    elif schedule.interval_type == "weeks":
        days = (since + timedelta(days=n) for n in count())
        yield from (day for day in days if day.isoweekday() % 7 in schedule.weekdays)
    elif schedule.interval_type == "months":
        for months in count(start.year * 12 + start.month - 1, every):
            year, month = months // 12, months % 12 + 1
            day = date(year, month, min(schedule.day_of_month or 1, monthrange(year, month)[1]))
            if day >= since:
                yield day
    else:
        yield start
