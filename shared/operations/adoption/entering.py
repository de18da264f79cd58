"""Cataloguing files by their names alone. They are foreign, so that only `replace` displaces them."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import date
from functools import cache

from shared import clock
from shared.db import broadcasts, bulk, events
from shared.db.connection import transaction
from shared.db.models import Broadcast, File, Move, Place
from shared.domain.plans import Mandate, as_found
from shared.domain.slots import Slot
from shared.domain.spans import union
from shared.domain.time import DAY, local
from shared.operations.adoption import airings, returning
from shared.operations.adoption.inventory import Inventory, Stranger, hashed, is_unplaced
from shared.operations.adoption.naming import Name, Names, Role
from shared.operations.adoption.task import Count, Task
from shared.schedule.base import Schedule
from shared.schedule.sources import schedule_of

BATCH_FILES = 500
BATCH_SECONDS = 10

_REASONS = {
    Count.FINAL: "it was already in the archive, under a broadcast's name",
    Count.PIECES: "it was already in the archive, under a piece's name",
    Count.OTHERS: "it was already in the archive, and belongs to no broadcast",
}


def enter_the_rest(task: Task, progress: Callable[[int, int], None]) -> Iterator[str]:
    """Yields the files that cannot be entered, with the cause."""
    schedule = cache(lambda name: schedule_of(task.settings.channels[name], task.settings.folder))
    with closing(Inventory(task.settings)) as inventory:
        yield from inventory.take()
        for batch in _batches(_hash(task, inventory, progress)):
            yield from (f"{each.location}: {each.fault}" for each in batch if each.fault)
            _enter(task, inventory, schedule, [each for each in batch if not each.fault])


def _hash(task: Task, inventory: Inventory, progress: Callable[[int, int], None]) -> Iterator[Stranger]:
    def work(bundle: list[Stranger]) -> tuple[int, list[Stranger]]:
        return sum(each.size for each in bundle if not each.sha256), list(map(hashed, bundle))

    done, total = 0, inventory.bytes_to_hash()
    for size, bundle in task.in_parallel(work, inventory.bundles()):
        progress(done := done + size, total)
        yield from bundle


def _batches(strangers: Iterable[Stranger]) -> Iterator[list[Stranger]]:
    """By time too, so that a kill loses little where files are large."""
    batch, began = [], time.monotonic()
    for stranger in strangers:
        batch.append(stranger)
        if len(batch) >= BATCH_FILES or time.monotonic() - began > BATCH_SECONDS:
            yield batch
            batch, began = [], time.monotonic()
    yield batch


def _enter(
    task: Task, inventory: Inventory, schedule: Callable[[str], Schedule], batch: Sequence[Stranger]
) -> None:
    named: dict[Names, dict[str, Name]] = defaultdict(dict)
    for stranger in batch:
        if found := inventory.name_of(stranger.location):
            named[found[0]][stranger.location] = found[1]
    listed = {
        names: _scheduled(names, schedule(names.channel.name), own.values()) for names, own in named.items()
    }
    with transaction():
        files = _rows(batch)
        returning.take_back(files)
        unplaced = {location: file for location, file in files.items() if is_unplaced(file)}
        for names, own in named.items():
            theirs = [(unplaced[at], name) for at, name in own.items() if at in unplaced]
            _Placing(task, names, listed[names], theirs).place()
        pieces = {at for own in named.values() for at, name in own.items() if name.role == Role.PIECE}
        _save(task, [file for file in files.values() if file.id is None or file.broadcast_id], pieces)


def _scheduled(names: Names, schedule: Schedule, wanted: Iterable[Name]) -> list[Slot]:
    regions = union(map(names.whole, {name.day for name in wanted}), bridge=7 * DAY)
    return [slot for region in regions for slot in schedule.read(region).slots if not slot.fault]


def _rows(batch: Sequence[Stranger]) -> dict[str, File]:
    """For all but those that the workers have catalogued meanwhile, or are about to."""
    locations = [each.location for each in batch]
    known = {file.location: file for file in bulk.where_in(File, File.location, locations)}
    arriving = {move.target for move in Move.select()}
    own = {"place": Place.ARCHIVE, "foreign": True, "placed_at": clock.now()}
    files = {
        at: known.get(at) or File(location=at, origin=at, size=size, version=version, sha256=sha256, **own)
        for at, size, version, sha256, _ in batch
        if at not in arriving
    }
    return {location: file for location, file in files.items() if is_unplaced(file)}


def _save(task: Task, files: Sequence[File], pieces: set[str]) -> None:
    log = []
    for file in files:
        count = (
            Count.FINAL if file.broadcast_id else Count.PIECES if file.location in pieces else Count.OTHERS
        )
        file.reason = _REASONS[count]
        task.counts[count] += 1
        log.append(task.adopted(file.location, file.reason, file.broadcast_id))
    bulk.save(file for file in files if file.id is not None)
    bulk.upsert([file for file in files if file.id is None])
    events.record_all(log)


class _Placing:
    """Gives one channel's files their broadcasts."""

    def __init__(
        self, task: Task, names: Names, scheduled: Sequence[Slot], files: Sequence[tuple[File, Name]]
    ) -> None:
        self._task, self._names, self._channel, self._files = task, names, names.channel, files
        self._rows = airings.around(self._channel, map(names.whole, {name.day for _, name in files}))
        self._slots: dict[date, list[Slot]] = defaultdict(list)
        self._given_media: set[int] = set()  # broadcasts that planning is still to find archived
        archived_first = sorted(self._rows.values(), key=lambda row: (not row.archived, row.start))
        for slot in (*(row.slot for row in archived_first), *scheduled):
            self._slots[local(slot.span.start, self._channel.timezone).date()].append(slot)

    def place(self) -> None:
        earlier = list(self._rows.values())
        owners = [self._owner(name) for _, name in self._files]
        added = [row for row in self._rows.values() if row.id is None]
        bulk.insert(added)
        bulk.save(earlier)
        for (file, name), row in zip(self._files, owners, strict=True):
            file.channel, file.ending = self._channel.name, name.ending.lower()
            file.broadcast_id = row.id if row else None
        holding = {row.id for row in owners if row}
        invented = [row for row in added if row.slot.origin == "archive"]
        airings.cancel_doubles(self._channel, invented, [row for row in earlier if row.id not in holding])

    def _owner(self, name: Name) -> Broadcast | None:
        slot = self._names.choose(name, self._slots[name.day])
        row = self._rows.get(airings.identity(slot)) if slot else None
        # What offair itself has archived takes in no strangers, since a new plan might displace them.
        if name.role == Role.PIECE or (row and row.outputs):
            return None
        if name.role == Role.SIDECAR and not (row and (row.archived or row.id in self._given_media)):
            return None
        row = row or self._add(slot or self._invent(name))
        if not airings.is_vacant(row):
            row.replan_at = broadcasts.AT_ONCE
            self._given_media.add(row.id)
        elif not row.archived:
            row.archived = True
            broadcasts.settle(row, self._channel, as_found(row.slot.span), (), Mandate())
            self._task.counts[Count.BROADCASTS] += 1
        return row

    def _invent(self, name: Name) -> Slot:
        self._slots[name.day].append(slot := self._names.invent(name))
        return slot

    def _add(self, slot: Slot) -> Broadcast:
        if (identity := airings.identity(slot)) not in self._rows:
            self._rows[identity] = broadcasts.new(self._channel, slot)
            self._rows[identity].replan_at = None
        return self._rows[identity]
