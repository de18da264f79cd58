"""What the steps of one adoption share."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeVar

from shared.db import events
from shared.db.models import Event
from shared.settings import Settings

T = TypeVar("T")
U = TypeVar("U")


class Count(Enum):
    RESTORED = "broadcast(s) restored from manifests"
    OVERRIDES = "override(s) restored"
    BROADCASTS = "broadcast(s) recognised by their files' names"
    FINAL = "file(s) catalogued under a broadcast's name"
    PIECES = "file(s) catalogued as pieces"
    OTHERS = "other file(s) catalogued, which belong to no broadcast"
    RECYCLED = "recording(s) found in recycling"
    MANIFESTS = "manifest(s) written"


@dataclass
class Task:
    settings: Settings
    by: str
    pool: ThreadPoolExecutor
    counts: Counter[Count] = field(default_factory=Counter)

    def adopted(
        self, subject: str, reason: str, broadcast_id: int | None = None, recording_id: int | None = None
    ) -> Event:
        return events.event("adopted", subject, reason, broadcast_id, recording_id, self.by)

    def restored(self, location: str, broadcast_id: int) -> Event:
        """Stands for the lost entry of its filing, by which RAAR's rows are known once the file has moved."""
        return events.event("restored", location, "its manifest lists it", broadcast_id, actor=self.by)

    def in_parallel(self, work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        """In order. Unlike the pool's own `map`, it takes only a few items ahead."""
        running: deque[Future[U]] = deque()
        for item in items:
            running.append(self.pool.submit(work, item))
            if len(running) > 8 * self.settings.cores:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
