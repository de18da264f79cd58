"""Sound that decodes, but whose place in time is in doubt because something before it is lost."""

from shared.domain.limits import LONGEST_RECORDING
from shared.domain.spans import Span, Spans, subtract
from shared.domain.time import SECOND, Duration
from shared.media import ffmpeg
from shared.media.audio import ogg
from shared.media.audio.mp3_index import Index
from shared.media.audio.samples import FRAME_SLACK, to_time
from shared.media.audio.tracks import Track

_STEADY_PACKETS = ("ac3", "dts", "eac3", "mp3")  # containers whose packets are all of about one size
_PADDING_BYTES = 4


def placeable(track: Track, held: Spans, declared: Duration | None, failed_checksum: bool) -> Spans:
    """Sound after a loss of unknown length counts only if the declared length shows that no time is lost."""
    if not held:
        return held
    lost = _damaged(track.mp3) if track.mp3 else []
    if track.container == "ogg" and (failed_checksum or len(held) > 1):
        lost += _after_lost_pages(track, held, declared)
    if not _is_about(held[-1].end, declared) and (doubt := _first_doubt(track, held, declared)) is not None:
        lost.append(Span(doubt, LONGEST_RECORDING))
    return subtract(held, lost)


def _is_about(length: Duration, declared: Duration | None) -> bool:
    return declared is not None and abs(declared - length) <= FRAME_SLACK


def _first_doubt(track: Track, held: Spans, declared: Duration | None) -> Duration | None:
    if track.mp3:
        return None if track.mp3.unsure_from is None else _time_of(track.mp3, track.mp3.unsure_from)
    if not track.has_timestamps:
        return (
            _first_swollen_packet(track, held[0].end) if track.container in _STEADY_PACKETS else held[0].end
        )
    # Timestamps may start anywhere, but here they show that the beginning is what is missing.
    return 0 if _is_about(track.starts_at + held[-1].end, declared) else None


def _damaged(index: Index) -> list[Span]:
    return [Span(_time_of(index, frames.start), _time_of(index, frames.stop)) for frames in index.damaged]


def _time_of(index: Index, frame: int) -> Duration:
    return to_time(index.position(frame), index.header.rate)


def _after_lost_pages(track: Track, held: Spans, declared: Duration | None) -> list[Span]:
    """Sound that runs on through a lost Ogg page is early, and stays so if each title has its own clock."""
    losses, is_whole_length = ogg.losses(track.path), _is_about(held[-1].end, declared)
    rate = track.shape.rate
    places = [
        Span(to_time(place.start, rate), to_time(place.stop, rate)).shifted(-track.starts_at)
        for place in losses.places
    ]
    if places and losses.has_titles and not is_whole_length:
        return [Span(places[0].start, LONGEST_RECORDING)]
    suspects = held[:-1] if is_whole_length else held
    return [
        Span(lost.start, span.end)
        for span in suspects
        for lost in places
        if lost.start < span.end and (span.start <= lost.start or span.end < lost.end - FRAME_SLACK)
    ]


def _first_swollen_packet(track: Track, length: Duration) -> Duration:
    """ffmpeg takes junk for part of a packet, and may decode that without complaint."""
    listing = ["-select_streams", "a:0", "-show_entries", "packet=pts_time,size", "-of", "csv=p=0"]
    found, last_time, last_size = length, 0, 0
    with ffmpeg.spawn("ffprobe", [*listing, *ffmpeg.reading(track.path)], length) as child:
        for fields in (line.split(b",") for line in child.stdout if line[:1].isdigit()):
            if last_size and abs(int(fields[1]) - last_size) > _PADDING_BYTES:
                found = min(found, last_time)
            last_time, last_size = round(float(fields[0]) * SECOND), int(fields[1])
    return found
