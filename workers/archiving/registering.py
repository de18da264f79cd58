"""Entering what is archived in RAAR's database, for a channel that has one."""

from shared.db import broadcasts, events, problems
from shared.db.models import Broadcast, Problem
from shared.mediums import medium_of
from shared.raar import entering
from shared.raar.access import raar_of
from shared.settings import Channel
from workers.runtime.attempt import Attempt


def register(attempt: Attempt, channel: Channel, broadcast_id: int) -> None:
    if not channel.raar_database:
        return
    with raar_of(channel, writing=True) as raar:
        # Read in its turn, so that a worker that was paused cannot enter what is no longer true.
        broadcast = Broadcast.get_by_id(broadcast_id)
        outcome = entering.follow(raar, channel, broadcast)
    stem = medium_of(channel).stem(broadcast.show, broadcast.span)
    with attempt.commit():
        obstacles = {stem: outcome.obstacle} if outcome.obstacle else {}
        problems.replace_all(problems.About.ARCHIVE, f"{_scope(channel)}{broadcast_id}", obstacles)
        if outcome.change:
            title = broadcasts.title(broadcast, channel)
            events.record(events.event("entered", title, outcome.change, broadcast_id))


def catch_up(attempt: Attempt, channel: Channel) -> None:
    """Enter the broadcasts that an overlap no longer keeps out. Fails while RAAR is out of reach."""
    if not channel.raar_database:
        return
    with raar_of(channel) as raar:
        raar.check()
    for problem in list(Problem.select().where(Problem.kind == problems.About.ARCHIVE)):
        if problem.scope.startswith(_scope(channel)):
            register(attempt, channel, int(problem.scope.removeprefix(_scope(channel))))


def _scope(channel: Channel) -> str:
    return f"raar/{channel.name}/"
