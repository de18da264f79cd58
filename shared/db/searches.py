"""The searches for shows that move, which planning weighs against each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    for broadcast_id, question, answer in _searches(inquiries):
        said = broadcasts.mandate(overrides[broadcast_id])
        result = precedents.overruled(answer, said.clip, dismissed=said.dismissed, padding=question.padding)
        found.append(Precedent(broadcast_id, question.search, result))
    return found


def _searches(rows: Iterable[Inquiry]) -> Iterator[tuple[int, FindShow, SearchResult]]:
    """Those that are searches with a result, each with its broadcast's id."""
    for row in rows:
        if isinstance(row.question, FindShow) and isinstance(row.answer, SearchResult):
            yield row.broadcast_id, row.question, row.answer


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
        (replace(question, cuts=()), replace(answer, sightings=(), reason=""))
        for _, question, answer in _searches(rows if broadcast.slot.search else ())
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
        (broadcast_id, question.search)
        for broadcast_id, question, answer in _searches(Inquiry.select().where(Inquiry.answered))
        if answer.unheard
    }
    rows = bulk.where_in(Broadcast, Broadcast.id, {broadcast_id for broadcast_id, _ in unheard})
    return [row for row in rows if (row.id, row.slot.search) in unheard]
