"""What goes into planning one broadcast, and what comes out."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from shared.domain.media import Measurement, SearchResult, Shape, Sighting
from shared.domain.precedents import Precedent
from shared.domain.slots import Search, Slot
from shared.domain.spans import Span, Spans, clip, hull, shift, union
from shared.domain.time import Duration, Instant


def fingerprint(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


def coverage(declared: Span, measurement: Measurement) -> Spans:
    """The time that a recording really holds: measured, and never past its declared end."""
    return clip(shift(measurement.held, declared.start), declared)


@dataclass(frozen=True)
class Candidate:
    """A measured recording that could serve a broadcast."""

    id: int
    digest: str
    declared: Span
    measurement: Measurement
    coverage: Spans
    rank: int = 0  # of its recorder; 0 is the preferred one
    incumbent: bool = False  # it serves the archive now, so it wins ties
    firm_at: Instant | None = None  # until then, the rest of a short file may still come
    shift: Duration = 0  # the correction of its clock, which `coverage` includes

    @property
    def extent(self) -> Span:
        """From its first to its last instant, whatever it declares."""
        return hull(self.measurement.held).shifted(self.declared.start)

    def cut(self, span: Span) -> "Cut":
        return Cut(self.id, self.digest, span, self.rank, self.shift)


@dataclass(frozen=True)
class Cut:
    recording: int
    digest: str
    span: Span
    rank: int = 0
    shift: Duration = 0


@dataclass(frozen=True)
class Rules:
    patience: Duration
    tolerance: Duration
    grace: Duration
    max_gap: Duration
    padding: Duration


@dataclass(frozen=True)
class Mandate:
    """The sum of a broadcast's overrides."""

    replacement: int | None = None  # a recording
    clip: Span | None = None
    accepted: bool = False
    dismissed: bool = False
    key: str = ""  # names the overrides that decide the content


@dataclass(frozen=True)
class Plan:
    span: Span
    cuts: tuple[Cut, ...] = ()
    gaps: Spans = ()
    dead_air: Spans = ()
    complete: bool = False
    reasons: tuple[str, ...] = ()
    shortfall: tuple[int, ...] = ()  # less is better: missing time, then dead air, then misfit
    whole: bool = False  # its one recording is filed byte for byte
    shape: Shape | None = None
    review: bool = False
    sightings: tuple[Sighting, ...] = ()
    waits_until: Instant | None = None  # for recordings that would improve it
    mandate: str = ""
    displaces: bool = False  # even files that offair did not write give way to it
    accepted: bool = False  # it is archived only because someone said so

    @property
    def recordings(self) -> frozenset[int]:
        return frozenset(cut.recording for cut in self.cuts)

    @property
    def covered(self) -> Spans:
        return clip(union(cut.span for cut in self.cuts), self.span)

    @property
    def recipe(self) -> str:
        """Equal for two plans that make the same media."""
        if self.whole:
            return fingerprint(self.cuts[0].digest)
        return fingerprint(tuple(self.span), [(cut.digest, *cut.span, cut.shift) for cut in self.cuts])


def as_found(span: Span) -> Plan:
    """The plan of a broadcast whose files offair did not write."""
    return Plan(
        span, complete=True, reasons=("it was already in the archive, and only `replace` displaces it",)
    )


@dataclass(frozen=True)
class Listen:
    """Is all of this recording sound?"""

    recording: int


@dataclass(frozen=True)
class CompareClocks:
    """How far is the other recorder's clock from the reference's? Both cuts have the same span."""

    reference: Cut
    other: Cut


@dataclass(frozen=True)
class FindShow:
    """Where in these cuts does the show start?"""

    search: Search
    cuts: tuple[Cut, ...]
    length: Duration
    padding: Duration
    usual_start: Instant = 0

    @property
    def usual(self) -> Span:
        return Span(self.usual_start, self.usual_start + self.length)


Study: TypeAlias = CompareClocks | FindShow
Question: TypeAlias = Listen | Study
Answer: TypeAlias = Duration | SearchResult | None


@dataclass(frozen=True)
class Case:
    """All that is known about one broadcast."""

    slot: Slot
    candidates: tuple[Candidate, ...]
    rules: Rules
    mandate: Mandate
    answers: Mapping[Study, Answer]
    precedents: tuple[Precedent, ...] = ()  # searches of the channel's windows around this one


def latest(instants: Iterable[Instant | None]) -> Instant | None:
    return max((at for at in instants if at is not None), default=None)
