"""What a show's other windows tell about its signs.

A promo that has the only sign that can be checked looks just like the show's opening. But a network that
makes such promos plays them on other days too, when the real opening or the other sign exposes them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from shared.domain.media import SearchResult, Sign
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.time import DAY, Duration

LOOK_BACK = 90 * DAY
HINDSIGHT = 30 * DAY  # for how long a cut can be taken back, since a new habit takes some days to show
# A theme is played on purpose. Words may be said by chance, and to doubt the only cue stops every cut.
WINDOWS_FOR_LONE_CUES = 2


@dataclass(frozen=True)
class Precedent:
    """A search of a broadcast's window. What it exposed stays true when settings or recordings change."""

    broadcast: int
    search: Search
    result: SearchResult


def bearing_on(window: Span) -> Span:
    """When the windows open that count for this one."""
    return Span(window.start - LOOK_BACK, window.start + HINDSIGHT + 1)


def entangled_with(window: Span) -> Span:
    """When windows open for which this one counts, and those that count for them."""
    return window.widened(LOOK_BACK + HINDSIGHT)


def judged(search: Search, result: SearchResult, precedents: Sequence[Precedent]) -> SearchResult:
    """The result, without its start if every sign that it rests on is known to occur outside the show."""
    least = 1 if search.theme else WINDOWS_FOR_LONE_CUES
    if not result.rests_on or any(_exposures(sign, search, precedents) < least for sign in result.rests_on):
        return result
    signs = " and the ".join(result.rests_on)
    doubt = f"but that may be a promo, since the {signs} occurred outside the show on other days"
    remedy = (
        ""
        if search.cues and search.theme
        else "; set both `cues` and `theme`, so that each confirms the other"
    )
    return replace(result, start=None, reason=f"{result.reason}, {doubt}{remedy}")


def overruled(result: SearchResult, clip: Span | None, *, dismissed: bool, padding: Duration) -> SearchResult:
    """If a person says that the show was not where it was found, the signs there were strays."""
    if result.start is None or not (dismissed or (clip and abs(clip.start - result.start) > padding)):
        return result
    return replace(result, strays=tuple(sorted({*result.strays, *result.rests_on})))


def overturned(window: Span, before: Sequence[Precedent], after: Sequence[Precedent]) -> set[int]:
    """The broadcasts that news of `window` decides otherwise, among all that are entangled with it."""
    return {
        own.broadcast
        for own in after
        if _counts_for(own.search.window, window)
        and judged(own.search, own.result, before) != judged(own.search, own.result, after)
    }


def _exposures(sign: Sign, search: Search, precedents: Sequence[Precedent]) -> int:
    return len(
        {
            other.broadcast
            for other in precedents
            if sign in other.result.strays
            and _counts_for(search.window, other.search.window)
            and _share(sign, search, other.search)
        }
    )


def _counts_for(window: Span, other: Span) -> bool:
    period = bearing_on(window)
    return period.start <= other.start < period.end


def _share(sign: Sign, one: Search, other: Search) -> bool:
    return one.theme == other.theme if sign == "theme" else set(one.cues) == set(other.cues)
