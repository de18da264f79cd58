"""Telling an empty archive from an unmounted or a moved one. It gets a marker on its first use."""

from collections.abc import Callable, Collection
from functools import partial

from shared.db.connection import database, transaction
from shared.db.models import File, Move, Place, Root
from shared.errors import SystemFault, UsageError
from shared.settings.model import HIDDEN, Channel
from shared.storage import Stamp, is_inside, join, store_for

_TEXT = b"offair keeps files here. While this marker is missing, it takes the disk for unmounted.\n"
_SAMPLE = 5  # of the latest files, since a person may have deleted some


def marker(folder: str) -> str:
    return join(folder, HIDDEN, "marker")


def used() -> set[str]:
    """Those that the settings no longer name too, since files may still lie there."""
    return {location for (location,) in database.execute_sql("SELECT location FROM root")}


def has_marker(folder: str) -> bool:
    return store_for(folder).stamp(marker(folder)) is not None


def _require_marker(folder: str) -> None:
    if not has_marker(folder):
        raise SystemFault(
            f"{folder} has lost its marker and may be unmounted, so nothing is written, moved or deleted; "
            f"mount it, or if it is the right folder, create the file {marker(folder)}"
        )


def check(*folders: str) -> None:
    for folder in sorted(used().intersection(folders)):
        _require_marker(folder)


def check_home(location: str, homes: Collection[str] | None = None) -> None:
    """Check the folder that holds this file. A thread without a connection passes `used()` as `homes`."""
    for folder in used() if homes is None else homes:
        if is_inside(location, folder):
            _require_marker(folder)


def stamp_of(location: str, require_home: Callable[[], None] | None = None) -> Stamp | None:
    """None means gone. A disk may come or go at any moment, so absence counts only between two checks."""
    store, require_home = store_for(location), require_home or partial(check_home, location)
    if stamp := store.stamp(location):
        return stamp
    require_home()
    stamp = store.stamp(location)
    require_home()
    return stamp


def unused(channel: Channel) -> set[str]:
    return {channel.archive, channel.recycle} - used()


def check_unmoved(*channels: Channel) -> None:
    """The catalogue's paths are absolute, so it cannot follow files that a person takes to another folder."""
    folders = used()
    for channel in channels:
        for old in sorted(folders - {channel.archive, channel.recycle}):
            _check_left_behind(channel, old)


def _check_left_behind(channel: Channel, old: str) -> None:
    there = File.select().where(File.channel == channel.name, File.location.startswith(f"{old}/"))
    for place, folder in ((Place.ARCHIVE, channel.archive), (Place.RECYCLED, channel.recycle)):
        for file in list(there.where(File.place == place).order_by(File.placed_at.desc()).limit(_SAMPLE)):
            stamp = store_for(folder).stamp(join(folder, file.location.removeprefix(old)))
            if stamp and stamp.size == file.size and _is_at_rest(file):
                raise moved(folder, old)


def _is_at_rest(file: File) -> bool:
    """offair itself takes pieces to a new archive."""
    unmoved = File.select().where(File.location == file.location, File.id.not_in(Move.select(Move.file_id)))
    return bool(unmoved.exists())


def moved(folder: str, known: str) -> UsageError:
    return UsageError(
        f"offair's database has {known}, but the settings have {folder}; after a move, "
        "put that database aside and run `offair adopt`, or undo the move"
    )


def require(channel: Channel) -> None:
    """Call this before anything is written, moved or deleted for the channel."""
    check(channel.archive, channel.recycle)
    if new := unused(channel):
        check_unmoved(channel)
    for folder in new:
        store_for(folder).write(marker(folder), _TEXT)
        with transaction():
            Root.insert(location=folder).on_conflict_ignore().execute()
