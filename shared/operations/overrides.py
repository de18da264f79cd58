"""Taking an override in. Classification carries it out."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from shared import clock
from shared.broker import is_embedded
from shared.db import broadcasts, bulk, events, jobs, problems, recordings
from shared.db.connection import transaction
from shared.db.models import Broadcast, Override, Problem, Recording
from shared.domain.plans import fingerprint
from shared.domain.spans import Span
from shared.errors import SystemFault, UsageError
from shared.logs import log
from shared.messages import Action, OverrideMessage
from shared.operations import replacements, when
from shared.schedule.sources import schedule_of
from shared.settings import Channel, Settings
from shared.storage import is_inside

_PROBLEM = "override:"  # with its id, the path under which a refused one is listed


@dataclass(frozen=True)
class Wish:
    action: Action
    channel: str
    when: str
    by: str
    reason: str = ""
    path: str | None = None
    start: str | None = None
    end: str | None = None


def submit(settings: Settings, wish: Wish, *, any_file: bool, seen: str | None = None) -> Broadcast:
    """Check a person's override while they can still put it right, then store and announce it.

    `seen` is the `revision` of the overrides that they had before them, if they had any.
    """
    channel = when.channel_named(settings, wish.channel)
    broadcast = when.choose(_on_the_day(settings, channel, wish.when), channel, wish.when)
    key, path = uuid.uuid4().hex, None
    check(broadcast, channel, wish.action, wish.start, wish.end)
    _check_against_others(broadcast, channel, wish.action, seen)
    if wish.action == "replace":
        path = replacements.locate(settings, wish.path or "", any_file=any_file)
        is_in_inbox = any(is_inside(path, inbox) for inbox in channel.inboxes)
        if not (is_in_inbox or replacements.recording_at(path, channel, broadcast)):
            path = replacements.stage(path, channel, key)
    message = OverrideMessage(**vars(wish) | {"id": key, "channel": channel.name, "path": path})
    with transaction():  # another may have come in while the file was copied
        _check_against_others(broadcast, channel, wish.action, seen)
        store(settings, message)
    _announce(settings, message)
    return broadcast


def _check_against_others(broadcast: Broadcast, channel: Channel, action: Action, seen: str | None) -> None:
    others = standing(broadcast, channel)
    if seen not in (None, revision(others)):
        raise UsageError(
            "its overrides have changed since the page was loaded, or the form was sent twice; "
            "look at them, and send it again if it is still wanted"
        )
    if action == "undo" and not others:
        raise UsageError(f"{broadcasts.title(broadcast, channel)} has no override to undo")


def check(
    broadcast: Broadcast, channel: Channel, action: Action, start: str | None, end: str | None
) -> Span | None:
    """Refuses what cannot be meant. Returns the span, if this is a clip."""
    if action == "accept" and broadcast.status == "review":
        raise UsageError("it is in review, so there is nothing to accept yet; say where it is with `clip`")
    if action != "clip":
        return None
    clip = when.clip_span(broadcast, channel, start or "", end or "")
    is_recorded = Recording.select().where(recordings.overlapping(channel.name, clip)).exists()
    if broadcast.pieces and not is_recorded and not clip.overlaps(broadcast.span):
        first, last = (when.spelt(at, channel) for at in clip)
        raise UsageError(f"no recording has anything from {first} to {last}; times are on the 24-hour clock")
    return clip


def _on_the_day(settings: Settings, channel: Channel, date: str) -> list[Broadcast]:
    """The catalogue's broadcasts, or the schedule's for a day that it has not reached."""
    day, _ = when.parse(date, channel.timezone)
    rows = when.catalogued(channel, date)
    if any(day.start <= row.start < day.end for row in rows) and day.end < clock.now():
        return rows
    known = {(row.show, row.slot.span.start) for row in rows}
    spans = {row.slot.span for row in rows}
    slots = schedule_of(channel, settings.folder).read(day).slots
    return rows + [
        broadcasts.new(channel, slot)
        for slot in slots
        if not (slot.fault or slot.span in spans or (slot.show, slot.span.start) in known)
    ]


def _announce(settings: Settings, message: OverrideMessage) -> None:
    if not is_embedded(settings.broker):
        from shared.broker.publisher import publish

        try:
            publish(settings.broker, message)
        except SystemFault as fault:
            log.warning("%s; the override is stored, and the workers will find it", fault)


def store(settings: Settings, message: OverrideMessage) -> None:
    """Storing the same message twice changes nothing."""
    with transaction():
        if Override.select().where(Override.key == message.id).exists():
            return
        override = Override(key=message.id, channel=message.channel, message=message, received_at=clock.now())
        try:
            override.channel = when.channel_named(settings, message.channel).name
        except UsageError as error:
            refuse(override, str(error))
        else:
            override.save()
            jobs.request(jobs.Kind.CLASSIFY, override.channel)


def unhandled(channel: Channel) -> list[Override]:
    waiting = Override.select().where(Override.handled == False, Override.channel == channel.name)  # noqa: E712
    return list(waiting.order_by(Override.id))


def stored(broadcast: Broadcast, channel: Channel) -> list[Override]:
    """Its overrides that no worker has taken up yet."""
    return [each for each in unhandled(channel) if _is_for(broadcast, channel, each)]


def standing(broadcast: Broadcast, channel: Channel) -> list[Override]:
    """Its overrides that are in force once the stored ones are carried out; `undo` withdraws the last."""
    own = Override.broadcast_id == broadcast.id
    # Stored ones first, or one that a worker takes up between the two queries would be in neither.
    waiting = {each.id: each for each in stored(broadcast, channel)}
    carried_out = Override.select().where(own).order_by(Override.id) if broadcast.id else []
    left = []
    for each in carried_out:
        waiting.pop(each.id, None)
        if each.message.action != "undo" and not each.withdrawn:
            left.append(each)
    for each in waiting.values():
        left = left[:-1] if each.message.action == "undo" else [*left, each]
    return left


def revision(overrides: Iterable[Override]) -> str:
    return fingerprint(*(each.key for each in overrides))


def refusals(broadcast: Broadcast, channel: Channel) -> list[str]:
    """Why overrides of it could not be carried out, until these problems are acknowledged."""
    is_open = (Problem.kind == problems.About.MESSAGE) & ~Problem.acknowledged
    reasons = {row.path.removeprefix(_PROBLEM): row.reason for row in Problem.select().where(is_open)}
    refused = bulk.where_in(Override, Override.key, reasons)
    return [reasons[each.key] for each in refused if _is_for(broadcast, channel, each)]


def _is_for(broadcast: Broadcast, channel: Channel, override: Override) -> bool:
    text = override.message.when
    day = when.day_span(text, channel.timezone)
    if override.channel != channel.name or not day or not day.overlaps(broadcast.reach):
        return False
    others = [row for row in when.catalogued(channel, text) if row.id != broadcast.id]
    try:
        return when.choose([*others, broadcast], channel, text) is broadcast
    except UsageError:
        return False


def refuse(override: Override, cause: str) -> None:
    message = override.message
    override.handled = True
    override.save()
    what = f"{message.action} {message.channel[:80]} {message.when[:80]}"
    reason = f"the override `{what}` cannot be carried out: {cause}"
    problems.report(problems.About.MESSAGE, _PROBLEM + message.id, reason)
    events.record(events.event("refused", what, cause, actor=message.by or "a message"))
