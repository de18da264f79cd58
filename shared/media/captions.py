"""SubRip captions, as recorders, Windows and people save them."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
import pysubs2

from shared.domain.limits import CAPTIONS_BYTES, MEBIBYTE
from shared.domain.spans import Span
from shared.domain.time import MILLISECOND
from shared.errors import BadContent

WINDOWS = "cp1252"

_ENCODINGS = ["utf_8", "utf_16", "utf_32", WINDOWS]
# What a crash, a bad block or erased flash leaves. One control code is not enough: extractors write some.
_DAMAGE = re.compile(r"(?:[\0-\x08\x0e-\x1b][^\0-\x08\x0e-\x1b]{0,28}){8}|[\xff\uffff]{8}")
_STAMP = r"(\d{1,2}:\d{1,2}:\d{1,2})(?:[.,:](\d{1,3})\d*)?"
_TIMING = re.compile(rf"^[ \t]*{_STAMP}[ \t]*-+>[ \t]*{_STAMP}", re.MULTILINE)


class Cue(NamedTuple):
    span: Span  # from the file's start
    text: str


class Track(NamedTuple):
    cues: list[Cue]
    encoding: str = "utf_8"
    is_damaged: bool = False  # the cues are those that are left


def read(path: Path) -> list[Cue]:
    """The cues that say something, in order of start."""
    return load(path).cues


def load(path: Path) -> Track:
    with path.open("rb") as file:
        content = file.read(CAPTIONS_BYTES + 1)
    if len(content) > CAPTIONS_BYTES:
        raise BadContent(f"the captions are larger than {CAPTIONS_BYTES // MEBIBYTE} MiB")
    readings = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=100)
    # Not best(), which takes UTF-8 with many accents for Windows text.
    decoded = min(readings, key=lambda reading: reading.encoding == WINDOWS, default=None)
    if decoded is None:
        raise BadContent("the captions are not text; save them as UTF-8")
    text = str(decoded)
    return Track(_parse(text), decoded.encoding, bool(_DAMAGE.search(text)))


def write(path: Path, cues: Iterable[Cue], encoding: str = "utf_8") -> None:
    subtitles = pysubs2.SSAFile()
    subtitles.events = [
        pysubs2.SSAEvent(round(span.start / MILLISECOND), round(span.end / MILLISECOND), text)
        for span, text in cues
    ]
    path.write_bytes(subtitles.to_string("srt", keep_ssa_tags=True).encode(encoding))


def _parse(text: str) -> list[Cue]:
    events = pysubs2.SSAFile.from_string(_regular(text), "srt", keep_html_tags=True).events
    if text.strip() and not events:
        raise BadContent(
            "the captions have no line like 00:00:01,000 --> 00:00:03,000; save them as SRT in UTF-8"
        )
    cues = (
        Cue(Span(event.start * MILLISECOND, event.end * MILLISECOND), _legible(event.text))
        for event in events
    )
    return sorted((cue for cue in cues if cue.text), key=lambda cue: cue.span.start)


def _legible(text: str) -> str:
    return _DAMAGE.split(text.replace(r"\N", "\n"), maxsplit=1)[0].rstrip()


def _regular(text: str) -> str:
    """pysubs2 takes a time without a fraction for spoken text, and needs plain line ends."""
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return _TIMING.sub(lambda times: "{},{} --> {},{}".format(*times.groups("0")), lines)
