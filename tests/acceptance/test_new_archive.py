"""Going on in a new and empty archive or recycling folder, while the earlier one keeps its files."""

import os
import shutil

import pytest

from tests.support.rebuilding import lose_database, manifests
from tests.support.station import only, sha256, statuses

MORNING = ("Morning", 0, 60)


def merge(station):
    def unless_there(source, target):
        return os.path.exists(target) or shutil.copy2(source, target)

    shutil.copytree(
        station.root / "archive", station.root / "new", copy_function=unless_there, dirs_exist_ok=True
    )
    shutil.rmtree(station.root / "archive")


@pytest.fixture
def continued(radio):
    """A station that went on in a new and empty archive."""
    radio.configure(("Morning", 0, 10), formats=["flac"])
    radio.record(0, 10)
    radio.run()
    radio.configure(("Morning", 0, 10), ("Talk", 20, 30), formats=["flac"], archive="new")
    radio.record(20, 30)
    report = radio.run()
    assert (statuses(report), report["problems"]) == (["complete", "complete"], [])
    assert (len(radio.files("archive")), len(radio.files("new"))) == (1, 1)
    return radio


def test_an_earlier_archive_keeps_the_manifests_of_shows_that_have_not_changed(continued):
    assert [path.name.rpartition("_")[2] for path in manifests(continued)] == ["morning.json"]
    assert len(list(continued.root.glob("new/.offair/manifests/**/*.json"))) == 1


def test_an_earlier_archive_that_is_unmounted_is_an_outage(continued):
    (continued.root / "archive").rename(continued.root / "away")
    continued.record(0, 10, "backup")

    for command in ("run", "verify"):
        assert "may be unmounted" in continued.offair(command, exits=1).stderr
    assert "may be unmounted" in continued.offair("check", exits=1).stdout

    (continued.root / "away").rename(continued.root / "archive")
    assert continued.run()["problems"] == []
    continued.offair("verify")


def test_an_earlier_archive_is_merged_into_the_new_one_by_a_rebuild(continued):
    merge(continued)
    continued.record(0, 10, "backup")

    for command, exits in (("run", 1), ("verify", 2), ("adopt", 2)):
        assert "offair adopt" in continued.offair(command, exits=exits).stderr

    lose_database(continued)
    assert "2 broadcast(s) restored from manifests" in continued.offair("adopt").stdout
    report = continued.run()
    assert (statuses(report), report["problems"]) == (["complete", "complete"], [])
    continued.offair("verify")


def test_pieces_follow_to_a_new_and_empty_archive(tv):
    tv.configure()
    tv.record("first half", 0, 60)
    tv.offair("run")
    pieces = tv.checksums("archive")
    tv.configure(archive="new")

    assert tv.run()["problems"] == []

    assert pieces
    assert (tv.checksums("archive"), tv.checksums("new")) == (set(), pieces)
    tv.offair("verify")


def repair(radio):
    radio.record(0, 60, "backup")


def clip(radio):
    radio.offair("override", "clip", "rabe", radio.when(0), "--start", "10:00:10", "--end", "10:00:30")


def add_a_format(radio):
    radio.configure(MORNING, formats=["flac", "mp3:32k:1"], archive="new")
    radio.record(0, 10, "backup")


@pytest.mark.parametrize(("change", "recorded"), [(repair, 40), (clip, 60), (add_a_format, 60)])
def test_a_show_that_changed_after_the_switch_comes_through_a_merge_as_it_was(radio, change, recorded):
    radio.configure(MORNING, formats=["flac"])
    radio.record(0, recorded)
    radio.offair("run")
    radio.configure(MORNING, formats=["flac"], archive="new")
    change(radio)
    before = only(radio.run()["broadcasts"])
    assert radio.files("new")
    assert len(manifests(radio)) == len(radio.files("archive"))
    files = radio.checksums("archive") | radio.checksums("new")

    merge(radio)
    lose_database(radio)

    assert "1 broadcast(s) restored from manifests" in radio.offair("adopt").stdout
    report = radio.run()
    after = only(report["broadcasts"])
    assert [after[key] for key in ("status", "start", "end")] == ["complete", before["start"], before["end"]]
    assert (len(after["files"]), report["problems"]) == (len(before["files"]), [])
    assert radio.checksums("new") == files
    radio.offair("verify")


