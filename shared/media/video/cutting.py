"""An episode from excerpts of recordings: its video, captions and XML."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from shared.domain.media import Excerpt, Source
from shared.domain.spans import Span
from shared.domain.time import SECOND, Duration
from shared.errors import BadContent
from shared.media import captions
from shared.media.captions import WINDOWS, Cue, Track
from shared.media.video import packets as ts
from shared.media.video.pieces import choose
from shared.media.video.splicing import end_to_end, splice
from shared.recorders import sidecar
from shared.recorders.dialects import Dialect

_SAME_CUE = SECOND  # two recorders' copies of a cue start no further apart


@dataclass(frozen=True)
class _Placement:
    source: Source
    span: Span  # from the source's start
    position: Duration  # in the episode

    @property
    def aired(self) -> Span:
        return self.span.shifted(self.source.declared.start)


def compose(
    excerpts: Sequence[Excerpt],
    folder: Path,
    zone: tzinfo,
    own: Sequence[Dialect],
    observe: ts.Observer = len,
) -> dict[str, Path]:
    """The files made in `folder`, by ending. A sidecar that no source has is left out.

    `observe` sees the bytes of the TS as they are written, which spares reading it again for its checksum.
    """
    if not (chosen := choose(excerpts)):
        raise BadContent("the recordings hold no video of that time")
    pieces = [piece for _, piece in chosen]
    positions = end_to_end(pieces)
    paths = {ending: folder / f"episode{ending}" for ending in (".ts", ".srt", ".xml")}
    ts.write(paths[".ts"], splice(pieces, positions), observe)
    placements = [
        _Placement(source, piece.span, position)
        for (source, piece), position in zip(chosen, positions, strict=True)
    ]
    if track := _joined_captions(placements):
        captions.write(paths[".srt"], track.cues, track.encoding)
    else:
        del paths[".srt"]
    if xml := _retimed_xml(placements, zone, own):
        paths[".xml"].write_bytes(xml)
    else:
        del paths[".xml"]
    return paths


def _joined_captions(placements: Sequence[_Placement]) -> Track | None:
    paths = {path for placement in placements if (path := placement.source.sidecars.get(".srt"))}
    tracks: dict[Path | None, Track] = {path: _track(path) for path in paths}
    cues: list[Cue] = []
    for placement in placements:
        if track := tracks.get(placement.source.sidecars.get(".srt")):
            _extend(cues, _placed(track.cues, placement), placement.position)
    encodings = {
        track.encoding for track in tracks.values() if not all(cue.text.isascii() for cue in track.cues)
    }
    return Track(cues, WINDOWS if encodings == {WINDOWS} else "utf_8") if tracks else None


def _track(path: Path) -> Track:
    try:
        return captions.load(path)
    except BadContent:  # odd captions never cost the video
        return Track([])


def _placed(cues: Sequence[Cue], placement: _Placement) -> list[Cue]:
    start, end = placement.span
    shift = placement.position - start
    return [
        Cue(Span(max(span.start, start), min(span.end, end)).shifted(shift), text)
        for span, text in cues
        if span.overlaps(placement.span) or span.start == start
    ]


def _extend(cues: list[Cue], more: Sequence[Cue], seam: Duration) -> None:
    """Add the cues after a seam. One that both sides show becomes one cue."""
    showing = {cue.text: number for number, cue in enumerate(cues) if cue.span.end >= seam - _SAME_CUE}
    for cue in more:
        if cue.span.start <= seam + _SAME_CUE and (number := showing.pop(cue.text, None)) is not None:
            cues[number] = Cue(Span(cues[number].span.start, cue.span.end), cue.text)
        else:
            cues.append(cue)


def _retimed_xml(placements: Sequence[_Placement], zone: tzinfo, own: Sequence[Dialect]) -> bytes | None:
    aired = Span(placements[0].aired.start, placements[-1].aired.end)
    for placement in placements:
        if path := placement.source.sidecars.get(".xml"):
            with suppress(BadContent):
                return sidecar.retimed(path.read_bytes(), aired, zone, own)
    return None
