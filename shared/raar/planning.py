"""What RAAR's database has to say before broadcasts are planned."""

from collections import defaultdict
from collections.abc import Sequence

from shared.db import broadcasts, bulk, events, recordings, roots
from shared.db.connection import transaction
from shared.db.models import Broadcast, File, Place, Recording
from shared.domain.formats import Format
from shared.domain.spans import Timeline, union
from shared.domain.time import DAY
from shared.mediums import medium_of
from shared.raar import downgrades
from shared.raar.access import raar_of
from shared.raar.authorship import Authors
from shared.raar.values import Entry
from shared.settings import Channel
from shared.storage import Stamp


def consult(channel: Channel, rows: Sequence[Broadcast]) -> tuple[dict[str, Sequence[Format]], set[int]]:
    """Each show's formats, and the broadcasts that are RAAR's to look after. Their files are catalogued."""
    regions = union((row.span for row in rows), bridge=DAY)
    with raar_of(channel) as raar:
        formats: dict[str, Sequence[Format]] = {
            show: raar.formats_of(show) for show in {row.show for row in rows}
        }
        listed = {region: raar.entries_during(region) for region in regions}
    files = defaultdict(list)
    for file in bulk.where_in(File, File.broadcast_id, (row.id for row in rows)):
        files[file.broadcast_id].append(file)
    closed, due = set(), Timeline(rows, lambda row: row.span)
    for region in filter(listed.get, regions):
        authors, entries = Authors(channel.name, region), Timeline(listed[region], lambda entry: entry.span)
        for row in due.during(region):
            entry = downgrades.entry_for(row, entries.during(row.span))
            if entry and _is_raars(row, files[row.id], entry, authors.of(entry)):
                _hand_over(channel, row, files[row.id], entry)
                closed.add(row.id)
    return formats, closed


def _is_raars(row: Broadcast, files: Sequence[File], entry: Entry, author: Broadcast | None) -> bool:
    """RAAR imported it, or has begun to downgrade it."""
    own = [file for file in broadcasts.final(files) if not file.foreign]
    if not own:
        return author is None or any(file.place == Place.GONE for file in files)
    is_at_rest = row.archived and not (row.plan and row.plan.mandate)
    return is_at_rest and any(downgrades.is_downgraded(file.location, entry) for file in own)


def _hand_over(channel: Channel, row: Broadcast, files: Sequence[File], entry: Entry) -> None:
    """From now on its files count as found, and the catalogue lists those that RAAR has."""
    named = broadcasts.final(files)
    gone = [file for file in named if downgrades.is_downgraded(file.location, entry)]
    listed = entry.files if entry.span == row.span else {}  # a longer row's files are not its alone
    new = [_found(channel, row, at, stamp) for at in listed if (stamp := roots.stamp_of(at))]
    if gone or not (new or named):
        new.append(_remembrance(channel, row, sum(file.size for file in gone)))
    with transaction():
        File.delete().where(File.id.in_([file.id for file in gone])).execute()
        File.update(foreign=True).where(File.id.in_([file.id for file in named])).execute()
        stand_ins = [file.recording_id for file in gone]
        Recording.update(place=Place.GONE).where(Recording.id.in_(stand_ins)).execute()
        bulk.upsert(new, "DO NOTHING")
        if gone:
            reason = "RAAR has downgraded it, and looks after it from now on"
            events.record(events.event("found", broadcasts.title(row, channel), reason, row.id))


def _found(
    channel: Channel, row: Broadcast, location: str, stamp: Stamp, place: Place = Place.ARCHIVE
) -> File:
    return recordings.new_file(location, stamp, place, channel, broadcast_id=row.id, foreign=True)


def _remembrance(channel: Channel, row: Broadcast, size: int) -> File:
    """Stands for the files that RAAR no longer has, so that the broadcast is archived without them."""
    location = f"{medium_of(channel).stem(row.show, row.span)}#{row.id}"
    return _found(channel, row, location, Stamp(size, "", 0, 0), Place.GONE)
