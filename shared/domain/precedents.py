"""What a show's other windows tell about its signs.

A promo that has the only sign that can be checked looks just like the show's opening. But a network that
makes such promos plays them on other days too, when the real opening or the other sign exposes them.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from shared.domain.media import SearchResult, Sign
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.time import DAY

LOOK_BACK = 90 * DAY
HINDSIGHT = 30 * DAY  # for how long a cut can be taken back, since a new habit takes some days to show
# To give up a show's only sign puts every airing in review, so that takes a habit and not a mishap.
HABIT_WINDOWS = 2
HABIT_SHARE = 0.1


@dataclass(frozen=True)
class Precedent:
    """The search of one broadcast's window."""

    search: Search
    result: SearchResult


def bearing_on(span: Span) -> Span:
    """When windows open that count for those which open in `span`."""
    return Span(span.start - LOOK_BACK, span.end + HINDSIGHT)


def entangled_with(window: Span) -> Span:
    """When windows open for which this one counts, and those that count for them."""
    return window.widened(LOOK_BACK + HINDSIGHT)


def judged(own: Precedent, precedents: Collection[Precedent]) -> SearchResult:
    """The result, without its start if that rests on a sign which is known to occur outside the show."""
    if (sign := own.result.sole_sign) is None:
        return own.result
    period = bearing_on(Span(own.search.window.start, own.search.window.start))
    strayed = [
        sign in other.result.strays
        for other in precedents
        if period.start <= other.search.window.start <= period.end and _share(sign, own.search, other.search)
    ]
    has_both = own.search.cues and own.search.theme
    if sum(strayed) < (1 if has_both else max(HABIT_WINDOWS, HABIT_SHARE * len(strayed))):
        return own.result
    doubt = f"but that may be a promo: the {sign} occurred outside the show in {sum(strayed)} window(s)"
    remedy = "" if has_both else "; set both `cues` and `theme`, so that each confirms the other"
    return replace(own.result, start=None, reason=f"{own.result.reason}, {doubt}{remedy}")


def overturned(window: Span, before: Mapping[int, Precedent], after: Mapping[int, Precedent]) -> list[int]:
    """The broadcasts that a new search of `window` decides otherwise, among all entangled with it."""
    return [
        broadcast
        for broadcast, own in after.items()
        if bearing_on(own.search.window).overlaps(window)
        and judged(own, before.values()) != judged(own, after.values())
    ]


def _share(sign: Sign, one: Search, other: Search) -> bool:
    return one.theme == other.theme if sign == "theme" else set(one.cues) == set(other.cues)
