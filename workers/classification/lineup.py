"""Keeping the catalogue's broadcasts in step with the schedule."""

from collections.abc import Sequence

from shared import clock
from shared.db import broadcasts, bulk, channels, jobs, problems, recordings
from shared.db.connection import database
from shared.db.models import Broadcast, ChannelState, Override, Place, Recording, State
from shared.domain import lineup
from shared.domain.plans import fingerprint
from shared.domain.slots import Listing
from shared.domain.spans import Span, Spans, Timeline, union
from shared.domain.time import DAY, Instant, midnight
from shared.logs import printable
from shared.operations.when import day_span
from shared.schedule.sources import schedule_of
from shared.settings import Channel
from workers.classification import changes, derived, overriding, retiming
from workers.runtime.attempt import Attempt

LOOK_AHEAD = 2 * DAY

# Even a file that cannot be read tells that its show was meant to be recorded.
_WAS_READ = (Recording.digest != "") | (
    Recording.state.in_([State.BAD, State.FAILED]) & (Recording.place != Place.GONE)
)


def source_name(channel: Channel) -> str:
    source = channel.schedule
    name = source and (source.csv or source.xmltv or source.airtime or source.plugin or channel.show_names)
    return printable(name or f"schedule of {channel.name}")


def follow_schedule(attempt: Attempt, channel: Channel, overrides: Sequence[Override]) -> bool:
    """Read the schedule for the time that needs it. Returns whether this was a sweep's reading."""
    state, now = channels.state_of(channel.name), clock.now()
    unmatched = _unmatched(channel)
    asked_for = _days_of(overrides, channel)
    is_sweep = state.sweep_due or not state.schedule_ok
    if not (is_sweep or unmatched or asked_for):
        return False
    schedule = schedule_of(channel, attempt.settings.folder)
    revision = (schedule.revision() or str(now)) if is_sweep else state.schedule_revision
    titles = derived.titles(channel)
    own_revision = fingerprint(repr(channel), titles)
    expected = Span(_since(channel, state, now), _looked_ahead(now))
    is_new = (revision, own_revision) != (state.schedule_revision, state.settings_revision)

    news = union(span for _, _, span in unmatched)
    wanted = [span.widened(DAY) for span in (*news, *asked_for)]
    wanted += _everything(channel, expected) if is_new or not state.schedule_ok else _gained(state, expected)
    listings = [(region, schedule.read(region)) for region in union(wanted, bridge=7 * DAY)]
    retimed = retiming.shifts(channel, now) if state.settings_revision not in ("", own_revision) else {}

    with attempt.commit():
        retiming.apply(channel, retimed)
        shifted = [
            span
            for region, listing in listings
            for span in _reconcile(channel, region, listing, [expected, *asked_for], now)
        ]
        if own_revision != state.settings_revision:
            _replan_for_new_settings(channel, now)
            shifted += _everything(channel, expected)
            if channel.is_television:
                _read_refused_sets_again(channel)
        if expected.start > state.since:
            early = _no_longer_expected(channel, expected.start)
            early = [row for row in early if not any(day.overlaps(row.reach) for day in asked_for)]
            changes.cancel(channel, early, "it is before `since`")
        derived.follow_recordings(channel, news, shifted, titles, now)
        _mark_matched(channel, unmatched, news)
        _report_doubts(channel)
        state.since, state.schedule_revision, state.settings_revision = expected.start, revision, own_revision
        if is_sweep:
            state.sweep_due, state.schedule_ok, state.schedule_read_at = False, True, now
        bulk.save([state])
    return is_sweep


def _unmatched(channel: Channel) -> list[tuple[int, Instant, Span]]:
    columns = Recording.select(Recording.id, Recording.quiet_since, Recording.start, Recording.end)
    rows = database.execute(columns.where(Recording.channel == channel.name, Recording.matched == False))  # noqa: E712
    return [(row_id, quiet_since, Span(start, end)) for row_id, quiet_since, start, end in rows]


def _days_of(overrides: Sequence[Override], channel: Channel) -> list[Span]:
    """An override may name a day that is not yet in the catalogue."""
    days = (day_span(override.message.when, channel.timezone) for override in overrides)
    return [day for day in days if day]


def _since(channel: Channel, state: ChannelState, now: Instant) -> Instant:
    if channel.since:
        return midnight(channel.since, channel.timezone)
    measured = (Recording.channel == channel.name) & _WAS_READ & Recording.pinned_to.is_null()
    starts = (
        Recording.select(Recording.start).where(measured, Recording.start < now).order_by(Recording.start)
    )
    first = lineup.first_expected(
        (start for (start,) in database.execute(starts.limit(2000))), channel.horizon
    )
    return lineup.day_of(min(state.first_run, first or state.first_run), channel.timezone)


