"""What people have done in the archive: files put under a final name, and files taken away."""

from collections.abc import Mapping, Sequence

from shared.db import broadcasts, bulk, recordings, roots
from shared.db.models import Broadcast, File, Move, Place
from shared.settings import Channel
from shared.storage import Stamp, store_for
from workers.classification import surroundings
from workers.runtime.attempt import Attempt

MOST_WATCHED = 200  # of the latest broadcasts that lack their files; `adopt` finds older ones


def look_for_arrivals(attempt: Attempt, channel: Channel) -> None:
    lacking = Broadcast.status.in_(["missing", "partial", "review"]) & Broadcast.outputs.is_null()
    rows = Broadcast.select(Broadcast.id, Broadcast.show, Broadcast.slot).where(
        broadcasts.live(channel.name), lacking
    )
    found = surroundings.named_files(channel, list(rows.order_by(Broadcast.end.desc()).limit(MOST_WATCHED)))
    known = {file.location for file in bulk.where_in(File, File.location, set().union(*found.values()))}
    if news := [row_id for row_id, stamps in found.items() if not known & stamps.keys()]:
        with attempt.commit():
            Broadcast.update(replan_at=broadcasts.AT_ONCE).where(Broadcast.id.in_(news)).execute()


def catalogue(channel: Channel, broadcast: Broadcast, found: Mapping[str, Stamp]) -> list[File]:
    """The files that now count as the broadcast's, unless they are offair's own or another broadcast's."""
    known = bulk.where_in(File, File.location, found)
    owners = bulk.where_in(Broadcast, Broadcast.id, {file.broadcast_id for file in known})
    if bulk.where_in(Move, Move.target, found) or not all(file.foreign for file in known):
        return []
    if not all(owner.cancelled for owner in owners):
        return []
    for file in known:
        file.broadcast_id = broadcast.id
    bulk.save(known)
    own = {"broadcast_id": broadcast.id, "foreign": True}
    unknown = found.keys() - {file.location for file in known}
    new = [recordings.new_file(at, found[at], Place.ARCHIVE, channel, **own) for at in sorted(unknown)]
    bulk.insert(new)
    return known + new


def note_vanished(attempt: Attempt, channel: Channel, rows: Sequence[Broadcast]) -> None:
    """So that no recording is taken for the duplicate of a file that is no longer there."""
    if channel.raar_database:  # whose downgrader may remove files
        return
    files = broadcasts.final(bulk.where_in(File, File.broadcast_id, (row.id for row in rows if row.archived)))
    if not (absent := [file for file in files if not store_for(file.location).stamp(file.location)]):
        return
    for file in absent:
        roots.check_not_taken(channel, file)
    gone = {file.id: file.location for file in absent if not roots.stamp_of(file.location)}
    with attempt.commit():
        moving = {move.file_id for move in bulk.where_in(Move, Move.file_id, gone)}
        for file in bulk.where_in(File, File.id, gone.keys() - moving):
            if file.location == gone[file.id]:
                recordings.note_change(attempt.settings, file, None)
