"""Auditing the archive against the catalogue, both ways."""

from collections.abc import Callable, Container, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from shared.db import broadcasts, bulk, events, jobs, orders, problems, recordings, roots
from shared.db.connection import database, transaction
from shared.db.models import DAMAGED, Broadcast, File, Job, Move, Place, Problem
from shared.errors import BadContent
from shared.operations import manifests
from shared.raar import downgrades
from shared.recorders.names import is_passed_over
from shared.settings import Settings
from shared.storage import Entry, is_inside, store_for

_SMALL = 4 * 2**20  # files are handed to the threads in batches of at least this many bytes
_UNKNOWN = "it is not in the catalogue; `offair adopt` enters it"
_NO_MANIFEST = "this manifest is missing or damaged; `offair verify --repair` has it written again"

T = TypeVar("T")


class Listed(NamedTuple):
    location: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Audit:
    checked: int
    faults: dict[str, str]  # by location


def verify(settings: Settings, progress: Callable[[int, int], None] = lambda done, total: None) -> Audit:
    """Faults stay listed as problems until a later audit finds them gone. `progress` counts bytes."""
    archives = {channel.archive for channel in settings.channels.values()}
    roots.check(*archives)
    roots.check_unmoved(*settings.channels.values())
    homes = roots.used()
    columns = File.select(File.location, File.size, File.sha256).where(File.place == Place.ARCHIVE)
    listed = [Listed(*row) for row in database.execute(columns)]
    faults: dict[str, str] = {}
    done, total = 0, sum(file.size for file in listed)
    with ThreadPoolExecutor(settings.cores) as pool:
        for size, found in pool.map(partial(_check_all, homes), _batches(listed)):
            faults |= found
            progress(done := done + size, total)
        written = database.execute(Broadcast.select(Broadcast.manifest).where(Broadcast.manifest != ""))
        checks = pool.map(partial(_unusable, homes), bulk.chunks([location for (location,) in written]))
        unusable = [location for some in checks for location in some]
    known = {file.location for file in listed}
    present = (entry for archive in archives for entry in visible_files(settings, archive, known))
    strangers = {entry.location: entry.fault or _UNKNOWN for entry in present if entry.location not in known}
    for channel in (each for each in settings.channels.values() if each.raar_database):
        excused = downgrades.excused(channel, faults, strangers)
        faults = {location: fault for location, fault in faults.items() if location not in excused}
        strangers = {location: fault for location, fault in strangers.items() if location not in excused}
    with transaction():
        faults = _still_true(faults, {file.location: file for file in listed}, strangers)
        faults |= {row.manifest: _NO_MANIFEST for row in _at_rest(unusable)}
        problems.replace_all(problems.About.ARCHIVE, "", _for_listing(faults, set(strangers), archives))
        vanished = Problem.select().where(Problem.kind == problems.About.VANISHED, ~Problem.acknowledged)
        faults |= {problem.path: "it is missing" for problem in vanished}
        events.record(events.event("verified", ", ".join(sorted(archives)), f"{len(faults)} fault(s)"))
    return Audit(len(listed), faults)


def _batches(listed: list[Listed]) -> Iterator[list[Listed]]:
    """The largest first, so that the threads end together."""
    batch, size = [], 0
    for file in sorted(listed, key=lambda file: -file.size):
        batch.append(file)
        if (size := size + file.size + 4096) >= _SMALL:
            yield batch
            batch, size = [], 0
    yield batch


def _check_all(homes: set[str], batch: list[Listed]) -> tuple[int, dict[str, str]]:
    return sum(file.size for file in batch), {
        file.location: fault for file in batch if (fault := _check(homes, file))
    }


def _read_mounted(homes: set[str], location: str, read: Callable[[str], T]) -> T:
    """An audit takes hours, and a disk that is away for a part of them is no file's fault."""
    with suppress(OSError):
        return read(location)
    roots.check_home(location, homes)
    try:
        return read(location)
    except OSError:
        roots.check_home(location, homes)
        raise


