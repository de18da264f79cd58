"""A broadcast as bars: what each recorder holds, and what was taken from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

from shared.domain.plans import coverage
from shared.domain.spans import Span, clip, hull
from shared.domain.time import DAY, HOUR, MINUTE, SECOND, Duration, Instant, local
from shared.operations.explain import Explanation, Offer
from shared.settings import Channel
from workers.web.wording import base_name, offset

_COLOURS = 4  # as many as the style sheet has
_STEPS = (
    *(count * SECOND for count in (1, 2, 5, 10, 15, 30)),
    *(count * MINUTE for count in (1, 2, 5, 10, 15, 30)),
    *(count * HOUR for count in (1, 2, 3, 6, 12)),
)
_MOST_TICKS = 6


class Bar(NamedTuple):
    span: Span
    kind: str  # its classes in the style sheet
    label: str


class Lane(NamedTuple):
    name: str
    bars: Sequence[Bar]


@dataclass(frozen=True)
class Axis:
    span: Span
    channel: Channel

    def place(self, at: Instant) -> str:
        return self.width(at - self.span.start)

    def width(self, length: Duration) -> str:
        return f"{100 * length / max(self.span.length, 1):.3f}%"

    @property
    def step(self) -> Duration:
        return round_step(self.span.length, _MOST_TICKS)

    @property
    def ticks(self) -> list[Instant]:
        """At round local times, also after the clocks have changed."""
        fine = gcd(self.step, 15 * MINUTE)  # of which every zone's offset is a multiple
        marks = range(self.span.start + -self.span.start % fine, self.span.end + 1, fine)
        return [at for at in marks if (at + offset(at, self.channel)) % self.step == 0]

    def label(self, tick: Instant) -> str:
        form = "%H:%M:%S" if self.step < MINUTE else "%H:%M" if self.step < DAY else "%a %H:%M"
        return local(tick, self.channel.timezone).strftime(form)


@dataclass(frozen=True)
class Timeline:
    axis: Axis
    steps: Sequence[Bar]  # the broadcast itself
    lanes: Sequence[Lane]


def round_step(length: Duration, most: int) -> Duration:
    """The shortest round step of which `most` are enough for this length."""
    return next((step for step in _STEPS if step * most >= length), -(-length // (most * DAY)) * DAY)


def of(explanation: Explanation) -> Timeline:
    entry = explanation.entry
    broadcast, channel = entry.broadcast, entry.channel
    taken = [cut.span for offer in explanation.offers for cut in offer.cuts]
    whole = hull([broadcast.span, *taken])
    steps: list[Bar] = []
    lanes = []
    for number, (name, offers) in enumerate(_by_recorder(explanation.offers, channel).items()):
        colour = f"source-{number % _COLOURS}"
        held = clip((span for offer in offers for span in _held(offer)), whole)
        used = [Bar(cut.span, colour, base_name(offer.name)) for offer in offers for cut in offer.cuts]
        steps += [bar if bar.label == name else bar._replace(label=f"{name}: {bar.label}") for bar in used]
        lanes.append(Lane(name, [*(Bar(span, f"{colour} held", "recorded") for span in held), *used]))
    steps += [Bar(gap, "gap", "gap") for gap in entry.gaps]
    steps += [Bar(silence, "dead-air", "dead air") for silence in entry.dead_air]
    return Timeline(Axis(whole, channel), steps, [lane for lane in lanes if lane.bars])


def _by_recorder(offers: Iterable[Offer], channel: Channel) -> dict[str, list[Offer]]:
    """A radio recorder's files follow each other, so they share a lane. Sets overlap, so each has its own."""
    names = {} if channel.is_television else _inbox_names(channel)
    lanes: dict[str, list[Offer]] = {name: [] for name in names.values()}
    for offer in offers:
        lanes.setdefault(names.get(offer.recording.inbox) or base_name(offer.name), []).append(offer)
    return lanes


def _inbox_names(channel: Channel) -> dict[str, str]:
    short = {inbox: base_name(inbox) for inbox in channel.inboxes}
    return short if len(set(short.values())) == len(short) else {inbox: inbox for inbox in short}


def _held(offer: Offer) -> Sequence[Span]:
    recording = offer.recording
    if recording.declared and recording.measurement:
        return coverage(recording.declared, recording.measurement)
    return ()
