"""Bringing catalogued files to ffmpeg, and making sure that they are what the plan means."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from shared.db import bulk, recordings, roots
from shared.db.models import File, Move, Place, Recording, State
from shared.domain.media import Excerpt, Source
from shared.domain.plans import Cut
from shared.errors import OffairError, SystemFault
from shared.storage import Stamp, store_for
from shared.storage.base import S3
from workers.runtime.attempt import Attempt, Outdated, Postponed


def confirm(attempt: Attempt, files: Sequence[File]) -> None:
    """Raises unless each file is still where and what it was when it was looked up."""
    for file in files:
        stamp = stamp_of(attempt, file)
        if stamp and stamp.version == file.version:
            continue
        is_own = file.place not in (Place.INBOX, Place.IMPORTED)
        with attempt.commit():
            now: File | None = File.get_or_none(File.id == file.id)
            if (
                not now
                or now.location != file.location
                or Move.select().where(Move.file_id == file.id).exists()
            ):
                raise Postponed
            if not (stamp and is_own):
                recordings.note_change(attempt.settings, now, stamp)
        if not (stamp and is_own):
            raise Outdated
        _confirm_content(attempt, file, stamp.version)


def _confirm_content(attempt: Attempt, file: File, version: str) -> None:
    """A restore from backup gives offair's own files new times, but anything more is damage."""
    if file.sha256 and store_for(file.location).sha256(file.location) != file.sha256:
        raise OffairError(f"{file.location} no longer has its checksum; restore it from a backup")
    file.version = version
    with attempt.commit():
        File.update(version=version).where(File.id == file.id).execute()


def stamp_of(attempt: Attempt, file: File, at: str = "") -> Stamp | None:
    """None if the file is not in its place, or not `at` this one. A disk that is away is a fault instead."""
    return roots.stamp_of(at or file.location, partial(_require_home, attempt, file))


def _require_home(attempt: Attempt, file: File) -> None:
    channel = attempt.channel(file.channel)
    roots.check(channel.archive, channel.recycle)
    if file.place in (Place.ARCHIVE, Place.RECYCLED):
        roots.check_not_taken(channel, file)
        roots.check_home(file.location)
    if file.place in (Place.INBOX, Place.IMPORTED):
        inbox = Recording.get_by_id(file.recording_id).inbox
        if inbox in channel.inboxes and not inbox.startswith(S3) and not os.path.isdir(inbox):
            raise SystemFault(f"the inbox {inbox} is gone; mount it, or take it out of the settings")


@contextmanager
def unchanged(attempt: Attempt, files: Sequence[File]) -> Iterator[None]:
    """For reading these files. If one changes meanwhile, that is the outcome, and not what it caused."""
    confirm(attempt, files)
    try:
        yield
    except (OffairError, OSError):
        confirm(attempt, files)
        raise
    confirm(attempt, files)


@contextmanager
def excerpts(attempt: Attempt, cuts: Sequence[Cut]) -> Iterator[list[Excerpt]]:
    ids = {cut.recording for cut in cuts}
    rows = {row.id: row for row in bulk.where_in(Recording, Recording.id, ids)}
    parts = {row.id: recordings.parts_of(row.id) for row in rows.values() if row.state == State.READY}
    if any(not parts.get(cut.recording) or rows[cut.recording].digest != cut.digest for cut in cuts):
        raise Outdated
    with unchanged(attempt, [part for own in parts.values() for part in own]):
        sources = {row_id: _source(attempt, rows[row_id], own) for row_id, own in parts.items()}
        yield [Excerpt(_corrected(sources[cut.recording], cut), cut.span) for cut in cuts]


def _source(attempt: Attempt, recording: Recording, parts: Sequence[File]) -> Source:
    assert recording.declared and recording.measurement
    sidecars = {
        part.ending: attempt.fetch(part.location) for part in parts if part.ending in (".srt", ".xml")
    }
    media = attempt.fetch(recordings.principal(parts).location)
    return Source(media, recording.declared, recording.measurement, sidecars)


def _corrected(source: Source, cut: Cut) -> Source:
    return Source(source.media, source.declared.shifted(cut.shift), source.measurement, source.sidecars)
