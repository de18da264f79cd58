"""Finding the broadcast that a person means by a channel and a date."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

from shared.db import broadcasts
from shared.db.models import Broadcast
from shared.domain.limits import LONGEST_BROADCAST
from shared.domain.lineup import reach
from shared.domain.spans import Span, clip, total
from shared.domain.time import DAY, MINUTE, Instant, instant, local, midnight, readings, spell
from shared.errors import UsageError
from shared.settings import Channel, Settings
from shared.settings.values import parse_day

_WHEN = re.compile(r"\s*([\d./-]+)(?:[Tt ]\s*(\d[^(]*?))?\s*(?:\((?P<show>.*)\)\s*)?", re.DOTALL)
# Python alone would take 17.42 for a fraction of a second after 17:00.
_CLOCK_TIME = re.compile(r"\d\d(:?\d\d(:?\d\d([.,]\d+)?)?)? ?(Z|[+-]\d\d(:?\d\d)?)?")
_LIKE_A_SPAN = re.compile(r"\d\d:\d\d ?-\d\d:\d\d")


def channel_named(settings: Settings, name: str) -> Channel:
    alike = [channel for channel in settings.channels.values() if channel.name.casefold() == name.casefold()]
    if name not in settings.channels and len(alike) != 1:
        raise UsageError(
            f"there is no channel {name[:80]!r}; the settings have {', '.join(settings.channels)}"
        )
    return settings.channels.get(name) or alike[0]


def parse(when: str, zone: tzinfo) -> tuple[Span, list[Instant] | None]:
    """The local day, and the instants that the time of day can mean if there is one."""
    try:
        if not (found := _WHEN.fullmatch(when)):
            raise ValueError(when)
        day = parse_day(found[1])
        moments = _instants(day, found[2], zone) if found[2] else None
    except ValueError:
        raise UsageError(f"{when[:80]!r} is not a date; write 2026-06-01 or 2026-06-01T17:30") from None
    if moments:
        day = local(moments[0], zone).date()
    return Span(midnight(day, zone), midnight(day + timedelta(days=1), zone)), moments


def _instants(day: date, of_day: str, zone: tzinfo) -> list[Instant]:
    text = re.sub(r"^(\d:)", r"0\1", of_day.strip())
    if not _CLOCK_TIME.fullmatch(text):
        raise ValueError(text)
    moment = datetime.combine(day, time.fromisoformat(text.replace(" ", "")))
    # The report's 09:00-10:00 is not nine o'clock in Hawaii, unless the channel is there.
    if _LIKE_A_SPAN.fullmatch(text) and instant(moment) not in readings(moment, zone):
        raise ValueError(text)
    return [instant(moment)] if moment.tzinfo else readings(moment, zone)


def day_span(when: str, zone: tzinfo) -> Span | None:
    with suppress(UsageError):
        return parse(when, zone)[0]
    return None


def catalogued(channel: Channel, when: str) -> list[Broadcast]:
    day, _ = parse(when, channel.timezone)
    rows = Broadcast.select().where(broadcasts.reaching(channel.name, day)).order_by(Broadcast.start)
    return [row for row in rows if not row.slot.fault]


def choose(rows: Sequence[Broadcast], channel: Channel, when: str) -> Broadcast:
    day, moments = parse(when, channel.timezone)
    if (show := _show_in(when)) is not None:
        rows = [row for row in rows if row.show == show]
    if moments is None:
        tiers = [[row for row in rows if day.start <= row.slot.span.start < day.end]]
    else:
        tiers = [
            [
                row
                for row in rows
                if any(at <= start < at + within for at in moments for start in _starts(row))
            ]
            for within in (1, MINUTE)
        ]
        tiers.append([row for row in rows if any(row.start <= at < row.end for at in moments)])
        if show is not None:  # as `naming` writes it
            tiers.insert(0, [row for row in rows if row.slot.span.start in moments])
    found = next(filter(None, tiers), [])
    if not found:
        raise UsageError(
            f"{channel.name} has no broadcast at {when}; `offair report` lists those that it has"
        )
    if len(found) > 1:
        choices = ", ".join(f'"{naming(row, channel)}"' for row in found[:6])
        raise UsageError(f"{channel.name} has {len(found)} broadcasts at {when}; name one, such as {choices}")
    return found[0]


def _show_in(when: str) -> str | None:
    found = _WHEN.fullmatch(when)
    return found["show"] if found else None


def _starts(row: Broadcast) -> tuple[Instant, Instant]:
    return row.start, row.slot.span.start


def find(channel: Channel, when: str) -> Broadcast:
    return choose(catalogued(channel, when), channel, when)


def spelt(at: Instant, channel: Channel) -> str:
    """An instant as WHEN, beyond all doubt."""
    return local(at, channel.timezone).isoformat()


def naming(broadcast: Broadcast, channel: Channel) -> str:
    """A broadcast as WHEN. No clip moves its slot, and its show tells it from another that starts then."""
    return f"{spelt(broadcast.slot.span.start, channel)} ({broadcast.show})"


def clip_span(broadcast: Broadcast, channel: Channel, start: str, end: str) -> Span:
    """Times of day mean the clip that fits the broadcast best. It ends at the first `end` after its start."""
    zone, anchor, usual = channel.timezone, broadcast.slot.span.start, reach(broadcast.slot)
    clips = [
        Span(first, min(ends))
        for first in _moments(start, anchor, zone)
        if (ends := [at for at in _moments(end, first, zone) if at > first])
    ]

    def misfit(span: Span) -> tuple[float, int]:
        return 1 - total(clip([span], usual)) / span.length, abs(span.start - anchor)

    best = min(clips, key=misfit, default=None)
    longest = min(LONGEST_BROADCAST, broadcast.reach.length + DAY // 2)
    if best is None or best.length > longest:
        raise UsageError(f"the clip must end after it starts, and within {spell(longest)}")
    if not best.overlaps(broadcast.reach.widened(DAY // 2)):
        raise UsageError("the clip is more than twelve hours away from its broadcast")
    return best


def _moments(text: str, near: Instant, zone: tzinfo) -> list[Instant]:
    with suppress(UsageError):
        if moments := parse(text, zone)[1]:
            return moments
    today, found = local(near, zone).date(), []
    for days in (-1, 0, 1):
        with suppress(ValueError):
            found += _instants(today + timedelta(days), text, zone)
    if not found:
        raise UsageError(f"{text[:80]!r} is not a time; write 17:42:10")
    return found
