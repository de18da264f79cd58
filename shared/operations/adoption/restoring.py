"""Cataloguing broadcasts again from their manifests, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from heapq import merge

from shared import clock
from shared.db import broadcasts, bulk, channels, events, jobs, recordings, roots, searches
from shared.db.connection import transaction
from shared.db.models import Broadcast, ChannelState, Event, Override, Place, Recording
from shared.errors import SystemFault
from shared.operations import manifest_files
from shared.operations.adoption import airings, reading
from shared.operations.adoption.reading import Reading
from shared.operations.adoption.sources import Holdings
from shared.operations.adoption.task import Count, Task
from shared.operations.manifests import Manifest
from shared.settings import Channel
from shared.storage import is_inside


def restore(task: Task, channel: Channel) -> Iterator[str]:
    """Yields what is wrong with a manifest or its files."""
    first_run = own_first_run = channels.state_of(channel.name).first_run
    readings = task.in_parallel(partial(reading.read, channel), reading.unknown(channel))
    for batch in bulk.chunks(readings):
        yield from (f"{each.location}: {each.fault}" for each in batch if each.fault)
        if not (sound := [(each, each.manifest) for each in batch if each.manifest]):
            continue
        if any(each.lacks_recycled for each in batch):
            _require_recycling(channel)
        roots.require(channel)
        with transaction():
            restored = _Batch(task, channel, sound).enter()
        for each, manifest in restored:
            first_run = min(first_run, manifest.home.first_run)
            yield from (f"{path}: it is in a manifest, but missing" for path in sorted(each.absent))
            if each.location.endswith(manifest_files.SET_ASIDE):
                manifest_files.remove(each.location)
    # Last of all, since until then it tells this catalogue's manifests from those still to be read.
    if first_run < own_first_run:
        with transaction():
            ChannelState.update(first_run=first_run).where(ChannelState.name == channel.name).execute()


def _require_recycling(channel: Channel) -> None:
    """An empty catalogue cannot know that the folder once had its marker, but the manifests do."""
    if not roots.has_marker(channel.recycle):
        raise SystemFault(
            f"manifests list files in {channel.recycle}, which has no marker and may be unmounted; "
            f"mount it, or if those files are gone for good, create the file {roots.marker(channel.recycle)}"
        )


class _Batch:
    def __init__(self, task: Task, channel: Channel, read: Sequence[tuple[Reading, Manifest]]) -> None:
        self._task, self._channel = task, channel
        self._rows = airings.around(channel, (manifest.slot.span for _, manifest in read))
        self._read = [(each, manifest) for each, manifest in read if self._is_news(each, manifest)]
        self._log: list[Event] = []

    def _is_news(self, read: Reading, manifest: Manifest) -> bool:
        row = self._rows.get(airings.identity(manifest.slot))
        if row is None or not row.manifest:
            return True
        if not is_inside(row.manifest, self._channel.archive):
            raise roots.moved(self._channel.archive, row.manifest.partition("/.offair/")[0])
        return read.location.endswith(manifest_files.SET_ASIDE)

    def enter(self) -> Sequence[tuple[Reading, Manifest]]:
        earlier, added = dict(self._rows), self._add_broadcasts()
        holdings = Holdings(self._channel, [manifest for _, manifest in self._read])
        overridden = (row.id for row in earlier.values() if row.overridden)
        self._overrides = bulk.where_in(Override, Override.broadcast_id, overridden)
        for read, manifest in self._read:
            identity = airings.identity(manifest.slot)
            self._restore(self._rows[identity], read, manifest, holdings, is_new=identity not in earlier)
        holdings.save()
        bulk.save(self._rows.values())
        for _, manifest in self._read:
            searches.restore(self._rows[airings.identity(manifest.slot)], manifest.searches)
        airings.cancel_doubles(self._channel, added, earlier.values())
        events.record_all(self._log)
        return self._read

    def _add_broadcasts(self) -> list[Broadcast]:
        slots = {airings.identity(manifest.slot): manifest.slot for _, manifest in self._read}
        new = {
            key: broadcasts.new(self._channel, slot) for key, slot in slots.items() if key not in self._rows
        }
        bulk.insert(list(new.values()))
        self._rows |= new
        return list(new.values())

    def _restore(
        self, row: Broadcast, read: Reading, manifest: Manifest, holdings: Holdings, *, is_new: bool
    ) -> None:
        sources = self._restore_sources(row, read, manifest, holdings)
        for file in manifest.files:
            holdings.add_product(file, row.id)
            if not file.foreign:
                self._log.append(self._task.restored(file.path, row.id))
        overrides = self._restore_overrides(row, manifest, sources)
        cuts = tuple(replace(cut, recording=sources[cut.recording].id) for cut in manifest.plan.cuts)
        # What a run before the adoption made of the broadcast is weighed against this, by planning it again.
        is_disputed = not is_new and (row.outputs is not None or row.overridden or row.held)
        row.slot, row.archived, row.held = manifest.slot, manifest.archived, False
        row.overridden = any(not each.withdrawn and each.message.action != "undo" for each in overrides)
        plan, mandate = replace(manifest.plan, cuts=cuts), broadcasts.mandate(overrides)
        row.previous = None
        broadcasts.settle(row, self._channel, plan, manifest.outputs, mandate)
        if not read.location.endswith(manifest_files.SET_ASIDE):
            row.manifest = read.location
        is_unfiled = any(each.place in (Place.INBOX, Place.STAGED) for each in sources.values())
        is_history = row.archived and row.end < clock.now() - self._channel.horizon
        row.replan_at = None if is_history and not (is_disputed or is_unfiled) else broadcasts.AT_ONCE
        reason = f"{len(manifest.files)} file(s) and {len(sources)} recording(s), from {read.location}"
        self._log.append(self._task.adopted(broadcasts.title(row, self._channel), reason, row.id))
        self._task.counts[Count.RESTORED] += 1

    def _restore_sources(
        self, row: Broadcast, read: Reading, manifest: Manifest, holdings: Holdings
    ) -> dict[int, Recording]:
        """By the ids that they have in the manifest."""
        sources = {source.id: holdings.recording(source) for source in manifest.sources}
        for source in manifest.sources:
            recording = sources[source.id]
            holdings.add_parts(source, read.absent)
            if source.pinned:
                recording.pinned_to = row.id
            if source.files and recording.state in recordings.UNMEASURED:
                jobs.enqueue([recordings.measuring(recording, self._channel)])
        return sources

    def _restore_overrides(
        self, row: Broadcast, manifest: Manifest, sources: dict[int, Recording]
    ) -> list[Override]:
        """Their ids give their order, so any that came after the loss are entered again behind them."""
        later = [each for each in self._overrides if each.broadcast_id == row.id]
        if not manifest.overrides:
            return later
        keys = [each.message.id for each in manifest.overrides]
        known = {each.key for each in bulk.where_in(Override, Override.key, keys)}
        restored = [
            Override(
                key=each.message.id,
                channel=self._channel.name,
                message=each.message,
                received_at=each.received_at,
                handled=True,
                broadcast_id=row.id,
                recording_id=sources[each.recording].id if each.recording else None,
                clip=each.clip,
                withdrawn=each.withdrawn,
            )
            for each in manifest.overrides
            if each.message.id not in known
        ]
        overrides = list(merge(later, restored, key=lambda each: each.received_at))
        Override.delete().where(Override.broadcast_id == row.id).execute()
        bulk.insert(overrides)
        self._overrides = [each for each in self._overrides if each.broadcast_id != row.id] + overrides
        self._log += [self._logged(override, row) for override in restored]
        self._task.counts[Count.OVERRIDES] += len(restored)
        return overrides

    def _logged(self, override: Override, row: Broadcast) -> Event:
        message = override.message
        details = " ".join(filter(None, (message.action, message.path, message.start, message.end)))
        reason = details + (f": {message.reason}" if message.reason else "")
        title = broadcasts.title(row, self._channel)
        entry = events.event("override", title, reason, row.id, actor=message.by or "a message")
        entry.at = override.received_at
        return entry
