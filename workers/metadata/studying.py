"""Answering the questions that planning puts to the media."""

from shared.db import broadcasts, searches
from shared.db.models import Broadcast, Inquiry
from shared.domain import precedents
from shared.domain.media import SearchResult
from shared.domain.plans import Answer, CompareClocks, FindShow, Study
from workers.runtime import sources
from workers.runtime.attempt import Attempt, Outdated


def study(attempt: Attempt) -> None:
    inquiry = Inquiry.get_or_none(Inquiry.id == attempt.subject_id)
    if inquiry is None or inquiry.answered:
        return
    answer = _answer(attempt, inquiry.question)
    with attempt.commit():
        _store(attempt, answer, inquiry.question)


def _answer(attempt: Attempt, question: Study) -> Answer:
    if isinstance(question, CompareClocks):
        from shared.media.audio.alignment import clock_difference

        with sources.excerpts(attempt, [question.reference, question.other]) as (reference, other):
            return clock_difference(reference.source, other.source, other.span)
    from shared.media.search.finding import find_show

    with sources.excerpts(attempt, question.cuts) as excerpts:
        return find_show(question.search, excerpts, question.length, question.padding)


def _store(attempt: Attempt, answer: Answer, question: Study) -> None:
    inquiry = Inquiry.get_or_none(Inquiry.id == attempt.subject_id)
    if inquiry is None or inquiry.question != question:
        raise Outdated
    if isinstance(question, FindShow) and isinstance(answer, SearchResult):
        _replan_overturned(inquiry.broadcast_id, precedents.Precedent(question.search, answer))
    inquiry.answer, inquiry.answered = answer, True
    inquiry.save()
    broadcasts.replan(inquiry.broadcast_id)


def _replan_overturned(broadcast_id: int, new: precedents.Precedent) -> None:
    window = new.search.window
    known = searches.during(Broadcast.get_by_id(broadcast_id).channel, precedents.entangled_with(window))
    for other in precedents.overturned(window, known, known | {broadcast_id: new}):
        broadcasts.replan(other)


def give_up(attempt: Attempt, cause: str) -> None:
    """No clock is corrected, and a weekend show goes to review."""
    if inquiry := Inquiry.get_or_none(Inquiry.id == attempt.subject_id):
        failure = SearchResult(None, (), f"the search failed: {cause}")
        _store(attempt, failure if isinstance(inquiry.question, FindShow) else None, inquiry.question)
