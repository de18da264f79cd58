"""Where an Ogg file (RFC 3533) has lost pages. ffmpeg skips them, and does not always leave a hole."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

_MAGIC = b"OggS"
_HEADER = struct.Struct("<4sxBqII4sB")
_BEGINS, _ENDS = 2, 4
_CHUNK = 2**16
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Losses(NamedTuple):
    # From each loss to the end of the next good page, in samples counted on through all titles.
    places: list[range]
    has_titles: bool  # the file is a chain of streams, each with a clock of its own


class _Page(NamedTuple):
    flags: int
    samples: int  # of its stream, up to its end; -1 if no packet ends on it
    stream: int
    number: int


def losses(path: Path) -> Losses:
    places: list[range] = []
    earlier = reached = 0
    latest: dict[int, _Page] = {}
    has_titles = False
    with path.open("rb") as file:
        for page in _pages(file):
            before = latest.get(page.stream)
            if reached and (page.flags & _BEGINS or not before):
                if not page.flags & _BEGINS or not all(each.flags & _ENDS for each in latest.values()):
                    places.append(range(earlier + reached, earlier + reached))
                earlier, reached, latest, has_titles = earlier + reached, 0, {}, True
            elif reached and before and page.number != before.number + 1:
                places.append(range(earlier + reached, earlier + page.samples))
            latest[page.stream], reached = page, max(reached, page.samples)
    return Losses(places, has_titles)


def _pages(file: BinaryIO) -> Iterator[_Page]:
    """Those that pass their checksum."""
    while len(header := file.read(_HEADER.size)) == _HEADER.size:
        start = file.tell() - len(header)
        magic, flags, samples, stream, number, checksum, segments = _HEADER.unpack(header)
        if magic == _MAGIC:
            sizes = file.read(segments)
            if _checksum(header[:22] + bytes(4) + header[26:] + sizes + file.read(sum(sizes))) == checksum:
                yield _Page(flags, samples, stream, number)
                continue
        file.seek(start + 1)
        found = file.read(_CHUNK + len(_MAGIC)).find(_MAGIC)
        file.seek(start + 1 + (_CHUNK if found < 0 else found))


def _checksum(page: bytes) -> bytes:
    """It is zlib's CRC with the bits of each byte in the other order, and no inversion."""
    return (zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF).to_bytes(4).translate(_MIRRORED)
