"""Where in a window a show may start, and how much each spot looks like its opening."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from shared.domain.cues import Mention, Wording
from shared.domain.media import Sign
from shared.domain.slots import Search
from shared.domain.spans import Span, Spans, Timeline, clip, hull, subtract, total, union
from shared.domain.time import MINUTE, SECOND, Duration, Instant

THEME_REACH = 10 * SECOND  # how near to its cue a theme is sure to be heard, if it was recorded
CUE_LENGTH = 3 * SECOND  # a gap that is longer may have taken all of one


class Extent(IntEnum):
    """How much of the theme played."""

    PART = 0  # as in a promo or at a break
    UNSURE = 1  # most of it up to its end, or all of it faintly, or all that was recorded of it
    WHOLE = 2


class Playing(NamedTuple):
    span: Span  # that the whole theme would take
    extent: Extent
    heard: Duration
    unabridged: bool = False  # there are traces of it from beginning to end, however faint


@dataclass(frozen=True)
class Evidence:
    recorded: Spans
    mentions: Sequence[Mention] = ()
    captioned: Spans = ()
    playings: Sequence[Playing] = ()
    uncaptioned: Spans = ()  # the time of recordings that have no captions at all
    cut_off: Spans = ()  # the time after a recording's captions seem to have been lost
    # Why some of the captions, or of the sound, could not be searched.
    caption_fault: str = ""
    theme_fault: str = ""

    @property
    def unread(self) -> Spans:
        """Where a cue may have been said unseen."""
        return union([*self.uncaptioned, *self.cut_off])


class Standing(IntEnum):
    UNLIKELY = 0  # something that an opening has is absent
    POSSIBLE = 1  # too little to cut on, and too much to pass over
    LIKELY = 2


@dataclass(frozen=True)
class Spot:
    at: Instant
    mention: Mention | None
    playing: Playing | None
    standing: Standing = Standing.LIKELY
    doubt: str = ""

    @property
    def signs(self) -> list[Sign]:
        """Those that are clear enough to confirm each other."""
        cue: list[Sign] = ["cue"] if self.mention and self.mention.wording > Wording.ONE_END else []
        return [*cue, "theme"] if self.playing and self.playing.extent is Extent.WHOLE else cue

    @property
    def is_confirmed(self) -> bool:
        """Two signs further apart than this may be two promos."""
        return len(self.signs) == 2 and self.is_close_pair

    @property
    def is_close_pair(self) -> bool:
        return bool(self.mention and self.playing and _is_opening(self.mention, self.playing))

    def closes(self, end: Instant, padding: Duration) -> bool:
        """Whether it may be the closing music of a show that ends then."""
        playing = None if self.mention else self.playing
        return playing is not None and playing.span.start < end <= playing.span.end + padding

    def doubted(self, standing: Standing, doubt: str) -> "Spot":
        return replace(self, standing=standing, doubt=doubt) if standing < self.standing else self


def after_captions(served: Sequence[Span], captioned: Spans, length: Duration) -> Spans:
    """The rest of a recording whose captions ran steadily and then stop for good, as in a cut-off file."""
    if not captioned:
        return ()
    ran, long = hull(captioned), length // 2
    if ran.length < min(long, MINUTE) or any(pause.length > long for pause in subtract([ran], captioned)):
        return ()
    rest = subtract(served, [Span(min(ran.start, hull(served).start), ran.end)])
    return rest if total(rest) > long else ()


def spots(search: Search, evidence: Evidence, usual: Span, padding: Duration) -> list[Spot]:
    """A spot that is too late still counts against others: the show may have overrun its window."""
    length = usual.length
    latest = search.window.end + padding - length
    weighed = [
        _beside_gaps(_weighed(spot, search, evidence, length), evidence, usual, padding)
        for spot in _paired(evidence, padding)
    ]
    ends = [spot.at + length for spot in weighed if spot.standing is Standing.LIKELY and spot.at <= latest]
    return [_too_late(spot, ends, padding) if spot.at > latest else spot for spot in weighed]


def _paired(evidence: Evidence, padding: Duration) -> Iterator[Spot]:
    """Each theme together with the cue nearest to it, the best pairs first, and then the rest alone."""
    said = Timeline(evidence.mentions, lambda mention: Span(mention.at, mention.at + 1))
    pairs = [
        (mention, playing)
        for playing in evidence.playings
        for mention in said.during(playing.span.widened(padding))
    ]
    mentions, playings = set(evidence.mentions), set(evidence.playings)
    for mention, playing in sorted(pairs, key=lambda pair: _misfit(*pair)):
        if mention in mentions and playing in playings:
            mentions.remove(mention)
            playings.remove(playing)
            yield Spot(min(mention.at, playing.span.start), mention, playing)
    yield from (Spot(mention.at, mention, None) for mention in sorted(mentions))
    yield from (Spot(playing.span.start, None, playing) for playing in sorted(playings))


def _misfit(mention: Mention, playing: Playing) -> tuple[bool, int, Duration]:
    return not _is_opening(mention, playing), -playing.extent, abs(mention.at - playing.span.start)


def _is_opening(mention: Mention, playing: Playing) -> bool:
    """Whether the cue is said over the whole theme or right beside it, though a voice may drown the theme."""
    reach = playing.span.widened(THEME_REACH)
    return playing.unabridged and reach.start <= mention.at < reach.end


def _weighed(spot: Spot, search: Search, evidence: Evidence, length: Duration) -> Spot:
    """An opening shows every sign that is configured and can be checked there. A promo seldom does."""
    mention, playing = spot.mention, spot.playing
    if playing is None:
        return _cue_alone(spot, search, evidence, length)
    if mention and mention.wording is Wording.EXACT and spot.is_close_pair:
        return spot
    if playing.extent is Extent.PART:
        return spot.doubted(Standing.UNLIKELY, "too little of the theme")
    if mention is None:
        spot = _theme_alone(spot, playing, evidence, length)
    if playing.extent is Extent.UNSURE:
        return spot.doubted(Standing.POSSIBLE, "the theme is faint or incomplete")
    return spot


def _cue_alone(spot: Spot, search: Search, evidence: Evidence, length: Duration) -> Spot:
    if search.theme and not evidence.theme_fault:
        if subtract([Span(spot.at, spot.at).widened(THEME_REACH)], evidence.recorded):
            return spot.doubted(Standing.POSSIBLE, "the theme may not have been recorded")
        return spot.doubted(Standing.UNLIKELY, "no theme there")
    if spot.mention and spot.mention.wording < Wording.EXACT:
        return spot.doubted(Standing.POSSIBLE, "misspelt, or cut by a break in the recording")
    if total(subtract(evidence.unread, [Span(spot.at, spot.at + length)])) > length // 2:
        return spot.doubted(Standing.POSSIBLE, "the show may be where a recording has no captions")
    return spot


def _theme_alone(spot: Spot, playing: Playing, evidence: Evidence, length: Duration) -> Spot:
    # An advertisement may lack captions too, so they count as missing only if half a show has none.
    if clip(evidence.captioned, Span(playing.span.end, playing.span.end + length // 2)):
        return spot.doubted(Standing.UNLIKELY, "no cue in the captions there")
    if evidence.theme_fault:
        return spot.doubted(Standing.POSSIBLE, "it may also be in the sound that was not read")
    return spot


def _beside_gaps(spot: Spot, evidence: Evidence, usual: Span, padding: Duration) -> Spot:
    """A lone sign may be a reprise or a promo, if the opening can lie in time that was not searched."""
    if spot.standing is not Standing.LIKELY or (spot.mention and spot.playing):
        return spot
    if spot.playing:
        searched, sign_length = evidence.recorded, spot.playing.span.length // 2
    else:
        searched, sign_length = (
            union([*subtract(evidence.recorded, evidence.unread), *evidence.captioned]),
            CUE_LENGTH,
        )

    def has_gap(first: Instant, last: Instant) -> bool:
        return any(gap.length > sign_length for gap in subtract([Span(first, last)], searched))

    # Shows run late, not early. A recording that begins at the sign has followed the guide.
    begins = hull(evidence.recorded).start
    earliest = begins if spot.at <= begins + padding else min(begins, usual.start)
    if has_gap(max(earliest, spot.at - usual.length), spot.at):
        return spot.doubted(Standing.POSSIBLE, "the show may have opened in a gap before it")
    if spot.at < usual.start - padding and has_gap(max(usual.start, spot.at + usual.length), usual.end):
        return spot.doubted(Standing.POSSIBLE, "it is early, and the show's usual time could not be searched")
    return spot


def _too_late(spot: Spot, ends: Sequence[Instant], padding: Duration) -> Spot:
    if any(spot.closes(end, padding) for end in ends):
        return spot.doubted(Standing.UNLIKELY, "it closes a show that began earlier")
    return spot.doubted(Standing.POSSIBLE, "too late for the show to fit in the window")
