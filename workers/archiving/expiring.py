"""What falls due with time: deleting old files if the settings ask for it, and clearing up after kills."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial

from shared import clock
from shared.db import broadcasts, bulk, channels, jobs, problems, recordings, roots
from shared.db.models import Broadcast, File, Place, Problem, Recording, State
from shared.domain import filing
from shared.domain.time import Duration, spell
from shared.raar import downgrades
from shared.settings import Channel
from shared.storage import is_inside, join, resolve, store_for
from workers.archiving import moving, registering, tidying
from workers.archiving.journal import Journal
from workers.runtime.attempt import Attempt, release_workbench

_ATTEMPT = re.compile("[0-9a-f]{32}")


def expire(attempt: Attempt) -> None:
    channel = attempt.channel(attempt.job.subject)
    roots.require(channel)
    _clear_work(channel)
    with attempt.commit():
        if not channels.state_of(channel.name).schedule_ok:
            return
        jobs.enqueue(jobs.Request(jobs.Kind.TIDY, recording.id) for recording in _out_of_patience(channel))
    registering.catch_up(attempt, channel)
    is_whole = cache(partial(_is_whole, attempt, channel))
    if channel.keep_imported is not None:
        _delete_imported(attempt, channel, channel.keep_imported, is_whole)
    if channel.keep_recycled is not None:
        _delete_recycled(attempt, channel, channel.keep_recycled, is_whole)


def _clear_work(channel: Channel) -> None:
    found = store_for(channel.work_folder).names(channel.work_folder)
    for token in set(filter(_ATTEMPT.fullmatch, found)) - {job.token for job in jobs.leased()}:
        release_workbench(join(channel.work_folder, token))


def _out_of_patience(channel: Channel) -> list[Recording]:
    unfinished = Recording.is_short | (Recording.state == State.INCOMPLETE)
    overdue = Recording.quiet_since <= clock.now() - channel.patience
    waiting = Recording.select().where(Recording.place == Place.INBOX, unfinished, overdue)
    return [recording for recording in waiting if recording.channel == channel.name]


def _older_than(keep: Duration, place: Place, channel: Channel) -> list[File]:
    old = File.select().where(File.place == place, File.placed_at <= clock.now() - keep)
    return [file for file in old.order_by(File.placed_at) if file.channel == channel.name]


def _delete_imported(
    attempt: Attempt, channel: Channel, keep: Duration, is_whole: Callable[[int], bool]
) -> None:
    archives = {resolve(each.archive) for each in attempt.settings.channels.values()}

    def is_due(file: File) -> bool:
        recording = Recording.get_by_id(file.recording_id)
        claims = [tie.claim for tie in tidying.ties(recording)]
        has_served = recording.state == State.PASSED or (recording.state == State.READY and bool(claims))
        return has_served and filing.may_delete_imported(
            claims, file.placed_at + keep, channel.horizon, clock.now()
        )

    for file in _older_than(keep, Place.IMPORTED, channel):
        if not is_due(file) or any(is_inside(resolve(file.location), archive) for archive in archives):
            continue
        if all(map(is_whole, _archived_in_its_place(file))) and not _was_marked_in_vain(channel, file):
            _delete(attempt, channel, file, is_due, f"keep_imported is {spell(keep)}")


def _was_marked_in_vain(channel: Channel, file: File) -> bool:
    """RAAR marks its recordings even when it has made no file, of shows that offair may not know."""
    if not channel.raar_database:
        return False
    recording = Recording.get_by_id(file.recording_id)
    return recording.state == State.PASSED and downgrades.lacks_sound(channel, recording.span)


def _archived_in_its_place(file: File) -> list[int]:
    recording = Recording.get_or_none(Recording.id == file.recording_id)
    rows = (
        broadcasts.served_by(recording)
        if recording
        else bulk.where_in(Broadcast, Broadcast.id, [file.broadcast_id])
    )
    return [row.id for row in rows if row.archived and not row.cancelled]


def _is_whole(attempt: Attempt, channel: Channel, broadcast_id: int) -> bool:
    lost = Problem.select().where(Problem.kind == problems.About.VANISHED, Problem.scope == str(broadcast_id))
    if lost.where(~Problem.acknowledged).exists():
        return False
    named = broadcasts.final(broadcasts.files_of(broadcast_id))
    if not channel.raar_database:
        return bool(named) and _are_intact(attempt, named)
    kept = downgrades.kept(channel, Broadcast.get_by_id(broadcast_id), named)
    return kept is not None and _are_intact(attempt, kept)


def _are_intact(attempt: Attempt, files: Sequence[File]) -> bool:
    """Before its last source goes, a broadcast's files are read once more."""
    for file in files:
        store = store_for(file.location)
        is_suspect = Problem.select().where(
            Problem.kind == problems.About.ARCHIVE, Problem.path == file.location
        )
        if is_suspect.exists():
            return False
        if not roots.stamp_of(file.location) or store.sha256(file.location) != file.sha256:
            reason = "it is missing or damaged, so its sources are kept; run `offair verify --repair`"
            with attempt.commit():
                problems.report(problems.About.ARCHIVE, file.location, reason)
            return False
    return True


def _delete_recycled(
    attempt: Attempt, channel: Channel, keep: Duration, is_whole: Callable[[int], bool]
) -> None:
    def is_due(file: File) -> bool:
        recording = Recording.get_or_none(Recording.id == file.recording_id)
        if recording is None:
            return file.broadcast_id is None or not broadcasts.is_changing(file.broadcast_id)
        is_idle = recording.place == Place.RECYCLED and recording.state not in recordings.UNMEASURED
        return is_idle and filing.may_delete_recycled([tie.claim for tie in tidying.ties(recording)])

    for file in _older_than(keep, Place.RECYCLED, channel):
        if is_due(file) and all(map(is_whole, _archived_in_its_place(file))):
            _delete(attempt, channel, file, is_due, f"keep_recycled is {spell(keep)}")


def _delete(
    attempt: Attempt, channel: Channel, file: File, is_due: Callable[[File], bool], reason: str
) -> None:
    with attempt.commit():
        for now in bulk.where_in(File, File.id, [file.id]):
            if (now.location, now.place) == (file.location, file.place) and is_due(now):
                Journal(attempt, channel).delete(now, reason)
    moving.carry_out(attempt)
