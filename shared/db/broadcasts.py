"""Finding broadcasts, and asking for them to be planned again."""

from collections.abc import Iterable

import peewee

from shared import clock
from shared.db import bulk, jobs
from shared.db.connection import database
from shared.db.models import Broadcast, File, Job, Override, Place, Recording
from shared.domain import verdicts
from shared.domain.limits import LONGEST_BROADCAST
from shared.domain.lineup import reach
from shared.domain.media import DEAD_AIR
from shared.domain.outputs import Output
from shared.domain.plans import Mandate, Plan, fingerprint
from shared.domain.slots import Slot
from shared.domain.spans import Span, hull, total
from shared.domain.time import DAY, HOUR, MINUTE, Duration, local
from shared.settings import Channel

AT_ONCE = 0  # as `replan_at`
IN_DOUBT = "doubt"  # as `status`: it stands for a schedule entry that cannot be believed, and is not reported
_LONGEST_REACH = LONGEST_BROADCAST + 2 * DAY


def new(channel: Channel, slot: Slot) -> Broadcast:
    broadcast = Broadcast(channel=channel.name)
    follow(broadcast, slot, channel)
    return broadcast


def follow(broadcast: Broadcast, slot: Slot, channel: Channel) -> None:
    broadcast.slot, broadcast.show = slot, slot.show
    broadcast.start, broadcast.end = slot.span
    broadcast.reach_start, broadcast.reach_end = reach(slot)
    broadcast.overdue_at, broadcast.replan_at = broadcast.reach_end + channel.patience, AT_ONCE
    if slot.fault or broadcast.status == IN_DOUBT:
        broadcast.status = IN_DOUBT if slot.fault else "pending"


def settle(
    broadcast: Broadcast, channel: Channel, plan: Plan, outputs: tuple[Output, ...] | None, mandate: Mandate
) -> None:
    """Give it a plan, and all that follows from that. Whether it is `archived` must be set already."""
    broadcast.plan, broadcast.outputs = plan, outputs
    broadcast.start, broadcast.end = plan.span
    broadcast.reach_start, broadcast.reach_end = hull([reach(broadcast.slot), plan.span])
    ends = plan.span.end if plan.cuts and not plan.review else broadcast.reach_end
    broadcast.overdue_at = ends + channel.patience
    broadcast.status = verdicts.status(plan, mandate, archived=broadcast.archived, now=clock.now())
    broadcast.accepted, broadcast.pieces = mandate.accepted, len(plan.recordings)
    broadcast.dead_air = total(plan.dead_air)


def title(broadcast: Broadcast, channel: Channel) -> str:
    return f"{channel.name} {local(broadcast.start, channel.timezone):%Y-%m-%dT%H:%M} {broadcast.show}"


def live(channel: str) -> peewee.Expression:
    return (Broadcast.channel == channel) & ~Broadcast.cancelled


def reaching(channel: str, span: Span) -> peewee.Expression:
    """Broadcasts that a recording of this span could serve."""
    may_reach = Broadcast.reach_start.between(span.start - _LONGEST_REACH, span.end - 1)
    return live(channel) & may_reach & (Broadcast.reach_end > span.start)


def given(recording: Recording) -> list[Broadcast]:
    """Those that an override has given the recording to."""
    statement = f"SELECT broadcast_id FROM override WHERE recording_id = {recording.id:d}"
    ids = [broadcast_id for (broadcast_id,) in database.execute_sql(statement)]
    return bulk.where_in(Broadcast, Broadcast.id, ids)


def served_by(recording: Recording) -> list[Broadcast]:
    found = {row.id: row for row in given(recording) if not row.cancelled}
    if recording.start is not None and recording.pinned_to is None:
        found |= {
            row.id: row for row in Broadcast.select().where(reaching(recording.channel, recording.span))
        }
    return sorted(found.values(), key=lambda row: row.start)


def is_unsettled(broadcast: Broadcast) -> bool:
    """Whether its plan is about to change."""
    return broadcast.held or broadcast.replan_at == AT_ONCE


def nearness(channel: Channel) -> Duration:
    """How far off a recording may be and still matter: by its clock, or by extending a show."""
    return HOUR if channel.default_show or channel.has_shows_in_names else MINUTE


def replan_around(channel: Channel, spans: Iterable[Span], *, archived_too: bool) -> None:
    mark_around(channel, spans, archived_too=archived_too)
    jobs.request(jobs.Kind.CLASSIFY, channel.name)


def mark_around(channel: Channel, spans: Iterable[Span], *, archived_too: bool = True) -> None:
    # Plain SQL, since this follows every recording.
    statement = (
        "UPDATE broadcast SET replan_at = 0 WHERE channel = ? AND reach_start BETWEEN ? AND ?"
        " AND reach_end > ? AND NOT cancelled"
        " AND (held OR (reach_start < ? AND reach_end > ? AND (? OR NOT archived)))"
    ).replace("?", database.param)
    for span in spans:
        near = span.widened(nearness(channel))
        # Sound next to a show can reveal dead air in it, or fill what a clock's correction left.
        touched = span if channel.is_television else span.widened(DEAD_AIR)
        bounds = (near.start - _LONGEST_REACH, near.end, near.start, touched.end, touched.start)
        database.execute_sql(statement, [channel.name, *bounds, archived_too])


def replan(broadcast_id: int) -> None:
    Broadcast.update(replan_at=AT_ONCE).where(Broadcast.id == broadcast_id).execute()
    jobs.request(jobs.Kind.CLASSIFY, Broadcast.get_by_id(broadcast_id).channel)


def forgive(broadcast_ids: Iterable[int]) -> None:
    """What made their jobs fail no longer holds."""
    for some in bulk.chunks(broadcast_ids):
        Broadcast.update(failed=False).where(Broadcast.id.in_(some)).execute()
        Job.delete().where(Job.broadcast_id.in_(some), Job.parked).execute()


def files_of(broadcast_id: int) -> list[File]:
    return list(File.select().where(File.broadcast_id == broadcast_id).order_by(File.id))


def final(files: Iterable[File]) -> list[File]:
    return [file for file in files if file.place == Place.ARCHIVE]


def mandate(overrides: Iterable[Override]) -> Mandate:
    """What a broadcast's overrides, in the order given, add up to."""
    replacement = clip = None
    accepted = dismissed = False
    deciding: dict[str, str] = {}
    for override in overrides:
        action = override.message.action
        if override.withdrawn or action == "undo":
            continue
        dismissed = action == "dismiss"
        if action == "replace":
            replacement, clip, deciding = override.recording_id, None, {action: override.key}
        elif action == "clip":
            clip, deciding[action] = override.clip, override.key
        accepted = accepted or action == "accept"
    return Mandate(replacement, clip, accepted, dismissed, fingerprint(deciding) if deciding else "")


def is_changing(broadcast_id: int) -> bool:
    """Whether its files are about to change, so that the ones that they replaced may still be wanted."""
    broadcast: Broadcast = Broadcast.get_by_id(broadcast_id)
    is_under_way = broadcast.outputs is not None and not broadcast.archived
    return not broadcast.cancelled and (is_unsettled(broadcast) or is_under_way)
