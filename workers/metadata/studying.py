"""Answering the questions that planning puts to the media."""

from shared.db import broadcasts, searches
from shared.db.models import Broadcast, Inquiry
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
        return find_show(question.search, excerpts, question.usual, question.padding)


def _store(attempt: Attempt, answer: Answer, question: Study) -> None:
    inquiry = Inquiry.get_or_none(Inquiry.id == attempt.subject_id)
    if inquiry is None or inquiry.question != question:
        raise Outdated
    inquiry.answer, inquiry.answered = answer, True
    with searches.reweighing(Broadcast.get_by_id(inquiry.broadcast_id)):
        inquiry.save()
    broadcasts.replan(inquiry.broadcast_id)


def give_up(attempt: Attempt, cause: str) -> None:
    """No clock is corrected, and a weekend show goes to review."""
    if inquiry := Inquiry.get_or_none(Inquiry.id == attempt.subject_id):
        failure = SearchResult(None, (), f"the search failed: {cause}")
        _store(attempt, failure if isinstance(inquiry.question, FindShow) else None, inquiry.question)
