"""Decoding a whole recording once, to learn what it holds and where it is quiet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from shared.domain.limits import LONGEST_RECORDING
from shared.domain.spans import Span, Spans, Timeline, clip, union
from shared.domain.time import Duration
from shared.media import ffmpeg
from shared.media.audio.samples import to_samples, to_time
from shared.media.audio.silence import quiet_stretches
from shared.media.audio.tracks import AS_RECORDED, Track, decoding, timing
from shared.media.ffmpeg import Argument


@dataclass
class _Stretch:
    """Frames whose timestamps follow on, in samples."""

    start: int
    decoded_before: int
    length: int = 0
    frame: int = 0  # the longest

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def in_decoded(self) -> Span:
        return Span(self.decoded_before, self.decoded_before + self.length)


@dataclass(frozen=True)
class Survey:
    held: Spans
    quiet: Spans
    decoded: Duration
    failed_checksum: bool


def survey(track: Track, expected: Duration, scratch: Path) -> Survey:
    rate, listing = track.shape.rate, scratch / "frames"
    shape: list[Argument] = ["-ar", rate, "-ac", track.shape.channels]
    limit = to_samples(LONGEST_RECORDING, rate) + rate
    arguments = [
        *(*AS_RECORDED, *decoding(track)),
        *("-filter_complex", f"[0:a:0]{timing(track)},atrim=end_sample={limit},asplit[sound][frames]"),
        *("-map", "[sound]", *shape, "-flush_packets", 0, "-f", "s16le", "-"),
        *("-map", "[frames]", *shape, "-flush_packets", 0, "-f", "framecrc", f"file:{listing}"),
    ]
    with ffmpeg.spawn("ffmpeg", arguments, expected) as child:
        quiet = [Span(found.start, found.stop) for found in quiet_stretches(child.stdout, track.shape)]
    stretches = list(_stretches(_frames(listing, track.shape.channels), track.jitter))
    is_whole_length = stretches[-1].end in (track.claimed_length, to_samples(expected, rate))
    held = _trusted(stretches, track.jitter, ends_cleanly=not child.log or is_whole_length)
    return Survey(
        _in_time(held, rate),
        _in_time(_placed(quiet, stretches), rate),
        to_time(sum(stretch.length for stretch in stretches), rate),
        failed_checksum="CRC mismatch" in child.log,
    )


def _frames(listing: Path, channels: int) -> Iterator[tuple[int, int]]:
    with listing.open("rb") as lines:
        for line in lines:
            if not line.startswith(b"#"):
                _, _, timestamp, _, size, _ = line.split(b",", 5)
                yield int(timestamp), int(size) // (2 * channels)


def _stretches(frames: Iterable[tuple[int, int]], jitter: int) -> Iterator[_Stretch]:
    stretch = _Stretch(0, 0)
    for timestamp, length in frames:
        if abs(timestamp - stretch.end) > jitter:
            yield stretch
            stretch = _Stretch(timestamp, stretch.in_decoded.end)
        stretch.length += length
        stretch.frame = max(stretch.frame, length)
    yield stretch


def _trusted(stretches: list[_Stretch], jitter: int, ends_cleanly: bool) -> list[Span]:
    """ffmpeg guesses the timestamps of the frames beside a hole, so those do not count."""
    held = []
    for stretch in stretches:
        after_hole = stretch is not stretches[0]
        before_hole = stretch is not stretches[-1] or not ends_cleanly
        if stretch.start + jitter >= stretch.decoded_before:  # or else its clock went back
            start, end = stretch.start + stretch.frame * after_hole, stretch.end - stretch.frame * before_hole
            held.append(Span(start, end))
    return held


def _placed(quiet: list[Span], stretches: list[_Stretch]) -> Iterator[Span]:
    """From places in the decoded sound, which lacks the holes, to places in the recording."""
    timeline = Timeline(quiet, lambda span: span)
    for stretch in stretches:
        for span in clip(timeline.during(stretch.in_decoded), stretch.in_decoded):
            yield span.shifted(stretch.start - stretch.decoded_before)


def _in_time(spans: Iterable[Span], rate: int) -> Spans:
    return union(Span(to_time(start, rate), to_time(end, rate)) for start, end in spans)
