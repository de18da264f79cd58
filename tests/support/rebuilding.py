"""Losing a station's database, and having it rebuilt from the manifests."""

import json
import shutil


def lose_database(station, folder="."):
    for path in (station.root / folder).glob("offair.db*"):
        path.unlink()


def untouched(station):
    """Any rewriting or moving of a file changes this."""
    paths = station.files("archive") + station.files("recycle")
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def manifests(station):
    return sorted((station.root / "archive/.offair/manifests").rglob("*.json"))


def move_station(station):
    parts, station.root = list(station.root.iterdir()), station.root / "moved here"
    station.root.mkdir()
    for path in parts:
        shutil.move(path, station.root)


def rebuild(station, *, moved=False, run_first=False):
    """Lose the database, and see that all is as it was. Returns the report."""
    before = json.dumps(station.report())
    if moved:
        old = station.root
        move_station(station)
        before = before.replace(str(old), str(station.root))
    files = untouched(station)
    lose_database(station)
    if run_first:
        station.offair("run")
    assert "restored from manifests" in station.offair("adopt").stdout
    assert station.run() == json.loads(before)
    assert untouched(station) == files
    assert station.offair("adopt").stdout == "Nothing new to adopt.\n"
    return json.loads(before)
