"""Long lists, a page at a time: broadcasts by show, the review queue, problems and recycling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import peewee
from anyascii import anyascii

from shared.db import broadcasts, bulk
from shared.db.connection import database
from shared.db.models import Broadcast, File, Place, Recording
from shared.domain.time import Instant
from shared.operations import report, troubles
from shared.settings import Settings

T = TypeVar("T")

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int  # from 1
    has_more: bool


def _page_of(items: Sequence[T], number: int) -> Page[T]:
    end = number * PAGE_SIZE
    return Page(items[end - PAGE_SIZE : end], number, len(items) > end)


def entries_of(settings: Settings, ids: Sequence[int]) -> list[report.Entry]:
    """In the order of `ids`."""
    entries = report.entries(settings, bulk.where_in(Broadcast, Broadcast.id, ids))
    return sorted(entries, key=lambda entry: ids.index(entry.broadcast.id))


def _broadcasts(settings: Settings, ids: Sequence[int], number: int) -> Page[report.Entry]:
    page = _page_of(ids, number)
    return Page(entries_of(settings, page.items), number, page.has_more)


def search(settings: Settings, text: str, number: int) -> Page[report.Entry]:
    """Broadcasts whose show has all these words in its name, whatever the case or accents; newest first."""
    found: list[tuple[int, int]] = []
    for shows in bulk.chunks(_shows_with(_folded(text).split())):
        # Concatenating keeps SQLite off the channel's index, which would lead through every broadcast.
        is_reported = Broadcast.channel.concat("").in_(list(settings.channels)) & ~Broadcast.cancelled
        newest = (
            Broadcast.select(Broadcast.start, Broadcast.id)
            .where(Broadcast.show.in_(shows), is_reported, Broadcast.status != broadcasts.IN_DOUBT)
            .order_by(Broadcast.start.desc(), Broadcast.id.desc())
        )
        found += database.execute(newest.limit(number * PAGE_SIZE + 1))
    return _broadcasts(settings, [row_id for _, row_id in sorted(found, reverse=True)], number)


def _shows_with(words: Sequence[str]) -> list[str]:
    """Matched here, since SQLite's LIKE knows the case of ASCII letters only."""
    names = database.execute(Broadcast.select(Broadcast.show).distinct())
    return [show for (show,) in names for name in [_folded(show)] if all(word in name for word in words)]


def _folded(text: str) -> str:
    return anyascii(text).lower()


def _in_review(settings: Settings) -> "peewee.ModelSelect[Broadcast]":
    is_waiting = (Broadcast.status == "review") & ~Broadcast.cancelled
    return Broadcast.select(Broadcast.id).where(Broadcast.channel.in_(list(settings.channels)), is_waiting)


def review_count(settings: Settings) -> int:
    return int(_in_review(settings).count())


def review_queue(settings: Settings, number: int) -> Page[report.Entry]:
    """Oldest first."""
    oldest = _in_review(settings).order_by(Broadcast.end, Broadcast.id).limit(number * PAGE_SIZE + 1)
    return _broadcasts(settings, [row_id for (row_id,) in database.execute(oldest)], number)


def problems(settings: Settings, number: int) -> Page[troubles.Trouble]:
    return _page_of(troubles.open_troubles(settings), number)


def recycling(number: int) -> Page[File]:
    """Newest first."""
    newest = File.select().where(File.place == Place.RECYCLED).order_by(File.placed_at.desc(), File.id.desc())
    files = list(newest.offset((number - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1))
    return Page(files[:PAGE_SIZE], number, len(files) > PAGE_SIZE)


def recorded_at(files: Sequence[File]) -> dict[int, Instant]:
    """The middle of each of these files' recordings, by id. Its start may be padding, on the day before."""
    own = Recording.id.in_([file.recording_id for file in files]) & Recording.start.is_null(False)
    spans = database.execute(Recording.select(Recording.id, Recording.start, Recording.end).where(own))
    return {row_id: (start + end) // 2 for row_id, start, end in spans}
