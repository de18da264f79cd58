"""Times, sizes and names as the templates show them."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from shared.domain.spans import Span, total
from shared.domain.time import SECOND, Duration, Instant, duration, local, spell
from shared.logs import redact
from shared.operations.calendar import WORST_FIRST
from shared.settings import Channel

_LABELS = {"review": "in review"}


def label(status: str) -> str:
    return _LABELS.get(status, status)


def tally(counts: Mapping[str, int]) -> str:
    parts = [f"{counts[status]} {label(status)}" for status in WORST_FIRST if counts.get(status)]
    return ", ".join(parts) or "no broadcasts"


def moment(at: Instant, channel: Channel | None, form: str = "%H:%M:%S") -> str:
    """In the hour that the clocks repeat, a time of day says which of the two it is."""
    shown = local(at, channel.timezone if channel else UTC)
    return f"{shown:{form} %Z}" if "%H" in form and _is_repeated(shown) else f"{shown:{form}}"


def _is_repeated(shown: datetime) -> bool:
    return shown.replace(fold=0).utcoffset() != shown.replace(fold=1).utcoffset()


def offset(at: Instant, channel: Channel) -> Duration:
    """How far the channel's clocks are ahead of UTC."""
    ahead = local(at, channel.timezone).utcoffset()
    return duration(ahead) if ahead else 0


def times(span: Span, channel: Channel, form: str = "%H:%M:%S") -> str:
    return "\N{EN DASH}".join(moment(at, channel, form) for at in span)


def typed(at: Instant, channel: Channel) -> str:
    """A time of day as `clip` takes it: with its offset in the hour that the clocks repeat."""
    shown = local(at, channel.timezone)
    return f"{shown:%H:%M:%S%z}" if _is_repeated(shown) else f"{shown:%H:%M:%S}"


def length(exact: Duration) -> str:
    return spell(exact if exact < 10 * SECOND else round(exact / SECOND) * SECOND)


def base_name(location: str) -> str:
    return location.rpartition("/")[2]


FILTERS: dict[str, Callable[..., object]] = {
    each.__name__: each for each in (label, tally, moment, times, typed, length, base_name, total, redact)
}
