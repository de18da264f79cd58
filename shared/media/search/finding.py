"""Searching the recordings of a window for a show that may start anywhere in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from shared.domain import cues, sightings
from shared.domain.media import Excerpt, SearchResult, Source
from shared.domain.slots import Search
from shared.domain.spans import Span, clip, hull, union
from shared.domain.spots import Evidence, after_captions
from shared.domain.time import Duration, Instant
from shared.errors import BadContent
from shared.media import captions
from shared.media.captions import WINDOWS, Track
from shared.media.search import theme
from shared.media.search.blocks import RATE, SAMPLE, Samples
from shared.media.search.correlation import Match
from shared.media.search.playings import playings
from shared.media.video import sound

Piece = tuple[Source, list[Span]]


def find_show(search: Search, excerpts: Sequence[Excerpt], usual: Span, padding: Duration) -> SearchResult:
    """Where the show starts. Captions, sound or a theme that cannot be read are named in the reason."""
    evidence, pieces = Evidence(union(excerpt.span for excerpt in excerpts)), _pieces(excerpts)
    if search.cues:
        evidence = _with_cues(evidence, search.cues, pieces, usual.length)
    if search.theme:
        evidence = _with_theme(evidence, Path(search.theme), pieces)
    return sightings.decide(search, evidence, usual, padding)


def _pieces(excerpts: Sequence[Excerpt]) -> list[Piece]:
    """Each recording once, with the spans that it serves."""
    pieces: dict[Path, Piece] = {}
    for excerpt in excerpts:
        pieces.setdefault(excerpt.source.media, (excerpt.source, []))[1].append(excerpt.span)
    return list(pieces.values())


def _with_cues(evidence: Evidence, phrases: Sequence[str], pieces: list[Piece], length: Duration) -> Evidence:
    shown: list[cues.Caption] = []
    uncaptioned: list[Span] = []
    cut_off: list[Span] = []
    fault = doubt = ""
    for source, spans in pieces:
        try:
            track = _track(source)
        except BadContent as error:
            track, fault = Track([]), f"the captions of {source.media.name} cannot be read: {error}"
        if track.encoding == WINDOWS and not all(map(_fits_windows, phrases)):
            doubt = f"the captions of {source.media.name} cannot spell the cue unless they are saved as UTF-8"
        own = [(cue.span.shifted(source.declared.start), cue.text) for cue in track.cues]
        # Damaged video loses no words, so the captions over a hole in it count.
        served = hull(spans)
        shown += [(span, text) for span, text in own if span.end >= served.start and span.start < served.end]
        uncaptioned += [] if own else spans
        cut_off += after_captions(spans, union(span for span, _ in own), length)
    captioned = union(span for span, text in shown if text.strip())
    seams = sorted(hull(spans).start for _, spans in pieces)[1:] + [
        span.end for span in evidence.recorded[:-1]
    ]
    said = cues.mentions(phrases, shown, seams)
    return replace(
        evidence,
        mentions=said,
        captioned=captioned,
        uncaptioned=union(uncaptioned),
        cut_off=union(cut_off),
        caption_fault=fault or ("" if said else doubt),
    )


def _track(source: Source) -> Track:
    if (path := source.sidecars.get(".srt")) is None:
        raise BadContent("it has no SRT file")
    if (track := captions.load(path)).is_damaged:
        raise BadContent("a part of them is overwritten")
    return track


def _fits_windows(phrase: str) -> bool:
    """Any other 8-bit encoding, such as Windows' Cyrillic one, is read as this one."""
    return all(letter.encode(WINDOWS, "ignore") for letter in phrase if letter.isalpha())


def _with_theme(evidence: Evidence, path: Path, pieces: list[Piece]) -> Evidence:
    try:
        pattern = theme.load(path)
    except BadContent as error:
        return replace(evidence, theme_fault=str(error))
    matches: list[Match] = []
    fault = ""
    for source, spans in pieces:
        try:
            matches += pattern.matches(_sound(source, hull(spans).widened(pattern.length)))
        except BadContent as error:
            fault = f"the sound of {source.media.name} cannot be read: {error}"
    inside = [playing for playing in playings(matches, pattern) if clip(evidence.recorded, playing.span)]
    return replace(evidence, playings=inside, theme_fault=fault)


def _sound(source: Source, wanted: Span) -> Iterator[tuple[Instant, Samples]]:
    has_sound = False
    for at, samples in sound.mono(source, RATE):
        has_sound = True
        if at >= wanted.end:
            break
        if at + len(samples) * SAMPLE > wanted.start:
            yield at, samples
    if not has_sound:
        raise BadContent("it has none")
