"""What an audio recording really holds."""

import tempfile
from pathlib import Path

from shared.domain.limits import LONGEST_RECORDING
from shared.domain.media import DEAD_AIR, Measurement
from shared.domain.spans import Span, Spans, clip, hull, intersect
from shared.domain.time import DAY, Duration
from shared.errors import BadContent
from shared.media import ffmpeg
from shared.media.audio.damage import placeable
from shared.media.audio.samples import FRAME_SLACK, to_samples, to_time
from shared.media.audio.tracks import AS_RECORDED, Track, decoding, identify, mended, timing


def glance(path: Path, declared: Duration | None) -> Measurement:
    """Assumes that all is well if the file reaches its declared end, and listens otherwise."""
    track = identify(path)
    if declared and declared <= LONGEST_RECORDING and _reaches(track, declared):
        return _measurement(track, (Span(0, declared),), (), declared, thorough=False)
    return _listen(track, declared)


def listen(path: Path, declared: Duration | None) -> Measurement:
    return _listen(identify(path), declared)


def _listen(track: Track, declared: Duration | None) -> Measurement:
    from shared.media.audio.surveying import survey  # numpy is slow to import

    if track.mp3:
        _refuse_if_too_long(to_time(track.mp3.length, track.shape.rate))
    with tempfile.TemporaryDirectory(prefix="offair-") as scratch:
        found = survey(mended(track, Path(scratch)), declared or LONGEST_RECORDING, Path(scratch))
    _refuse_if_too_long(found.decoded)
    held = clip(placeable(track, found.held, declared, found.failed_checksum), Span(0, LONGEST_RECORDING))
    if not held:
        raise BadContent("it holds no sound that can be decoded and placed in time")
    silences = _silences(intersect(found.quiet, held), hull(held), declared)
    end = held[-1].end
    if declared and not track.lossless and abs(declared - end) <= FRAME_SLACK:
        held, silences = _ending_at(held, end, declared), _ending_at(silences, end, declared)
    return _measurement(track, held, silences, found.decoded, thorough=True)


def _measurement(track: Track, held: Spans, silences: Spans, length: Duration, thorough: bool) -> Measurement:
    bitrate = 0 if track.lossless else track.bitrate or round(track.path.stat().st_size * 8_000 / length)
    return Measurement(held, track.codec, silences, thorough, track.shape, track.lossless, bitrate)


def _refuse_if_too_long(length: Duration) -> None:
    if length > LONGEST_RECORDING:
        raise BadContent(f"it is longer than {LONGEST_RECORDING // DAY} days; split it into shorter files")


def _reaches(track: Track, end: Duration) -> bool:
    rate = track.shape.rate
    wanted = to_samples(end - (0 if track.lossless else FRAME_SLACK), rate)
    if track.mp3:
        return track.mp3.tidy and track.mp3.length >= wanted
    first = max(0, wanted - rate // 10)
    arguments = [*AS_RECORDED, *decoding(track, first), "-map", "0:a:0"]
    arguments += ["-af", f"{timing(track)},atrim=start_pts={first}:end_pts={wanted}"]
    try:
        tail = ffmpeg.run("ffmpeg", [*arguments, "-f", "u8", "-"], end)
    except BadContent:
        return False
    return len(tail) >= max(1, wanted - first) * track.shape.channels


def _silences(quiet: Spans, whole: Span, declared: Duration | None) -> Spans:
    """Dead air, and any silence at an end, be it the file's or the declared one."""
    ends = (whole.start, whole.end, declared or whole.end)
    return tuple(
        span for span in quiet if span.length >= DEAD_AIR or any(span.start <= at <= span.end for at in ends)
    )


def _ending_at(spans: Spans, old_end: Duration, new_end: Duration) -> Spans:
    moved = (Span(start, new_end if end == old_end else end) for start, end in spans)
    return clip(moved, Span(0, new_end))
