"""Which recorder to listen to at each instant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from shared.domain.choice import cover, merged
from shared.domain.media import DEAD_AIR
from shared.domain.plans import Candidate, Cut
from shared.domain.spans import Span, Spans, clip, intersect, shift, subtract, union
from shared.domain.time import MILLISECOND, SECOND

SEAM = 60 * MILLISECOND  # silence goes on across a hole this short between two files
SLIVER = SECOND  # too short to change recorder for, and back
FRINGE = 100 * MILLISECOND  # by this much, two recordings may disagree on where one silence ends


@dataclass(frozen=True)
class Track:
    """A recording, and the part of its coverage that is not dead air."""

    candidate: Candidate
    alive: Spans

    def limited_to(self, spans: Spans) -> "Track":
        candidate = replace(self.candidate, coverage=intersect(self.candidate.coverage, spans))
        return Track(candidate, intersect(self.alive, spans))


def tracks(candidates: Sequence[Candidate]) -> list[Track]:
    """Dead air is judged for each recorder, since it runs on from one file into the next."""
    dead = {
        rank: _dead_air([candidate for candidate in candidates if candidate.rank == rank])
        for rank in {candidate.rank for candidate in candidates}
    }
    return [
        Track(candidate, subtract(candidate.coverage, intersect(_silences(candidate), dead[candidate.rank])))
        for candidate in candidates
    ]


def _silences(candidate: Candidate) -> Spans:
    return clip(shift(candidate.measurement.silences, candidate.declared.start), candidate.declared)


def _joined_silences(candidates: Sequence[Candidate]) -> Spans:
    return union((span for candidate in candidates for span in _silences(candidate)), bridge=SEAM)


def _dead_air(candidates: Sequence[Candidate]) -> Spans:
    return tuple(span for span in _joined_silences(candidates) if span.length >= DEAD_AIR)


def choose(span: Span, offered: Sequence[Track]) -> tuple[Cut, ...]:
    """Sound before silence, then the preferred recorder, then lossless before lossy."""
    in_order = sorted(offered, key=lambda track: (_standing(track), track.candidate.id))
    tiers = [list(tier) for _, tier in groupby(in_order, key=_standing)]
    offers = [[(track.candidate, track.alive) for track in tier] for tier in tiers]
    offers += [[(track.candidate, track.candidate.coverage) for track in tier] for tier in tiers]
    cuts: list[Cut] = []
    for tier_offers in offers:
        if wanted := subtract([span], (cut.span for cut in cuts)):
            cuts += cover(wanted, tier_offers)
    return _without_slivers(_without_fringes(merged(cuts), offered), offered)


def _standing(track: Track) -> tuple[int, bool]:
    return track.candidate.rank, not track.candidate.measurement.lossless


def _without_fringes(cuts: tuple[Cut, ...], offered: Sequence[Track]) -> tuple[Cut, ...]:
    """The edge of a silence that all recorders share is nothing to change recorder for."""
    edges = {edge for silence in silent_in(cuts, offered) for edge in silence}
    smooth = list(cuts)
    for index, cut in enumerate(cuts):
        if cut.span.length <= FRINGE and edges.intersection(cut.span):
            for beside in cuts[max(0, index - 1) : index + 2]:
                if beside.rank < cut.rank and _holds(stay := replace(beside, span=cut.span), offered):
                    smooth[index] = stay
    return merged(smooth)


def _holds(cut: Cut, offered: Sequence[Track]) -> bool:
    return any(
        part.contains(cut.span) for track in tracks_of(cut, offered) for part in track.candidate.coverage
    )


def tracks_of(cut: Cut, offered: Sequence[Track]) -> list[Track]:
    return [track for track in offered if track.candidate.cut(cut.span) == cut]


def _without_slivers(cuts: tuple[Cut, ...], offered: Sequence[Track]) -> tuple[Cut, ...]:
    smooth = list(cuts)
    for index in range(1, len(smooth) - 1):
        before, cut, after = smooth[index - 1 : index + 2]
        stay = replace(before, span=cut.span)
        is_excursion = cut.span.length < SLIVER and replace(after, span=cut.span) == stay
        if is_excursion and not silent_in([stay], offered):
            smooth[index] = stay
    return merged(smooth)


def silent_in(cuts: Sequence[Cut], offered: Sequence[Track]) -> Spans:
    """The time in which these cuts have no sound."""
    silent: list[Span] = []
    for track_id in {(cut.recording, cut.shift) for cut in cuts}:
        own = [track for track in offered if (track.candidate.id, track.candidate.shift) == track_id]
        taken = [cut.span for cut in cuts if (cut.recording, cut.shift) == track_id]
        silent += subtract(taken, (span for track in own for span in track.alive))
    return union(silent)


def undecided_in(cuts: Sequence[Cut], candidates: Sequence[Candidate]) -> Spans:
    """Silence in these cuts that is too short for dead air, unless it goes on in a file yet to come."""
    undecided: list[Span] = []
    for rank in {cut.rank for cut in cuts}:
        own = [candidate for candidate in candidates if candidate.rank == rank]
        files = union((candidate.declared for candidate in own), bridge=SEAM)
        edges = {edge for span in files for edge in span}
        at_an_edge = (
            span
            for span in _joined_silences(own)
            if SLIVER <= span.length < DEAD_AIR and edges.intersection(span)
        )
        undecided += intersect(at_an_edge, (cut.span for cut in cuts if cut.rank == rank))
    return union(undecided)
