"""Moving recordings that state local times when the settings read those otherwise, as in a corrected zone.

The schedule's local times move with the zone. Recordings that stayed would be filed as the wrong shows.
"""

from collections.abc import Iterable, Mapping

from shared.db import broadcasts, bulk, events, jobs, recordings
from shared.db.models import Broadcast, Place, Recording
from shared.domain.spans import Span, Timeline, union
from shared.domain.time import Duration, Instant, spell
from shared.errors import BadContent
from shared.mediums.television import dialects_of
from shared.recorders.readers import reader_of
from shared.settings import Channel
from shared.storage import is_inside, store_for
from workers.classification import changes


def shifts(channel: Channel, now: Instant) -> dict[int, Duration]:
    """By recording, how far it must move. It reads files, so it runs before the transaction."""
    if channel.recordings == "iso8601":
        return {}
    return {
        each.id: shift
        for each in _movable(channel, now)
        if each.declared and (shift := _start_now(each, each.declared, channel) - each.declared.start)
    }


def apply(channel: Channel, shifts: Mapping[int, Duration]) -> None:
    """What was made from them at their old times is cancelled, so that the schedule brings it anew."""
    if not shifts:
        return
    rows = bulk.where_in(Recording, Recording.id, shifts)
    served = _reaching(channel, (row.span for row in rows))
    changes.cancel(channel, served, "the settings now give its recordings other times")
    log = []
    for row in rows:
        shift, location = shifts[row.id], recordings.parts_of(row.id)[0].location
        row.declared = row.declared and row.declared.shifted(shift)
        (row.start, row.end), row.matched = row.span.shifted(shift), False
        reason = (
            f"the settings now read its time as {spell(abs(shift))} {'later' if shift > 0 else 'earlier'}"
        )
        log.append(events.event("retimed", location, reason, recording_id=row.id))
    bulk.save(rows)
    events.record_all(log)
    jobs.request(jobs.Kind.CLASSIFY, channel.name)


def _movable(channel: Channel, now: Instant) -> list[Recording]:
    """Those that serve only broadcasts which a change of schedule reaches too."""
    reachable = ~Broadcast.archived | (Broadcast.end > now - channel.horizon)
    open_rows = Broadcast.select().where(broadcasts.live(channel.name), Broadcast.pieces > 0, reachable)
    waiting = (Recording.channel == channel.name) & (Recording.place == Place.INBOX)
    wanted = [
        waiting,
        *(recordings.overlapping(channel.name, span) for span in union(row.reach for row in open_rows)),
    ]
    found = {each.id: each for condition in wanted for each in Recording.select().where(condition)}
    rows = [each for each in found.values() if each.declared and each.inbox and each.pinned_to is None]
    fixed = Timeline(
        (
            row.reach
            for row in _reaching(channel, (each.span for each in rows))
            if row.overridden or (row.archived and row.end <= now - channel.horizon)
        ),
        Span._make,
    )
    return [each for each in rows if not fixed.during(each.span)]


def _reaching(channel: Channel, spans: Iterable[Span]) -> list[Broadcast]:
    near = (Broadcast.select().where(broadcasts.reaching(channel.name, span)) for span in union(spans))
    return list({row.id: row for rows in near for row in rows}.values())


def _start_now(recording: Recording, declared: Span, channel: Channel) -> Instant:
    """It stays where it is if the settings no longer read it at all, as after a change of recorder."""
    parts = recordings.parts_of(recording.id)
    try:
        if channel.is_television:
            from shared.recorders import sidecar

            xml = next(part.location for part in parts if part.ending == ".xml")
            return sidecar.read(store_for(xml).read(xml), channel.timezone, dialects_of(channel)).start
        name = next(part.origin for part in parts if is_inside(part.origin, recording.inbox))
        # Its known end settles an hour that happens twice as it was settled before.
        return reader_of(channel).read(name[len(recording.inbox) + 1 :], declared.end).start
    except (BadContent, FileNotFoundError, StopIteration):
        return declared.start
