"""A weekly schedule whose slots follow a programme guide."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from operator import attrgetter

from shared.domain.slots import Listing, Slot
from shared.domain.spans import Span, Timeline, hull
from shared.domain.time import DAY, HOUR, local
from shared.schedule.agenda import essence
from shared.schedule.base import Schedule

# Without a window, an entry further than this from the usual start is a repeat or another edition.
FURTHEST_MOVE = 4 * HOUR


class GuidedSchedule:
    def __init__(self, weekly: Schedule, guide: Schedule, zone: tzinfo) -> None:
        self._weekly = weekly
        self._guide = guide
        self._zone = zone

    def read(self, span: Span) -> Listing:
        # Slots move into `span` from outside, and their own neighbours compete for the guide's entries.
        usual = self._weekly.read(span.widened(2 * DAY)).slots
        guide = self._guide.read(span.widened(3 * DAY))
        announced = _announced(usual, guide.slots, self._zone)
        slots = (_moved(slot, announced.get(slot, slot)) for slot in usual)
        wanted = sorted((slot for slot in slots if slot.span.overlaps(span)), key=attrgetter("span", "show"))
        return Listing(tuple(wanted), guide.known_from)

    def revision(self) -> str | None:
        weekly, guide = self._weekly.revision(), self._guide.revision()
        return weekly and guide and f"{weekly} {guide}"


def _announced(usual: Sequence[Slot], guide: Sequence[Slot], zone: tzinfo) -> dict[Slot, Slot]:
    """The guide's entry for each slot. The nearest pairs come first, and an entry serves one slot."""
    entries = Timeline(guide, attrgetter("span"))
    pairs = [
        (slot, entry)
        for slot in usual
        for entry in entries.during(slot.search.window if slot.search else slot.span.widened(FURTHEST_MOVE))
        if essence(entry.show) == essence(slot.show) and _could_be(slot, entry, zone)
    ]
    announced: dict[Slot, Slot] = {}
    taken: set[Span] = set()
    for slot, entry in sorted(pairs, key=lambda pair: _distance(*pair)):
        if slot not in announced and entry.span not in taken:
            announced[slot] = entry
            taken.add(entry.span)
    return announced


def _could_be(slot: Slot, entry: Slot, zone: tzinfo) -> bool:
    if slot.search:  # an entry that fills the day overlaps any window, and tells nothing
        return entry.span.start >= slot.search.window.start - FURTHEST_MOVE
    return _is_near(slot, entry, zone)


def _distance(slot: Slot, entry: Slot) -> int:
    return abs(slot.span.start - entry.span.start)


def _is_near(slot: Slot, entry: Slot, zone: tzinfo) -> bool:
    same_day = local(slot.span.start, zone).date() == local(entry.span.start, zone).date()
    return same_day and _distance(slot, entry) <= FURTHEST_MOVE


def _moved(slot: Slot, entry: Slot) -> Slot:
    if entry.fault:
        return Slot(slot.show, hull([slot.span, entry.span]), origin="guide", fault=entry.fault)
    if (to := entry.span) == slot.span:
        return slot
    search = None
    if slot.search and (slot.search.cues or slot.search.theme):
        search = replace(slot.search, window=hull([slot.search.window, to]))
    return replace(slot, span=to, search=search, origin="guide")
