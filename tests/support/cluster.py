"""A station's workers as separate processes on servers, and two days whose right outcome is known."""

import json
import re
import shutil
import tempfile
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pika
import psycopg

from shared.broker.lines import line_to
from tests.support import faults
from tests.support.processes import free_port, request, wait_until
from tests.support.station import Radio, Television, sha256

STAGES = ("discovery", "metadata", "classification", "composition", "archiving")
BRISK = {
    "workers.runtime.loop.TICK_SECONDS": 0.1,
    "workers.runtime.loop.LEASE_CHECK_SECONDS": 0.2,
    "workers.runtime.loop.LOST_AFTER": 500_000,
    "workers.runtime.outcomes.LONGEST_BACK_OFF": 500_000,
    "workers.runtime.outcomes.FIRST_BACK_OFF": 100_000,
}
# For a job that meets more deaths than any input would be forgiven.
FORGIVING = partial(faults.constants, {"workers.runtime.outcomes.MOST_DEATHS": 1000})
OFTEN = {"sweep": "2s"}


class Cluster:
    def __init__(self, station, database, broker):
        self.station, self.database, self.broker = station, database, broker
        self._children, self._connection = [], psycopg.connect(database, autocommit=True)
        self.logs, self.temporary = station.root / ".logs", station.root / ".tmp"
        for folder in (self.logs, self.temporary):
            folder.mkdir()
        servers = {"OFFAIR_DATABASE": database, "OFFAIR_BROKER": broker}
        station.environment |= servers | {"TMPDIR": str(self.temporary)}

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        for child in self._children:
            child.kill()
        self._connection.close()
        if failure:
            print(self.last_words())
        else:
            assert "Traceback" not in self.log(), self.log()

    def command(self, *arguments, given=()):
        """Start a command that has short pauses, and the faults that are `given`."""
        log = self.logs / f"{len(self._children):04}-{'-'.join(map(str, arguments[:2]))}"
        child = faults.Child(self.station, arguments, log, [partial(faults.constants, BRISK), *given])
        self._children.append(child)
        return child

    def output(self, *arguments, exits=0, given=()):
        child = self.command(*arguments, given=given)
        assert child.wait() == exits, child.log.read_text()
        return child.log.read_text()

    def worker(self, stage, *given):
        port = free_port()
        child = self.command("worker", stage, "--metrics-port", port, given=given)
        child.stage, child.port = stage, port
        return child

    def start(self, stages=STAGES, given=()):
        """Returns once they can reach both servers."""
        # While workers race to create the queues, what a test publishes would be dropped.
        with closing(line_to(self.broker)) as line:
            line.connect()
        started = [self.worker(stage, *given) for stage in stages]
        self.wait_until(lambda: all(health(worker)[0] == 200 for worker in started) and self.is_set_up())
        return started

    def is_set_up(self):
        try:
            return self.query("SELECT 1 FROM schema_migration") and self.waiting("offair.override") >= 0
        except (psycopg.errors.UndefinedTable, pika.exceptions.AMQPError):
            return False

    def query(self, statement):
        """The first column."""
        return [row[0] for row in self._connection.execute(statement)]

    def reconnect(self):
        self._connection.close()
        self._connection = psycopg.connect(self.database, autocommit=True)

    @contextmanager
    def channel(self):
        with pika.Connection(pika.URLParameters(self.broker)) as connection:
            yield connection.channel()

    def publish(self, key, *bodies, **properties):
        with self.channel() as channel:
            for body in bodies:
                channel.basic_publish("offair", key, body, pika.BasicProperties(**properties))
            channel.queue_declare(f"offair.{key}", passive=True)  # answered once they have all been sent

    def waiting(self, queue):
        with self.channel() as channel:
            return channel.queue_declare(queue, passive=True).method.message_count

    def report(self):
        day = self.station.start_time.date()
        return json.loads(self.output("report", "--json", "--from", day, "--to", day))

    def wait_until(self, holds, seconds=60):
        return wait_until(holds, seconds, lambda: self.query("SELECT row_to_json(job) FROM job"))

    def wait_for(self, *statuses):
        """Until the broadcasts that are past have these statuses, and no job is left."""
        past = "NOT cancelled AND start < extract(epoch FROM now()) * 1e6"
        statement = f"SELECT status FROM broadcast WHERE {past} ORDER BY start"
        self.wait_until(lambda: self.query(statement) == list(statuses) and self.is_idle())

    def is_idle(self):
        return not self.query("SELECT 1 FROM job WHERE NOT parked")

    def assert_ends_as(self, expected, folders=("archive", "main", "backup", "inbox"), seconds=60):
        """These folders come to be as expected, with nothing left over and nothing to report."""
        wanted = {path: checksum for path, checksum in expected.items() if path.startswith(folders)}
        try:
            wait_until(lambda: self.is_idle() and contents(self.station, folders) == wanted, seconds)
        except AssertionError:
            assert self.query("SELECT row_to_json(job) FROM job") == []
        assert contents(self.station, folders) == wanted
        wait_until(lambda: not leftovers(self.station), 15, lambda: leftovers(self.station))
        assert self.report()["problems"] == []
        self.output("verify")

    def log(self):
        return "".join(child.log.read_text() for child in self._children)

    def last_words(self):
        return "".join(
            f"--- {each.log.name}\n{each.log.read_text()[-2500:]}" for each in self._children[-12:]
        )


