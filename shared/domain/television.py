"""Planning a television broadcast: where its overrides, its schedule or a search place it."""

from collections.abc import Sequence
from dataclasses import replace

from shared.domain.episodes import covers, episode_at, pieces_of, with_margin
from shared.domain.media import SearchResult
from shared.domain.plans import Candidate, Case, Cut, FindShow, Plan, Question, latest
from shared.domain.precedents import judged
from shared.domain.slots import Search
from shared.domain.spans import Span, Spans, clip, hull, total


def plan(case: Case) -> Plan | list[Question]:
    if case.mandate.clip:
        return episode_at(case, case.mandate.clip, spare=case.rules.tolerance)
    if case.mandate.replacement is not None and case.candidates:
        return _replaced(case, case.candidates[0])
    search = case.slot.search
    if not search or not (recorded := pieces_of(search.window, case)):
        return episode_at(case, case.slot.span, spare=case.rules.padding)
    if search.cues or search.theme:
        return _searched(case, search, recorded)
    return _as_recorded(case, search, recorded)


def _replaced(case: Case, chosen: Candidate) -> Plan:
    return Plan(
        span=case.slot.span,
        cuts=(chosen.cut(hull(chosen.coverage)),),
        complete=True,
        reasons=("this recording was chosen by an override, and is filed as it is",),
        whole=True,
        waits_until=chosen.firm_at,
    )


def _searched(case: Case, search: Search, recorded: tuple[Cut, ...]) -> Plan | list[Question]:
    result = _answer(case, search, recorded)
    if isinstance(result, FindShow):
        return [result]
    if spare := _without(case, recorded, result.uncaptioned):
        spare_cuts = pieces_of(search.window, spare)
        second = _answer(spare, search, spare_cuts)
        if isinstance(second, FindShow):
            return [second]
        if total(second.uncaptioned) < total(result.uncaptioned):
            return _searched(spare, search, spare_cuts)
    return _as_found(case, search, recorded, result)


def _answer(case: Case, search: Search, recorded: tuple[Cut, ...]) -> SearchResult | FindShow:
    """Or the question, if it is still open. A slow clock may put an opening just before the window."""
    usual, padding = case.slot.span, case.rules.padding
    cuts = with_margin(recorded, case.candidates, Span(search.window.start - padding, search.window.end))
    question = FindShow(search, cuts, usual.length, padding, usual.start)
    if question not in case.answers:
        return question
    result = case.answers[question]
    return result if isinstance(result, SearchResult) else SearchResult(None, (), "the search failed")


def _without(case: Case, recorded: Sequence[Cut], unwanted: Spans) -> Case | None:
    """Less the recordings that serve this time, if other recordings have it too."""
    lacking = [cut for cut in recorded if clip(unwanted, cut.span)]
    others = tuple(each for each in case.candidates if each.id not in {cut.recording for cut in lacking})
    held = [span for each in others for span in each.coverage]
    is_spared = lacking and all(covers(held, cut.span, case.rules.tolerance) for cut in lacking)
    return replace(case, candidates=others) if is_spared else None


def _as_found(case: Case, search: Search, recorded: tuple[Cut, ...], result: SearchResult) -> Plan:
    length, padding = case.slot.span.length, case.rules.padding
    if not case.mandate.accepted:
        result = judged(search, result, case.precedents)
    if case.mandate.dismissed:
        found = _for_review(case, recorded, "it did not air, so nothing is cut from its window")
    elif result.start is None:
        found = _for_review(case, recorded, result.reason)
    else:
        found = episode_at(case, Span(result.start, result.start + length), spare=padding, margin=padding)
        found = replace(found, reasons=(result.reason, *found.reasons))
    waits_until = latest([found.waits_until, _rest_of_window_due(case, search, recorded)])
    return replace(found, sightings=result.sightings, waits_until=waits_until)


def _as_recorded(case: Case, search: Search, recorded: tuple[Cut, ...]) -> Plan:
    """Without cues or a theme, only a recorder that followed the guide can tell where the show was."""
    length, padding = case.slot.span.length, case.rules.padding
    fitting = [
        candidate
        for candidate in case.candidates
        if search.window.widened(padding).contains(candidate.extent)
        and abs(candidate.extent.length - length) <= 2 * padding
        and covers(candidate.coverage, candidate.extent, case.rules.tolerance)
    ]
    middles = [sum(candidate.extent) // 2 for candidate in fitting]
    if not fitting or max(middles) - min(middles) > padding:
        reason = "several recordings have" if fitting else "no recording has"
        review = _for_review(case, recorded, f"{reason} the show's length, and no cues or theme are set")
        return replace(review, waits_until=_rest_of_window_due(case, search, recorded))
    extent = min(fitting, key=lambda each: (abs(each.extent.length - length), each.extent)).extent
    return episode_at(case, extent, spare=padding)


def _for_review(case: Case, recorded: tuple[Cut, ...], reason: str) -> Plan:
    return Plan(span=case.slot.span, cuts=recorded, review=True, reasons=(reason,))


def _rest_of_window_due(case: Case, search: Search, recorded: Sequence[Cut]) -> int | None:
    """A piece that is still to come may hold the show, where the one at hand has only a promo."""
    if covers([cut.span for cut in recorded], search.window, case.rules.tolerance):
        return None
    return search.window.end + case.rules.patience