def _check(homes: set[str], file: Listed) -> str:
    try:
        found = _read_mounted(homes, file.location, store_for(file.location).sha256)
    except FileNotFoundError:
        return "it is missing"
    except OSError as error:
        return f"it cannot be read: {error.strerror}"
    return "" if file.sha256 in ("", found) else "it no longer has its checksum"


def _unusable(homes: set[str], locations: list[str]) -> list[str]:
    return [location for location in locations if not _is_manifest(homes, location)]


def _is_manifest(homes: set[str], location: str) -> bool:
    try:
        manifests.parse(_read_mounted(homes, location, store_for(location).read))
    except (BadContent, OSError):
        return False
    return True


def _at_rest(locations: list[str]) -> list[Broadcast]:
    """The broadcasts of these manifests, but for those whose manifest is about to be written anyway."""
    rows = bulk.where_in(Broadcast, Broadcast.manifest, locations)
    finishing = {job.broadcast_id for job in Job.select().where(Job.kind == jobs.Kind.FINISH, ~Job.parked)}
    return [row for row in rows if row.id not in finishing]


def visible_files(settings: Settings, archive: str, known: Container[str] = ()) -> Iterator[Entry]:
    """An archive's files, without those of inboxes or recycling that lie inside it."""
    store = store_for(archive)
    own = {
        at for each in settings.channels.values() for at in (each.recycle, each.work_folder, *each.inboxes)
    }
    others = tuple(f"{folder}/" for folder in own if is_inside(folder, archive))
    for entry in store.walk(archive, known) if store.names(archive) else ():
        if not (entry.location.startswith(others) or is_passed_over(entry.location.rpartition("/")[2])):
            yield entry


def _still_true(
    faults: dict[str, str], listed: dict[str, Listed], strangers: Mapping[str, str]
) -> dict[str, str]:
    """Workers may have moved files while these were read."""
    moves = list(Move.select())
    moving = {move.target for move in moves}
    moving |= {file.location for file in bulk.where_in(File, File.id, (move.file_id for move in moves))}
    now = {file.location: file for file in bulk.where_in(File, File.location, [*faults, *strangers])}
    true = {at: fault for at, fault in faults.items() if at in now and now[at].sha256 == listed[at].sha256}
    true |= {at: fault for at, fault in strangers.items() if at not in now}
    return {location: fault for location, fault in sorted(true.items()) if location not in moving}


def _for_listing(faults: dict[str, str], strangers: set[str], archives: set[str]) -> dict[str, str]:
    """An archive that was never adopted is one problem, not one for each of its files."""
    listed = {location: fault for location, fault in faults.items() if location not in strangers}
    for archive in archives:
        if count := sum(is_inside(location, archive) for location in strangers & faults.keys()):
            listed[archive] = f"{count} file(s) in it are not in the catalogue; `offair verify` names them"
    return listed


def repair(audit: Audit, by: str) -> int:
    """Have faulty files made again where their sources allow. Returns how many that is."""
    count = 0
    with transaction():
        for row in _at_rest([location for location, fault in audit.faults.items() if fault == _NO_MANIFEST]):
            broadcasts.forgive([row.id])
            jobs.request(jobs.Kind.FINISH, row.id, row.id)
            events.record(events.event("repair", row.manifest, "it is missing or damaged", row.id, actor=by))
            count += 1
        for file in bulk.where_in(File, File.location, audit.faults):
            broadcast = Broadcast.get_or_none(Broadcast.id == file.broadcast_id)
            if broadcast and broadcast.plan and not (file.foreign or file.recording_id):
                files = broadcasts.files_of(broadcast.id)
                master = orders.master(broadcast.plan, files)
                has_master = master and not any(each.location in audit.faults for each in master)
                if has_master or recordings.has_sources(broadcast.plan):
                    same_format = [each.id for each in broadcasts.final(files) if each.format == file.format]
                    File.update(recipe=DAMAGED).where(File.id.in_(same_format)).execute()
                    broadcasts.forgive([broadcast.id])
                    broadcasts.replan(broadcast.id)
                    reason = audit.faults[file.location]
                    events.record(events.event("repair", file.location, reason, broadcast.id, actor=by))
                    count += 1
    return count
