"""One channel of an XMLTV guide."""

import gzip
import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from html.entities import html5
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from shared.domain.limits import MEBIBYTE, XMLTV_BYTES
from shared.domain.time import HOUR, Duration, Instant, local
from shared.domain.wall_clock import instants
from shared.errors import SystemFault
from shared.schedule.agenda import Entry, essence, tidy
from shared.schedule.feed import Feed

_TIME = re.compile(r"(\d{4}(?:\d\d){0,5}) *([+-]\d\d:?\d\d|[A-Za-z]{1,5})?")
# Outside XMLTV's own spelling, a time without a zone may be meant as local.
_ISO_TIME = re.compile(
    r"(\d{4}-?\d\d-?\d\d[T ]?\d\d:?\d\d(?::?\d\d)?)(?:[.,]\d+)? *([+-]\d\d(?::?\d\d)?|[A-Za-z]{1,5})"
)
_LATE_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml .*?\?>)")
_NEW_YEAR = "00000101000000"  # fills up a time that is given only in part
_MOST_IDS_SHOWN = 12
_GZIP = b"\x1f\x8b"
_LONGEST_OVERRUN = 4 * HOUR  # of a weekly show; a later next start means that the guide leaves things out


class _Programme(NamedTuple):
    start: str
    stop: str
    titles: tuple[str, ...]
    people: str
    details: str
    line: int


class XmltvSchedule(Feed):
    def __init__(
        self,
        path: Path,
        zone: tzinfo,
        names: Sequence[str],
        channel_id: str | None = None,
        weekly: Mapping[str, Duration] | None = None,
    ) -> None:
        """`weekly` has the usual length of each show that the guide is to move."""
        self._weekly = {essence(show): length for show, length in (weekly or {}).items()}
        options = f"xmltv {zone} {channel_id or list(names)} {self._weekly}"
        super().__init__(path, XMLTV_BYTES, options)
        self._zone = zone
        self._names = list(names)
        self._channel_id = channel_id
        self._label = re.compile(f"({'|'.join(map(essence, names))})(dt|hd|tv)?")

    def _entries(self) -> list[Entry]:
        programmes = self._programmes()
        starts = [self._start(programme) for programme in programmes]
        in_order = sorted(starts)
        entries = []
        for start, (_, stop, titles, people, details, line) in zip(starts, programmes, strict=True):
            title = self._title(titles)
            end = _instant(stop, self._zone) if stop else self._implied_end(start, title, in_order)
            entries.append(Entry(start, end, title, people, details, line))
        return entries

    def _title(self, titles: Sequence[str]) -> str:
        """The others are translations, of which a weekly show may bear any."""
        return min(titles, key=lambda title: essence(title) not in self._weekly, default="")

    def _implied_end(self, start: Instant, title: str, starts: Sequence[Instant]) -> Instant | None:
        following = bisect_right(starts, start)
        end = starts[following] if following < len(starts) else None
        usual = self._weekly.get(essence(title))
        return start + usual if usual and (end is None or end - start > usual + _LONGEST_OVERRUN) else end

    def _start(self, programme: _Programme) -> Instant:
        if (start := _instant(programme.start, self._zone)) is None:
            raise SystemFault(
                f"{self._path}, line {programme.line}: the start {programme.start[:80]!r} is not an "
                "XMLTV time; write it as 20260601173000 -0500"
            )
        return start

    def _programmes(self) -> list[_Programme]:
        """Those of our channel. Other channels' are not kept, once it is clear that they are others."""
        matches: dict[str, bool] = {}
        declared: set[str] = set()
        kept: defaultdict[str, list[_Programme]] = defaultdict(list)
        has_programmes = False
        for element in self._elements():
            if element.tag == "channel":
                channel = element.get("id", "").strip()
                labels = map(_text, element.iterchildren("display-name"))
                matches[channel] = matches.get(channel) or self._is_ours(channel, *labels)
                declared.add(channel)
                continue
            channel, has_programmes = element.get("channel", "").strip(), True
            if channel not in matches:
                matches[channel] = self._is_ours(channel)
            undecided = not self._channel_id and (channel not in declared or len(matches) == 1)
            if matches[channel] or undecided:
                kept[channel].append(_programme(element))
        if not has_programmes:  # as a grabber leaves it when its source is down
            raise SystemFault(f"{self._path} lists no programmes; fetch the XMLTV guide again")
        return kept[self._choose(matches)]

    def _is_ours(self, channel: str, *labels: str) -> bool:
        if self._channel_id:
            return channel == self._channel_id
        return any(label and self._label.fullmatch(label) for label in map(essence, (channel, *labels)))

    def _choose(self, matches: dict[str, bool]) -> str:
        ours = [channel for channel, match in matches.items() if match]
        candidates = ours or list(matches)
        if len(candidates) == 1 and (ours or not self._channel_id):
            return candidates[0]
        wanted = " or ".join(map(repr, [self._channel_id] if self._channel_id else self._names))
        shown = ", ".join(repr(channel[:80]) for channel in candidates[:_MOST_IDS_SHOWN])
        more = f" and {len(candidates) - _MOST_IDS_SHOWN} more" if len(candidates) > _MOST_IDS_SHOWN else ""
        raise SystemFault(
            f"{self._path} has {'several channels' if ours else 'no channel'} called {wanted}; write "
            f'schedule = {{ xmltv = "{self._path.name}", channel = "id" }} with one of the ids {shown}{more}'
        )

    def _elements(self) -> Iterator[etree._Element]:
        """The channels and programmes, each forgotten once it has been seen."""
        with self._path.open("rb") as file:
            events = etree.iterparse(
                _Text(self._path, file),
                tag=("channel", "programme"),
                resolve_entities=False,
                no_network=True,
                load_dtd=False,
            )
            try:
                for _, element in events:
                    yield element
                    while (parent := element.getparent()) is not None and element.getprevious() is not None:
                        del parent[0]
            except etree.XMLSyntaxError as error:
                # After an unknown entity, the error itself says only "no element found".
                first = next(iter(events.error_log.filter_from_fatals()), None)
                cause = f"{first.message}, line {first.line}" if first else error.msg
                raise SystemFault(
                    f"{self._path} is not well-formed XML ({tidy(cause)}); fetch or save it again"
                ) from error


