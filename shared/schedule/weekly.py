"""The weekly schedule that the settings hold."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import tzinfo
from hashlib import sha256

from shared.domain.slots import Listing
from shared.domain.spans import Span
from shared.domain.time import Duration
from shared.domain.weekly import WeeklyShow, slots


class WeeklySchedule:
    def __init__(self, shows: Sequence[WeeklyShow], zone: tzinfo) -> None:
        self._shows = tuple(shows)
        self._zone = zone

    def read(self, span: Span) -> Listing:
        return Listing(slots(self._shows, span, self._zone))

    def longest_airings(self) -> dict[str, Duration]:
        return {show.name: show.length for show in sorted(self._shows, key=lambda show: show.length)}

    def revision(self) -> str:
        shows = [asdict(show) | {"days": sorted(show.days)} for show in self._shows]
        return sha256(f"{self._zone} {shows}".encode()).hexdigest()