def test_a_file_that_was_copied_in_part_is_found_out_after_a_merge(radio):
    radio.configure(MORNING, formats=["flac"])
    radio.record(0, 60)
    radio.offair("run")
    add_a_format(radio)
    radio.offair("run")
    merge(radio)
    os.truncate(flac := only(list(radio.root.glob("new/rabe/**/*.flac"))), 1000)
    lose_database(radio)

    assert "1 broadcast(s) restored from manifests" in radio.offair("adopt").stdout
    assert flac.name in radio.offair("verify", exits=1).stdout


@pytest.mark.parametrize("earlier", ["mounted", "unmounted", "merged"])
def test_an_undo_brings_an_adopted_file_back_into_the_new_archive(radio, earlier):
    radio.configure(MORNING, formats=["flac"])
    name = f"rabe/{radio.start_time:%Y/%m/%d/%Y-%m-%dT%H%M%S%z}_001_morning.1k_2.flac"
    (adopted := radio.root / "archive" / name).parent.mkdir(parents=True)
    adopted.write_bytes(b"the only copy")
    original = sha256(adopted)
    radio.offair("adopt")
    radio.record(0, 60)
    radio.offair("run")
    radio.configure(MORNING, formats=["flac"], archive="new")
    radio.offair("override", "replace", "rabe", radio.when(0), only(radio.files("main")))
    radio.offair("run")
    if earlier == "unmounted":
        (radio.root / "archive").rename(radio.root / "away")
        (radio.root / "archive").mkdir()
    elif earlier == "merged":
        merge(radio)
        lose_database(radio)
        radio.offair("adopt")

    radio.offair("override", "undo", "rabe", radio.when(0))

    assert len(only(radio.run()["broadcasts"])["files"]) == 1
    assert (radio.files("archive"), radio.checksums("new")) == ([], {original})
    radio.offair("verify")


def test_a_late_part_of_a_set_does_not_go_into_an_earlier_archive_that_is_unmounted(tv):
    tv.configure()
    tv.record("news", 0, 120)
    tv.offair("run")
    tv.configure(archive="new")
    tv.offair("run")
    (tv.root / "archive").rename(tv.root / "away")
    (tv.root / "archive").mkdir()
    (late := tv.root / "inbox/news.ts.chapters.xml").write_text("<chapters/>")

    assert "may be unmounted" in tv.offair("run", exits=1).stderr

    assert (late.exists(), tv.files("archive")) == (True, [])


def test_namesakes_of_one_size_in_two_recycling_folders_are_no_move(radio):
    for recycle, start in (("recycle", 0), ("recycle", 20), ("bin", 40)):
        radio.configure(MORNING, formats=["mp3:32k:1"], recycle=recycle)
        radio.record(start, start + 20)
        radio.offair("run")
    first, second = (only(radio.files(folder)) for folder in ("recycle", "bin"))
    assert (first.name, first.stat().st_size) == (second.name, second.stat().st_size)

    for command in ("verify", "adopt", "check"):
        radio.offair(command)


def test_a_retired_folder_around_the_archive_needs_no_marker(radio):
    radio.configure(MORNING, formats=["flac"])
    radio.offair("run")
    shutil.rmtree(radio.root / "archive/.offair")
    radio.configure(MORNING, formats=["flac"], archive="archive/radio")
    radio.record(0, 60)
    radio.offair("run")
    (archived := only(radio.files("archive"))).unlink()

    assert archived.name in radio.offair("verify", "--repair", exits=1).stdout

    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 60)