def health(worker):
    return request(worker.port, "/health")


def contents(station, folders=("archive", "recycle", "main", "backup", "inbox")):
    """Checksums by path. Files may be moving meanwhile."""
    try:
        files = (path for folder in folders for path in station.files(folder))
        return {undated(str(path.relative_to(station.root))): sha256(path) for path in files}
    except FileNotFoundError:
        return contents(station, folders)


def undated(path):
    """Recycling has a folder for each day, and midnight may come during a test."""
    return re.sub(r"/\d{4}-\d\d-\d\d/", "/today/", path)


def leftovers(station):
    patterns = ("**/.offair-*", ".offair/work/*")
    folders = [station.root / folder for folder in ("archive", "recycle")]
    try:
        return [path for folder in folders for pattern in patterns for path in folder.glob(pattern)]
    except FileNotFoundError:
        return leftovers(station)


@contextmanager
def on_other_file_system(station, *folders):
    """Link these folders to memory. In the end they come back, so that the station finds every file."""
    with tempfile.TemporaryDirectory(dir="/dev/shm", prefix="offair-test-") as other:
        assert Path(other).stat().st_dev != station.root.stat().st_dev
        for folder in folders:
            Path(other, folder).mkdir()
            (station.root / folder).symlink_to(Path(other, folder))
        try:
            yield
        finally:
            for folder in folders:
                (station.root / folder).unlink()
                shutil.move(Path(other, folder), station.root)


SHOWS = (("Morning", 0, 25), ("Talk", 25, 60))
FORMATS = ["flac", "mp3:32k:1"]


class Day(NamedTuple):
    """Recordings in the order of their arrival, and the folders after an undisturbed run on each batch."""

    tapes: Path
    outcomes: list[dict[str, str]]
    keeper: object  # of the folder

    def batch(self, number):
        """Its files, by where they belong."""
        return {f"{tape.parent.name}/{tape.name}": tape for tape in sorted(self.tapes.glob(f"{number}/*/*"))}

    def drop(self, station, batch=0):
        """All files of a batch appear at once, as far as that can be done."""
        targets = {station.root / path: tape for path, tape in self.batch(batch).items()}
        for target, tape in targets.items():
            station.dropped[target] = sha256(shutil.copy(tape, target.with_name(f".{tape.name}")))
        for target in targets:
            target.with_name(f".{target.name}").rename(target)


def record_day(kind, configure, *batches):
    keeper = tempfile.TemporaryDirectory(prefix="offair-test-")
    day, station = Day(Path(keeper.name), [], keeper), kind(Path(keeper.name, "undisturbed"))
    station.root.mkdir()
    configure(station)
    for number, record in enumerate(batches):
        recorder = kind(day.tapes / str(number))
        recorder.root.mkdir()
        configure(recorder)
        record(recorder)
        day.drop(station, number)
        station.offair("run")
        day.outcomes.append(contents(station))
    return day


def configure_radio(radio, general=OFTEN, **settings):
    radio.configure(*SHOWS, general=general, **{"formats": FORMATS} | settings)


@cache
def radio_day():
    """Two shows. The main recorder stops early, and the backup has the rest."""

    def record(radio):
        for start, end, inbox in ((0, 20, "main"), (20, 40, "main"), (35, 60, "backup")):
            radio.record(start, end, inbox)

    return record_day(Radio, configure_radio, record)


def configure_television(tv, general=OFTEN, **settings):
    # Patience, so that a set is not taken for incomplete while it arrives.
    tv.configure({"end": "17:31"}, general=general, **{"patience": "1m"} | settings)


@cache
def television_day():
    """One episode three times, each closer than the one before."""
    spans = {"loose": (-8, 68), "closer": (-4, 64), "exact": (0, 60)}
    batches = [partial(Television.record, name=name, start=a, end=b) for name, (a, b) in spans.items()]
    return record_day(Television, configure_television, *batches)
