"""Testing all that a run will need, without changing anything."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from shared import clock
from shared.broker import is_embedded
from shared.broker.lines import line_to
from shared.db import connection, roots
from shared.db.connection import database
from shared.domain.spans import Span
from shared.domain.time import DAY
from shared.errors import OffairError, SystemFault
from shared.media import ffmpeg
from shared.raar import database as raar_database
from shared.schedule.sources import schedule_of
from shared.settings import Channel, Settings
from shared.storage import store_for
from shared.storage.base import S3

OLDEST_FFMPEG = (5, 1)
_ENCODERS = {"flac": "flac", "opus": "libopus", "aac": "aac", "mp4": "libx264"}

Test = tuple[str, Callable[[], str]]


def examine(settings: Settings) -> Iterator[tuple[str, bool, str]]:
    """For each thing: what it is, whether it passed, and what was found."""
    yield "settings", True, f"{len(settings.channels)} channel(s)"
    tests: list[Test] = [
        ("ffmpeg", partial(_ffmpeg, settings)),
        ("database", partial(_database, settings)),
        ("broker", partial(_broker, settings.broker)),
    ]
    tests += [test for channel in settings.channels.values() for test in _of_channel(settings, channel)]
    for subject, test in dict(tests).items():
        try:
            with connection.reachable():
                finding = test()
        except (OffairError, OSError) as error:
            yield subject, False, str(error)
        else:
            yield subject, True, finding


def _of_channel(settings: Settings, channel: Channel) -> Iterator[Test]:
    for inbox in channel.inboxes:
        yield f"inbox {inbox}", partial(_inbox, inbox)
    for name, folder in {
        "archive": channel.archive,
        "recycling": channel.recycle,
        "work": channel.work,
    }.items():
        if folder:
            yield f"{name} {folder}", partial(_own_folder, settings, folder)
    yield f"schedule of {channel.name}", partial(_schedule, settings, channel)
    if channel.raar_database:
        yield f"RAAR's database of {channel.name}", partial(_raar, channel.raar_database, channel.archive)
    if channel.show_names:
        yield f"show names {channel.show_names}", partial(_show_names, Path(channel.show_names))
    for theme in filter(None, (show.theme for show in channel.shows)):
        yield f"theme {theme}", partial(_theme, Path(theme))


def _ffmpeg(settings: Settings) -> str:
    ffmpeg.require()
    version = ffmpeg.run("ffmpeg", ["-version"], 0).decode(errors="replace").partition(" Copyright")[0]
    if (release := re.search(r"version n?(\d+)\.(\d+)", version)) and tuple(
        map(int, release.groups())
    ) < OLDEST_FFMPEG:
        raise SystemFault(f"{version} is too old; install 5.1 or newer")
    offered = ffmpeg.run("ffmpeg", ["-encoders"], 0).decode(errors="replace").split()
    wanted = {
        each.codec
        for channel in settings.channels.values()
        for show in ("", *channel.show_formats)
        for each in channel.formats_of(show)
    }
    if lacking := [name for codec, name in _ENCODERS.items() if codec in wanted and name not in offered]:
        raise SystemFault(f"it lacks the encoder {lacking[0]}; install a full build")
    return version


def _has_catalogue(url: str) -> bool:
    connection.use(url)
    is_file = url.startswith("sqlite:///")
    return (not is_file or os.path.exists(url.removeprefix("sqlite:///"))) and bool(
        database.table_exists("root")
    )


def _database(settings: Settings) -> str:
    url = settings.database
    if url.startswith("sqlite:///") and not os.access(
        folder := os.path.dirname(url.removeprefix("sqlite:///")), os.W_OK
    ):
        raise SystemFault(
            f"{folder} is missing or cannot be written to; create it, or change the database setting"
        )
    if not _has_catalogue(url):
        return f"{url} (the first run creates its tables)"
    roots.check_unmoved(*settings.channels.values())
    roots.check_earlier(*settings.channels.values())
    return url


def _broker(url: str) -> str:
    if is_embedded(url):
        return "in memory"
    line = line_to(url)
    line.connect()
    line.close()
    return url


def _inbox(folder: str) -> str:
    if not folder.startswith(S3) and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise SystemFault("it is missing, or offair may not rename files in it; create or mount it")
    return f"{len(store_for(folder).names(folder))} entries"


def _own_folder(settings: Settings, folder: str) -> str:
    try:
        with connection.reachable():
            is_known = _has_catalogue(settings.database)
    except SystemFault:
        is_known = False  # the database's own test says why
    if is_known:
        roots.check(folder)
    if folder.startswith(S3):
        store_for(folder).names(folder)
        return "reachable"
    nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SystemFault(f"offair cannot write in {nearest}")
    return "writable" if nearest == Path(folder) else "it will be created"


def _schedule(settings: Settings, channel: Channel) -> str:
    now = clock.now()
    slots = schedule_of(channel, settings.folder).read(Span(now - channel.horizon, now + 7 * DAY)).slots
    if fault := next((slot.fault for slot in slots if slot.fault), None):
        raise SystemFault(fault)
    return f"{len(slots)} broadcast(s) from the horizon to a week ahead"


def _raar(url: str, archive: str) -> str:
    with raar_database.connect(url, archive) as raar:
        return f"its default profile asks for {', '.join(map(str, raar.formats_of(''))) or 'nothing'}"


def _show_names(path: Path) -> str:
    from shared.recorders import show_names

    return f"{len(show_names.read(path))} name(s)"


def _theme(path: Path) -> str:
    from shared.media.search.theme import check

    check(path)
    return "usable"
