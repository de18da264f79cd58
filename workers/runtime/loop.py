"""The worker loop: threads that take jobs, one that sends them, and one that keeps the leases."""

import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import TypeVar

from shared import clock, messages
from shared.broker import is_embedded
from shared.broker.lines import DEAD_LETTERS, Delivery, Line, line_to
from shared.db import connection, jobs, problems
from shared.db.connection import reachable, transaction
from shared.db.models import Job
from shared.domain.plans import fingerprint
from shared.domain.time import SECOND
from shared.errors import BadContent, OffairError, SystemFault
from shared.logs import log
from shared.media import ffmpeg
from shared.messages import OVERRIDE_KEY, JobMessage, OverrideMessage, Stage
from shared.settings import Settings
from workers.runtime import holders, outcomes, scratch
from workers.runtime.attempt import Attempt
from workers.runtime.outcomes import Outcome

TICK_SECONDS = 0.5
LEASE_CHECK_SECONDS = 5.0
LOST_AFTER = 2 * SECOND  # an idle worker would have had the message by then

# Stages that share threads, the first of them served first, and how many threads they have.
Lanes = Mapping[tuple[Stage, ...], int]
Observer = Callable[[Job, Outcome, float], None]
T = TypeVar("T")


def all_lanes(cores: int) -> Lanes:
    """Long encodings must not keep a new file or an override waiting."""
    return {
        (Stage.DISCOVERY,): 1,
        (Stage.METADATA,): cores,
        (Stage.CLASSIFICATION,): 1,
        (Stage.ARCHIVING, Stage.COMPOSITION): cores,
    }


