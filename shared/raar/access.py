"""Opening RAAR's database for a channel, whose paths there are relative to the archive."""

from contextlib import AbstractContextManager

from shared.db import roots
from shared.db.models import File, Place
from shared.raar.database import Raar, connect
from shared.settings import Channel
from shared.storage import is_inside


def raar_of(channel: Channel, *, writing: bool = False) -> AbstractContextManager[Raar]:
    """On an unmounted or moved archive, every file would seem to be downgraded or not yet entered."""
    assert channel.raar_database
    roots.check(channel.archive)
    require_same_archive(channel)
    return connect(channel.raar_database, channel.archive, writing=writing)


def require_same_archive(channel: Channel) -> None:
    """RAAR has one archive, so not even a new and empty one can take over from the catalogue's."""
    archived = File.select().where(File.place == Place.ARCHIVE, File.channel == channel.name)
    latest = archived.order_by(File.placed_at.desc()).first()
    if latest and not is_inside(latest.location, channel.archive):
        raise roots.moved(channel.archive, latest.location)
