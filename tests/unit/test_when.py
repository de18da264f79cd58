"""Which broadcast, and which clip of it, a typed time means."""

from datetime import datetime

import pytest

from shared.db import broadcasts
from shared.domain.slots import Slot
from shared.domain.spans import Span
from shared.domain.time import HOUR, instant
from shared.errors import UsageError
from shared.operations import when
from shared.settings import parse


@pytest.fixture
def channel(tmp_path):
    own = {"recordings": "iso8601", "inboxes": ["in"], "schedule": {"csv": "a.csv"}}
    return parse({"timezone": "America/Chicago", "channels": {"one": own}}, tmp_path).channels["one"]


def airing(channel, start, hours=1, show="Show"):
    at = instant(datetime.fromisoformat(start).replace(tzinfo=channel.timezone))
    return broadcasts.new(channel, Slot(show, Span(at, at + hours * HOUR)))


@pytest.fixture
def hourly(channel):
    return [airing(channel, f"2026-06-01T{hour:02}:00", show=f"Hour {hour}") for hour in range(24)]


@pytest.mark.parametrize(
    "time",
    ["T09", " 9:30", "T0930", "T09:00:00.5", "T09:00-05:00", "T14:00Z", "T04:00:00-10:00", " (Hour 9)"],
)
def test_a_broadcast_is_found_however_its_time_is_written(channel, hourly, time):
    assert when.choose(hourly, channel, f"2026-06-01{time}").show == "Hour 9"


@pytest.mark.parametrize("time", ["09.30", "09,30", "09:30.15", "09:00-10:00", "09:00:00-10:00:00"])
def test_what_only_looks_like_a_time_is_refused_and_not_taken_for_another(channel, hourly, time):
    with pytest.raises(UsageError, match="is not a date"):
        when.choose(hourly, channel, f"2026-06-01 {time}")
    with pytest.raises(UsageError, match="is not a time"):
        when.clip_span(hourly[9], channel, time, "10:00")


@pytest.mark.parametrize("other", ["Show", "Other (live)\n17:30"])
def test_each_broadcast_can_be_named_after_one_is_clipped_to_the_start_of_the_next(channel, other):
    rows = [airing(channel, "2026-06-01T17:00"), airing(channel, "2026-06-01T18:00", show=other)]
    rows[0].start, rows[0].end = rows[1].span
    with pytest.raises(UsageError, match="has 2 broadcasts") as refusal:
        when.choose(rows, channel, "2026-06-01T18:00")
    for row in rows:
        assert when.naming(row, channel) in str(refusal.value)
        assert when.choose(rows, channel, when.naming(row, channel)) is row


@pytest.mark.parametrize(
    ("start", "hours", "typed", "meant"),
    [
        ("06-01T00:00", 24, ("14:00", "15:00"), ("06-01T14:00:00-05:00", "06-01T15:00:00-05:00")),
        ("06-01T06:00", 24, ("05:59", "05:59"), ("06-01T05:59:00-05:00", "06-02T05:59:00-05:00")),
        ("06-01T23:30", 1, ("00:40", "01:40"), ("06-02T00:40:00-05:00", "06-02T01:40:00-05:00")),
        ("06-01T00:00", 1, ("23:58", "00:58"), ("05-31T23:58:00-05:00", "06-01T00:58:00-05:00")),
        ("11-01T04:00", 1, ("00:30", "02:30"), ("11-01T00:30:00-05:00", "11-01T02:30:00-06:00")),
        ("11-01T01:00", 1, ("01:10-06:00", "02:00"), ("11-01T01:10:00-06:00", "11-01T02:00:00-06:00")),
    ],
)
def test_a_clip_falls_on_the_day_that_fits_its_broadcast(channel, start, hours, typed, meant):
    clip = when.clip_span(airing(channel, f"2026-{start}", hours), channel, *typed)
    assert tuple(when.spelt(at, channel).removeprefix("2026-") for at in clip) == meant
