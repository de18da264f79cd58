"""Everything that is open and needs a person, and the two ways to close it by hand."""

from dataclasses import dataclass

import peewee

from shared import clock
from shared.db import broadcasts, bulk, events, jobs, problems, recordings, searches
from shared.db.connection import database, transaction
from shared.db.models import Broadcast, File, Inquiry, Job, Place, Problem, Recording, State
from shared.domain.time import spell
from shared.errors import UsageError
from shared.messages import Stage
from shared.settings import Channel, Settings
from shared.storage import resolve

PERSISTENT = 3  # a job that has failed this often is listed


@dataclass(frozen=True, order=True)
class Trouble:
    path: str
    reason: str
    can_be_acknowledged: bool = True


def overdue(channel: Channel) -> peewee.Expression:
    """Recordings that should have been imported by now."""
    began = peewee.fn.COALESCE(Recording.start, Recording.seen_at)
    # Concatenating keeps SQLite off the channel's index, which would lead through every recording.
    waiting = (Recording.place == Place.INBOX) & (Recording.channel.concat("") == channel.name)
    return waiting & ~Recording.acknowledged & (began < clock.now() - channel.warn_unimported)


def open_troubles(settings: Settings) -> list[Trouble]:
    reasons = _of_recordings(settings)
    troubles = [Trouble(path, reasons[row_id]) for row_id, path in _paths(list(reasons)).items()]
    troubles += [Trouble(row.path, row.reason) for row in Problem.select().where(~Problem.acknowledged)]
    return sorted(troubles + _of_jobs())


def count(settings: Settings) -> int:
    others: int = Problem.select().where(~Problem.acknowledged).count()
    faulty: int = Recording.select().where(Recording.fault > "", ~Recording.acknowledged).count()
    late = (
        Recording.select().where(overdue(each), Recording.fault.concat("") == "")
        for each in settings.channels.values()
    )
    return faulty + sum(int(query.count()) for query in late) + others + len(_of_jobs())


def _of_recordings(settings: Settings) -> dict[int, str]:
    reasons: dict[int, str] = {}
    for channel in settings.channels.values():
        late = f"it began more than {spell(channel.warn_unimported)} ago and is not imported"
        for row_id, state in database.execute(
            Recording.select(Recording.id, Recording.state).where(overdue(channel))
        ):
            reasons[row_id] = f"{late}: {_hindrance(state)}"
    faulty = Recording.select(Recording.id, Recording.fault).where(
        Recording.fault > "", ~Recording.acknowledged
    )
    return reasons | dict(database.execute(faulty).fetchall())


def _hindrance(state: str) -> str:
    if state == State.INCOMPLETE:
        return "its set lacks a part"
    if state in recordings.UNMEASURED:
        return "it has not been read yet"
    return "no broadcast is scheduled at its time, or one is not archived; see `offair report` for that day"


def _paths(recording_ids: list[int]) -> dict[int, str]:
    paths: dict[int, str] = {}
    for some in bulk.chunks(recording_ids):
        parts = File.select(File.recording_id, File.location, File.ending).where(File.recording_id.in_(some))
        for row_id, location, ending in database.execute(parts):
            if ending == ".ts" or row_id not in paths:
                paths[row_id] = location
    return paths


def _of_jobs() -> list[Trouble]:
    """An unreadable inbox, schedule or recording is listed under its own name already."""
    troubles = {}
    of_schedules = {row.reason for row in Problem.select().where(Problem.kind == problems.About.SCHEDULE)}
    for job in Job.select().where(Job.parked | (Job.faults + Job.crashes >= PERSISTENT)):
        if job.parked and (broadcast := Broadcast.get_or_none(Broadcast.id == job.broadcast_id)):
            path = broadcast.outputs[0].stem if broadcast.outputs else f"job:{job.kind} {job.subject}"
            troubles[path] = Trouble(
                path, f"{job.kind} failed ({job.error}); mend that, then `offair retry`", False
            )
        elif not job.parked and (
            job.crashes or not (job.stage == Stage.DISCOVERY or job.error in of_schedules)
        ):
            troubles[job.error] = Trouble(f"job:{job.kind} {job.subject}", job.error, False)
    return list(troubles.values())


def acknowledge(path: str, by: str) -> None:
    """Close the problems listed under this path. They return if the file changes."""
    spellings = [path, resolve(path)]
    with transaction():
        closed = Problem.update(acknowledged=True).where(Problem.path.in_(spellings)).execute()
        owners = File.select(File.recording_id).where(File.location.in_(spellings))
        is_open = (Recording.fault > "") | (Recording.place == Place.INBOX)
        closed += Recording.update(acknowledged=True).where(Recording.id.in_(owners), is_open).execute()
        if not closed:
            raise UsageError(f"no problem is listed under {path}; `offair report` shows their paths")
        events.record(events.event("acknowledged", path, "it will not go away by itself", actor=by))


def retry(settings: Settings, by: str) -> int:
    """Queue parked jobs again, read bad recordings again, and search again where a search fell short."""
    with transaction():
        fresh = {"parked": False, "faults": 0, "crashes": 0, "deaths": 0, "due_at": 0, "sent_at": None}
        failing = Job.parked | (Job.faults + Job.crashes > 0)
        queued: int = Job.update(**fresh).where(failing, Job.token == "").execute()
        Broadcast.update(failed=False).where(Broadcast.failed).execute()
        unread = Recording.select().where(
            Recording.state.in_([State.BAD, State.FAILED]), Recording.place != Place.GONE
        )
        for recording in [row for row in unread if row.channel in settings.channels]:
            queued += recording.state == State.BAD
            recording.state, recording.fault = State.NEW, ""
            bulk.save([recording])
            jobs.request(jobs.Kind.MEASURE, recording.id)
        in_review = Broadcast.select().where(Broadcast.status == "review")
        doubtful = {*in_review, *searches.without_theme()}
        for broadcast in (row for row in doubtful if not row.cancelled):
            Inquiry.update(answered=False).where(Inquiry.broadcast_id == broadcast.id).execute()
            broadcasts.replan(broadcast.id)
            queued += 1
        if queued:
            events.record(events.event("retried", f"{queued} job(s)", "they had failed", actor=by))
    return queued
