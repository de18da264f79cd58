"""Pictures and captions of the recordings in a stretch of time."""

import tempfile
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from werkzeug.exceptions import NotFound

from shared.db import recordings
from shared.db.models import Broadcast, Recording, State
from shared.domain.limits import CAPTIONS_BYTES, MEBIBYTE
from shared.domain.media import Measurement, Source
from shared.domain.plans import coverage
from shared.domain.spans import Span, Spans, clip, intersect, subtract, union
from shared.domain.time import SECOND, Instant
from shared.errors import BadContent
from workers.web import reading

_decoding = threading.Semaphore(2)  # thumbnails must not starve the workers
_AROUND_A_PICTURE = 7 * SECOND  # more than a cut looks at
_SHORT_DROPOUT = 5 * SECOND  # captions may outlast the pictures for this long
_SPARE_BYTES = 4 * MEBIBYTE  # in which the stream's tables recur


class Caption(NamedTuple):
    at: Instant
    until: Instant  # rounded up to a second, so that a clip that ends here has all of the line
    text: str


@dataclass(frozen=True)
class Reel:
    recording_id: int
    declared: Span
    measurement: Measurement

    @property
    def held(self) -> Spans:
        return coverage(self.declared, self.measurement)


def reels(broadcast: Broadcast, span: Span) -> list[Reel]:
    """The video that could serve it, with what its plan uses first."""
    used = broadcast.plan.recordings if broadcast.plan else frozenset()
    rows = Recording.select().where(recordings.overlapping(broadcast.channel, span))
    return [
        Reel(row.id, row.declared, row.measurement)
        for row in sorted(rows, key=lambda row: (row.id not in used, row.id))
        if row.state == State.READY and row.pinned_to in (None, broadcast.id)
        if row.declared and row.measurement and row.measurement.index
    ]


def showing(among: Sequence[Reel], span: Span) -> Reel | None:
    return next((reel for reel in among if clip(reel.held, span)), None)


def still(reel: Reel, at: Instant) -> bytes:
    from shared.media.video.stills import thumbnail  # numpy is slow to import

    video = reading.checked(recordings.principal(recordings.parts_of(reel.recording_id)))
    with _decoding, _on_disk(video, _bytes_around(reel, at)) as path:
        return thumbnail(Source(path, reel.declared, reel.measurement, {}), at)


def _bytes_around(reel: Reel, at: Instant) -> range:
    index, position = reel.measurement.index, at - reel.declared.start
    marks = sorted(
        [mark for stretch in index for mark in (*stretch.marks, (stretch.span.end, stretch.end_byte))]
    )
    first = max(0, bisect_right(marks, (position - _AROUND_A_PICTURE,)) - 1)
    last = bisect_left(marks, (position + _AROUND_A_PICTURE,)) + 1
    offsets = [byte for _, byte in marks[first : last + 1]]
    return range(max(0, min(offsets) - _SPARE_BYTES), max(offsets) + _SPARE_BYTES)


@contextmanager
def _on_disk(file: reading.Checked, part: range) -> Iterator[Path]:
    """From a bucket only `part` is fetched, into its own place in a sparse file."""
    if file.is_local:
        yield Path(file.location)
        return
    with tempfile.NamedTemporaryFile(prefix="offair-") as copy:
        copy.seek(part.start)
        copy.writelines(file.download(range(file.size)[part.start : part.stop]))
        copy.flush()
        yield Path(copy.name)


def captions(among: Sequence[Reel], span: Span) -> tuple[list[Caption], list[str]]:
    """What is said in the span, each moment from one reel; and why any captions cannot be read."""
    said: list[Caption] = []
    faults: list[str] = []
    left: Spans = (span,)
    for reel in among:
        own = intersect(left, union(reel.held, bridge=_SHORT_DROPOUT))
        for part in (
            part for part in recordings.parts_of(reel.recording_id) if own and part.ending == ".srt"
        ):
            try:
                lines = _lines(reading.checked(part), reel.declared.start)
            except (BadContent, NotFound) as error:
                faults.append(f"{part.name}: {getattr(error, 'description', error)}")
                continue
            for start, end in own:
                said += lines[bisect_left(lines, (start,)) : bisect_left(lines, (end,))]
            left = subtract(left, own)
    return sorted(said, key=lambda caption: caption.at), faults


@lru_cache(maxsize=4)
def _lines(file: reading.Checked, start: Instant) -> list[Caption]:
    """Each line once, although roll-up captions repeat it in the next cues."""
    from shared.media.captions import read

    with _on_disk(file, range(CAPTIONS_BYTES + 1)) as path:
        cues = read(path)
    said: list[Caption] = []
    before: list[str] = []
    for cue in cues:
        lines = cue.text.splitlines()
        if new := [line for line in lines if line not in before]:
            at, until = cue.span.shifted(start)
            said.append(Caption(at, until + -until % SECOND, " ".join(new)))
        before = lines
    return said
