"""The searches for shows that move, which planning weighs against each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from shared.db import broadcasts, bulk
from shared.db.models import Broadcast, Inquiry, Override
from shared.domain import precedents
from shared.domain.media import SearchResult
from shared.domain.plans import FindShow
from shared.domain.precedents import Precedent
from shared.domain.spans import Span


def during(channel: str, span: Span) -> list[Precedent]:
    """Every search of the windows that overlap `span`, with what overrides have said of it."""
    ids = Broadcast.select(Broadcast.id).where(broadcasts.reaching(channel, span))
    inquiries = list(Inquiry.select().where(Inquiry.broadcast_id.in_(ids)))
    overrides = defaultdict(list)
    for override in bulk.where_in(Override, Override.broadcast_id, {row.broadcast_id for row in inquiries}):
        overrides[override.broadcast_id].append(override)
    found = []
    for row in inquiries:
        if isinstance(row.question, FindShow) and isinstance(row.answer, SearchResult):
            said, padding = broadcasts.mandate(overrides[row.broadcast_id]), row.question.padding
            result = precedents.overruled(row.answer, said.clip, dismissed=said.dismissed, padding=padding)
            found.append(Precedent(row.broadcast_id, row.question.search, result))
    return found


@contextmanager
def reweighing(broadcast: Broadcast) -> Iterator[None]:
    """Around a change to its searches or overrides, which may decide other broadcasts otherwise."""
    if not (search := broadcast.slot.search):
        yield
        return
    period = precedents.entangled_with(search.window)
    before = during(broadcast.channel, period)
    yield
    for other in precedents.overturned(search.window, before, during(broadcast.channel, period)):
        broadcasts.replan(other)


def exposures(broadcast: Broadcast) -> list[tuple[FindShow, SearchResult]]:
    """What of its searches can count for other windows. Without their cuts, they answer no question."""
    rows = Inquiry.select().where(Inquiry.broadcast_id == broadcast.id).order_by(Inquiry.id)
    found = (
        (replace(row.question, cuts=()), replace(row.answer, sightings=(), reason=""))
        for row in (rows if broadcast.slot.search else ())
        if isinstance(row.question, FindShow) and isinstance(row.answer, SearchResult)
    )
    return [each for each in dict.fromkeys(found) if each[1].strays or each[1].rests_on]


def restore(broadcast: Broadcast, exposed: Sequence[tuple[FindShow, SearchResult]]) -> None:
    if exposed:
        with reweighing(broadcast):
            for question, answer in exposed:
                Inquiry.create(broadcast_id=broadcast.id, question=question, answer=answer, answered=True)


def without_theme() -> list[Broadcast]:
    """The broadcasts that were searched while their theme or their sound could not be read."""
    unheard = {
        (row.broadcast_id, row.question.search)
        for row in Inquiry.select().where(Inquiry.answered)
        if isinstance(row.question, FindShow) and isinstance(row.answer, SearchResult) and row.answer.unheard
    }
    rows = bulk.where_in(Broadcast, Broadcast.id, {broadcast_id for broadcast_id, _ in unheard})
    return [row for row in rows if (row.id, row.slot.search) in unheard]
