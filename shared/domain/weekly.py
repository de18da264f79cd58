"""Shows that air at the same local time every week."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from shared.domain.slots import Search, Slot
from shared.domain.spans import Span, clip
from shared.domain.time import Duration, local
from shared.domain.wall_clock import ALL_TIME, first_reached

_ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class WeeklyShow:
    name: str
    days: frozenset[int]  # on which it starts; Monday is 0
    start: time
    end: time  # on the next day if not after the start
    first_day: date | None = None
    last_day: date | None = None
    window: tuple[time, time] | None = None
    cues: tuple[str, ...] = ()
    theme: str | None = None

    @property
    def length(self) -> Duration:
        """On a day when the clocks do not change."""
        return _span(date(2000, 1, 1), self.start, self.end, UTC).length

    def airs_on(self, day: date) -> bool:
        return day.weekday() in self.days and (self.first_day or day) <= day <= (self.last_day or day)


def slots(shows: Iterable[WeeklyShow], span: Span, zone: tzinfo) -> tuple[Slot, ...]:
    """The airings that overlap `span`, in order. One that the spring change skips whole does not air."""
    days = list(_days(span, zone))
    airings = (_slot(show, day, zone) for show in shows for day in days if show.airs_on(day))
    distinct = dict.fromkeys(slot for slot in airings if slot.span.length and slot.span.overlaps(span))
    return tuple(sorted(distinct, key=lambda slot: (slot.span, slot.show)))


def _days(span: Span, zone: tzinfo) -> Iterator[date]:
    """Those on which a show that reaches into `span` may start."""
    for part in clip([span], ALL_TIME):
        first, last = (local(at, zone).toordinal() for at in part)
        yield from map(date.fromordinal, range(first - 1, last + 1))


def _slot(show: WeeklyShow, day: date, zone: tzinfo) -> Slot:
    span = _span(day, show.start, show.end, zone)
    if not show.window:
        return Slot(show.name.strip(), span)
    # Around midnight, the window may open on the day before the show's.
    windows = [_span(day + shift * _ONE_DAY, *show.window, zone) for shift in (0, -1, 1)]
    nearest = min(windows, key=lambda window: max(window.start, span.start) - min(window.end, span.end))
    return Slot(show.name.strip(), span, search=Search(nearest, show.cues, show.theme))


def _span(day: date, start: time, end: time, zone: tzinfo) -> Span:
    last_day = day if end > start else day + _ONE_DAY
    return Span(
        first_reached(datetime.combine(day, start), zone),
        first_reached(datetime.combine(last_day, end), zone),
    )
