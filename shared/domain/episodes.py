"""Making a span of television from recordings: the closest whole one, else a cut, else pieces."""

from collections.abc import Sequence
from dataclasses import replace

from shared.domain.choice import cover, merged
from shared.domain.plans import Candidate, Case, Cut, Plan
from shared.domain.spans import Span, Spans, clip, hull, subtract, total
from shared.domain.time import SECOND, Duration, spell

JITTER = SECOND  # recorders' clocks and pictures disagree by less than this


def episode_at(case: Case, span: Span, spare: Duration, margin: Duration = 0) -> Plan:
    """A recording with up to `spare` more at each end stays whole; a cut keeps `margin` more."""
    covering = [each for each in case.candidates if covers(each.coverage, span, case.rules.tolerance)]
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
    cuts = pieces_of(span, case)
    gaps = _gaps(span, [cut.span for cut in cuts])
    complete = covers([cut.span for cut in cuts], span, case.rules.tolerance)
    outcome = f"leave {spell(total(gaps))} missing" if gaps else "cover it together"
    reason = f"no one recording has all of it; {len({cut.recording for cut in cuts})} piece(s) {outcome}"
    return Plan(
        span=span,
        cuts=with_margin(cuts, case.candidates, span.widened(margin)),
        gaps=gaps,
        complete=complete,
        reasons=(reason if cuts else "no recording covers any of it",),
        shortfall=(total(gaps) // SECOND, len(cuts), 0),
    )


def with_margin(cuts: Sequence[Cut], candidates: Sequence[Candidate], limit: Span) -> tuple[Cut, ...]:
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


def pieces_of(span: Span, case: Case) -> tuple[Cut, ...]:
    in_order = sorted(case.candidates, key=lambda candidate: _closeness(candidate, span))
    cuts = cover([span], [(candidate, candidate.coverage) for candidate in in_order])
    return tuple(cut for cut in cuts if cut.span.length >= JITTER)


def _closeness(candidate: Candidate, span: Span) -> tuple[int, bool, int, int]:
    extent = candidate.extent
    misfit = round((abs(extent.start - span.start) + abs(extent.end - span.end)) / SECOND)
    return misfit, not candidate.incumbent, candidate.rank, candidate.id


def covers(held: Sequence[Span], span: Span, tolerance: Duration) -> bool:
    return bool(clip(held, span)) and all(gap.length <= tolerance for gap in subtract([span], held))


def _gaps(span: Span, held: Sequence[Span]) -> Spans:
    return tuple(gap for gap in subtract([span], held) if gap.length >= JITTER)


def _missing(span: Span, held: Sequence[Span]) -> int:
    return total(_gaps(span, held)) // SECOND
