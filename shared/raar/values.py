"""What RAAR's rows say, and what follows from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from unicodedata import normalize

from shared.domain.slots import Slot
from shared.domain.spans import Span
from shared.domain.time import Instant, instant

_ENDING = re.compile(r"\.(\d+)k_(\d+)\.(\w+)\Z")


class Encoding(NamedTuple):
    codec: str
    bitrate: int  # 1 for FLAC
    channels: int

    def __str__(self) -> str:
        return "flac" if self.codec == "flac" else f"{self.codec}:{self.bitrate}k:{self.channels}"


class Wording(NamedTuple):
    """What people can edit in RAAR."""

    label: str
    people: str
    details: str


@dataclass(frozen=True)
class Entry:
    """A row of `broadcasts`, with its audio files by location."""

    id: int
    span: Span
    show: str
    wording: Wording
    files: dict[str, Encoding] = field(hash=False)


def wording_of(slot: Slot) -> Wording:
    return Wording(slot.show, slot.people, slot.details)


def with_edits(new: Wording, old: Wording, edited: Wording) -> Wording:
    """The new text, except where people have changed the old."""
    return Wording(*(now if was == own else own for now, was, own in zip(new, old, edited, strict=True)))


def folded(show: str) -> str:
    return " ".join(normalize("NFC", show).casefold().split())


def encoding_of(location: str) -> Encoding | None:
    """As an archived file's name has it."""
    if not (found := _ENDING.search(location)):
        return None
    return Encoding("aac" if found[3] == "m4a" else found[3], int(found[1]), int(found[2]))


def start_of(location: str) -> Instant | None:
    """As an archived file's name has it."""
    try:
        return instant(datetime.strptime(location.rpartition("/")[2].partition("_")[0], "%Y-%m-%dT%H%M%S%z"))
    except ValueError:
        return None


def encodings_for(archive: Sequence[Encoding], playback: Sequence[Encoding]) -> list[Encoding]:
    """A profile's archive formats, and the playback formats that claim no more quality than one of them."""
    covered = (
        each
        for each in playback
        if any(each.codec == kept.codec and each.bitrate <= kept.bitrate for kept in archive)
    )
    return list(dict.fromkeys([*archive, *covered]))
