"""Files that had vanished from the archive, and that somebody has put back."""

from collections.abc import Mapping, Sequence

from shared.db import broadcasts, bulk, problems
from shared.db.models import Broadcast, File, Problem
from shared.domain.formats import TRANSPORT_STREAM
from shared.domain.outputs import Output


def take_back(files: Mapping[str, File]) -> None:
    """Closes their problems, and returns each to its broadcast if that is still archived without it."""
    for problem in bulk.where_in(Problem, Problem.path, files):
        if problem.kind != problems.About.VANISHED:
            continue
        problem.delete_instance()
        row = Broadcast.get_or_none(Broadcast.id == int(problem.scope)) if problem.scope.isdecimal() else None
        if not (row and row.archived and row.order and not row.cancelled):
            continue
        if output := _output_at(problem.path, row.order.outputs):
            file = files[problem.path]
            file.broadcast_id, file.channel, file.foreign = row.id, row.channel, False
            file.format, file.recipe = str(output.format), row.order.plan.recipe
            file.ending = file.location.removeprefix(output.stem)
            broadcasts.replan(row.id)


def _output_at(location: str, outputs: Sequence[Output]) -> Output | None:
    """Sidecars count as their TS's."""
    exact = [each for each in outputs if each.location == location]
    beside = [
        each for each in outputs if each.format == TRANSPORT_STREAM and location.startswith(f"{each.stem}.")
    ]
    return next(iter(exact + beside), None)
