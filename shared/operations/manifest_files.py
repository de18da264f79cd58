"""Where manifests lie in the archive, and writing one without losing what another knows."""

from shared.db import broadcasts, roots
from shared.db.models import Broadcast
from shared.domain.names import slug
from shared.domain.plans import fingerprint
from shared.domain.slots import Slot
from shared.domain.time import SECOND, local
from shared.errors import BadContent
from shared.operations.manifests import Manifest, dump, parse
from shared.settings import Channel
from shared.storage import is_inside, join, store_for

SET_ASIDE = ".earlier.json"  # the ending of a lost catalogue's manifest that had to give way


def root(channel: Channel) -> str:
    return join(channel.hidden_folder, "manifests")


def folder(channel: Channel) -> str:
    return join(root(channel), channel.name)


def location(channel: Channel, slot: Slot) -> str:
    start = local(slot.span.start, channel.timezone)
    name = f"{start:%Y-%m-%dT%H%M%S%z}_{slot.span.length // SECOND}_{slug(slot.show)}.json"
    return join(folder(channel), f"{start:%Y/%m}", name)


def save(channel: Channel, broadcast: Broadcast, manifest: Manifest | None) -> str:
    """Write the manifest, or remove one that is no longer true. Returns where the broadcast's now is."""
    path, old = location(channel, broadcast.slot), broadcast.manifest
    is_left_behind = bool(old) and not is_inside(old, folder(channel))  # by a change of `archive`
    if manifest and is_left_behind and _tells_as_much(old, manifest):
        return old
    written = _write(channel, broadcast, manifest, path)
    has_files_there = manifest and any(file.is_elsewhere for file in manifest.files)
    if old not in ("", path) and not (is_left_behind and has_files_there):
        remove(old)  # its name may also be that of another time zone
    return written


def _tells_as_much(path: str, manifest: Manifest) -> bool:
    """An earlier archive keeps the manifests of its shows for as long as they do not change."""
    if not (manifest.files and roots.stamp_of(path)):
        return False
    try:
        return _gist(parse(store_for(path).read(path))) == _gist(manifest)
    except BadContent:
        return False


def _gist(manifest: Manifest) -> object:
    return manifest.plan, manifest.overrides, manifest.searches, {file.sha256 for file in manifest.files}


def _write(channel: Channel, broadcast: Broadcast, manifest: Manifest | None, path: str) -> str:
    if manifest is None:
        near = Broadcast.select().where(broadcasts.reaching(channel.name, broadcast.slot.span))
        if not any(row.id != broadcast.id and location(channel, row.slot) == path for row in near):
            remove(path)
        return ""
    store = store_for(path)
    present = store.read(path) if store.stamp(path) else None
    if present is not None and broadcast.manifest != path and not _may_replace(manifest, present):
        # A lost catalogue wrote it, and `adopt` is still to learn from it.
        if _is_plain(manifest):
            return ""
        store.write(f"{path.removesuffix('.json')}.{fingerprint(present)[:8]}{SET_ASIDE}", present)
    content = dump(manifest)
    if content != present:
        store.write(path, content)
    return path


def _is_plain(manifest: Manifest) -> bool:
    """Whether it tells no more than its files' names do."""
    return not manifest.overrides and all(file.foreign for file in manifest.files)


def _may_replace(manifest: Manifest, content: bytes) -> bool:
    """Whether this catalogue wrote the content, and was stopped before it could note that."""
    try:
        present = parse(content)
    except BadContent:
        return False
    # An adoption takes on the lost catalogue's home, even if it could not use every manifest.
    return present.home == manifest.home and (_is_plain(present) or not _is_plain(manifest))


def remove(path: str) -> None:
    if stamp := roots.stamp_of(path):
        store_for(path).remove(path, stamp.version)
