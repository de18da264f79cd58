"""An archive that offair did not write is catalogued by its files' names."""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from shared import settings
from shared.db import connection
from shared.operations.adoption import adopt, entering
from tests.support.station import CHICAGO, WEEK, ZURICH, only, sha256, statuses

SET = (".ts", ".srt", ".xml", ".dat")


def put(station, *paths):
    for path in (station.root / "archive" / each for each in paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"the only copy of {path.name}")
        station.remember(path)


def between(station, first, last):
    return json.loads(station.offair("report", "--json", "--from", first, "--to", last).stdout)["broadcasts"]


def gist(broadcast):
    names = [Path(file["path"]).name for file in broadcast["files"]]
    return broadcast["show"], broadcast["start"], broadcast["end"], broadcast["status"], names


def test_old_episodes_are_complete_and_the_years_between_are_not_missing(tv):
    tv.configure(
        {"days": WEEK[:5], "from": "1999-01-01"}, formats=["mp4:480p"], paths={"mp4": "web/YYYY/YYYYMMDDNET"}
    )
    put(tv, "1999/07/ABC/19990701ABC.ts", "1999/07/ABC/19990701ABC.srt", "web/1999/19990701ABC.mp4")
    put(tv, "web/1975/19750104ABC.mp4", "1999/07/ABC/19990702ABC_1730-1745.ts")
    put(
        tv,
        "notes.txt",
        "1999/07/ABC/19990705ABC.srt",
        "1999/02/ABC/19990231ABC.ts",
        "1998/07/ABC/19990706ABC.ts",
    )
    files = {path: sha256(path) for path in tv.files("archive")}
    assert tv.offair("adopt").stdout.splitlines() == [
        "2 broadcast(s) recognised by their files' names",
        "4 file(s) catalogued under a broadcast's name",
        "1 file(s) catalogued as pieces",
        "4 other file(s) catalogued, which belong to no broadcast",
        "2 manifest(s) written",
    ]
    tv.offair("run")
    found = between(tv, "1970-01-01", tv.day)
    names = ["19990701ABC.srt", "19990701ABC.ts", "19990701ABC.mp4"]
    assert list(map(gist, found)) == [
        ("News", "1975-01-04T17:30:00-06:00", "1975-01-04T17:32:00-06:00", "complete", ["19750104ABC.mp4"]),
        ("News", "1999-07-01T17:30:00-05:00", "1999-07-01T17:32:00-05:00", "complete", names),
    ]
    assert all(files[Path(file["path"])] == file["sha256"] for each in found for file in each["files"])
    assert {path: sha256(path) for path in tv.files("archive")} == files
    assert "9 file(s) checked, 0 fault(s)" in tv.offair("verify").stdout
    assert tv.offair("adopt").stdout == "Nothing new to adopt.\n"
    assert "adopted 19990701ABC.ts" in tv.offair("explain", "ABC", "1999-07-01").stdout

    (tv.root / "offair.db").unlink()
    assert "2 broadcast(s) restored" in tv.offair("adopt").stdout
    assert between(tv, "1970-01-01", tv.day) == found


def test_only_replace_displaces_an_adopted_episode(tv):
    tv.configure({"end": "17:31"}, formats=["mp4:480p"])
    put(tv, *(tv.archived(ending) for ending in SET))
    adopted = tv.checksums("archive")
    tv.offair("adopt")
    better = tv.record("better", 0, 60)
    assert statuses(tv.run()) == ["complete"]
    assert tv.checksums("archive") == adopted
    tv.offair("override", "replace", "ABC", tv.day, only(list(tv.root.glob("recycle/**/better.ts"))))
    tv.offair("run")
    assert sha256(tv.archived(".ts")) == better[".ts"]


