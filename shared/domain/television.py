"""Planning a television broadcast: the closest whole recording, else a cut, else pieces."""

from collections.abc import Sequence
from dataclasses import replace

from shared.domain.choice import cover, merged
from shared.domain.media import SearchResult
from shared.domain.plans import Candidate, Case, Cut, FindShow, Plan, Question, latest
from shared.domain.precedents import Precedent, judged
from shared.domain.slots import Search
from shared.domain.spans import Span, Spans, clip, hull, subtract, total
from shared.domain.time import SECOND, Duration, spell

JITTER = SECOND  # recorders' clocks and pictures disagree by less than this


def plan(case: Case) -> Plan | list[Question]:
    if case.mandate.clip:
        return _at(case, case.mandate.clip, spare=case.rules.tolerance)
    if case.mandate.replacement is not None and case.candidates:
        return _replaced(case, case.candidates[0])
    search = case.slot.search
    if not search or not (recorded := _pieces(search.window, case)):
        return _at(case, case.slot.span, spare=case.rules.padding)
    if search.cues or search.theme:
        return _searched(case, search, recorded)
    return _as_recorded(case, search, recorded)


def _at(case: Case, span: Span, spare: Duration, margin: Duration = 0) -> Plan:
    """A recording with up to `spare` more at each end stays whole; a cut keeps `margin` more."""
    covering = [each for each in case.candidates if _covers(each.coverage, span, case.rules.tolerance)]
    pieces = _from_pieces(case, span, margin)
    if not covering:
        return pieces
    winner = min(covering, key=lambda each: (_missing(span, each.coverage), _closeness(each, span)))
    if pieces.complete and pieces.shortfall[0] < _missing(span, winner.coverage):
        return pieces
    whole = span.widened(spare + JITTER).contains(winner.extent)
    misfit = _closeness(winner, span)[0]
    return Plan(
        span=span,
        cuts=(winner.cut(hull(winner.coverage if whole else clip(winner.coverage, span.widened(margin)))),),
        gaps=_gaps(span, winner.coverage),
        complete=True,
        reasons=(
            f"the closest of {len(covering)} that cover it, {spell(misfit * SECOND)} off",
            "it is filed as it is" if whole else "it has too much to spare, so it is kept and cut",
        ),
        shortfall=(_missing(span, winner.coverage), 1, misfit),
        whole=whole,
        waits_until=winner.firm_at if whole else None,
    )


def _from_pieces(case: Case, span: Span, margin: Duration) -> Plan:
    cuts = _pieces(span, case)
    gaps = _gaps(span, [cut.span for cut in cuts])
    complete = _covers([cut.span for cut in cuts], span, case.rules.tolerance)
    outcome = f"leave {spell(total(gaps))} missing" if gaps else "cover it together"
    reason = f"no one recording has all of it; {len({cut.recording for cut in cuts})} piece(s) {outcome}"
    return Plan(
        span=span,
        cuts=_with_margin(cuts, case.candidates, span.widened(margin)),
        gaps=gaps,
        complete=complete,
        reasons=(reason if cuts else "no recording covers any of it",),
        shortfall=(total(gaps) // SECOND, len(cuts), 0),
    )


def _with_margin(cuts: Sequence[Cut], candidates: Sequence[Candidate], limit: Span) -> tuple[Cut, ...]:
    if not cuts:
        return ()
    held = {candidate.id: clip(candidate.coverage, limit) for candidate in candidates}
    first, last = cuts[0], cuts[-1]
    before = [
        Span(span.start, first.span.start) for span in held[first.recording] if span.overlaps(first.span)
    ]
    after = [Span(last.span.end, span.end) for span in held[last.recording] if span.overlaps(last.span)]
    margins = [replace(first, span=before[0]), replace(last, span=after[-1])]
    return merged([*cuts, *(margin for margin in margins if margin.span.length > 0)])


def _pieces(span: Span, case: Case) -> tuple[Cut, ...]:
    in_order = sorted(case.candidates, key=lambda candidate: _closeness(candidate, span))
    cuts = cover([span], [(candidate, candidate.coverage) for candidate in in_order])
    return tuple(cut for cut in cuts if cut.span.length >= JITTER)


def _closeness(candidate: Candidate, span: Span) -> tuple[int, bool, int, int]:
    extent = candidate.extent
    misfit = round((abs(extent.start - span.start) + abs(extent.end - span.end)) / SECOND)
    return misfit, not candidate.incumbent, candidate.rank, candidate.id


def _covers(held: Sequence[Span], span: Span, tolerance: Duration) -> bool:
    return bool(clip(held, span)) and all(gap.length <= tolerance for gap in subtract([span], held))


def _gaps(span: Span, held: Sequence[Span]) -> Spans:
    return tuple(gap for gap in subtract([span], held) if gap.length >= JITTER)


def _missing(span: Span, held: Sequence[Span]) -> int:
    return total(_gaps(span, held)) // SECOND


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
    length, padding = case.slot.span.length, case.rules.padding
    question = FindShow(search, recorded, length, padding)
    if question not in case.answers:
        return [question]
    result = case.answers[question]
    if not isinstance(result, SearchResult):
        result = SearchResult(None, (), "the search failed")
    result = judged(Precedent(search, result), case.precedents)
    if result.start is None:
        found = _for_review(case, recorded, result.reason)
    else:
        found = _at(case, Span(result.start, result.start + length), spare=padding, margin=padding)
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
        and _covers(candidate.coverage, candidate.extent, case.rules.tolerance)
    ]
    middles = [sum(candidate.extent) // 2 for candidate in fitting]
    if not fitting or max(middles) - min(middles) > padding:
        reason = "several recordings have" if fitting else "no recording has"
        review = _for_review(case, recorded, f"{reason} the show's length, and no cues or theme are set")
        return replace(review, waits_until=_rest_of_window_due(case, search, recorded))
    extent = min(fitting, key=lambda each: (abs(each.extent.length - length), each.extent)).extent
    return _at(case, extent, spare=padding)


def _for_review(case: Case, recorded: tuple[Cut, ...], reason: str) -> Plan:
    return Plan(span=case.slot.span, cuts=recorded, review=True, reasons=(reason,))


def _rest_of_window_due(case: Case, search: Search, recorded: Sequence[Cut]) -> int | None:
    """A piece that is still to come may hold the show, where the one at hand has only a promo."""
    if _covers([cut.span for cut in recorded], search.window, case.rules.tolerance):
        return None
    return search.window.end + case.rules.patience
