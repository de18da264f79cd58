"""The file that a `replace` names."""

import errno
import tempfile
from pathlib import Path

from shared.db import roots
from shared.db.models import Broadcast, File, Place, Recording, State
from shared.domain.plans import fingerprint
from shared.errors import UsageError
from shared.recorders import sets
from shared.settings import Channel, Settings
from shared.storage import is_inside, join, resolve, store_for, transfer


def locate(settings: Settings, path: str, *, any_file: bool) -> str:
    """The file as the catalogue would spell it. Unless `any_file`, it must be in offair's folders."""
    if not path or "\0" in path:
        raise UsageError("replace needs the path of a file")
    is_absolute = path.startswith(("/", "s3://"))
    real = resolve(path if is_absolute or any_file else join(str(settings.folder), path))
    folders = [
        own for each in settings.channels.values() for own in (*each.inboxes, each.archive, each.recycle)
    ]
    homes = {folder: resolve(folder) for folder in folders}
    inside = [folder + real[len(home) :] for folder, home in homes.items() if is_inside(real, home)]
    if not (inside or any_file):
        raise UsageError(f"{path} is outside the inboxes, the archive and recycling")
    if not _is_file(real):
        raise UsageError(f"{path} is not a file")
    return inside[0] if inside else real


def _is_file(location: str) -> bool:
    """A path that no file can have is a mistake, and not an outage that a worker should wait out."""
    try:
        return store_for(location).stamp(location) is not None
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP):
            return False
        raise


def recording_at(location: str, channel: Channel, broadcast: Broadcast) -> Recording | None:
    """The catalogued recording with this file, if it can serve as it is. Any other file has to be staged."""
    file = File.get_or_none(File.location == location)
    recording = Recording.get_or_none(Recording.id == file.recording_id) if file else None
    if not recording or recording.state == State.PASSED or recording.pinned_to not in (None, broadcast.id):
        return None
    if recording.state != State.READY:
        is_own = channel.is_television and recording.inbox in channel.inboxes and not recording.digest
        return recording if is_own else None
    is_in_time = channel.is_television or recording.span.overlaps(broadcast.reach)
    return recording if recording.channel == channel.name and is_in_time else None


def staging_folder(channel: Channel, key: str) -> str:
    return join(channel.hidden_folder, Place.STAGED, fingerprint(key))


def parts(location: str, channel: Channel) -> dict[str, str]:
    """The recording's files by their endings: for television, the whole set that this file is part of."""
    folder, _, name = location.rpartition("/")
    if not channel.is_television:
        return {"": location}
    found, _ = sets.group(store_for(folder).names(folder or "/"))
    own = next((names for names in found.values() if name in names.values()), {})
    if ".ts" not in own:
        raise UsageError(f"{location} is not part of a set with a TS file")
    # A playable copy beside it is offair's to make.
    return {ending: join(folder or "/", each) for ending, each in own.items() if ending != ".mp4"}


def stage(location: str, channel: Channel, key: str) -> str:
    """Copy the recording to where every worker can reach it. Returns its principal file there."""
    folder = staging_folder(channel, key)
    if is_inside(location, folder):
        return location
    roots.require(channel)
    sources = parts(location, channel)
    copies = {ending: join(folder, source.rpartition("/")[2]) for ending, source in sources.items()}
    with tempfile.TemporaryDirectory() as scratch:
        for ending, source in sources.items():
            if not store_for(folder).stamp(copies[ending]):
                transfer(source, copies[ending], store_for(source).sha256(source), Path(scratch))
    return copies.get(".ts") or copies[""]
