"""Writing the manifests that broadcasts of found files still lack."""

from collections import defaultdict
from functools import partial

from shared.db import bulk, roots
from shared.db.connection import transaction
from shared.db.models import Broadcast, File
from shared.operations import manifest_files, manifests
from shared.operations.adoption.task import Count, Task
from shared.operations.manifests import Home
from shared.settings import Channel

BATCH = 500


def write_manifests(task: Task, channel: Channel) -> None:
    found = Broadcast.archived & (Broadcast.pieces == 0) & ~Broadcast.overridden & ~Broadcast.cancelled
    # Concatenating keeps SQLite on the index of ids, which the batches follow.
    lacking = Broadcast.select().where(
        Broadcast.channel.concat("") == channel.name, found, Broadcast.manifest == ""
    )
    home, last = manifests.home_of(channel), 0
    while rows := list(lacking.where(Broadcast.id > last).order_by(Broadcast.id).limit(BATCH)):
        roots.require(channel)
        files: dict[int | None, list[File]] = defaultdict(list)
        for file in bulk.where_in(File, File.broadcast_id, (row.id for row in rows)):
            files[file.broadcast_id].append(file)
        for row, location in zip(
            rows, task.pool.map(partial(_write, channel, home, files), rows), strict=True
        ):
            row.manifest = location
        with transaction():
            bulk.save(written := [row for row in rows if row.manifest])
        task.counts[Count.MANIFESTS] += len(written)
        last = rows[-1].id


def _write(channel: Channel, home: Home, files: dict[int | None, list[File]], row: Broadcast) -> str:
    return manifest_files.save(channel, row, manifests.assemble(channel, home, row, files[row.id]))
