"""Gathering what the catalogue knows about many broadcasts, in a few queries."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from shared.db import broadcasts, bulk, recordings, searches
from shared.db.models import Broadcast, File, Inquiry, Override, Place, Recording, State
from shared.domain.plans import Candidate, coverage
from shared.domain.precedents import Precedent, bearing_on
from shared.domain.spans import Timeline, subtract, union
from shared.domain.time import DAY
from shared.settings import Channel

T = TypeVar("T", File, Inquiry, Override)


@dataclass
class Dossier:
    broadcast: Broadcast
    nearby: list[Recording]  # in any state, and including those that its overrides name
    files: list[File]
    overrides: list[Override]
    inquiries: list[Inquiry]
    precedents: tuple[Precedent, ...]


def gather(channel: Channel, rows: Sequence[Broadcast]) -> list[Dossier]:
    ids, nearness = [row.id for row in rows], broadcasts.nearness(channel)
    files, overrides, inquiries = (
        _by_broadcast(File, ids),
        _by_broadcast(Override, ids),
        _by_broadcast(Inquiry, ids),
    )
    found = {
        recording.id: recording
        for span in union((row.reach.widened(nearness) for row in rows), bridge=7 * DAY)
        for recording in Recording.select().where(recordings.overlapping(channel.name, span))
        if recording.pinned_to is None
    }
    timeline = Timeline(found.values(), lambda recording: recording.span)
    precedents = _precedents(channel, rows)
    dossiers = []
    for row in rows:
        nearby = timeline.during(row.reach.widened(nearness))
        if named := {each.recording_id for each in overrides[row.id]} - {None, *(each.id for each in nearby)}:
            nearby += bulk.where_in(Recording, Recording.id, named)
        dossiers.append(Dossier(row, nearby, files[row.id], overrides[row.id], inquiries[row.id], precedents))
    return dossiers


def _precedents(channel: Channel, rows: Sequence[Broadcast]) -> tuple[Precedent, ...]:
    periods = union(bearing_on(row.slot.search.window) for row in rows if row.slot.search)
    return tuple(each for period in periods for each in searches.during(channel.name, period))


def _by_broadcast(model: type[T], ids: Sequence[int]) -> dict[int | None, list[T]]:
    rows: dict[int | None, list[T]] = defaultdict(list)
    for row in bulk.where_in(model, model.broadcast_id, ids):
        rows[row.broadcast_id].append(row)
    return rows


def candidates(
    rows: Sequence[Recording], channel: Channel, serving: Collection[int]
) -> tuple[Candidate, ...]:
    """A lossless archived file ranks with the preferred recorder where it stands in for that one's files."""
    found = [each for row in rows if (each := _candidate(row, channel, incumbent=row.id in serving))]
    stand_ins = {row.id for row in rows if not row.inbox}
    preferred = [span for each in found if each.rank == 0 for span in each.coverage]
    return tuple(
        replace(each, rank=0)
        if each.id in stand_ins and each.measurement.lossless and subtract(each.coverage, preferred)
        else each
        for each in found
    )


def _candidate(recording: Recording, channel: Channel, *, incumbent: bool) -> Candidate | None:
    declared, measurement = recording.declared, recording.measurement
    if recording.state != State.READY or recording.place == Place.GONE or not (declared and measurement):
        return None
    inboxes = channel.inboxes
    rank = inboxes.index(recording.inbox) if recording.inbox in inboxes else len(inboxes)
    return Candidate(
        id=recording.id,
        digest=recording.digest,
        declared=declared,
        measurement=measurement,
        coverage=coverage(declared, measurement),
        rank=rank if recording.pinned_to is None else 0,
        incumbent=incumbent,
        firm_at=recordings.firm_at(recording, channel),
    )
