"""Making a broadcast's formats, and giving each its final name in place of whatever had it."""

from collections.abc import Mapping, Sequence

from shared.db import broadcasts, bulk, orders, recordings, roots
from shared.db.models import Arrival, Broadcast, File, Move, Place, Recording
from shared.domain.outputs import Order, Output
from shared.errors import OffairError
from shared.mediums import medium_of
from shared.settings import Channel
from shared.storage import Stamp, join, store_for, transfer
from workers.archiving import moving, tidying
from workers.archiving.journal import Journal
from workers.runtime import sources
from workers.runtime.attempt import Attempt, Outdated, Postponed
from workers.runtime.plans import advance, still_current, to_be_done


def place(attempt: Attempt) -> None:
    """Put in place what composition has made, or the recording itself."""
    broadcast, order, files = to_be_done(attempt)
    channel = attempt.channel(broadcast.channel)
    roots.require(channel)
    for output in orders.missing(order, files):
        if orders.is_made(order, output, files):
            made = orders.waiting(order, output, files) or _whole_recording(
                attempt, channel, broadcast, order
            )
            _put_in_place(attempt, channel, broadcast, output, made)
    with attempt.commit():
        advance(broadcast.id)


def render(attempt: Attempt) -> None:
    """Make one batch of formats from the master."""
    broadcast, order, files = to_be_done(attempt)
    channel, plan = attempt.channel(broadcast.channel), order.plan
    batch, folder = attempt.job.subject.split()[1], attempt.workbench(channel)
    outputs = [output for output in orders.missing(order, files) if output.format.batch == batch]
    targets = {output.format: folder / f"made{output.ending}" for output in outputs}
    # Only the plain endings: of a set's many parts, a copy is made from its TS and its SRT.
    master = [
        file for file in orders.master(plan, files) if file.format == "flac" or file.ending in (".ts", ".srt")
    ]
    with sources.unchanged(attempt, master):
        paths = {file.ending.rpartition(".")[2]: attempt.fetch(file.location) for file in master}
        medium_of(channel).render(broadcast.slot, plan, paths, targets, attempt.settings.cores)
    own = {"broadcast_id": broadcast.id, "recipe": plan.recipe}
    made = [
        attempt.stage(targets[each.format], channel, "", format=str(each.format), ending=each.ending, **own)
        for each in outputs
    ]
    with attempt.commit():
        still_current(broadcast)
        bulk.insert(made)
    for output, file in zip(outputs, made, strict=True):
        _put_in_place(attempt, channel, broadcast, output, [file])
    with attempt.commit():
        if not orders.missing(order, broadcasts.files_of(broadcast.id)):
            advance(broadcast.id)


def _whole_recording(attempt: Attempt, channel: Channel, broadcast: Broadcast, order: Order) -> list[File]:
    """Its own files, or copies of them if they must stay where another broadcast has them."""
    (cut,) = order.plan.cuts
    recording, parts = Recording.get_by_id(cut.recording), recordings.parts_of(cut.recording)
    if not parts or recording.digest != cut.digest or recording.state in recordings.UNMEASURED:
        raise Outdated
    sources.confirm(attempt, parts)
    others = [each for each in broadcasts.served_by(recording) if each.id != broadcast.id]
    is_named = any(part.broadcast_id in {each.id for each in others} for part in broadcasts.final(parts))
    is_used = order.plan.displaces and any(
        each.plan and recording.id in each.plan.recordings for each in others
    )
    if not (is_named or is_used):
        return parts
    attempt.workbench(channel)
    copies = []
    for part in parts:
        location = join(channel.work_folder, attempt.job.token, f"copy{part.ending}")
        transfer(part.location, location, part.sha256, attempt.scratch)
        own = {
            "broadcast_id": broadcast.id,
            "recipe": order.plan.recipe,
            "format": "ts",
            "ending": part.ending,
        }
        copies.append(attempt.staged(location, channel, sha256=part.sha256, **own))
    with attempt.commit():
        still_current(broadcast)
        bulk.insert(copies)
    return copies


def _put_in_place(
    attempt: Attempt, channel: Channel, broadcast: Broadcast, output: Output, made: Sequence[File]
) -> None:
    # The principal file comes last, so that whoever sees it finds its sidecars there too.
    in_order = sorted(made, key=lambda file: file.ending == output.ending)
    targets = {output.stem + file.ending: file for file in in_order}
    known = {file.location for file in bulk.where_in(File, File.location, targets)}
    occupied = {at: stamp for at in targets.keys() - known if (stamp := store_for(at).stamp(at))}
    with attempt.commit():
        broadcast = still_current(broadcast)
        if Move.select().where(Move.target.in_(list(targets))).exists():
            raise Postponed
        if _locations(bulk.where_in(File, File.id, (file.id for file in made))) != _locations(made):
            raise Postponed
        _catalogue_strangers(channel, broadcast, occupied)
        _commit_moves(Journal(attempt, channel, broadcast.id), broadcast, output, targets)
    moving.carry_out(attempt)


def _locations(files: Sequence[File]) -> set[tuple[int, str]]:
    return {(file.id, file.location) for file in files}


def _catalogue_strangers(channel: Channel, broadcast: Broadcast, occupied: Mapping[str, Stamp]) -> None:
    known = {file.location for file in bulk.where_in(File, File.location, occupied)}
    own = {"broadcast_id": broadcast.id, "foreign": True}
    strangers = {location: stamp for location, stamp in occupied.items() if location not in known}
    bulk.upsert(
        [recordings.new_file(at, stamp, Place.ARCHIVE, channel, **own) for at, stamp in strangers.items()]
    )


def _commit_moves(
    journal: Journal, broadcast: Broadcast, output: Output, targets: Mapping[str, File]
) -> None:
    assert broadcast.plan
    plan, format = broadcast.plan, str(output.format)
    incoming = {file.id for file in targets.values()}
    occupants = [file for file in bulk.where_in(File, File.location, targets) if file.id not in incoming]
    for occupant in occupants:
        _claim(occupant, broadcast, journal.channel)
    staying = {file.location for file in occupants if file.foreign and not plan.displaces}
    if output.location in staying:
        broadcasts.replan(broadcast.id)  # it counts as archived, and what was made for it is not needed
        return
    outdated = [
        file
        for file in broadcasts.final(broadcasts.files_of(broadcast.id))
        if not orders.serves(file, plan)
        and (file.format == format or file.foreign)
        and file.id not in incoming
    ]
    giving_way = {file.id: file for file in outdated + occupants if file.location not in staying}
    tidying.displace(journal, list(giving_way.values()), "replaced", "a better plan has taken its place")
    reason = "; ".join(plan.reasons)
    for target, file in targets.items():
        if target in staying:
            journal.recycle([file], "name taken", f"{target} was already there, and offair did not write it")
        else:
            journal.move(file, target, Arrival(Place.ARCHIVE, reason, broadcast.id, format, plan.recipe))


def _claim(occupant: File, broadcast: Broadcast, channel: Channel) -> None:
    owner = Broadcast.get_or_none(Broadcast.id == occupant.broadcast_id)
    if owner and owner.id != broadcast.id and not owner.cancelled:
        raise OffairError(
            f"{occupant.location} is already the name of {broadcasts.title(owner, channel)}; "
            "undo the clip that put it there, or put SHOW or HHMM in the channel's paths setting"
        )
    if occupant.foreign:
        occupant.broadcast_id = broadcast.id
        bulk.save([occupant])
