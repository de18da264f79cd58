"""A broadcast's manifest: all that is needed to catalogue it again without the database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from shared.db import broadcasts, bulk, channels, recordings, roots, searches
from shared.db.models import Broadcast, File, Override, Place, Recording, State
from shared.domain.limits import LONGEST_BROADCAST
from shared.domain.media import Measurement, SearchResult
from shared.domain.outputs import Output
from shared.domain.plans import FindShow, Plan
from shared.domain.slots import Slot
from shared.domain.spans import Span
from shared.domain.time import Instant, local
from shared.domain.wall_clock import ALL_TIME
from shared.errors import BadContent
from shared.messages import OverrideMessage
from shared.settings import Channel
from shared.storage.base import S3

VERSION = 1
# What a source and its row in the catalogue have under the same name.
AS_CATALOGUED = (
    *("key", "seen_at", "inbox", "digest", "declared", "measurement", "show", "blanks"),
    *("has_open_end", "is_short", "fault", "acknowledged"),
)


@dataclass(frozen=True)
class ListedFile:
    path: str  # relative to the archive, if it is inside it
    bytes: int
    sha256: str
    place: Place
    version: str = ""  # while the store still gives this one, the file need not be read again
    ending: str = ""
    format: str = ""
    recipe: str = ""
    foreign: bool = False
    origin: str = ""
    reason: str = ""

    @property
    def is_elsewhere(self) -> bool:
        """As written: archived before a change of `archive`, and so listed with its full path."""
        return self.place == Place.ARCHIVE and self.path.startswith(("/", S3))


@dataclass(frozen=True)
class ListedSource:
    id: int  # by which the plan and the overrides of this manifest name it
    key: str
    seen_at: Instant  # with `key`, tells the same recording in another manifest
    inbox: str
    digest: str
    declared: Span | None
    held: Span | None
    measurement: Measurement | None
    files: tuple[ListedFile, ...]
    state: State = State.READY
    show: str = ""
    pinned: bool = False
    blanks: tuple[Span, ...] = ()
    has_open_end: bool = False
    is_short: bool = False
    fault: str = ""
    acknowledged: bool = False


@dataclass(frozen=True)
class ListedOverride:
    message: OverrideMessage
    received_at: Instant
    recording: int | None = None
    clip: Span | None = None
    withdrawn: bool = False


@dataclass(frozen=True)
class Home:
    """The installation that wrote a manifest, by which `adopt` can follow a move."""

    first_run: Instant  # of the channel; it also tells one catalogue from another
    archive: str
    recycle: str
    inboxes: tuple[str, ...]


@dataclass(frozen=True)
class Manifest:
    version: int
    channel: str
    show: str
    start: str
    end: str
    archived: bool
    files: tuple[ListedFile, ...]
    sources: tuple[ListedSource, ...]  # every recording of its time, since any may serve a repair or an undo
    overrides: tuple[ListedOverride, ...]
    slot: Slot
    plan: Plan
    outputs: tuple[Output, ...] | None  # with stems relative to the archive
    home: Home
    searches: tuple[tuple[FindShow, SearchResult], ...] = ()  # which bear on other windows


@cache
def _adapter() -> TypeAdapter[Manifest]:
    return TypeAdapter(Manifest)


def dump(manifest: Manifest) -> bytes:
    return _adapter().dump_json(manifest, indent=1, exclude_defaults=True) + b"\n"


def parse(content: bytes) -> Manifest:
    try:
        manifest = _adapter().validate_json(content)
    except ValidationError as error:
        _require_known(_stated_version(content))
        first = error.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
        raise damaged(cause) from None
    _require_known(manifest.version)
    if not _is_consistent(manifest):
        raise damaged("its parts do not agree")
    return manifest


def damaged(cause: str) -> BadContent:
    return BadContent(f"it is damaged ({cause}); restore it from a backup, or delete it")


def _is_consistent(manifest: Manifest) -> bool:
    named = manifest.plan.recordings | {each.recording for each in manifest.overrides if each.recording}
    spans = (manifest.slot.span, manifest.plan.span)
    return named <= {source.id for source in manifest.sources} and all(
        ALL_TIME.contains(span) and 0 < span.length <= LONGEST_BROADCAST for span in spans
    )


def _stated_version(content: bytes) -> int:
    try:
        return int(json.loads(content)["version"])
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        return VERSION


def _require_known(version: int) -> None:
    if version > VERSION:
        raise BadContent(f"a newer offair wrote it (format {version}); upgrade this one, and adopt again")


def home_of(channel: Channel) -> Home:
    return Home(channels.state_of(channel.name).first_run, channel.archive, channel.recycle, channel.inboxes)


def describe(channel: Channel, broadcast: Broadcast, overrides: Sequence[Override]) -> Manifest | None:
    """None if the archive holds nothing of the broadcast, and nobody has ruled on it."""
    if broadcast.cancelled or broadcast.plan is None:
        return None
    files = broadcasts.files_of(broadcast.id)
    used = broadcast.plan.recordings | {each.recording_id for each in overrides if each.recording_id}
    sources = _sources(channel, broadcast, used)
    manifest = assemble(channel, home_of(channel), broadcast, files, sources, overrides)
    manifest = replace(manifest, searches=tuple(searches.exposures(broadcast)))
    has_pieces = any(
        file.place == Place.ARCHIVE for each in sources if each.id in used for file in each.files
    )
    return manifest if manifest.files or has_pieces or overrides else None


def assemble(
    channel: Channel,
    home: Home,
    broadcast: Broadcast,
    files: Sequence[File],
    sources: Sequence[ListedSource] = (),
    overrides: Sequence[Override] = (),
) -> Manifest:
    assert broadcast.plan
    return Manifest(
        version=VERSION,
        channel=channel.name,
        show=broadcast.show,
        start=local(broadcast.start, channel.timezone).isoformat(),
        end=local(broadcast.end, channel.timezone).isoformat(),
        archived=broadcast.archived,
        files=tuple(_listed(channel, file) for file in files if file.place == Place.ARCHIVE or file.foreign),
        sources=tuple(sources),
        overrides=tuple(
            ListedOverride(each.message, each.received_at, each.recording_id, each.clip, each.withdrawn)
            for each in overrides
        ),
        slot=broadcast.slot,
        plan=broadcast.plan,
        outputs=broadcast.outputs
        and tuple(replace(output, stem=_relative(channel, output.stem)) for output in broadcast.outputs),
        home=home,
    )


def _sources(channel: Channel, broadcast: Broadcast, used: frozenset[int]) -> list[ListedSource]:
    near = Recording.select().where(recordings.overlapping(channel.name, broadcast.reach))
    rows = [row for row in near if row.state == State.READY and row.pinned_to is None]
    rows += bulk.where_in(Recording, Recording.id, used - {row.id for row in rows})
    parts = bulk.where_in(File, File.recording_id, (row.id for row in rows))
    return [
        _source(row, tuple(_listed(channel, part) for part in parts if part.recording_id == row.id))
        for row in sorted(rows, key=lambda row: row.id)
    ]


def _source(row: Recording, files: tuple[ListedFile, ...]) -> ListedSource:
    return ListedSource(
        id=row.id,
        held=None if row.start is None else row.span,
        files=files,
        state=State(row.state),
        pinned=row.pinned_to is not None,
        **{name: getattr(row, name) for name in AS_CATALOGUED},
    )


def _listed(channel: Channel, file: File) -> ListedFile:
    is_made = file.recording_id is None and not file.foreign
    origin = roots.under(channel.archive, file.origin) if file.foreign else file.origin
    return ListedFile(
        path=_relative(channel, file.location),
        bytes=file.size,
        sha256=file.sha256,
        place=Place(file.place),
        version=file.version,
        ending=file.ending,
        format=file.format,
        recipe=file.recipe,
        foreign=file.foreign,
        origin="" if is_made else _relative(channel, origin),
        reason=file.reason,
    )


def _relative(channel: Channel, path: str) -> str:
    return path.removeprefix(f"{channel.archive}/")
