"""Telling an empty archive from an unmounted or a moved one. It gets a marker on its first use."""

from collections.abc import Callable
from functools import partial

from shared.db.connection import database, transaction
from shared.db.models import File, Place, Root
from shared.errors import SystemFault, UsageError
from shared.settings.model import HIDDEN, Channel
from shared.storage import Stamp, join, store_for

_TEXT = b"offair keeps files here. While this marker is missing, it takes the disk for unmounted.\n"
_SAMPLE = 5  # of the latest files, since a person may have deleted some


def marker(folder: str) -> str:
    return join(folder, HIDDEN, "marker")


def is_used(folder: str) -> bool:
    statement = f"SELECT 1 FROM root WHERE location = {database.param}"
    return database.execute_sql(statement, [folder]).fetchone() is not None


def has_marker(folder: str) -> bool:
    return store_for(folder).stamp(marker(folder)) is not None


def check(folder: str) -> None:
    if not is_used(folder):
        _refuse_moved_files(folder)
    elif not has_marker(folder):
        raise SystemFault(
            f"{folder} has lost its marker and may be unmounted, so nothing is written, moved or deleted; "
            f"mount it, or if it is the right folder, create the file {marker(folder)}"
        )


def check_unmoved(channel: Channel) -> None:
    for folder in (channel.archive, channel.recycle):
        if not is_used(folder):
            _refuse_moved_files(folder)


def moved(folder: str, known: str) -> UsageError:
    return UsageError(
        f"offair's database has {known}, but the settings have {folder}; after a move, "
        "put that database aside and run `offair adopt`, or undo the move"
    )


def _refuse_moved_files(folder: str) -> None:
    """The catalogue's paths are absolute. A folder is either new, or holds what it has under an old path."""
    kept = File.select().where(File.place.in_([Place.ARCHIVE, Place.RECYCLED]))
    for old in [root.location for root in Root.select() if root.location != folder]:
        below = kept.where(File.location.startswith(f"{old}/"))
        for file in below.order_by(File.placed_at.desc()).limit(_SAMPLE):
            stamp = store_for(folder).stamp(join(folder, file.location.removeprefix(old)))
            if stamp and stamp.size == file.size:
                raise moved(folder, old)


def stamp_of(location: str, require_home: Callable[[], None]) -> Stamp | None:
    """None means gone. A disk may come or go at any moment, so absence counts only between two checks."""
    store = store_for(location)
    if stamp := store.stamp(location):
        return stamp
    require_home()
    stamp = store.stamp(location)
    require_home()
    return stamp


def is_gone(location: str, archive: str) -> bool:
    return stamp_of(location, partial(check, archive)) is None


def require(channel: Channel) -> None:
    """Call this before anything is written, moved or deleted for the channel."""
    folders = (channel.archive, channel.recycle)
    for folder in folders:
        check(folder)
    for folder in folders:
        if not is_used(folder):
            store_for(folder).write(marker(folder), _TEXT)
            with transaction():
                Root.insert(location=folder).on_conflict_ignore().execute()
