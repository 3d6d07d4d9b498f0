"""When a schedule's next time is."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gluecrawl.errors import UsageError
from gluecrawl.jobs.schedules import Schedule, checked, parse_schedule

# Changes at 2:00, at midnight, by half an hour, and none.
ZONES = ["Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "UTC"]
YEAR = datetime(2027, 1, 1, tzinfo=UTC)
quick = settings(derandomize=True, deadline=None, max_examples=40)


def make(zone="Europe/Berlin", **fields):
    return checked(msgspec.convert({"timezone": zone, **fields}, Schedule), YEAR)


def times(schedule, start, days, late=timedelta()):
    """Each next time is asked for `late` after the one before, as a tick would."""
    found, moment = [], start
    while (moment := schedule.next_after(moment)) and moment < start + timedelta(days):
        found.append(moment)
        moment += late
    return found


def local(schedule, start, days):
    moments = times(schedule, datetime.fromisoformat(start), days)
    return [f"{moment.astimezone(ZoneInfo(schedule.timezone)):%m-%d %H:%M}" for moment in moments]


@quick
@given(
    st.sampled_from(ZONES), st.sampled_from([0, 1, 2, 3, 6, 23]), st.integers(0, 59), st.booleans(), st.integers(0, 130)
)
def test_a_daily_job_runs_once_every_day_of_the_year(zone, hour, minute, cron, late):
    fields = {"cron": f"{minute} {hour} * * *"} if cron else {"interval_type": "days", "time": f"{hour}:{minute}"}
    found = times(make(zone, **fields), YEAR + timedelta(2, 1), 365, timedelta(minutes=late))
    clocks = [moment.astimezone(ZoneInfo(zone)) for moment in found]
    assert [day.date() for day in clocks] == [clocks[0].date() + timedelta(n) for n in range(365)]
    assert sum((clock.hour, clock.minute) != (hour, minute) for clock in clocks) <= 1  # the day that lacks that time


@quick
@given(
    st.sampled_from(ZONES[:4]),
    st.sampled_from([{"cron": "*/20 * * * *"}, {"interval_type": "minutes", "every": 20}]),
    st.sampled_from(["03-13", "03-27", "04-03", "09-04", "10-30", "11-06"]),
)
def test_a_frequent_job_keeps_its_pace_when_the_clocks_change(zone, fields, day):
    start = datetime.fromisoformat(f"2027-{day}T00:00Z")
    assert times(make(zone, **fields), start, 2) == [start + timedelta(minutes=20 * n) for n in range(1, 144)]


def test_the_hour_that_is_skipped_and_the_one_that_comes_twice():
    schedule = make(cron="30 2 * * *")
    assert local(schedule, "2027-03-27T12:00Z", 2) == ["03-28 03:00", "03-29 02:30"]
    assert local(schedule, "2027-10-30T12:00Z", 2) == ["10-31 02:30", "11-01 02:30"]
    assert schedule.next_after(datetime.fromisoformat("2027-10-31T01:10Z")).day == 1  # the second 02:10


@pytest.mark.parametrize(
    ("fields", "days", "expected"),
    [
        ({"interval_type": "one-time", "start_date": "2027-02-01", "time": "6:30 PM"}, 400, ["02-01 18:30"]),
        ({"interval_type": "days", "every": 3, "time": "12:05 am"}, 7, ["01-04 00:05", "01-07 00:05"]),
        ({"interval_type": "weeks", "weekdays": [0, 1], "time": "6am"}, 7, ["01-03 06:00", "01-04 06:00"]),
        ({"interval_type": "months", "day_of_month": 31}, 70, ["01-31 00:00", "02-28 00:00"]),
        ({"interval_type": "months", "every": 2, "start_date": "2027-02-10"}, 120, ["02-10 00:00", "04-10 00:00"]),
        ({"cron": "@daily", "start_date": "2027-01-05"}, 5.5, ["01-05 00:00", "01-06 00:00"]),
        ({"cron": "0 6 * * mon-sun"}, 3, ["01-01 06:00", "01-02 06:00", "01-03 06:00"]),
        ({"cron": "0 6 * * SAT-SUN,tue"}, 5, ["01-02 06:00", "01-03 06:00", "01-05 06:00"]),
        ({"cron": "@daily", "enabled": False}, 5, []),
    ],
)
def test_intervals(fields, days, expected):
    assert local(make(**fields), "2027-01-01T00:00Z", days) == expected


@pytest.mark.parametrize(
    ("text", "described"),
    [
        (" “0  6 * * mon-fri” ", "0 6 * * mon-fri"),
        ("Daily", "0 0 * * *"),
        ("Every 90 min", "every 90 minutes"),
        ("every day at 6:30 pm", "every day at 18:30"),
        ("daily at 9am", "every day at 09:00"),
        ("9.30 p.m. each day", "every day at 21:30"),
        ("once a day at noon", "every day at 12:00"),
        ("every monday", "every week on Mon at 00:00"),
        ("Tues and Thursdays at 7", "every week on Tue, Thu at 07:00"),
        ("weekdays, 8:15", "every weekday at 08:15"),
        ("weekly on Fri to Sun at 6pm", "every week on Sun, Fri, Sat at 18:00"),
        ("every 2 weeks on Friday", "every 14 days at 00:00"),
        ("monthly on the 31st at 9", "every month on day 31 at 09:00"),
    ],
)
def test_schedules_as_they_are_typed(text, described):
    assert parse_schedule(text, "america/new york").describe() == f"{described} (America/New_York)"
    assert parse_schedule(described, "UTC").when() == described


def test_a_week_with_no_day_named_starts_today():
    schedule = parse_schedule("every week", "UTC")
    assert schedule.weekdays == (datetime.fromisoformat(schedule.start_date).isoweekday() % 7,)


def test_new_times_keep_the_pause_and_the_page_limit():
    old = make(interval_type="days", every=3, start_date="2026-01-02", enabled=False, max_pages=4)
    new = parse_schedule("daily at 9am", None, old)
    assert (new.when(), new.timezone, new.enabled, new.max_pages) == ("every day at 09:00", old.timezone, False, 4)
    assert parse_schedule(old.when(), None, old) == old


@pytest.mark.parametrize(
    ("text", "zone", "cause"),
    [
        ("0 6 * *", "UTC", "five fields"),
        ("every monday but the first", "UTC", "Write one such as"),
        ("daily at 9am and 5pm", "UTC", "Write one such as"),
        ("every 2 weeks on Mon, Tue", "UTC", "Write one such as"),
        ("at 9", "UTC", "Write one such as"),
        ("0 0 6 * * *", "UTC", "five fields"),
        ("0 25 * * *", "UTC", "bad hour"),
        ("0 0 30 2 *", "UTC", "bad day-of-month"),
        ("every 0 days", "UTC", "Write one such as"),
        ("every day at noonish", "UTC", "time of day"),
        ("@daily", "Berlin", "Did you mean Europe/Berlin"),
        ("@daily", "../etc", "no time zone"),
    ],
)
def test_refusals_name_the_cause(text, zone, cause):
    with pytest.raises(UsageError, match=cause):
        parse_schedule(text, zone)


def test_a_time_that_has_passed_is_refused():
    with pytest.raises(UsageError, match="no time left"):
        make(interval_type="one-time", start_date="2026-01-01")
