"""RAAR's tables with their constraints, and a station that is run through RAAR's variables."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from urllib.parse import unquote, urlsplit

import psycopg

from tests.support.airtime import Airtime

STAMPS = "created_at timestamp, updated_at timestamp"
TABLES = {
    "profiles": 'name varchar NOT NULL UNIQUE, "default" boolean NOT NULL',
    "archive_formats": """profile_id integer NOT NULL, codec varchar NOT NULL,
        initial_bitrate integer NOT NULL, initial_channels integer NOT NULL""",
    "playback_formats": "codec varchar NOT NULL, bitrate integer NOT NULL, channels integer NOT NULL",
    "shows": f"name varchar NOT NULL UNIQUE, details text, profile_id integer NOT NULL, {STAMPS}",
    "broadcasts": f"""show_id integer NOT NULL, label varchar NOT NULL, started_at timestamp NOT NULL UNIQUE,
        finished_at timestamp NOT NULL UNIQUE, people varchar, details text, {STAMPS}""",
    "audio_files": """broadcast_id integer NOT NULL REFERENCES broadcasts, path varchar NOT NULL UNIQUE,
        codec varchar NOT NULL, bitrate integer NOT NULL, channels integer NOT NULL,
        playback_format_id integer, created_at timestamp NOT NULL""",
    "tracks": "started_at timestamp NOT NULL UNIQUE, broadcast_id integer REFERENCES broadcasts",
}


class Raar:
    """Its default profile keeps FLAC alone. Times are seconds after the station's `start_time`."""

    def __init__(self, radio, url=None):
        self.radio, self.archive = radio, radio.root / "archive"
        self.url = url or f"sqlite:///{radio.root}/raar.db"
        self.airtime = Airtime(f"sqlite:///{radio.root}/airtime.db")
        for table, columns in TABLES.items():
            self.execute(f"CREATE TABLE {table} (id {'serial' if url else 'integer'} PRIMARY KEY, {columns})")
        self.add_profile("Default", ("flac", 1, 2), default=True)
        (radio.root / "main").mkdir()
        radio.environment |= _variables(self.url) | {
            "IMPORT_DIRECTORIES": "main",
            "ARCHIVE_HOME": "archive",
            "AIRTIME_DB_NAME": "airtime.db",
            "OFFAIR_SETTLE": "0s",
        }

    def run(self, exits=0):
        return self.radio.offair("raar-import", exits=exits)

    def write_settings(self, **general):
        """The settings file that means the same as the variables."""
        channel = {
            "recordings": "iso8601",
            "inboxes": ["main"],
            "schedule": {"airtime": self.airtime.url},
            "raar_database": self.url,
            "paths": {"master": "YYYY/MM/DD/NAME"},
        }
        state = {"database": "sqlite:///archive/.offair/offair.db", "recycle": "archive/.offair/recycle"}
        self.radio.write_settings({"radio": channel}, timezone="Europe/Zurich", **state, **general)

    def schedule(self, *shows, **details):
        self.airtime.execute("UPDATE cc_show_instances SET modified_instance = 't'")
        for name, start, end in shows:
            self.airtime.add_show(name, self.radio.at(start), self.radio.at(end), **details)

    def add_profile(self, name, *formats, default=False):
        profile = self.insert("profiles", name=name, default=default)
        for codec, bitrate, channels in formats:
            quality = {"initial_bitrate": bitrate, "initial_channels": channels}
            self.insert("archive_formats", profile_id=profile, codec=codec, **quality)
        return profile

    def add_broadcast(self, show, start, end):
        times = {"started_at": self.stamp(start), "finished_at": self.stamp(end)}
        show_id = self.insert("shows", name=show, profile_id=1)
        return self.insert("broadcasts", show_id=show_id, label=show, **times)

    def add_file(self, broadcast, show, start, bitrate):
        """A stereo MP3 of a show that lasts less than a minute, as RAAR writes and enters it."""
        path = f"{self.stem(show, start)}.{bitrate}k_2.mp3"
        (self.archive / path).parent.mkdir(parents=True, exist_ok=True)
        (self.archive / path).write_bytes(b"made by RAAR")
        quality = {"codec": "mp3", "bitrate": bitrate, "channels": 2}
        self.insert("audio_files", broadcast_id=broadcast, path=path, created_at=self.stamp(0), **quality)
        return path

    def remove_file(self, path):
        (self.archive / path).unlink()
        self.execute("DELETE FROM audio_files WHERE path = ?", path)

    def stem(self, show, start):
        return f"{self.radio.at(start):%Y/%m/%d/%Y-%m-%dT%H%M%S%z}_000_{show}"

    def stamp(self, seconds):
        return f"{self.radio.at(seconds).astimezone(UTC):%Y-%m-%d %H:%M:%S}"

    def broadcasts(self):
        """Label, start and end of each."""
        rows = self.execute("SELECT label, started_at, finished_at FROM broadcasts ORDER BY started_at")
        return [(label, *map(self._seconds, times)) for label, *times in rows]

    def paths(self):
        """Those that the database lists, which must be those in the archive."""
        listed = sorted(path for (path,) in self.execute("SELECT path FROM audio_files"))
        assert listed == [str(path.relative_to(self.archive)) for path in self.radio.files("archive")]
        return listed

    def dump(self):
        return {table: self.execute(f"SELECT * FROM {table} ORDER BY id") for table in TABLES}

    def insert(self, table, **row):
        columns, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
        return self.execute(f"INSERT INTO {table} ({columns}) VALUES ({marks}) RETURNING id", *row.values())[
            0
        ][0]

    def execute(self, sql, *values):
        if self.url.startswith("sqlite:"):
            connection = sqlite3.connect(self.url.removeprefix("sqlite:///"), isolation_level=None)
            connection.execute("PRAGMA synchronous = OFF")
        else:
            connection, sql = psycopg.connect(self.url, autocommit=True), sql.replace("?", "%s")
        with closing(connection):
            cursor = connection.execute(sql, values)
            return cursor.fetchall() if cursor.description else []

    def _seconds(self, stamp):
        return (datetime.fromisoformat(f"{stamp}Z") - self.radio.start_time).total_seconds()


def _variables(url):
    if url.startswith("sqlite:"):
        return {"RAAR_DB_NAME": url.removeprefix("sqlite:///")}
    parts = urlsplit(url)
    return {
        "RAAR_DB_ADAPTER": "postgresql",
        "RAAR_DB_NAME": parts.path[1:],
        "RAAR_DB_HOST": parts.hostname,
        "RAAR_DB_PORT": str(parts.port),
        "RAAR_DB_USERNAME": parts.username,
        "RAAR_DB_PASSWORD": unquote(parts.password or ""),
    }


def flac(raar, show, start):
    return f"{raar.stem(show, start)}.1k_2.flac"