def _everything(channel: Channel, expected: Span) -> list[Span]:
    """The expected time, and the recordings outside it."""
    outside = (Recording.start < expected.start) | (Recording.start > expected.end)
    strays = Recording.select(Recording.start, Recording.end).where(
        Recording.channel == channel.name, _WAS_READ, outside
    )
    return [expected, *(Span(*times).widened(DAY) for times in database.execute(strays))]


def _looked_ahead(now: Instant) -> Instant:
    """It moves once a day, so that a schedule which is unchanged need not be parsed on every sweep."""
    return now - now % DAY + DAY + LOOK_AHEAD


def _gained(state: ChannelState, expected: Span) -> list[Span]:
    """The time that has become expected since the last reading."""
    return [Span(expected.start, state.since), Span(_looked_ahead(state.schedule_read_at), expected.end)]


def _reconcile(
    channel: Channel, region: Span, listing: Listing, expected: Sequence[Span], now: Instant
) -> Spans:
    """Returns the time in which broadcasts came or went."""
    rows = Broadcast.select(*changes.KNOWN_COLUMNS).where(broadcasts.reaching(channel.name, region))
    known = [each for each in changes.known(rows, channel, now) if each.slot.origin != "recordings"]
    known = [each for each in known if each.slot.span.overlaps(region)]
    catalogued = {(each.slot.span, each.slot.show) for each in known}
    recorded = Timeline(_recorded(channel, region, expected[0]), lambda span: span)
    slots = tuple(
        slot
        for slot in listing.slots
        if any(span.start <= slot.span.start < span.end for span in expected)
        or (slot.span, slot.show) in catalogued
        or recorded.during(lineup.reach(slot))
    )
    # Only the past can age out of a feed.
    known_from = listing.known_from and min(listing.known_from, now)
    found = lineup.reconcile(known, Listing(slots, known_from), channel.timezone)
    return changes.apply(channel, found, "the schedule no longer has it at this time")


def _recorded(channel: Channel, region: Span, expected: Span) -> list[Span]:
    """What brings its own broadcasts, outside the expected time."""
    outside = (Recording.start < expected.start + DAY) | (Recording.end > expected.end - DAY)
    rows = Recording.select(Recording.start, Recording.end).where(
        recordings.overlapping(channel.name, region.widened(DAY)), _WAS_READ, outside
    )
    return [Span(*times) for times in database.execute(rows)]


def _no_longer_expected(channel: Channel, since: Instant) -> list[Broadcast]:
    """A stray recording makes years of shows missing, until the rest shows it for what it is."""
    empty = (Broadcast.pieces == 0) & ~Broadcast.archived & ~Broadcast.overridden
    early = list(Broadcast.select().where(broadcasts.live(channel.name), Broadcast.start < since, empty))
    if not early:
        return []
    recorded = Timeline(
        _recorded(channel, Span(min(row.start for row in early), since), Span(since, since)), Span._make
    )
    return [row for row in early if not recorded.during(row.reach)]


def _replan_for_new_settings(channel: Channel, now: Instant) -> None:
    reachable = ~Broadcast.archived | (Broadcast.end > now - channel.horizon)
    Broadcast.update(replan_at=broadcasts.AT_ONCE).where(broadcasts.live(channel.name), reachable).execute()


def _read_refused_sets_again(channel: Channel) -> None:
    """New settings may know their call sign or their dialect."""
    refused = Recording.select().where(Recording.place == Place.INBOX, Recording.state == State.BAD)
    for recording in [row for row in refused if row.inbox in channel.inboxes]:
        recording.channel, recording.state, recording.fault = channel.name, State.NEW, ""
        bulk.save([recording])
        jobs.request(jobs.Kind.MEASURE, recording.id)


def _mark_matched(channel: Channel, unmatched: Sequence[tuple[int, Instant, Span]], spans: Spans) -> None:
    still = {row_id for row_id, *_ in set(unmatched) & set(_unmatched(channel))}
    for some in bulk.chunks(still):
        Recording.update(matched=True).where(Recording.id.in_(some)).execute()
    broadcasts.mark_around(channel, spans)
    if channel.is_television:
        for recording in bulk.where_in(Recording, Recording.id, still):
            overriding.from_xml(channel, recording)
            jobs.request(jobs.Kind.TIDY, recording.id)


def _report_doubts(channel: Channel) -> None:
    doubts = Broadcast.select().where(broadcasts.live(channel.name), Broadcast.status == broadcasts.IN_DOUBT)
    reasons = "; ".join(row.slot.fault for row in doubts.order_by(Broadcast.start).limit(5))
    problems.replace_all(
        problems.About.SCHEDULE, channel.name, {source_name(channel): reasons} if reasons else {}
    )
