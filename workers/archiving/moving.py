"""Making the moves that a job has committed. Any of them may have been made, or half made, before."""

from shared.db import broadcasts, bulk, recordings, roots
from shared.db.models import File, Job, Move, Place
from shared.errors import SystemFault
from shared.storage import Stamp, store_for, transfer
from shared.storage.base import S3
from workers.archiving import journal
from workers.runtime import sources
from workers.runtime.attempt import Attempt, release_workbench


def carry_out(attempt: Attempt) -> None:
    for move in list(Move.select().where(Move.job_id == attempt.job.id).order_by(Move.id)):
        if file := File.get_or_none(File.id == move.file_id):
            roots.require(attempt.channel(file.channel))
            roots.check_home(move.target)  # which may be an earlier archive
            _make(attempt, move, file)


def _make(attempt: Attempt, move: Move, file: File) -> None:
    source, was = file.location, file.place
    stamp = sources.stamp_of(attempt, file)
    if stamp and stamp.version != file.version and was not in (Place.INBOX, Place.IMPORTED):
        _accept_new_time(attempt, move, file, stamp)
    is_intact = stamp is not None and stamp.version == file.version
    arrived = _bring_over(attempt, move, file, is_intact) if move.target else is_intact or stamp is None
    if not arrived:
        _abandon(attempt, move, file, stamp, is_intact)
        return
    if is_intact and sources.stamp_of(attempt, file):  # after a rename, there is nothing to remove
        attempt.check_lease()
        store_for(source).remove(source, file.version)
    version = _version(move.target) if move.target else ""
    with attempt.commit():
        move.delete_instance()
        journal.arrive(file, move.target, version, move.arrival, move.broadcast_id)
    if was in (Place.WORK, Place.STAGED):
        release_workbench(source.rpartition("/")[0])


def _accept_new_time(attempt: Attempt, move: Move, file: File, stamp: Stamp) -> None:
    """A restore from backup gives offair's own files new times. One that was altered may still give way."""
    sha256 = store_for(file.location).sha256(file.location)
    if sha256 == file.sha256 or move.arrival.place == Place.RECYCLED:
        file.sha256, file.size, file.version = sha256, stamp.size, stamp.version
        with attempt.commit():
            bulk.save([file])


def _bring_over(attempt: Attempt, move: Move, file: File, is_intact: bool) -> bool:
    """Returns whether the target now holds the file."""
    # With the source gone, a target that was overlooked would make the file count as vanished.
    while occupant := _stamp(move.target) if is_intact else sources.stamp_of(attempt, file, move.target):
        if occupant.size == file.size and _has_content_of(file, move.target, is_intact):
            return True
        if not is_intact or _is_final(move):
            return False
        _take_next_name(attempt, move)
    if not is_intact:
        return False
    attempt.check_lease()
    is_local = not (file.location.startswith(S3) or move.target.startswith(S3))
    if not (is_local and store_for(move.target).rename(file.location, move.target)):
        transfer(file.location, move.target, _checksum(file), attempt.scratch)
    return True


def _has_content_of(file: File, location: str, is_intact: bool) -> bool:
    if not (file.sha256 or is_intact):
        return True  # it was moved before it was ever read, and its size is all there is to go by
    return store_for(location).sha256(location) == _checksum(file)


def _checksum(file: File) -> str:
    file.sha256 = file.sha256 or store_for(file.location).sha256(file.location)
    return file.sha256


def _is_final(move: Move) -> bool:
    return move.arrival.place == Place.ARCHIVE and move.arrival.broadcast_id is not None


def _take_next_name(attempt: Attempt, move: Move) -> None:
    """A file that offair does not know has the name."""
    folder, _, name = move.target.rpartition("/")
    stem, dot, extension = name.rpartition(".")
    with attempt.commit():
        others = (f"{folder}/{each}{dot}{extension}" for each in journal.numbered(stem))
        move.target = next(other for other in others if not journal.taken([other]))
        bulk.save([move])


def _abandon(attempt: Attempt, move: Move, file: File, stamp: Stamp | None, is_intact: bool) -> None:
    """The source has changed or gone, or a stranger has taken the final name. All is decided anew."""
    with attempt.commit():
        move.delete_instance()
        if not is_intact:
            recordings.note_change(attempt.settings, file, stamp)
        if move.broadcast_id is not None:
            broadcasts.replan(move.broadcast_id)
        Job.update(again=True).where(Job.id == attempt.job.id).execute()


def _stamp(location: str) -> Stamp | None:
    return store_for(location).stamp(location)


def _version(location: str) -> str:
    if not (stamp := _stamp(location)):
        raise SystemFault(f"{location} vanished as soon as it was moved there")
    return stamp.version
