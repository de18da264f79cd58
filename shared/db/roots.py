"""Telling an empty archive from an unmounted one, by a marker that it gets on its first use."""

from shared.db.connection import database, transaction
from shared.db.models import Root
from shared.errors import SystemFault
from shared.settings.model import HIDDEN, Channel
from shared.storage import join, store_for

_TEXT = b"offair keeps files here. While this marker is missing, it takes the disk for unmounted.\n"


def marker(folder: str) -> str:
    return join(folder, HIDDEN, "marker")


def is_used(folder: str) -> bool:
    statement = f"SELECT 1 FROM root WHERE location = {database.param}"
    return database.execute_sql(statement, [folder]).fetchone() is not None


def has_marker(folder: str) -> bool:
    return store_for(folder).stamp(marker(folder)) is not None


def check(folder: str) -> None:
    if is_used(folder) and not has_marker(folder):
        raise SystemFault(
            f"{folder} has lost its marker and may be unmounted, so nothing is written, moved or deleted; "
            f"mount it, or if it is the right folder, create the file {marker(folder)}"
        )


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
