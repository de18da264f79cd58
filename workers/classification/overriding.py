"""Carrying out stored overrides, in the order in which they came."""

from collections.abc import Sequence
from contextlib import suppress

from shared import clock
from shared.db import broadcasts, bulk, events, jobs, recordings, searches
from shared.db.models import Broadcast, ChannelState, File, Override, Place, Recording, State
from shared.domain.spans import Span, clip, hull, total
from shared.errors import BadContent, UsageError
from shared.messages import OverrideMessage
from shared.operations import replacements, when
from shared.operations.overrides import check, refuse, stored
from shared.recorders.readers import reader_of
from shared.settings import Channel
from shared.storage import Stamp, store_for
from workers.runtime.attempt import Attempt

Staged = dict[str, tuple[str, Stamp]]  # location and stamp, by ending


def carry_out(attempt: Attempt, channel: Channel, overrides: list[Override]) -> None:
    waiting: set[int] = set()  # broadcasts whose next override has to wait, and so all after it
    refused: set[int] = set()
    for override in (each for each in overrides if each.id not in refused):
        broadcast = None
        try:
            broadcast = when.find(channel, override.message.when)
            if broadcast.id in waiting or _awaits_its_recording(attempt, override):
                waiting.add(broadcast.id)
            else:
                _carry_out(attempt, channel, override, broadcast)
        except UsageError as error:
            with attempt.commit():
                # Its undo would otherwise withdraw the override before it.
                if broadcast and (undo := _undo_of(override, stored(broadcast, channel))):
                    refuse(undo, f"the {override.message.action} that it was to withdraw was refused")
                    refused.add(undo.id)
                refuse(Override.get_by_id(override.id), str(error))


def _undo_of(override: Override, waiting: Sequence[Override]) -> Override | None:
    """The one among a broadcast's waiting overrides that was given to withdraw this one."""
    standing = int(override.message.action != "undo")
    for later in (each for each in waiting if standing and each.id > override.id):
        standing += -1 if later.message.action == "undo" else 1
        if not standing:
            return later
    return None


def _awaits_its_recording(attempt: Attempt, override: Override) -> bool:
    """Until a recording is read, there is no telling whether it serves another broadcast."""
    if override.message.action != "replace":
        return False
    location = replacements.locate(attempt.settings, override.message.path or "", any_file=False)
    owner = File.select(File.recording_id).where(File.location == location)
    return bool(
        Recording.select().where(Recording.id.in_(owner), Recording.state.in_(recordings.UNMEASURED)).exists()
    )


def _carry_out(attempt: Attempt, channel: Channel, override: Override, broadcast: Broadcast) -> None:
    message = override.message
    recording, staged = None, {}
    if message.action == "replace":
        location = replacements.locate(attempt.settings, message.path or "", any_file=False)
        if not (recording := replacements.recording_at(location, channel, broadcast)):
            staged = _stage(location, channel, override.key)
    with attempt.commit(), searches.reweighing(broadcast):
        broadcast = Broadcast.get_by_id(broadcast.id)
        override.clip = check(broadcast, channel, message.action, message.start, message.end)
        if override.clip:
            broadcast.reach_start, broadcast.reach_end = hull([broadcast.reach, override.clip])
        elif message.action == "undo":
            _withdraw_last(channel, broadcast)
        elif recording:
            override.recording_id = _vouch_for(Recording.get_by_id(recording.id), channel, broadcast)
        elif staged:
            override.recording_id = _catalogue(staged, channel, broadcast)
        _apply(override, channel, broadcast)


def _apply(override: Override, channel: Channel, broadcast: Broadcast) -> None:
    message = override.message
    override.handled, override.broadcast_id = True, broadcast.id
    override.save()
    broadcast.overridden, broadcast.replan_at = _in_force(broadcast) != [], broadcasts.AT_ONCE
    bulk.save([broadcast])
    details = " ".join(filter(None, (message.path, message.start, message.end)))
    reason = f"{message.action} {details}".strip() + (f": {message.reason}" if message.reason else "")
    title = broadcasts.title(broadcast, channel)
    events.record(events.event("override", title, reason, broadcast.id, actor=message.by or "a message"))


