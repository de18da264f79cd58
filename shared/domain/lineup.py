"""Which broadcasts there are: the schedule's, and those that only recordings tell of."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import pairwise
from typing import NamedTuple

from shared.domain.limits import LONGEST_BROADCAST
from shared.domain.slots import Listing, Slot
from shared.domain.spans import Span, Timeline, clip, hull, subtract, total, union
from shared.domain.time import DAY, HOUR, MINUTE, Duration, Instant, local, midnight


class Known(NamedTuple):
    """A broadcast in the catalogue."""

    id: int
    slot: Slot
    fixed: bool = False  # archived beyond the horizon, or adopted: no schedule change reaches it
    overridden: bool = False  # it stays, but keeps no other show out
    dismissed: bool = False


@dataclass(frozen=True)
class Changes:
    added: list[Slot]
    updated: list[tuple[int, Slot]]
    cancelled: list[int]


def reach(slot: Slot) -> Span:
    """The time in which the show may have aired."""
    return hull([slot.span, slot.search.window]) if slot.search else slot.span


def day_of(at: Instant, zone: tzinfo) -> Instant:
    return midnight(local(at, zone).date(), zone)


def first_expected(starts: Iterable[Instant], horizon: Duration) -> Instant | None:
    """The earliest of these starts, which are in order, except for a stray day long before the rest."""
    first = previous = None
    for start in starts:
        if first is None or previous is None or start - previous > horizon:
            first = start
        elif start - first >= DAY:
            break
        previous = start
    return first


def _identity(slot: Slot) -> tuple[Span, str]:
    return slot.span, slot.show


def reconcile(known: Iterable[Known], listing: Listing, zone: tzinfo) -> Changes:
    """What to do so that the catalogue follows the listing, where it is allowed to."""
    listed = {_identity(slot): slot for slot in listing.slots}
    present = {_identity(each.slot): each for each in known}
    new = [slot for identity, slot in listed.items() if identity not in present]
    absent = [each for identity, each in present.items() if identity not in listed]
    updated = [
        (each.id, listed[identity])
        for identity, each in present.items()
        if identity in listed and listed[identity] != each.slot and not (each.fixed or each.overridden)
    ]
    newcomers = Timeline(new if absent else (), lambda slot: slot.span)
    others_absent = Timeline(absent, lambda each: each.slot.span)
    kept_out: set[Slot] = set()
    settled = Timeline((each.slot.span for each in absent if each.fixed and not each.overridden), Span._make)
    cancelled = []
    for each in absent:
        around = each.slot.span.widened(DAY)
        alike = (
            other.slot for other in others_absent.during(around) if _is_alike(other.slot, each.slot, zone)
        )
        repeats = [slot for slot in alike if not slot.fault]
        successors = [
            slot
            for slot in newcomers.during(around)
            if slot.span.overlaps(each.slot.span)
            or (len(repeats) == 1 and _is_alike(slot, each.slot, zone) and _is_move(slot, each.slot, listing))
        ]
        if each.fixed or each.overridden or any(slot.fault for slot in successors if not each.slot.fault):
            kept_out.update(slot for slot in successors if _keeps_out(each, slot, settled))
        elif _has_aged_out(each.slot, listing) and (each.slot.origin == "guide" or not successors):
            kept_out.update(slot for slot in successors if _keeps_out(each, slot, settled))
            if not each.slot.aged_out and listing.slots:
                updated.append((each.id, replace(each.slot, aged_out=True)))
        else:
            cancelled.append(each.id)
    return Changes([slot for slot in new if slot not in kept_out], updated, cancelled)


def _is_alike(first: Slot, second: Slot, zone: tzinfo) -> bool:
    return first.show == second.show and day_of(first.span.start, zone) == day_of(second.span.start, zone)


def _is_move(new: Slot, old: Slot, listing: Listing) -> bool:
    """Whether the same show later or earlier that day is this one, and not a repeat."""
    by_the_day = {new.origin, old.origin} & {"guide", "archive"}
    return bool(by_the_day) or new.span.start == listing.known_from


def _keeps_out(staying: Known, newcomer: Slot, settled: Timeline[Span]) -> bool:
    """Another show is kept out only if settled broadcasts hold most of its time."""
    if newcomer.fault or staying.dismissed:
        return False
    taken = total(clip(settled.during(newcomer.span), newcomer.span))
    return newcomer.show == staying.slot.show or 2 * taken > newcomer.span.length


def _has_aged_out(absent: Slot, listing: Listing) -> bool:
    is_before_feed = listing.known_from is not None and absent.span.start < listing.known_from
    return (absent.aged_out or is_before_feed) and not absent.fault


def clock_hours(span: Span, zone: tzinfo) -> Iterator[Span]:
    clock = local(span.start, zone)
    start = span.start - span.start % MINUTE - clock.minute * MINUTE
    return (Span(at, at + HOUR) for at in range(start, span.end, HOUR))


def default_slots(
    show: str, recorded: Iterable[Span], claimed: Iterable[Span], zone: tzinfo, tolerance: Duration
) -> list[Slot]:
    """Recorded time that no broadcast claims, by clock hour, trimmed to what was recorded."""
    held = Timeline(spans := union(recorded), lambda span: span)
    taken = Timeline(claimed, lambda span: span)
    slots = []
    for hour in sorted({hour for span in spans for hour in clock_hours(span, zone)}):
        for free in subtract([hour], taken.during(hour)):
            if total(parts := clip(held.during(free), free)) > tolerance:
                span = hull(parts)
                slots.append(Slot(show, span, origin="recordings", open_ended=span.end < free.end))
    return slots


def named_slots(recordings: Collection[tuple[Span, str]], tolerance: Duration) -> list[Slot]:
    """Consecutive recordings of one show are one broadcast, which ends where the next begins."""
    runs = sorted(
        (part, show)
        for show, spans in _by_show(recordings).items()
        for run in union(spans, bridge=tolerance)
        for part in _of_bearable_length(run)
    )
    slots = [Slot(show, span, origin="recordings", open_ended=True) for span, show in runs]
    for index, (slot, following) in enumerate(pairwise(slots.copy())):
        overrun = slot.span.end - following.span.start
        if overrun >= -tolerance:
            ends_early = 0 < overrun <= MINUTE and following.span.start > slot.span.start
            span = Span(slot.span.start, following.span.start) if ends_early else slot.span
            slots[index] = replace(slot, span=span, open_ended=False)
    return slots


def _by_show(recordings: Iterable[tuple[Span, str]]) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for span, show in recordings:
        spans.setdefault(show, []).append(span)
    return spans


def _of_bearable_length(run: Span) -> list[Span]:
    """A run that never ends is split at fixed instants, so that it falls apart the same way each time."""
    if run.length <= LONGEST_BROADCAST:
        return [run]
    days = range(run.start - run.start % DAY, run.end, DAY)
    return [part for day in days for part in clip([run], Span(day, day + DAY))]
