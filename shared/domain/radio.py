"""Planning a radio broadcast: an exact span, instant by instant from the best recorder."""

from collections.abc import Sequence

from shared.domain import clocks, sound
from shared.domain.clocks import NOTICEABLE
from shared.domain.media import Shape
from shared.domain.plans import Candidate, Case, Cut, Listen, Plan, Question, latest
from shared.domain.spans import Span, Spans, subtract, total
from shared.domain.time import MILLISECOND, spell


def plan(case: Case) -> Plan | list[Question]:
    span = case.mandate.clip or case.slot.span
    offered = sound.tracks(case.candidates)
    cuts = sound.choose(span, offered)
    if unheard := _unheard(cuts, case.candidates):
        return unheard
    for rank in sorted({cut.rank for cut in cuts}):
        stand_ins = list(clocks.stand_ins(rank, cuts, offered))
        if questions := [question for each in stand_ins for question in each.questions(case.answers)]:
            return list(questions)
        if stand_ins:
            corrected = clocks.corrected(offered, stand_ins, case.answers)
            if _is_worthwhile(moved := sound.choose(span, corrected), cuts):
                offered, cuts = corrected, moved
    # Silence is measured in blocks, so one that ends with the show before reaches a little into this one.
    dead_air = tuple(part for part in sound.silent_in(cuts, offered) if part.length > NOTICEABLE)
    return _unheard(cuts, case.candidates) or _described(case, span, cuts, dead_air)


def _is_worthwhile(corrected: Sequence[Cut], cuts: Sequence[Cut]) -> bool:
    """A show that is all from one recorder has no seam to mend, so it is not given a gap for its clock."""
    has_seam = len({cut.rank for cut in cuts}) > 1
    return has_seam or total(cut.span for cut in corrected) >= total(cut.span for cut in cuts)


def _used(cuts: Sequence[Cut], candidates: Sequence[Candidate]) -> list[Candidate]:
    used = {cut.recording for cut in cuts}
    return [candidate for candidate in candidates if candidate.id in used]


def _unheard(cuts: Sequence[Cut], candidates: Sequence[Candidate]) -> list[Question]:
    """A backup is decoded only once it is needed."""
    return [Listen(used.id) for used in _used(cuts, candidates) if not used.measurement.thorough]


def _described(case: Case, span: Span, cuts: tuple[Cut, ...], dead_air: Spans) -> Plan:
    gaps = subtract([span], (cut.span for cut in cuts))
    unfinished = [
        candidate.firm_at
        for candidate in case.candidates
        if any(candidate.declared.overlaps(gap) for gap in gaps)
    ]
    return Plan(
        span=span,
        cuts=cuts,
        gaps=gaps,
        dead_air=dead_air,
        complete=bool(cuts) and all(gap.length <= case.rules.tolerance for gap in gaps),
        reasons=_reasons(cuts, gaps, dead_air),
        shortfall=_shortfall(gaps, dead_air, sound.undecided_in(cuts, case.candidates)),
        shape=_shape(_used(cuts, case.candidates)),
        waits_until=latest([span.end + case.rules.patience, *unfinished]) if gaps or dead_air else None,
    )


def _shortfall(gaps: Spans, dead_air: Spans, undecided: Spans) -> tuple[int, ...]:
    """Undecided silence counts as a little worse than dead air, so that the plan which settles it wins."""
    missing, silent = total(gaps) // NOTICEABLE, (total(dead_air) + total(undecided)) // NOTICEABLE
    return (missing, silent, total(undecided) // NOTICEABLE) if undecided else (missing, silent)


def _shape(used: Sequence[Candidate]) -> Shape | None:
    """The best source's rate, and room for every source's channels and depth."""
    best_first = sorted(used, key=lambda source: (not source.measurement.lossless, source.rank))
    shapes = [source.measurement.shape for source in best_first if source.measurement.shape]
    if not shapes:
        return None
    return Shape(shapes[0].rate, max(each.channels for each in shapes), max(each.depth for each in shapes))


def _reasons(cuts: Sequence[Cut], gaps: Spans, dead_air: Spans) -> tuple[str, ...]:
    if not cuts:
        return ("no recording covers any of it",)
    reasons = []
    if stand_ins := [cut.span for cut in cuts if cut.rank]:
        reasons.append(f"{spell(total(stand_ins))} from a backup, where the preferred recorder has no sound")
    reasons += [
        f"a backup's clock is corrected by {by / MILLISECOND:+g} ms, from the overlapping sound"
        for by in sorted({cut.shift for cut in cuts} - {0})
    ]
    if gaps:
        reasons.append(f"{spell(total(gaps))} are on no recording")
    if dead_air:
        reasons.append(f"{spell(total(dead_air))} are silent on every recording")
    return tuple(reasons) or ("the preferred recorder has all of it",)
