"""Saying where a shifted show starts, or that a person must look, and why."""

from collections.abc import Sequence
from typing import get_args

from shared.domain.cues import Wording
from shared.domain.media import SearchResult, Sighting, Sign
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.spots import Evidence, Extent, Spot, Standing, spots
from shared.domain.time import SECOND, Duration, Instant, spell

MOST_SIGHTINGS = 20


def decide(search: Search, evidence: Evidence, usual: Span, padding: Duration) -> SearchResult:
    """The show's start, if one spot is likely and no other is possible."""
    ranked = sorted(spots(search, evidence, usual, padding), key=_strongest_first)
    opening, verdict = _verdict(ranked, search, evidence, padding)
    faults = [fault for fault in (evidence.caption_fault, evidence.theme_fault) if fault]
    listed = sorted(ranked[:MOST_SIGHTINGS], key=lambda spot: spot.at)
    return SearchResult(
        start=opening.at if opening else None,
        sightings=tuple(Sighting(spot.at, _describe(spot)) for spot in listed),
        reason=" ".join("; ".join([verdict, *faults]).split()),
        rests_on=tuple(opening.signs) if opening and not opening.is_confirmed else (),
        strays=_strays(ranked, usual.length, padding),
        uncaptioned=evidence.uncaptioned,
        unheard=bool(evidence.theme_fault),
    )


def _strongest_first(spot: Spot) -> tuple[int, bool, int, Instant]:
    signs = bool(spot.mention) + bool(spot.playing and spot.playing.extent > Extent.PART)
    return -spot.standing, not spot.is_close_pair, -signs, spot.at


def _verdict(
    ranked: Sequence[Spot], search: Search, evidence: Evidence, padding: Duration
) -> tuple[Spot | None, str]:
    if not ranked:
        wanted = [name for name, given in (("cue", search.cues), ("theme", search.theme)) if given]
        return None, f"no {' or '.join(wanted) or 'sign of the show'} was found in the window"
    best = ranked[0]
    where = f"{_position(best.at, search.window)} into the window"
    if best.standing is not Standing.LIKELY or evidence.caption_fault:
        return None, f"no clear start; the best, {where}, has {_describe(best)}"
    rivals = [
        other.at
        for other in ranked
        if other.standing > Standing.UNLIKELY and abs(other.at - best.at) > padding
    ]
    if rivals:
        return None, f"several places are possible, such as {_position(rivals[0], search.window)} and {where}"
    return best, f"found {where}, by {_describe(best)}"


def _strays(ranked: Sequence[Spot], length: Duration, padding: Duration) -> tuple[Sign, ...]:
    """The signs that occur in more places than one airing of the show can account for."""
    # With no better spot, an unlikely one may be an opening whose other sign has changed.
    starts = [spot for spot in ranked if spot.standing > Standing.UNLIKELY] or ranked
    shows = [Span(spot.at, spot.at + length) for spot in starts]
    seen = {sign: [spot for spot in ranked if sign in spot.signs] for sign in get_args(Sign)}
    return tuple(
        sign
        for sign, where in seen.items()
        if where and not any(all(_belongs(sign, spot, show, padding) for spot in where) for show in shows)
    )


def _belongs(sign: Sign, spot: Spot, show: Span, padding: Duration) -> bool:
    """A host may say the cue again after any break, but the whole theme only opens and closes a show."""
    if sign == "cue":
        return show.start - padding <= spot.at < show.end
    return abs(spot.at - show.start) <= padding or spot.closes(show.end, padding)


def _position(at: Instant, window: Span) -> str:
    return spell(max(0, round((at - window.start) / SECOND)) * SECOND)


def _describe(spot: Spot) -> str:
    signs = []
    if mention := spot.mention:
        signs.append(f'{"" if mention.wording is Wording.EXACT else "most of "}the cue "{mention.phrase}"')
    if playing := spot.playing:
        heard, whole = (round(length / SECOND) for length in (playing.heard, playing.span.length))
        signs.append("the theme" if playing.extent is Extent.WHOLE else f"{heard}s of the {whole}s theme")
    return " and ".join(signs) + (f" ({spot.doubt})" if spot.doubt else "")
