"""Making RAAR's rows follow a broadcast's files. Doing it again changes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from shared.db import broadcasts, roots
from shared.db.models import Broadcast, File, Place
from shared.domain.spans import Span
from shared.domain.time import HOUR, local
from shared.raar.authorship import Authors, names_given
from shared.raar.database import Raar
from shared.raar.values import Entry, encoding_of, with_edits, wording_of
from shared.settings import Channel

FURTHEST_MOVE = 12 * HOUR  # over which edited text follows its show


class Outcome(NamedTuple):
    change: str = ""
    obstacle: str = ""


def follow(raar: Raar, channel: Channel, broadcast: Broadcast) -> Outcome:
    around = broadcast.reach.widened(FURTHEST_MOVE)
    authors = Authors(channel.name, around)
    before = _neighbourhood(raar, broadcast, around, authors)
    # Any neighbour's withdrawal is carried out here too, so that the order of the jobs does not matter.
    rows = {left: author for entry, author in before.items() if (left := _tidied(raar, entry, author))}
    if _is_withdrawn(broadcast):
        has_lost = any(author == broadcast and entry not in rows for entry, author in before.items())
        return Outcome("its files are taken out of RAAR's database" if has_lost else "")
    if not broadcast.archived:
        return Outcome()
    own = next((entry for entry, author in rows.items() if author == broadcast), None)
    own = own or _inheritance(broadcast, rows, authors.claimants)
    in_the_way = [entry for entry in rows if entry != own and entry.span.overlaps(broadcast.span)]
    named = [file.location for file in broadcasts.final(broadcasts.files_of(broadcast.id))]
    present = [location for location in named if roots.stamp_of(location)]
    is_found = not (broadcast.plan and broadcast.plan.cuts)
    if not own and ((is_found and in_the_way) or (not present and (is_found or named))):
        return Outcome()  # RAAR has imported it, or somebody has deleted it there
    if in_the_way:
        return Outcome(obstacle=_overlap(in_the_way[0], channel))
    return _enter(raar, broadcast, own, rows[own] if own else None, present)


def _neighbourhood(
    raar: Raar, broadcast: Broadcast, around: Span, authors: Authors
) -> dict[Entry, Broadcast | None]:
    """The rows around the broadcast, each with the broadcast for which offair entered it."""
    named = raar.entries_listing(names_given([broadcast.id])[broadcast.id])
    rows = {entry: authors.of(entry) for entry in raar.entries_during(around)}
    return rows | {entry: authors.of(entry) or broadcast for entry in named}


def _is_withdrawn(broadcast: Broadcast) -> bool:
    return broadcast.cancelled or broadcast.outputs is None


def _tidied(raar: Raar, entry: Entry, author: Broadcast | None) -> Entry | None:
    """A withdrawn broadcast's row stays only for text that people have edited, or files that RAAR made."""
    if not (author and _is_withdrawn(author)):
        return entry
    left = _without_dead_files(raar, entry, author)
    if left.files or entry.wording != wording_of(author.slot):
        return left
    raar.remove(entry.id)
    return None


def _without_dead_files(raar: Raar, entry: Entry, author: Broadcast) -> Entry:
    dead = {location for location in entry.files if not _belongs_to(location, author)}
    for location in dead:
        raar.remove_file(location)
    return replace(entry, files={at: encoding for at, encoding in entry.files.items() if at not in dead})


def _belongs_to(location: str, author: Broadcast) -> bool:
    file = File.get_or_none(File.location == location, File.place == Place.ARCHIVE)
    if file is None:
        return roots.stamp_of(location) is not None
    return bool(file.foreign or (file.broadcast_id == author.id and not _is_withdrawn(author)))


def _inheritance(
    broadcast: Broadcast, rows: Mapping[Entry, Broadcast | None], claimants: Sequence[Broadcast]
) -> Entry | None:
    """The row of the broadcast that this one was before a move, or else before a new name."""
    left = {
        entry: author.show
        for entry, author in rows.items()
        if author and _is_withdrawn(author) and not entry.files
    }
    moved = [entry for entry, show in left.items() if show == broadcast.show]
    # A show that has only moved away takes its text with it.
    elsewhere = {each.show for each in claimants if each not in rows.values()}
    renamed = [
        entry for entry, show in left.items() if entry.span == broadcast.span and show not in elsewhere
    ]
    return min(moved or renamed, key=lambda entry: abs(entry.span.start - broadcast.start), default=None)


def _enter(
    raar: Raar, broadcast: Broadcast, entry: Entry | None, author: Broadcast | None, files: Sequence[str]
) -> Outcome:
    left = entry and _without_dead_files(raar, entry, broadcast)
    entry_id = entry.id if entry else raar.add(broadcast.slot, broadcast.span)
    if entry and entry.span != broadcast.span:
        raar.move(entry_id, broadcast.span)
    if author and author.show != broadcast.show:
        raar.give_to_show(entry_id, broadcast.slot)
    if entry and author and author != broadcast:
        raar.reword(entry_id, with_edits(wording_of(broadcast.slot), wording_of(author.slot), entry.wording))
    new = {at: encoding for at in files if not (left and at in left.files) and (encoding := encoding_of(at))}
    for location, encoding in new.items():
        raar.add_file(entry_id, location, encoding)
    is_as_before = entry and entry == left and entry.span == broadcast.span and not new
    return Outcome("" if is_as_before else f"it is broadcast {entry_id} in RAAR's database")


def _overlap(other: Entry, channel: Channel) -> str:
    start, end = (local(at, channel.timezone) for at in other.span)
    return (
        f"it is archived, but RAAR's database has {other.wording.label!r} from {start:%Y-%m-%d %H:%M:%S} to "
        f"{end:%H:%M:%S} and allows no overlap; correct the schedule, or broadcast {other.id} in RAAR"
    )
