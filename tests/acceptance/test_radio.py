"""Radio through the command, from the first recording to the deletion of the last."""

import os
from datetime import timedelta

import numpy as np
import pytest

from tests.support import sound
from tests.support.station import RATE, file_of, only, sha256, statuses


def test_a_show_is_archived_in_every_format_with_its_tags_and_a_manifest(radio):
    radio.configure(("Grüezi Bern!", 10, 70), formats=["flac", "mp3:64k:2", "opus:32k:1", "aac:32k:2"])
    radio.record(0, 40)
    radio.record(40, 80)

    show = only(radio.run()["broadcasts"])

    stem = f"{radio.at(10):%Y-%m-%dT%H%M%S%z}_001_gruezi_bern"
    endings = ["1k_2.flac", "32k_1.opus", "32k_2.m4a", "64k_2.mp3"]
    assert radio.names(f"archive/rabe/{radio.at(0):%Y/%m/%d}") == [f"{stem}.{each}" for each in endings]
    radio.assert_aired(show, 10, 70)
    manifest = only(list(radio.root.glob("archive/.offair/manifests/**/*.json"))).read_text()
    for file in show["files"]:
        assert sound.tags(file["path"]).album == "Grüezi Bern!"
        assert file["sha256"] == sha256(file["path"]) and file["sha256"] in manifest
    assert all("_imported" in name for name in radio.names("main"))
    assert list((radio.root / "archive/.offair/work").iterdir()) == []


def test_a_repeated_run_changes_nothing(radio):
    radio.configure(("Show", 0, 30), ("Partial", 30, 60), formats=["flac", "mp3:32k:1"])
    radio.record(0, 45)
    radio.run()
    before = {path: path.stat().st_ctime_ns for path in radio.files("archive") + radio.files("main")}

    log = radio.offair("run").stderr

    assert {path: path.stat().st_ctime_ns for path in radio.files("archive") + radio.files("main")} == before
    assert "0 archived, 1 partial, 0 missing, 0 recycled" in only(log.splitlines())


def test_a_late_recording_repairs_a_gap_and_a_mere_equal_changes_nothing(radio):
    radio.configure(("Show", 0, 90))
    radio.record(0, 30)
    radio.record(60, 90)
    gappy = only(radio.run()["broadcasts"])
    radio.assert_aired(gappy, 0, 90, silent=[(30, 60)])
    radio.record(20, 70, "backup")
    repaired = only(radio.run()["broadcasts"])
    radio.record(0, 90)

    assert only(radio.run()["broadcasts"]) == repaired
    radio.assert_aired(repaired, 0, 90)
    assert radio.checksums("recycle") == {only(gappy["files"])["sha256"]}


def test_the_archive_stands_in_for_sources_that_are_gone(radio):
    radio.configure(("Show", 0, 90))
    radio.record(0, 50)
    radio.run()
    only(radio.files("main")).unlink()
    radio.dropped.clear()
    assert only(radio.run()["broadcasts"])["files"]
    radio.record(40, 90, "backup")

    show = only(radio.run()["broadcasts"])

    assert show["status"] == "complete"
    radio.assert_aired(show, 0, 90)


def test_the_archive_keeps_its_sound_and_its_clock_when_a_backup_repairs_it(radio):
    radio.configure(("Show", 0, 40))
    radio.record(0, 40, samples=radio.aired(0, 40, silent=[(10, 25)]))
    radio.run()
    only(radio.files("main")).unlink()
    radio.dropped.clear()
    radio.record(0, 40, "backup", samples=radio.aired(1.5, 41.5))

    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 40)


def test_the_next_file_reveals_dead_air_at_the_end_of_a_show(radio):
    radio.configure(("First", 0, 30), ("Second", 30, 60))
    radio.record(0, 30, samples=radio.aired(0, 30, silent=[(23, 30)]))
    radio.record(0, 30, "backup")
    radio.run()
    radio.record(30, 60, samples=radio.aired(30, 60, silent=[(30, 37)]))
    radio.record(30, 60, "backup")

    first, second = radio.run()["broadcasts"]

    radio.assert_aired(first, 0, 30)
    radio.assert_aired(second, 30, 60)


def test_dead_air_is_taken_from_a_backup_whose_clock_is_wrong(radio):
    radio.configure(("Show", 0, 90))
    radio.record(0, 90, samples=radio.aired(0, 90, silent=[(30, 50)]))
    radio.record(0, 90, "backup", samples=radio.aired(1.5, 91.5))

    show = only(radio.run()["broadcasts"])

    radio.assert_aired(show, 0, 90)
    assert "corrected by +1500 ms" in radio.offair("explain", "rabe", radio.when(0)).stdout


