"""Cataloguing what is already in the archive. No archived file is moved, changed or deleted."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from shared.db import channels, problems, roots
from shared.db.connection import transaction
from shared.logs import printable
from shared.operations.adoption import describing, entering, reading, recycling, restoring
from shared.operations.adoption.task import Count, Task
from shared.settings import Settings


def adopt(settings: Settings, by: str, progress: Callable[[int, int], None]) -> Iterator[str]:
    """Yields lines for a person. `progress` counts the bytes that are hashed."""
    archives = {channel.archive for channel in settings.channels.values()}
    roots.check(*archives)
    roots.check_unmoved(*settings.channels.values())
    pool = ThreadPoolExecutor(settings.cores)
    try:
        task = Task(settings, by, pool)
        yield from map(printable, _work(task, progress))
    finally:
        pool.shutdown(cancel_futures=True)
    with transaction():
        for archive in archives:
            problems.close(problems.About.ARCHIVE, archive)  # that `verify` found files to adopt
        if task.counts.total():
            channels.sweep(settings)
    yield from _summary(task.counts)


def _work(task: Task, progress: Callable[[int, int], None]) -> Iterator[str]:
    """Manifests come first, since they know more of a file than its name tells."""
    yield from reading.unknown_channels(task.settings)
    for channel in task.settings.channels.values():
        yield from restoring.restore(task, channel)
    yield from entering.enter_the_rest(task, progress)
    for channel in task.settings.channels.values():
        recycling.recall(task, channel)
        describing.write_manifests(task, channel)


def _summary(counts: Counter[Count]) -> Iterator[str]:
    yield from (f"{counts[count]} {count.value}" for count in Count if counts[count])
    if not counts.total():
        yield "Nothing new to adopt."
    elif counts[Count.RESTORED]:
        yield "The workers, `serve` or the next `run` do the rest. `offair verify` checks the files."
