"""Telling the rows that offair has entered from those of RAAR's own importer. The tables do not say."""

from collections import defaultdict
from collections.abc import Iterable

from shared.db import broadcasts, bulk
from shared.db.models import Broadcast, Event, File
from shared.domain.limits import LONGEST_BROADCAST
from shared.domain.spans import Span
from shared.raar.values import Entry, folded

_NAMINGS = ("filed", "restored")


def names_given(broadcast_ids: Iterable[int]) -> dict[int | None, set[str]]:
    """Each broadcast's final names, past and present. A name is logged before RAAR hears of it."""
    names: dict[int | None, set[str]] = defaultdict(set)
    for some in bulk.chunks(broadcast_ids):
        for event in Event.select().where(Event.broadcast_id.in_(some), Event.action.in_(_NAMINGS)):
            names[event.broadcast_id].add(event.subject)
        for file in broadcasts.final(File.select().where(File.broadcast_id.in_(some), ~File.foreign)):
            names[file.broadcast_id].add(file.location)
    return names


class Authors:
    """The channel's broadcasts around a span that offair has archived, even if they are cancelled now."""

    def __init__(self, channel: str, span: Span) -> None:
        near = Broadcast.start.between(span.start - LONGEST_BROADCAST, span.end) & (
            Broadcast.end > span.start
        )
        query = Broadcast.select().where(Broadcast.channel == channel, near).order_by(Broadcast.id)
        rows = {row.id: row for row in query}
        names = names_given(rows)
        authors = [row for row in rows.values() if names[row.id]]  # of two with one name, the newer counts
        self._by_name = {name: row for row in authors for name in names[row.id]}
        self._by_span: dict[Span, list[Broadcast]] = defaultdict(list)
        for row in authors:
            for own in {row.slot.span, row.span}:
                self._by_span[own].append(row)
        # Those that have a row in RAAR, or are about to need one.
        self.claimants = [
            row
            for row in rows.values()
            if not row.cancelled and (row.outputs or broadcasts.is_unsettled(row))
        ]

    def of(self, entry: Entry) -> Broadcast | None:
        named = (self._by_name[location] for location in entry.files if location in self._by_name)
        # A row without files may still be that of the show which had this time before.
        timely = self._by_span.get(entry.span, [])
        return max(named, key=lambda row: row.id, default=None) or max(
            timely, key=lambda row: (folded(row.show) == folded(entry.show), row.id), default=None
        )
