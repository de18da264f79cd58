"""Finding manifests that the catalogue does not know, and the files that they list."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from shared.db.connection import database
from shared.db.models import Broadcast, Place
from shared.domain.limits import FIRST_DAY, LAST_DAY, LONGEST_BROADCAST
from shared.domain.time import DAY, midnight
from shared.errors import BadContent
from shared.operations import manifest_files, manifests
from shared.operations.manifests import Home, ListedFile, ListedSource, Manifest
from shared.recorders.names import imported_name
from shared.settings import Channel, Settings
from shared.storage import is_inside, join, store_for
from shared.storage.base import S3


@dataclass(frozen=True)
class Reading:
    """A manifest whose paths are absolute and as of today, or else why there is none."""

    location: str
    manifest: Manifest | None = None
    absent: frozenset[str] = frozenset()  # files that it has in the archive, and that are not there
    fault: str = ""
    lacks_recycled: bool = False  # some files that it has in recycling are not there


class Relocation:
    """From the folders that a manifest was written for, to those in the settings."""

    def __init__(self, home: Home, channel: Channel, earlier_archives: Iterable[str]) -> None:
        left = [inbox for inbox in home.inboxes if inbox not in channel.inboxes]
        entered = [inbox for inbox in channel.inboxes if inbox not in home.inboxes]
        pairs = [(home.archive, channel.archive), (home.recycle, channel.recycle)]
        pairs += [(earlier, channel.archive) for earlier in earlier_archives]
        pairs += [*zip(left, entered, strict=False), *((inbox, inbox) for inbox in channel.inboxes)]
        self._pairs = sorted(pairs, key=lambda pair: -len(pair[0]))
        self._archive = home.archive

    def path(self, path: str) -> str:
        if path and not path.startswith(("/", S3)):
            path = join(self._archive, path)  # an inbox or recycling may have moved out of it
        return next((new + path[len(old) :] for old, new in self._pairs if is_inside(path, old)), path)

    def file(self, file: ListedFile) -> ListedFile:
        return replace(file, path=self.path(file.path), origin=self.path(file.origin or file.path))

    def source(self, source: ListedSource) -> ListedSource:
        inbox = self.path(source.inbox)
        key = inbox + source.key.removeprefix(source.inbox) if inbox else self.path(source.key)
        return replace(source, inbox=inbox, key=key, files=tuple(map(self.file, source.files)))

    def is_own(self, path: str) -> bool:
        """A manifest must not bring other files within reach of recycling and deletion."""
        return any(is_inside(path, folder) for _, folder in self._pairs)


def unknown_channels(settings: Settings) -> Iterator[str]:
    known = {manifest_files.folder(channel) for channel in settings.channels.values()}
    for root in sorted({manifest_files.root(channel) for channel in settings.channels.values()}):
        for name in store_for(root).names(root):
            if join(root, name) not in known and not name.startswith("."):
                yield f"{join(root, name)}: the settings have no such channel; add it, and adopt again"


def unknown(channel: Channel) -> Iterator[str]:
    """A year at a time, so that decades need no more memory."""
    root = manifest_files.folder(channel)
    store = store_for(root)
    for year in store.names(root):
        if year.isdecimal() and FIRST_DAY.year <= int(year) <= LAST_DAY.year:
            known = _known(channel, int(year))
            found = (entry.location for entry in store.walk(join(root, year), known))
            yield from sorted(at for at in found if at.endswith(".json") and at not in known)


def _known(channel: Channel, year: int) -> set[str]:
    first, last = (midnight(date(each, 1, 1), channel.timezone) for each in (year, year + 1))
    in_year = Broadcast.reach_start.between(first - LONGEST_BROADCAST, last + DAY)
    rows = Broadcast.select(Broadcast.manifest).where(Broadcast.channel == channel.name, in_year)
    return {location for (location,) in database.execute(rows)}


def read(channel: Channel, location: str) -> Reading:
    try:
        manifest = manifests.parse(store_for(location).read(location))
        return _as_of_today(channel, location, manifest)
    except BadContent as error:
        return Reading(location, fault=str(error))
    except OSError as error:
        return Reading(location, fault=f"it cannot be read: {error.strerror}")


def _as_of_today(channel: Channel, location: str, manifest: Manifest) -> Reading:
    move = Relocation(manifest.home, channel, set(_earlier_archives(channel, manifest)))
    files = [move.file(file) for file in manifest.files]
    outputs = manifest.outputs and tuple(
        replace(each, stem=move.path(each.stem)) for each in manifest.outputs
    )
    sources = [move.source(source) for source in manifest.sources]
    if not all(move.is_own(output.stem) for output in outputs or ()):
        raise BadContent("it names files outside the archive; copy any earlier archive into this one")
    sources = [_without_others_episodes(source, files) for source in sources]
    listed = {file.path: file for file in (*files, *(part for each in sources for part in each.files))}
    listed = {path: file for path, file in listed.items() if move.is_own(path)}
    # Its own files are catalogued whatever has become of them, so that `verify` can tell.
    pieces = (part for each in sources if each.id in manifest.plan.recordings for part in each.files)
    archived = {
        file.path: file for file in (*files, *pieces) if file.place == Place.ARCHIVE and file.path in listed
    }
    found = {path: now for path, file in listed.items() if (now := _find(file, any_size=path in archived))}
    kept = archived | found
    sources = [_with_what_is_left(source, kept) for source in sources]
    own = tuple(file for file in files if file.path in kept)
    today = replace(manifest, files=own, sources=tuple(sources), outputs=outputs)
    lacks_recycled = any(file.place == Place.RECYCLED and path not in found for path, file in listed.items())
    return Reading(location, today, frozenset(archived.keys() - found.keys()), lacks_recycled=lacks_recycled)


def _earlier_archives(channel: Channel, manifest: Manifest) -> Iterator[str]:
    """Those whose files have since been copied into this one."""
    for file in (*manifest.files, *(part for source in manifest.sources for part in source.files)):
        if file.is_elsewhere:
            for slash in re.finditer("(?<=[^:/])/", file.path):
                if store_for(channel.archive).stamp(join(channel.archive, file.path[slash.start() :])):
                    yield file.path[: slash.start()]
                    break


def _without_others_episodes(source: ListedSource, own: Sequence[ListedFile]) -> ListedSource:
    """Only a broadcast's own manifest tells what has its final name: a neighbour's may be out of date."""
    named = {part.path for part in source.files if part.place == Place.ARCHIVE and part.recipe}
    return source if named <= {file.path for file in own} else replace(source, files=())


def _find(file: ListedFile, *, any_size: bool = False) -> ListedFile | None:
    stamp = store_for(file.path).stamp(file.path)
    if stamp and (stamp.size == file.bytes or any_size):
        return file
    if file.place == Place.INBOX and not file.ending:
        return _find(replace(file, path=imported_name(file.path), place=Place.IMPORTED))
    return None


def _with_what_is_left(source: ListedSource, kept: dict[str, ListedFile]) -> ListedSource:
    """Sidecars whose video is gone may be those of another set that came under the same name."""
    if any(part.ending == ".ts" and part.path not in kept for part in source.files):
        return replace(source, files=())
    return replace(source, files=tuple(kept[part.path] for part in source.files if part.path in kept))