def _in_force(broadcast: Broadcast) -> list[Override]:
    own = (
        Override.select()
        .where(Override.broadcast_id == broadcast.id, ~Override.withdrawn)
        .order_by(Override.id)
    )
    return [override for override in own if override.message.action != "undo"]


def _withdraw_last(channel: Channel, broadcast: Broadcast) -> None:
    if not (in_force := _in_force(broadcast)):
        raise UsageError("the broadcast has no override to undo")
    in_force[-1].withdrawn = True
    in_force[-1].save()
    recording = Recording.get_or_none(Recording.id == in_force[-1].recording_id)
    is_still_chosen = any(each.recording_id == in_force[-1].recording_id for each in in_force[:-1])
    if recording and recording.inbox and recording.pinned_to is not None and not is_still_chosen:
        recording.pinned_to, recording.state = None, State.NEW  # it has to find its own place again
        bulk.save([recording])
        jobs.enqueue([recordings.measuring(recording, channel)])
    # The schedule may have changed while the override kept that from the broadcast.
    ChannelState.update(schedule_revision="").where(ChannelState.name == broadcast.channel).execute()


def _stage(location: str, channel: Channel, key: str) -> Staged:
    try:
        parts = replacements.parts(replacements.stage(location, channel, key), channel)
    except (PermissionError, FileNotFoundError) as error:
        if error.filename != location:
            raise
        raise UsageError(f"{location} cannot be read: {error.strerror}") from None
    return {ending: (part, stamp) for ending, part in parts.items() if (stamp := store_for(part).stamp(part))}


def _vouch_for(recording: Recording, channel: Channel, broadcast: Broadcast) -> int:
    """A set that could not be placed by itself is read again, as this broadcast's."""
    if recording.state != State.READY:
        recording.channel, recording.pinned_to = channel.name, broadcast.id
        recording.state, recording.fault = State.NEW, ""
        bulk.save([recording])
        jobs.enqueue([recordings.measuring(recording, channel)])
    return recording.id


def _catalogue(staged: Staged, channel: Channel, broadcast: Broadcast) -> int:
    location, stamp = staged.get(".ts") or staged[""]
    recording = recordings.new(channel, location, Place.STAGED, pinned_to=broadcast.id)
    if not channel.is_television:
        recording.declared, recording.has_open_end = _declared(location, stamp, channel, broadcast), True
    bulk.insert([recording])
    bulk.upsert(
        [
            recordings.new_file(
                part, own_stamp, Place.STAGED, channel, recording_id=recording.id, ending=ending
            )
            for ending, (part, own_stamp) in staged.items()
        ]
    )
    jobs.enqueue([recordings.measuring(recording, channel)])
    return recording.id


def _declared(location: str, stamp: Stamp, channel: Channel, broadcast: Broadcast) -> Span:
    """A sound file starts with the broadcast, unless its name places it at the broadcast's time."""
    with suppress(BadContent):
        named = reader_of(channel).read(location.rpartition("/")[2], stamp.written)
        span = Span(named.start, named.start + (named.length or broadcast.span.length))
        if span.overlaps(broadcast.span):
            return span
    return broadcast.slot.span


def from_xml(channel: Channel, recording: Recording) -> None:
    """A set whose XML says Override replaces, once, the broadcast that it holds most of."""
    if not recording.has_override or not (touched := broadcasts.served_by(recording)):
        return
    broadcast = max(touched, key=lambda row: total(clip([recording.span], row.reach)))
    message = OverrideMessage(
        id=f"xml:{recording.digest}:{recording.seen_at}",
        action="replace",
        channel=channel.name,
        when=when.spelt(broadcast.start, channel),
        path=recordings.principal(recordings.parts_of(recording.id)).location,
        by="the Override field in its XML",
    )
    recording.has_override = False
    bulk.save([recording])
    own = {"channel": channel.name, "received_at": clock.now(), "recording_id": recording.id}
    _apply(Override(key=message.id, message=message, **own), channel, broadcast)
