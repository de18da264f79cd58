"""A station's folder, with settings, inboxes and archive, that tests drive through the offair command."""

import hashlib
import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from tests.support import sound, video

OFFAIR = [str(Path(sys.executable).with_name("offair"))]
ZURICH, CHICAGO = ZoneInfo("Europe/Zurich"), ZoneInfo("America/Chicago")
RATE = 8000  # keeps the tests quick
SET = (".dat", ".srt", ".ts", ".xml")
LATE = {"name": "Late", "start": "17:32", "end": "17:34", "paths": {"master": "YYYY/MM/NET/YYYYMMDDNET_SHOW"}}
WEEK = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def after(start, seconds):
    return (start.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(start.tzinfo)


def days_ago(days, hour, minute=0, zone=ZURICH):
    """A time that is recent enough for the horizon and the gauges."""
    day = datetime.now(zone) - timedelta(days=days)
    return day.replace(hour=hour, minute=minute, second=0, microsecond=0)


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(_pairs(value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def _pairs(table):
    return [f"{as_toml(key)} = {as_toml(value)}" for key, value in table.items() if value is not None]


class Station:
    command = OFFAIR

    def __init__(self, root):
        self.root = root
        self.environment = {}
        self.dropped = {}  # checksums, of files that must exist somewhere for ever

    def write_settings(self, channels, **general):
        table = {"settle": "0s", "patience": "0s"} | general | {"channels": channels}
        (self.root / "offair.toml").write_text("\n".join(_pairs(table)), "utf-8")
        for inbox in (inbox for channel in channels.values() for inbox in channel["inboxes"]):
            if "://" not in str(inbox):
                (self.root / inbox).mkdir(parents=True, exist_ok=True)

    def start(self, *arguments, **options):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("OFFAIR_")}
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.root, env=inherited | self.environment, **options)

    def offair(self, *arguments, exits=0):
        """The finished command, with its `stdout` and `stderr`."""
        with self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
            try:
                out, err = child.communicate(timeout=240)
            finally:
                child.kill()
        assert child.returncode == exits, f"offair {arguments} exited {child.returncode}\n{out}{err}"
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(arguments, exits, out, err)

    def report(self, first=None, last=None):
        first = first or self.start_time
        return json.loads(
            self.offair("report", "--json", "--from", first.date(), "--to", (last or first).date()).stdout
        )

    def run(self, first=None, last=None):
        self.offair("run")
        return self.report(first, last)

    def files(self, folder):
        """Those that are not hidden."""
        base = self.root / folder
        return sorted(
            path for path in base.rglob("*") if path.is_file() and "/." not in f"/{path.relative_to(base)}"
        )

    def names(self, folder):
        return sorted(path.name for path in self.files(folder))

    def checksums(self, folder):
        return {sha256(path) for path in self.files(folder)}

    def remember(self, path):
        self.dropped[path] = sha256(path)
        return path

    def lost(self):
        present = {sha256(path) for path in self.root.rglob("*") if path.is_file()}
        return [path.name for path, checksum in self.dropped.items() if checksum not in present]


class Radio(Station):
    """Times are seconds after `start_time`."""

    start_time = days_ago(3, 10)

    def at(self, seconds):
        return after(self.start_time, seconds)

    def when(self, seconds):
        return self.at(seconds).isoformat()

    def configure(self, *shows, general=(), **settings):
        """Each show is (name, start, end)."""
        rows = "".join(f"{name},{self.when(start)},{self.when(end)}\n" for name, start, end in shows)
        (self.root / "schedule.csv").write_text(f"show,start,end\n{rows}", "utf-8")
        usual = {"recordings": "iso8601", "inboxes": ["main", "backup"], "schedule": {"csv": "schedule.csv"}}
        self.write_settings({"rabe": usual | settings}, timezone=ZURICH.key, **dict(general))

    def aired(self, start, end, silent=()):
        samples = sound.on_air(self.at(start), end - start, RATE)
        for first, last in silent:
            samples[round((first - start) * RATE) : round((last - start) * RATE)] = 0
        return samples

    def record(self, start, end, inbox="main", *options, samples=None, extension="flac"):
        """Drop a file that declares this time, and holds it or holds `samples`."""
        path = self.root / inbox / f"{self.at(start):%Y-%m-%dT%H%M%S%z}_PT{end - start}S.{extension}"
        hidden = path.with_name(f".{path.name}")
        sound.write(hidden, self.aired(start, end) if samples is None else samples, *options, rate=RATE)
        self.dropped[path] = sha256(hidden)
        return hidden.rename(path)

    def assert_aired(self, broadcast, start, end, silent=()):
        """Its FLAC is what aired, sample for sample, but for the `silent` spans."""
        assert np.array_equal(sound.read(file_of(broadcast, ".flac"), RATE), self.aired(start, end, silent))

    def offsets(self, spans):
        """Reported spans as seconds."""
        return [
            tuple(
                round((datetime.fromisoformat(span[edge]) - self.start_time).total_seconds())
                for edge in ("start", "end")
            )
            for span in spans
        ]


class Television(Station):
    """A two-minute news at 17:30, on the day of `start_time` only. Times are seconds after that."""

    start_time = days_ago(3, 17, 30, CHICAGO)
    day = start_time.date().isoformat()
    episode = f"{start_time:%Y%m%d}ABC"

    def configure(self, *shows, general=(), **settings):
        """Each show is what it changes in the news."""
        news = {"name": "News", "days": [WEEK[self.start_time.weekday()]], "start": "17:30", "end": "17:32"}
        usual = {
            "recordings": "sidecar",
            "inboxes": ["inbox"],
            "callsigns": ["WKRN"],
            "formats": [],
            "padding": "10s",
        }
        channel = usual | {"shows": [news | show for show in shows or [{}]]} | settings
        self.write_settings({"ABC": channel}, timezone=CHICAGO.key, **dict(general))

    def record(self, name, start, end, inbox="inbox", **details):
        """Drop a set. Returns the checksums of its parts, by ending."""
        hidden = self.root / ".recording"
        hidden.mkdir(exist_ok=True)
        (self.root / inbox).mkdir(exist_ok=True)
        parts = video.write_set(hidden, name, after(self.start_time, start), end - start, **details)
        checksums = {ending: sha256(path) for ending, path in parts.items()}
        for ending, path in parts.items():
            self.dropped[path.rename(self.root / inbox / path.name)] = checksums[ending]
        return checksums

    def archived(self, ending):
        """The path of the episode's file with this ending, such as ".ts" or "_1730-1731.ts"."""
        return self.root / f"archive/{self.start_time:%Y/%m}/ABC/{self.episode}{ending}"

    def assert_holds(self, ending, start, end):
        """The archived file has every picture of this time, and at most two seconds more at each end."""
        pictures = video.read_video(self.archived(ending), self.start_time)
        assert set(range(start * video.FPS, end * video.FPS)) <= set(pictures)
        assert (start - 2) * video.FPS <= min(pictures) and max(pictures) <= (end + 2) * video.FPS


def set_of(stem, endings=SET):
    return [stem + ending for ending in endings]


def only(items):
    (item,) = items
    return item


def file_of(broadcast, ending):
    return Path(only([file["path"] for file in broadcast["files"] if file["path"].endswith(ending)]))


def statuses(report):
    return [broadcast["status"] for broadcast in report["broadcasts"]]
