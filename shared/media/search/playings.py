"""From raw matches to the separate times that a theme played, and how much of it each time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from shared.domain.media import LARGEST_CLOCK_DIFFERENCE
from shared.domain.spans import Span, Timeline
from shared.domain.spots import Extent, Playing
from shared.domain.time import SECOND
from shared.media.search.blocks import Samples
from shared.media.search.correlation import STEP_LENGTH, Match, Pattern

HEARD = 0.5  # the likeness above which a step counts as there
TRACE = 0.3  # what it keeps under a loud voice, and chance seldom reaches
CLEAR = 0.65  # the median likeness that the theme itself reaches, even under a voice
WHOLE_SHARE = 0.85
UNSURE_SHARE = 0.65
LEAST_RECORDED = 0.6
LEAST_HEARD = 2 * SECOND
FIRST_STEPS = 3  # of which one must be heard, or this is a later bar of music that repeats itself


class _Graded(NamedTuple):
    playing: Playing
    sounding: Span
    strength: float


def playings(matches: Iterable[Match], pattern: Pattern) -> list[Playing]:
    """Music repeats itself, so one playing matches at many offsets. Its first whole match is the true one."""
    graded = [found for match in _mended(list(matches)) if (found := _graded(match, pattern))]
    kept: list[_Graded] = []
    for found in sorted(_best_aligned(graded), key=_precedence):
        if not any(found.sounding.overlaps(other.sounding) for other in kept):
            kept.append(found)
    return sorted(found.playing for found in kept)


def _mended(matches: list[Match]) -> Iterator[Match]:
    """A theme that straddles two recordings is half in each, and their clocks need not agree."""
    cut = Timeline((match for match in matches if np.isnan(match.likeness).any()), _vicinity)
    for match in matches:
        unknown = np.isnan(match.likeness)
        others = [other.likeness for other in cut.during(_vicinity(match))] if unknown.any() else []
        rest = max(others, key=lambda other: float(np.nansum(other[unknown])), default=match.likeness)
        yield Match(match.start, np.where(unknown, rest, match.likeness))


def _vicinity(match: Match) -> Span:
    return Span(match.start, match.start + LARGEST_CLOCK_DIFFERENCE)


def _graded(match: Match, pattern: Pattern) -> _Graded | None:
    heard = pattern.steps[match.likeness > HEARD]
    if len(heard) * STEP_LENGTH < LEAST_HEARD:
        return None
    start = round(match.start, -4)  # to 10 ms, so that a theme on the second is not shown a second early
    span = Span(start, start + pattern.length)
    sounding = Span(int(heard[0]) * STEP_LENGTH, int(heard[-1]) * STEP_LENGTH).shifted(match.start)
    playing = Playing(span, _extent(match), len(heard) * STEP_LENGTH, _runs_through(match, TRACE))
    return _Graded(playing, sounding, float(np.nansum(match.likeness)))


def _extent(match: Match) -> Extent:
    known = _known(match)
    if _runs_through(match, HEARD) and np.median(known) >= CLEAR:
        return Extent.WHOLE
    return Extent.PART if np.mean(known > HEARD) < UNSURE_SHARE or _breaks_off(match) else Extent.UNSURE


def _breaks_off(match: Match) -> bool:
    """An opening may be joined late or drowned, but only an excerpt leaves no trace of its last bars."""
    last = match.likeness[int(WHOLE_SHARE * len(match.likeness)) :]
    return bool(np.mean(last) < TRACE)  # and not if they were not recorded


def _runs_through(match: Match, likeness: float) -> bool:
    """Whether the theme is at least this alike from its beginning to about its end."""
    there = _known(match) > likeness
    recorded = len(there) >= LEAST_RECORDED * len(match.likeness)
    return bool(recorded and there[:FIRST_STEPS].any() and there.mean() >= WHOLE_SHARE)


def _known(match: Match) -> Samples:
    return match.likeness[~np.isnan(match.likeness)]


def _best_aligned(graded: list[_Graded]) -> Iterator[_Graded]:
    """Those with no better match a beat or two away."""
    starts = Timeline(graded, lambda found: Span(found.playing.span.start, found.playing.span.start + 1))
    for found in graded:
        start = found.playing.span.start
        near = starts.during(Span(start, start).widened(FIRST_STEPS * STEP_LENGTH))
        if found is max(near, key=lambda other: (other.playing.extent, other.strength)):
            yield found


def _precedence(found: _Graded) -> tuple[int, float]:
    extent = found.playing.extent
    return -extent, found.playing.span.start if extent is Extent.WHOLE else -found.strength