class _Text:
    """A guide's text, which has the same limit if it is gzipped."""

    def __init__(self, path: Path, file: BufferedReader) -> None:
        self._path = path
        self._text = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file

    def read(self, size: int) -> bytes:
        try:
            data = self._text.read(size)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise SystemFault(f"{self._path} is a damaged gzip file ({error}); fetch it again") from error
        if self._text.tell() > XMLTV_BYTES:
            raise SystemFault(
                f"{self._path} unpacks to over {XMLTV_BYTES // MEBIBYTE} MiB; remove old entries"
            )
        # Scripts often print a blank line first. Moving it keeps the line numbers.
        return _LATE_DECLARATION.sub(rb"\2\1", data) if self._text.tell() == len(data) else data


def _programme(element: etree._Element) -> _Programme:
    texts: dict[str, str] = {}
    people: list[str] = []
    for child in element.iterchildren("sub-title", "desc", "credits"):
        if child.tag == "credits":
            people += map(_text, child.iterchildren("presenter"))
        elif child.tag not in texts:  # further ones are translations
            texts[child.tag] = _text(child)
    details = texts.get("desc") or texts.get("sub-title", "")
    start, stop = element.get("start", "").strip(), element.get("stop", "").strip()
    line: int = element.sourceline  # type: ignore[assignment]
    titles = tuple(filter(None, map(_text, element.iterchildren("title"))))
    return _Programme(start, stop, titles, ", ".join(people), details, line)


def _text(element: etree._Element) -> str:
    """An entity stays as it is written, unless it is one of HTML's characters."""
    if not len(element):
        return tidy(element.text)
    pieces = map(str, element.itertext())
    return tidy("".join(html5.get(each[1:], each) if each.startswith("&") else each for each in pieces))


def _instant(text: str, zone: tzinfo) -> Instant | None:
    if not (match := _TIME.fullmatch(text) or _ISO_TIME.fullmatch(text)):
        return None
    given = re.sub(r"\D", "", match[1])
    digits, offset = given + _NEW_YEAR[len(given) :], (match[2] or "UTC").upper()
    try:
        moment = datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}{'' if offset.isalpha() else offset}")
        if moment.tzinfo or offset in ("UTC", "GMT", "UT", "Z"):
            return instants(moment, UTC)[0]
        # An abbreviation such as CST means different things around the world, so only our own counts.
        return next((at for at in instants(moment, zone) if local(at, zone).tzname() == offset), None)
    except (ValueError, OverflowError):
        return None
