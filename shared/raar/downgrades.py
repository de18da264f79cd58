"""RAAR's downgrader shrinks and removes old files by design. A file that only vanished is still listed."""

from collections.abc import Collection, Mapping, Sequence

from shared.db import broadcasts, bulk, jobs, roots
from shared.db.models import Broadcast, File, Job
from shared.domain.spans import Span
from shared.domain.time import SECOND
from shared.raar.access import raar_of
from shared.raar.database import Raar
from shared.raar.values import Entry, encoding_of, start_of
from shared.settings import Channel


def entry_of(raar: Raar, broadcast: Broadcast) -> Entry | None:
    """None also while the broadcast's latest files may still be waiting to be entered."""
    if Job.select().where(Job.broadcast_id == broadcast.id, Job.kind == jobs.Kind.FINISH).exists():
        return None
    return entry_for(broadcast, raar.entries_during(broadcast.span))


def entry_for(broadcast: Broadcast, entries: Sequence[Entry]) -> Entry | None:
    """RAAR divides time that no schedule claims in its own way, so there any row that holds it will do."""
    for entry in entries:
        holds_it = entry.span.start <= broadcast.start and broadcast.end <= entry.span.end
        if entry.span == broadcast.span or (holds_it and broadcast.slot.origin == "recordings"):
            return entry
    return None


def is_downgraded(location: str, entry: Entry) -> bool:
    if location in entry.files:
        return entry.files[location] != encoding_of(location)
    return roots.stamp_of(location) is None


def kept(channel: Channel, broadcast: Broadcast, named: Sequence[File]) -> list[File] | None:
    """The files that the downgrader has left. None if RAAR lacks the broadcast, or sound that it lists."""
    with raar_of(channel) as raar:
        entry = entry_of(raar, broadcast)
    if entry is None:
        return None
    # RAAR's importer may enter a broadcast without any sound. Its recordings are then the only copy.
    had_sound = entry.files or any(file.size for file in broadcasts.files_of(broadcast.id))
    others = entry.files.keys() - {file.location for file in named}
    if not had_sound or not all(roots.stamp_of(location) for location in others):
        return None
    return [file for file in named if not is_downgraded(file.location, entry)]


def lacks_sound(channel: Channel, span: Span) -> bool:
    """Whether RAAR has a broadcast in this time for which it lists no audio file."""
    with raar_of(channel) as raar:
        return any(not entry.files for entry in raar.entries_during(span))


def excused(channel: Channel, faults: Mapping[str, str], strangers: Collection[str]) -> set[str]:
    """Of an audit's findings, those that are RAAR's doing."""
    files = [file for file in bulk.where_in(File, File.location, faults) if file.channel == channel.name]
    owners = bulk.where_in(Broadcast, Broadcast.id, {file.broadcast_id for file in files} - {None})
    with raar_of(channel) as raar:
        listed = {location for entry in raar.entries_listing(strangers) for location in entry.files}
        entries: dict[int | None, Entry | None] = {row.id: entry_of(raar, row) for row in owners}
        homes = {
            file.location: entries.get(file.broadcast_id) or _entry_by_name(raar, file) for file in files
        }
    downgraded = {location for location, entry in homes.items() if entry and is_downgraded(location, entry)}
    return listed.intersection(strangers) | downgraded


def _entry_by_name(raar: Raar, file: File) -> Entry | None:
    """An adopted file may have no broadcast, or one whose length is rounded to the minute."""
    if not file.foreign or (start := start_of(file.location)) is None:
        return None
    return next(
        (each for each in raar.entries_during(Span(start, start + SECOND)) if each.span.start == start), None
    )