class Worker:
    def __init__(self, settings: Settings, lanes: Lanes, observers: Collection[Observer] = ()) -> None:
        self.settings = settings
        self.lanes = lanes
        self.stopping = threading.Event()
        self.faults: dict[str, str] = {}  # by thread, while they last
        self.observers = list(observers)
        self._holder = holders.own()
        self._running: dict[str, Attempt] = {}
        self._idle: dict[threading.Thread, tuple[Stage, ...]] = {}
        self._news = threading.Event()
        self._migrated = threading.Event()
        self._held = ExitStack()

    def start(self) -> None:
        self._held.enter_context(scratch.own_folder())
        self.repeat("leases", self._keep_leases, LEASE_CHECK_SECONDS)
        self.repeat("broker", partial(self._dispatch, line_to(self.settings.broker)))
        for stages, count in self.lanes.items():
            for number in range(count):
                self.repeat(
                    f"{stages[0]}-{number}", partial(self._work, line_to(self.settings.broker), stages)
                )
        if (Stage.CLASSIFICATION,) in self.lanes and not is_embedded(self.settings.broker):
            self.repeat("overrides", partial(self._take_override, line_to(self.settings.broker)))

    def stop(self) -> None:
        """Hand the running jobs back. Their threads may go on, but can no longer commit."""
        self.stopping.set()
        if running := list(self._running.values()):
            _hand_back(running)
        ffmpeg.stop_all()
        for attempt in running:
            with suppress(SystemFault, OSError), reachable():
                attempt.clean_up()
        self._held.close()

    def wake(self) -> None:
        """There are new jobs to send."""
        self._news.set()

    def repeat(self, name: str, step: Callable[[], object], pause: float = 0) -> None:
        """Take this step in a thread of its own, over and over, and through any outage."""

        def run() -> None:
            while not self.stopping.is_set():
                self.stopping.wait(pause if self._succeeds(name, step) else 2 * TICK_SECONDS)

        threading.Thread(target=run, name=name, daemon=True).start()

    def _succeeds(self, name: str, step: Callable[[], object]) -> bool:
        try:
            with reachable():
                if not self._migrated.is_set():
                    connection.migrate()
                    self._migrated.set()
                step()
        except Exception as error:
            if str(error) not in list(self.faults.values()) and not self.stopping.is_set():
                log.warning("%s", error, exc_info=not isinstance(error, OffairError | OSError))
            self.faults[name] = str(error)
            return False
        if self.faults.pop(name, None) and not self.faults:
            log.info("the fault has passed")
        return True

    def _insist(self, change: Callable[[], T]) -> T:
        """Outwait the database. RabbitMQ 4 gives up on a message that is handed back twenty times."""
        while True:
            try:
                return change()
            except SystemFault:
                if self.stopping.wait(2 * TICK_SECONDS):
                    raise

    def _keep_leases(self) -> None:
        if tokens := list(self._running):
            jobs.renew(tokens)
        outcomes.reclaim(self.settings)

    def _dispatch(self, line: Line) -> None:
        """Send what is due. Where a thread is idle beside a job that was sent, the message is lost."""
        self._news.clear()
        line.connect()
        idle = {stage for stages in list(self._idle.values()) for stage in stages}
        if due := jobs.unsent(idle, clock.now() - LOST_AFTER):
            jobs.mark_sent([job_id for job_id, _ in due], clock.now())
            line.publish((stage, JobMessage(job=job_id).body()) for job_id, stage in due)
        self._news.wait(TICK_SECONDS)

    def _work(self, line: Line, stages: tuple[Stage, ...]) -> None:
        job, thread = None, threading.current_thread()
        try:
            with line.receive(stages, 2 * TICK_SECONDS) as delivery:
                if delivery is None:
                    self._idle[thread] = stages
                    return
                self._idle.pop(thread, None)
                job = self._insist(partial(self._take, delivery, stages))
        except SystemFault:
            self._idle.pop(thread, None)
            raise
        if job:
            self.faults.pop(thread.name, None)
            self._run(Attempt(self.settings, job))

    def _take(self, delivery: Delivery, stages: tuple[Stage, ...]) -> Job | None:
        message = _parsed(JobMessage, delivery)
        return (
            jobs.take(message.job, self._holder, stages) if message and not self.stopping.is_set() else None
        )

    def _run(self, attempt: Attempt) -> None:
        job, began = attempt.job, time.monotonic()
        self._running[job.token] = attempt
        try:
            outcome = outcomes.run(attempt)
            with suppress(SystemFault, OSError), reachable():  # else the next sweep clears its folders
                attempt.clean_up()
            if self.stopping.is_set():  # it may have failed only because its ffmpeg was stopped
                _hand_back([attempt])
            else:
                self._insist(partial(outcomes.conclude, attempt, outcome))
        finally:
            del self._running[job.token]
        self.wake()
        for observer in self.observers:
            observer(job, outcome, time.monotonic() - began)

    def _take_override(self, line: Line) -> None:
        with line.receive([OVERRIDE_KEY], 2 * TICK_SECONDS) as delivery:
            if delivery:
                self._insist(partial(_store_override, self.settings, delivery))
                self.wake()


def _hand_back(attempts: Collection[Attempt]) -> None:
    with suppress(SystemFault), transaction():
        for attempt in attempts:
            if job := jobs.current(attempt.job):
                jobs.release(job)


def _store_override(settings: Settings, delivery: Delivery) -> None:
    from shared.operations.overrides import store

    try:
        if message := _parsed(OverrideMessage, delivery):
            store(settings, message)
    except SystemFault:
        raise
    except Exception as error:  # it would come back, and fail again, for ever
        _set_aside(delivery, f"the message cannot be stored ({error!r:.200})")


def _parsed(kind: type[messages.M], delivery: Delivery) -> messages.M | None:
    try:
        return messages.parse(kind, delivery.body)
    except BadContent as error:
        _set_aside(delivery, str(error))
        return None


def _set_aside(delivery: Delivery, cause: str) -> None:
    delivery.set_aside = True
    reason = f"{cause}, and is set aside in {DEAD_LETTERS}; it begins {delivery.body[:60]!r}"
    with transaction():
        problems.report(problems.About.MESSAGE, f"message:{fingerprint(delivery.body)}", reason)
