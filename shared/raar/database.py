"""RAAR's tables, on PostgreSQL or SQLite. Its times are UTC without a zone."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import peewee

from shared import clock
from shared.db import bulk
from shared.domain.formats import Format, parse_format
from shared.domain.limits import LONGEST_BROADCAST
from shared.domain.slots import Slot
from shared.domain.spans import Span
from shared.domain.time import Instant, local
from shared.domain.wall_clock import instants
from shared.errors import SystemFault
from shared.logs import printable
from shared.raar.values import Encoding, Entry, Wording, encodings_for, folded
from shared.storage import join

CONNECT_SECONDS = 5
STATEMENT_SECONDS = 30

_LOCK_KEY = int.from_bytes(b"raar")


@contextmanager
def connect(url: str, archive: str, *, writing: bool = False) -> Iterator["Raar"]:
    """One transaction. Writers take turns, so that each finds what the one before has entered."""
    database = _database(url, writing)
    try:
        with closing(database), database.atomic():
            if isinstance(database, peewee.PostgresqlDatabase):
                database.execute_sql(
                    f"SELECT set_config('statement_timeout', '{STATEMENT_SECONDS}s', true),"
                    f" set_config('idle_in_transaction_session_timeout', '{STATEMENT_SECONDS}s', true)"
                )
                if writing:
                    database.execute_sql(f"SELECT pg_advisory_xact_lock({_LOCK_KEY})")
            yield Raar(database, archive)
    except (peewee.DatabaseError, peewee.InterfaceError) as error:
        cause = str(error).partition("\n")[0]
        raise SystemFault(
            printable(f"RAAR's database {url} cannot be used ({cause}); check its server, name and rights")
        ) from None


def _database(url: str, writing: bool) -> peewee.Database:
    if not url.startswith("sqlite:///"):
        return peewee.PostgresqlDatabase(url, connect_timeout=CONNECT_SECONDS, tcp_user_timeout=30_000)
    existing = f"{Path(url.removeprefix('sqlite:///')).as_uri()}?mode=rw"
    lock_type = "IMMEDIATE" if writing else "DEFERRED"
    return peewee.SqliteDatabase(existing, uri=True, timeout=STATEMENT_SECONDS, lock_type=lock_type)


class Raar:
    def __init__(self, database: peewee.Database, archive: str) -> None:
        self._database, self._archive = database, archive

    def check(self) -> None:
        self.formats_of("")

    def show_name(self, show_id: int) -> str | None:
        return next((name for (name,) in self._run("SELECT name FROM shows WHERE id = ?", show_id)), None)

    def formats_of(self, show: str) -> list[Format]:
        _, profile = self._shows.get(folded(show)) or (None, self._default_profile())
        rows = self._run(
            "SELECT codec, initial_bitrate, initial_channels FROM archive_formats"
            " WHERE profile_id = ? ORDER BY codec",
            profile,
        )
        encodings = encodings_for([Encoding(*row) for row in rows], list(self._playback_formats))
        try:
            return [parse_format(str(each)) for each in encodings]
        except ValueError as error:
            raise SystemFault(f"profile {profile} in RAAR's database needs changing: {error}") from None

    def entries_during(self, span: Span) -> list[Entry]:
        bounds = (span.start - LONGEST_BROADCAST, span.end, span.start)
        found = self._entries("started_at >= ? AND started_at < ? AND finished_at > ?", *map(_stamp, bounds))
        return [entry for entry in found if entry.span.overlaps(span)]

    def entries_listing(self, locations: Collection[str]) -> list[Entry]:
        found: dict[int, Entry] = {}
        for paths in bulk.chunks(map(self._path, locations)):
            owners = f"SELECT broadcast_id FROM audio_files WHERE path IN ({', '.join('?' * len(paths))})"
            found |= {entry.id: entry for entry in self._entries(f"broadcasts.id IN ({owners})", *paths)}
        return list(found.values())

    def add(self, slot: Slot, span: Span) -> int:
        entry_id = self._insert(
            "broadcasts",
            show_id=self._show_id(slot),
            label=slot.show,
            started_at=_stamp(span.start),
            finished_at=_stamp(span.end),
            people=slot.people or None,
            details=slot.details or None,
            updated_at=_stamp(clock.now()),
        )
        self._link_tracks(entry_id, span)
        return entry_id

    def move(self, entry_id: int, span: Span) -> None:
        self._run(
            "UPDATE broadcasts SET started_at = ?, finished_at = ?, updated_at = ? WHERE id = ?",
            *map(_stamp, (*span, clock.now())),
            entry_id,
        )
        self._unlink_tracks(entry_id)
        self._link_tracks(entry_id, span)

    def give_to_show(self, entry_id: int, slot: Slot) -> None:
        self._run("UPDATE broadcasts SET show_id = ? WHERE id = ?", self._show_id(slot), entry_id)

    def reword(self, entry_id: int, wording: Wording) -> None:
        self._run(
            "UPDATE broadcasts SET label = ?, people = ?, details = ?, updated_at = ? WHERE id = ?",
            *(wording.label, wording.people or None, wording.details or None, _stamp(clock.now())),
            entry_id,
        )

    def remove(self, entry_id: int) -> None:
        self._unlink_tracks(entry_id)
        self._run("DELETE FROM broadcasts WHERE id = ?", entry_id)

    def add_file(self, entry_id: int, location: str, encoding: Encoding) -> None:
        links = {"broadcast_id": entry_id, "playback_format_id": self._playback_formats.get(encoding)}
        self._insert("audio_files", path=self._path(location), **encoding._asdict(), **links)

    def remove_file(self, location: str) -> None:
        self._run("DELETE FROM audio_files WHERE path = ?", self._path(location))

    @cached_property
    def _shows(self) -> dict[str, tuple[int, int]]:
        """Id and profile by name. SQLite could fold ASCII letters only."""
        rows = self._run("SELECT name, id, profile_id FROM shows ORDER BY id DESC")
        return {folded(name): (show_id, profile) for name, show_id, profile in rows}

    @cached_property
    def _playback_formats(self) -> dict[Encoding, int]:
        rows = self._run("SELECT id, codec, bitrate, channels FROM playback_formats ORDER BY id DESC")
        return {Encoding(*encoding): format_id for format_id, *encoding in rows}

    def _default_profile(self) -> int:
        """Rails has written true to SQLite as 't' and as 1."""
        rows = self._run("""SELECT id FROM profiles WHERE CAST("default" AS text) IN ('t', 'true', '1')""")
        if not rows:
            raise SystemFault("RAAR's database has no default profile; make one the default in RAAR")
        return int(min(rows)[0])

    def _show_id(self, slot: Slot) -> int:
        if known := self._shows.get(folded(slot.show)):
            return known[0]
        own = {"name": slot.show, "details": slot.details or None, "profile_id": self._default_profile()}
        return self._insert("shows", **own, updated_at=_stamp(clock.now()))

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = self._run(
            "SELECT broadcasts.id, started_at, finished_at, shows.name, label, people, broadcasts.details,"
            " path, codec, bitrate, channels FROM broadcasts LEFT JOIN shows ON show_id = shows.id"
            f" LEFT JOIN audio_files ON broadcast_id = broadcasts.id WHERE {condition}",
            *values,
        )
        entries: dict[int, Entry] = {}
        files: dict[int, dict[str, Encoding]] = defaultdict(dict)
        for entry_id, start, end, show, label, people, details, path, *encoding in rows:
            wording = Wording(label or "", people or "", details or "")
            span = Span(_instant(start), _instant(end))
            entries[entry_id] = Entry(entry_id, span, show or "", wording, files[entry_id])
            if path:
                files[entry_id][join(self._archive, path)] = Encoding(*encoding)
        return list(entries.values())

    def _link_tracks(self, entry_id: int, span: Span) -> None:
        statement = "UPDATE tracks SET broadcast_id = ? WHERE started_at >= ? AND started_at < ?"
        self._run(statement, entry_id, *map(_stamp, span))

    def _unlink_tracks(self, entry_id: int) -> None:
        self._run("UPDATE tracks SET broadcast_id = NULL WHERE broadcast_id = ?", entry_id)

    def _path(self, location: str) -> str:
        return location.removeprefix(f"{self._archive}/")

    def _insert(self, table: str, **row: object) -> int:
        row["created_at"] = _stamp(clock.now())
        statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return int(self._run(f"{statement} RETURNING id", *row.values())[0][0])

    def _run(self, statement: str, *values: object) -> list[Any]:
        cursor = self._database.execute_sql(statement.replace("?", self._database.param), values)
        return list(cursor.fetchall()) if cursor.description else []


def _stamp(at: Instant) -> str:
    """As Rails spells it, with a fraction only if there is one: SQLite compares these as text."""
    return local(at).replace(tzinfo=None).isoformat(" ")


def _instant(value: object) -> Instant:
    return instants(datetime.fromisoformat(str(value)), UTC)[0]
