"""Working until nothing is left to do, as the nightly run does."""

import threading
import time
from collections import Counter
from collections.abc import Collection

from shared import clock
from shared.broker.lines import line_to
from shared.db import channels, connection, jobs, roots
from shared.db.connection import database, reachable
from shared.db.models import Job
from shared.domain.time import SECOND
from shared.errors import SystemFault
from shared.settings import Settings
from workers.runtime import outcomes
from workers.runtime.loop import Lanes, Observer, Worker
from workers.runtime.outcomes import Ending, Outcome

TRIES = 3  # then a job is left for the next run
SOON = 5 * SECOND  # a job that is put off for longer than this is not waited for
OUTAGE_SECONDS = 8.0
MOST_POSTPONEMENTS = 8  # of a job behind one that has failed


class Run:
    def __init__(self, settings: Settings, lanes: Lanes, observers: Collection[Observer] = ()) -> None:
        self.worker = Worker(settings, lanes, [*observers, self._observe])
        self.was_interrupted = False
        self._stages = ", ".join(f"'{stage}'" for stages in lanes for stage in stages)
        self._progress = threading.Event()
        self._failing: set[int] = set()
        self._postponed: Counter[int] = Counter()
        # Files that keep changing are left: only those that were there at the start are waited for.
        self._settled_by = (
            clock.now() + max(channel.settle for channel in settings.channels.values()) + 2 * SECOND
        )

    def until_done(self) -> list[str]:
        """Returns why jobs have failed, if any have."""
        settings = self.worker.settings
        connection.migrate()
        line_to(settings.broker).connect()
        with reachable():
            roots.check_unmoved(*filter(roots.unused, settings.channels.values()))
            outcomes.reclaim(settings)
            jobs.hasten()
            channels.sweep(settings)
            parked = [job.id for job in Job.select().where(Job.parked)]
        self.worker.start()
        try:
            self._wait()
        finally:
            self.was_interrupted = self.worker.stopping.is_set()
            self.worker.stop()
        with reachable():
            return sorted({job.error for job in Job.select().where(Job.error != "", Job.id.not_in(parked))})

    def _wait(self) -> None:
        last_well = time.monotonic()
        while not self.worker.stopping.is_set():
            self._progress.wait(0.2)
            self._progress.clear()
            faults = list(self.worker.faults.values())
            try:
                if not self._has_work():
                    return
            except SystemFault as fault:
                faults.append(str(fault))
            if not faults:
                last_well = time.monotonic()
            elif time.monotonic() - last_well > OUTAGE_SECONDS:
                raise SystemFault(faults[0])

    def _has_work(self) -> bool:
        stuck = [
            job
            for job, count in list(self._postponed.items())
            if count > MOST_POSTPONEMENTS and self._failing
        ]
        is_settling = f"kind = '{jobs.Kind.MEASURE}' AND error = ''"
        horizon = f"CASE WHEN {is_settling} THEN {self._settled_by} ELSE {clock.now() + SOON} END"
        statement = (
            f"SELECT 1 FROM job WHERE stage IN ({self._stages}) AND NOT parked AND faults < {TRIES}"
            f" AND crashes < {TRIES} AND id NOT IN ({', '.join(map(str, [0, *stuck]))})"
            f" AND (token != '' OR due_at <= {horizon}) LIMIT 1"
        )
        with reachable():
            return database.execute_sql(statement).fetchone() is not None

    def _observe(self, job: Job, outcome: Outcome, _seconds: float) -> None:
        if outcome.ending in (Ending.RETRY, Ending.CRASH):
            self._failing.add(job.id)
        elif outcome.ending == Ending.POSTPONED:
            self._postponed[job.id] += 1
        else:
            self._failing.discard(job.id)
        self._progress.set()