def test_radio_names_give_the_show_where_the_schedule_does_not(radio):
    radio.configure(
        ("Café Früh", 0, 3600), ("Overrun", 3600, 7200), since=radio.start_time.date().isoformat()
    )
    day = f"rabe/{radio.start_time:%Y/%m/%d/%Y-%m-%d}"
    zone = f"{radio.start_time:%z}"
    radio.offair("run")
    put(radio, f"{day}T100000{zone}_060_its_old_name.256k_2.mp3", f"{day}T110000{zone}_075_overrun.1k_2.flac")
    # The hour that the autumn change repeats.
    put(radio, *(f"rabe/2015/10/25/2015-10-25T020000+0{hours}00_060_night_mix.96k_1.mp3" for hours in (1, 2)))
    radio.offair("adopt")
    assert [
        gist(each)[:4]
        for each in radio.run(datetime(2015, 1, 1, tzinfo=ZURICH), radio.start_time)["broadcasts"]
    ] == [
        ("Night Mix", "2015-10-25T02:00:00+02:00", "2015-10-25T02:00:00+01:00", "complete"),
        ("Night Mix", "2015-10-25T02:00:00+01:00", "2015-10-25T03:00:00+01:00", "complete"),
        ("Café Früh", radio.when(0), radio.when(3600), "complete"),
        ("Overrun", radio.when(3600), radio.when(8100), "complete"),
    ]


def test_a_corrected_template_places_files_that_were_catalogued_without_a_broadcast(tv):
    put(tv, "ABC/2001-09-11 0846 special_report.ts")
    tv.configure()
    assert "1 other file(s)" in tv.offair("adopt").stdout
    tv.configure(paths={"master": "NET/YYYY-MM-DD HHMM SHOW"})
    tv.offair("adopt")
    assert gist(only(between(tv, "2001-09-11", "2001-09-11")))[:2] == (
        "Special Report",
        "2001-09-11T08:46:00-05:00",
    )


def test_an_unreadable_schedule_is_not_taken_for_an_empty_one(radio):
    radio.configure()
    put(radio, "rabe/2015/02/12/2015-02-12T120000+0100_090_lunch.96k_1.mp3")
    (radio.root / "schedule.csv").unlink()
    assert "schedule.csv" in radio.offair("adopt", exits=1).stderr
    assert between(radio, "2015-02-12", "2015-02-12") == []


def test_an_interrupted_adoption_hashes_only_what_is_left(tv, monkeypatch):
    tv.configure({"days": WEEK})
    days = [datetime(1990, 1, 1, tzinfo=CHICAGO) + timedelta(number) for number in range(60)]
    put(tv, *(f"{day:%Y/%m}/ABC/{day:%Y%m%d}ABC{ending}" for day in days for ending in SET))
    monkeypatch.setattr(entering, "BATCH_FILES", 9)  # which parts sets
    for name in ("OFFAIR_DATABASE", "OFFAIR_BROKER"):
        monkeypatch.delenv(name, raising=False)
    loaded = settings.load(tv.root / "offair.toml")
    connection.use(loaded.database)
    connection.migrate()

    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    def bytes_hashed():
        totals = []
        list(adopt(loaded, "a test", lambda done, total: totals.append(total)))
        return totals[-1]

    with pytest.raises(KeyboardInterrupt):
        list(adopt(loaded, "a test", interrupt))
    everything = sum(path.stat().st_size for path in tv.files("archive"))
    assert 0 < bytes_hashed() < 0.7 * everything
    assert bytes_hashed() == 0
    connection.database.close()
    assert [len(each["files"]) for each in between(tv, "1990-01-01", "1990-12-31")] == [4] * 60


def test_odd_names_are_catalogued_or_named_with_their_cause(radio):
    radio.configure()
    put(radio, 'it\'s 100% "ours"?.mp3', "two\nlines.mp3", "cafe\u0301/back\\slash")
    (radio.root / "archive" / os.fsdecode(b"caf\xe9.mp3")).write_text("Latin-1")
    (radio.root / "archive/1999").symlink_to(radio.root / "main")

    assert "3 other file(s)" in radio.offair("adopt").stdout
    *faults, total = radio.offair("verify", exits=1).stdout.splitlines()

    assert [line.rpartition(": ")[2].partition(";")[0] for line in faults] == [
        "it is a link that leads outside the folder",
        "its name is not UTF-8",
    ]
    assert total == "3 file(s) checked, 2 fault(s)"
