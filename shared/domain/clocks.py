"""Correcting a stand-in recorder's clock, so that nothing is repeated or skipped where it takes over."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from shared.domain.media import LARGEST_CLOCK_DIFFERENCE
from shared.domain.plans import Answer, CompareClocks, Cut, Study
from shared.domain.sound import Track, tracks_of
from shared.domain.spans import Span, clip, hull, intersect, shift, subtract
from shared.domain.time import MILLISECOND, MINUTE, SECOND, Duration, Instant

NOTICEABLE = 20 * MILLISECOND  # less than this makes one plan no better than another
REACH = MINUTE  # how far from a change of recorder overlapping sound is looked for
SAMPLE = 12 * SECOND
SHORTEST_SAMPLE = SECOND
AMPLE_SAMPLE = 5 * SECOND


@dataclass(frozen=True)
class StandIn:
    """A stretch taken from a lesser recorder, and the comparisons at its ends that could place it."""

    rank: int
    span: Span
    recordings: frozenset[int]
    comparisons: tuple[CompareClocks, ...]

    def questions(self, answers: Mapping[Study, Answer]) -> list[CompareClocks]:
        """One match is enough for one file."""
        if len(self.recordings) == 1 and self._matches(answers):
            return []
        return [comparison for comparison in self.comparisons if comparison not in answers][:1]

    def correction(self, recording: int, answers: Mapping[Study, Answer]) -> Duration:
        """A recorder that starts anew for each file is off by a different time in each."""
        matches = self._matches(answers)
        first = matches[0][1] if matches else 0
        own = next((by for matched, by in matches if matched == recording), first)
        return own if recording in self.recordings and abs(own - first) >= NOTICEABLE else first

    def _matches(self, answers: Mapping[Study, Answer]) -> list[tuple[int, Duration]]:
        found = ((each.other.recording, answers.get(each)) for each in self.comparisons)
        return [(recording, by) for recording, by in found if isinstance(by, int)]


def stand_ins(rank: int, cuts: Sequence[Cut], offered: Sequence[Track]) -> Iterator[StandIn]:
    """Of one recorder, once the clocks of the better ones are corrected."""
    best = min(track.candidate.rank for track in offered)
    references = [track for track in offered if track.candidate.rank == best]
    references += [
        track.limited_to((cut.span,))
        for cut in cuts
        if best < cut.rank < rank
        for track in tracks_of(cut, offered)
    ]
    others = [track for track in offered if track.candidate.rank == rank]
    for run in (list(run) for own, run in groupby(cuts, key=lambda cut: cut.rank) if best < own == rank):
        span = hull(cut.span for cut in run)
        found = dict.fromkeys(filter(None, (_comparison(references, others, seam) for seam in span)))
        yield StandIn(rank, span, frozenset(cut.recording for cut in run), tuple(found))


def _comparison(references: Sequence[Track], others: Sequence[Track], seam: Instant) -> CompareClocks | None:
    nearby = Span(seam - REACH, seam + REACH)
    comparisons = [
        CompareClocks(reference.candidate.cut(sample), other.candidate.cut(sample))
        for reference in references
        if (heard := clip(reference.alive, nearby))
        for other in others
        for overlap in intersect(heard, other.alive)
        if (sample := _nearest_part(overlap, seam)).length >= SHORTEST_SAMPLE
    ]

    def drawback(comparison: CompareClocks) -> tuple[int, int]:
        sample = comparison.other.span
        return -min(sample.length, AMPLE_SAMPLE), max(sample.start - seam, seam - sample.end)

    return min(comparisons, key=drawback, default=None)


def _nearest_part(overlap: Span, seam: Instant) -> Span:
    start = max(overlap.start, min(seam - SAMPLE // 2, overlap.end - SAMPLE))
    return Span(start, min(overlap.end, start + SAMPLE))


def corrected(
    offered: Sequence[Track], stretches: Sequence[StandIn], answers: Mapping[Study, Answer]
) -> list[Track]:
    """Each correction holds around its own stretch only, since clocks drift."""
    result = []
    for track in offered:
        left = track.candidate.coverage
        zones: list[Span] = []
        for stand_in in stretches:
            by = stand_in.correction(track.candidate.id, answers)
            zone = stand_in.span.widened(LARGEST_CLOCK_DIFFERENCE)
            if by and stand_in.rank == track.candidate.rank:
                result.append(_shifted(track, by).limited_to(subtract([zone], zones)))
                zones.append(zone)
        result.append(track.limited_to(subtract(left, zones)))
    return result


def _shifted(track: Track, by: Duration) -> Track:
    candidate = replace(track.candidate, coverage=shift(track.candidate.coverage, by), shift=by)
    return Track(candidate, shift(track.alive, by))