def test_bad_files_are_listed_with_their_cause_and_stop_nothing(radio):
    radio.configure(("Show", 0, 30))
    radio.record(0, 30, "backup")
    short, empty, text = (radio.record(start, start + 30) for start in (0, 100, 200))
    os.truncate(short, short.stat().st_size // 2)
    empty.write_bytes(b"")
    text.write_text("not sound")
    for path in (short, empty, text):
        radio.remember(path)
    (radio.root / "main/notes.txt").write_text("hello")

    report = radio.run()

    radio.assert_aired(only(report["broadcasts"]), 0, 30)
    reasons = {problem["path"]: problem["reason"] for problem in report["problems"]}
    assert "cut short" in reasons.pop(str(short).replace(".flac", "_imported.flac"))
    assert "empty" in reasons.pop(str(empty))
    assert "its name is not like" in reasons.pop(str(radio.root / "main/notes.txt"))
    assert list(reasons) == [str(text)]

    (radio.root / "main/notes.txt").unlink()
    radio.offair("ack", empty, text.relative_to(radio.root))
    assert len(radio.run()["problems"]) == 1


def test_a_moved_or_cancelled_show_is_planned_anew(radio):
    radio.configure(("First", 0, 20), ("Moves", 20, 40), ("Cancelled", 60, 80))
    radio.record(0, 90)
    before = {show["show"]: only(show["files"])["sha256"] for show in radio.run()["broadcasts"]}
    radio.configure(("First", 0, 20), ("Moves", 30, 50))

    _, moved = radio.run()["broadcasts"]

    radio.assert_aired(moved, 30, 50)
    assert radio.checksums("recycle") == {before["Moves"], before["Cancelled"]}
    assert (
        len(radio.files("archive")) == len(list(radio.root.glob("archive/.offair/manifests/**/*.json"))) == 2
    )


@pytest.mark.parametrize(
    ("shows", "horizon"),
    [([("Later", 600, 620)], "30d"), ([("Show", 10, 30)], "1d")],
    ids=["aged out", "beyond the horizon"],
)
def test_some_schedule_changes_do_not_reach_the_archive(radio, shows, horizon):
    radio.configure(("Show", 0, 20), horizon=horizon)
    radio.record(0, 60)
    before = only(radio.run()["broadcasts"])
    radio.configure(*shows, horizon=horizon)

    assert radio.run()["broadcasts"][0] == before
    assert (len(radio.files("archive")), radio.files("recycle")) == (1, [])


def test_the_default_show_grows_with_its_recordings_and_gives_way_to_the_schedule(radio):
    radio.configure(
        ("Opening", -600, -590), default_show="Mix", formats=["flac"], since=f"{radio.at(86400):%F}"
    )
    radio.record(0, 30)
    radio.run()
    radio.record(30, 60)
    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 60)
    radio.configure(("Special", 20, 40), default_show="Mix", since=f"{radio.at(86400):%F}")

    shows = radio.run()["broadcasts"]

    assert [show["show"] for show in shows] == ["Mix", "Special", "Mix"]
    radio.assert_aired(shows[2], 40, 60)
    assert len(radio.files("archive")) == 3


def test_a_new_format_is_added_and_a_dropped_one_stays(radio):
    radio.configure(("Show", 0, 30))
    radio.record(0, 30)
    flac = only(only(radio.run()["broadcasts"])["files"])
    radio.configure(("Show", 0, 30), formats=["mp3:32k:1"])

    show = only(radio.run()["broadcasts"])

    assert flac in show["files"]
    assert len(sound.read(file_of(show, ".mp3"), RATE)) == 30 * RATE


def test_a_source_is_kept_while_its_archived_file_is_damaged_and_repairs_it(radio):
    radio.configure(("Show", 0, 30), formats=["flac", "mp3:32k:1"])
    radio.record(0, 40)
    show = only(radio.run()["broadcasts"])
    file_of(show, ".flac").write_bytes(b"rot")
    file_of(show, ".mp3").unlink()
    radio.configure(("Show", 0, 30), formats=["flac", "mp3:32k:1"], keep_imported="0s")
    assert "no longer has its checksum" in radio.offair("run", exits=1).stderr
    assert statuses(radio.report()) == ["failed"] and radio.files("main")
    radio.configure(("Show", 0, 30), formats=["flac", "mp3:32k:1"])

    assert "1 will be made again" in radio.offair("verify", "--repair", exits=1).stdout

    report = radio.run()
    radio.assert_aired(only(report["broadcasts"]), 0, 30)
    assert report["problems"] == []
    radio.offair("verify")


def test_only_old_recycled_files_and_files_that_came_marked_expire(radio):
    radio.configure(("Show", 0, 60))
    radio.record(0, 30)
    radio.run()
    radio.record(30, 60)
    marked = radio.record(5000, 5010)
    marked.rename(marked.with_stem(f"{marked.stem}_imported"))
    radio.run()
    assert (len(radio.files("recycle")), len(radio.files("main"))) == (1, 3)
    radio.configure(("Show", 0, 60), keep_imported="1d", keep_recycled="0s")
    radio.run()
    assert (len(radio.files("recycle")), len(radio.files("main"))) == (0, 3)
    radio.configure(("Show", 0, 60), keep_imported="0s")
    radio.dropped.clear()

    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 60)
    assert radio.files("main") == []


def test_a_stray_from_years_ago_brings_only_its_own_broadcast(radio):
    daily = {
        "name": "Show",
        "days": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"],
        "start": "10:00",
        "end": "10:01",
    }
    radio.configure(schedule=None, shows=[daily])
    long_ago = (radio.start_time - timedelta(days=364)).timestamp() - radio.start_time.timestamp()
    radio.record(int(long_ago), int(long_ago) + 60)
    radio.run()
    radio.record(0, 60)

    report = radio.run(radio.at(long_ago), radio.at(0))

    assert statuses(report) == ["complete", "complete"]


def test_a_lossy_backup_at_another_rate_fills_its_place_exactly(radio):
    radio.configure(("Show", 0, 60))
    radio.record(0, 30)
    radio.record(20, 70, "backup", "-ar", 22050, "-b:a", "96k", extension="mp3")

    heard = sound.read(file_of(only(radio.run()["broadcasts"]), ".flac"), RATE)

    assert len(heard) == 60 * RATE
    assert np.array_equal(heard[: 30 * RATE], radio.aired(0, 30))
    assert abs(sound.lag(heard, radio.at(0), 45, RATE)) < 0.001


def test_a_show_whose_only_recording_is_unreadable_is_missing(radio):
    radio.configure(("Show", 0, 30))
    radio.record(0, 30).write_text("not sound")
    radio.dropped.clear()

    assert statuses(radio.run()) == ["missing"]
