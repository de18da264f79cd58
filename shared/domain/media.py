"""What the planner and the media adapters tell each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from shared.domain.spans import Span, Spans
from shared.domain.time import SECOND, Duration, Instant

DEAD_AIR = 10 * SECOND
DEAD_AIR_DBFS = -60
LARGEST_CLOCK_DIFFERENCE = 2 * SECOND

Sign = Literal["cue", "theme"]


@dataclass(frozen=True)
class Shape:
    """How sound is sampled."""

    rate: int
    channels: int
    depth: int  # bits; 16 for lossy codecs


@dataclass(frozen=True)
class Stretch:
    """Video on one unbroken clock, and where it lies in its transport stream."""

    span: Span  # from the recording's start
    clock: int  # the stream's own timestamp at the start of `span`
    pid: int
    marks: tuple[tuple[Duration, int], ...]  # time and byte of its first picture and of some key frames
    end_byte: int


@dataclass(frozen=True)
class Measurement:
    """What a recording really holds. Spans count from its start, and may pass its declared end."""

    held: Spans
    codec: str  # as ffmpeg names it
    # Dead air, and silence of any length at either end, which may go on in the next file.
    silences: Spans = ()
    # False after a glance at the header and the end, which assumes that all between is sound.
    thorough: bool = True
    shape: Shape | None = None  # None for video
    lossless: bool = False
    bitrate: int = 0  # kbit/s, of lossy sound
    index: tuple[Stretch, ...] = ()  # of video; spares cuts and stills a second scan


@dataclass(frozen=True)
class Source:
    """A recording on a local disk, placed on the wall clock."""

    media: Path
    declared: Span  # corrected for its recorder's clock
    measurement: Measurement
    sidecars: Mapping[str, Path]  # by lower-case ending, such as ".srt"; any may be absent


@dataclass(frozen=True)
class Excerpt:
    source: Source
    span: Span  # on the wall clock


@dataclass(frozen=True)
class Tags:
    title: str
    album: str
    artist: str
    date: str


@dataclass(frozen=True)
class Sighting:
    """A place where a shifting show may start."""

    at: Instant
    evidence: str


@dataclass(frozen=True)
class SearchResult:
    start: Instant | None  # None unless there is one clear place
    sightings: tuple[Sighting, ...]
    reason: str
    rests_on: tuple[Sign, ...] = ()  # the start's signs, unless they confirm each other
    strays: tuple[Sign, ...] = ()  # signs that also occurred outside the show, as in a promo
    uncaptioned: Spans = ()  # the time of recordings whose captions are absent or cannot be read
    unheard: bool = False  # the theme or some of the sound could not be read
