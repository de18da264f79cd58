"""Rounding a broadcast off: old files out, recordings filed, manifest written."""

from collections.abc import Sequence

from shared.db import broadcasts, bulk, channels, events, jobs, orders, problems, recordings, roots
from shared.db.connection import transaction
from shared.db.models import Arrival, Broadcast, File, Move, Override, Place, Recording
from shared.domain.outputs import Order
from shared.operations import manifest_files, manifests
from shared.settings import Channel
from shared.storage import store_for
from workers.archiving import moving, registering, tidying
from workers.archiving.journal import Journal
from workers.runtime.attempt import Attempt, LeaseLost, Postponed
from workers.runtime.plans import advance


def finish(attempt: Attempt) -> None:
    broadcast = Broadcast.get_by_id(attempt.subject_id)
    channel = attempt.channel(broadcast.channel)
    _give_checksums(attempt, broadcasts.files_of(broadcast.id))
    with attempt.commit():
        broadcast, files = Broadcast.get_by_id(broadcast.id), broadcasts.files_of(broadcast.id)
        if broadcasts.is_unsettled(broadcast):
            return  # planning it asks for this job again
        if Move.select().where(Move.file_id.in_([file.id for file in files])).exists():
            raise Postponed
        journal = Journal(attempt, channel, broadcast.id)
        order = None if broadcast.cancelled else broadcast.order
        if order and orders.missing(order, files) and not broadcast.archived:
            if not broadcast.failed:
                advance(broadcast.id)
                return
        else:
            _clear_away(journal, broadcast, order, files)
        _file_recordings(journal, broadcast)
    moving.carry_out(attempt)
    registering.register(attempt, channel, broadcast.id)
    _conclude(attempt, channel, broadcast)


def _give_checksums(attempt: Attempt, files: Sequence[File]) -> None:
    """Files that were found in the archive have none yet."""
    for file in broadcasts.final(files):
        if not file.sha256 and roots.stamp_of(file.location):
            sha256 = store_for(file.location).sha256(file.location)
            with attempt.commit():
                File.update(sha256=sha256).where(File.id == file.id, File.location == file.location).execute()


def _clear_away(journal: Journal, broadcast: Broadcast, order: Order | None, files: Sequence[File]) -> None:
    named = broadcasts.final(files)
    for file in files:
        if file.place == Place.WORK:
            journal.delete(file, "its formats are made")
    if order is None:
        reason = "its broadcast was moved or cancelled" if broadcast.cancelled else "its plan was withdrawn"
        tidying.displace(journal, [file for file in named if not file.foreign], "withdrawn", reason)
        if broadcast.cancelled:
            File.delete().where(File.id.in_([file.id for file in named if file.foreign])).execute()
        return
    stems = tuple(output.stem for output in order.outputs)
    returning = [
        (file, roots.under(journal.channel.archive, file.origin))
        for file in files
        if file.foreign and file.place == Place.RECYCLED and not order.plan.displaces
    ]
    outdated = [
        file
        for file in named
        if not orders.serves(file, order.plan)
        or not (file.foreign or file.location.startswith(stems))
        or file.location in {name for _, name in returning}
    ]
    tidying.displace(journal, outdated, "replaced", "the current plan has no such file")
    for file, name in returning:
        journal.move(file, name, Arrival(Place.ARCHIVE, "its replacement was undone", broadcast.id))
    if not broadcast.archived:
        broadcast.archived, broadcast.previous, broadcast.failed = True, None, False
        bulk.save([broadcast])
        problems.replace_all(problems.About.VANISHED, str(broadcast.id), {})
        what = "complete" if order.plan.complete else "partial"
        events.record(
            events.event("archived", broadcasts.title(broadcast, journal.channel), what, broadcast.id)
        )


def _file_recordings(journal: Journal, broadcast: Broadcast) -> None:
    near = list(Recording.select().where(recordings.overlapping(broadcast.channel, broadcast.reach)))
    if broadcast.overridden or broadcast.manifest:
        given = {override.recording_id for override in _overrides(broadcast)} - {each.id for each in near}
        near += bulk.where_in(Recording, Recording.id, given - {None})
    if channels.state_of(broadcast.channel).schedule_ok:
        for recording in near:
            tidying.file_away(journal, recording)
    else:
        jobs.enqueue(jobs.Request(jobs.Kind.TIDY, recording.id) for recording in near)


def _overrides(broadcast: Broadcast) -> list[Override]:
    return list(Override.select().where(Override.broadcast_id == broadcast.id).order_by(Override.id))


def _conclude(attempt: Attempt, channel: Channel, broadcast: Broadcast) -> None:
    """A broadcast is complete only once its manifest is written."""
    manifest = manifests.describe(channel, broadcast, _overrides(broadcast))
    location = ""
    if manifest or broadcast.manifest:
        roots.require(channel)
        attempt.check_lease()
        location = manifest_files.save(channel, broadcast, manifest)
    try:
        with attempt.commit():
            now = Broadcast.get_by_id(broadcast.id)
            now.manifest = location
            if now.status == "pending" and now.archived and now.plan and now.plan.complete:
                now.status = "complete"
            bulk.save([now])
    except LeaseLost:
        # While this worker was paused, another may have written a newer manifest than this one.
        with transaction():
            jobs.request(jobs.Kind.FINISH, broadcast.id, broadcast.id)
        raise
