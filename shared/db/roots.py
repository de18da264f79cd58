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


def check_earlier(*channels: Channel) -> None:
    """Check the folders that the settings no longer name, as long as files lie there."""
    named = {folder for channel in channels for folder in (channel.archive, channel.recycle)}
    for old in sorted(used() - named):
        there = File.select().where(File.location.startswith(f"{old}/"))
        if file := there.where(File.channel.in_([channel.name for channel in channels])).first():
            check_home(file.location)


def home_of(location: str, homes: Collection[str]) -> str:
    """The innermost of the folders that holds this path, or "" if none does."""
    return max((folder for folder in homes if is_inside(location, folder)), key=len, default="")


def check_home(location: str, homes: Collection[str] | None = None) -> None:
    """Check the folder that holds this file. A thread without a connection passes `used()` as `homes`."""
    if folder := home_of(location, used() if homes is None else homes):
        _require_marker(folder)


def under(folder: str, location: str) -> str:
    """The name in this folder of a path that may lie in an earlier one."""
    old = "" if is_inside(location, folder) else home_of(location, used())
    return join(folder, location.removeprefix(old)) if old else location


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
    for place in (Place.ARCHIVE, Place.RECYCLED):
        for file in list(there.where(File.place == place).order_by(File.placed_at.desc()).limit(_SAMPLE)):
            check_not_taken(channel, file)


def check_not_taken(channel: Channel, file: File) -> None:
    """Raises if a person has taken the file from an earlier folder to the one in the settings."""
    folder = {Place.ARCHIVE: channel.archive, Place.RECYCLED: channel.recycle}.get(Place(file.place))
    if not folder or (old := home_of(file.location, used())) in ("", folder):
        return
    stamp = store_for(folder).stamp(there := join(folder, file.location.removeprefix(old)))
    if stamp and stamp.size == file.size and not _is_own_doing(file, there):
        raise moved(folder, old)


def _is_own_doing(file: File, there: str) -> bool:
    """offair itself takes pieces to a new archive, and may recycle a namesake of the same size."""
    at_rest = File.select().where(File.location == file.location, File.id.not_in(Move.select(Move.file_id)))
    return bool(
        not at_rest.exists()
        or Move.select().where(Move.target == there).exists()
        or File.select().where(File.location == there).exists()
    )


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
