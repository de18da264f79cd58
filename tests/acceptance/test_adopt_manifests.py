"""A lost database is rebuilt from the manifests."""

import json
import shutil

import pytest

from tests.support import video
from tests.support.station import file_of, only, statuses


def lose_database(station):
    for path in station.root.glob("offair.db*"):
        path.unlink()


def untouched(station):
    """Any rewriting or moving of a file changes this."""
    paths = station.files("archive") + station.files("recycle")
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def manifests(station):
    return sorted((station.root / "archive/.offair/manifests").rglob("*.json"))


def rebuild(station, *, moved=False, run_first=False):
    """Lose the database, and see that all is as it was. Returns the report."""
    before = json.dumps(station.report())
    if moved:
        old, new = station.root, station.root / "moved here"
        parts = list(old.iterdir())
        new.mkdir()
        for path in parts:
            shutil.move(path, new)
        station.root, before = new, before.replace(str(old), str(new))
    files = untouched(station)
    lose_database(station)
    if run_first:
        station.offair("run")
    assert "restored from manifests" in station.offair("adopt").stdout
    assert station.run() == json.loads(before)
    assert untouched(station) == files
    assert station.offair("adopt").stdout == "Nothing new to adopt.\n"
    return json.loads(before)


def test_radio_is_as_before_and_can_still_be_repaired_and_undone(radio):
    radio.configure(("Gappy", 0, 60), ("Clipped", 60, 120), ("Absent", 600, 660))
    radio.record(0, 20)
    radio.record(40, 120)
    radio.record(10, 20, "backup")
    radio.offair("run")
    radio.offair("override", "clip", "rabe", radio.when(60), "--start", "10:01:10", "--end", "10:01:50")
    radio.offair("override", "dismiss", "rabe", radio.when(600), "--reason", "a holiday")
    radio.offair("run")
    assert statuses(rebuild(radio, moved=True, run_first=True)) == ["partial", "complete", "dismissed"]
    assert "a holiday" in radio.offair("explain", "rabe", radio.when(600)).stdout

    radio.record(20, 40, "backup")
    radio.offair("override", "undo", "rabe", radio.when(70))
    gappy, clipped, _ = radio.run()["broadcasts"]
    radio.assert_aired(gappy, 0, 60)
    radio.assert_aired(clipped, 60, 120)


def test_television_is_as_before_and_an_undo_brings_back_the_recycled_pieces(tv):
    tv.configure({"end": "17:31"})
    first = tv.record("first", 0, 35)
    tv.record("second", 35, 60)
    tv.offair("run")
    tv.record("chosen", 0, 20, inbox="elsewhere")
    tv.offair("override", "replace", "ABC", tv.day, "elsewhere/chosen.ts")
    tv.offair("run")
    assert first[".ts"] in tv.checksums("recycle")
    rebuild(tv, moved=True)

    tv.offair("override", "undo", "ABC", tv.day)
    assert statuses(tv.run()) == ["complete"]
    assert first[".ts"] in tv.checksums("archive")


def test_a_clip_can_be_undone_from_the_recycled_original_when_the_sources_are_deleted(radio):
    radio.configure(("Show", 0, 40))
    radio.dropped.pop(radio.record(0, 40))
    radio.offair("run")
    only(radio.files("main")).unlink()
    radio.offair("override", "clip", "rabe", radio.when(0), "--start", "10:00:10", "--end", "10:00:30")
    radio.offair("run")
    lose_database(radio)
    radio.offair("adopt")
    radio.offair("override", "undo", "rabe", radio.when(10))
    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 40)


def test_pieces_stay_pieces_and_a_late_one_completes_them(tv):
    tv.configure({"end": "17:31"})
    tv.record("first", 0, 35)
    tv.offair("run")
    assert statuses(rebuild(tv, run_first=True)) == ["partial"]
    tv.record("second", 35, 60)
    assert statuses(tv.run()) == ["complete"]


def test_a_recycled_set_that_no_manifest_lists_is_a_candidate_again(tv):
    tv.configure({"end": "17:31"})
    (tv.root / "recycle/ABC/2026-01-01").mkdir(parents=True)
    whole = tv.record("whole", 0, 60, inbox="recycle/ABC/2026-01-01/cancelled")
    assert "1 recording(s) found in recycling" in tv.offair("adopt").stdout
    assert statuses(tv.run()) == ["complete"]
    assert tv.checksums("archive") == set(whole.values())


def test_an_override_made_before_adopting_does_not_erase_the_older_ones(radio):
    radio.configure(("Absent", 0, 60), since=radio.start_time.date().isoformat())
    radio.offair("override", "dismiss", "rabe", radio.when(0))
    radio.offair("run")
    for _ in range(2):
        lose_database(radio)
        radio.offair("override", "accept", "rabe", radio.when(0))
        assert statuses(radio.run()) == ["missing"]
    radio.offair("adopt")
    for _ in range(2):
        radio.offair("override", "undo", "rabe", radio.when(0))
    assert statuses(radio.run()) == ["dismissed"]
    assert len(manifests(radio)) == 1


def test_damage_to_files_and_to_manifests_is_named_and_stops_nothing(radio):
    radio.configure(*((f"Show {number}", 20 * number, 20 * number + 20) for number in range(4)))
    radio.record(0, 80)
    rotten, gone, *_ = (file_of(each, ".flac") for each in radio.run()["broadcasts"])
    *_, cut_short, newer = manifests(radio)
    sound = cut_short.read_bytes()
    lose_database(radio)
    rotten.write_bytes(rotten.read_bytes()[:-1] + b"?")
    gone.unlink()
    cut_short.write_bytes(sound[:99])
    newer.write_text('{"version": 2}')

    said = radio.offair("adopt").stdout
    assert f"{cut_short}: it is damaged" in said
    assert f"{newer}: a newer offair wrote it" in said
    assert f"{gone}: it is in a manifest, but missing" in said
    assert statuses(radio.run()) == ["complete"] * 4
    assert newer.read_text() == '{"version": 2}'
    assert radio.offair("verify", exits=1).stdout.splitlines() == [
        f"{rotten}: it no longer has its checksum",
        "4 file(s) checked, 1 fault(s)",
    ]
    assert gone.exists(), "its source is still there, so the run makes it again"
    cut_short.write_bytes(sound)
    assert "1 broadcast(s) restored" in radio.offair("adopt").stdout


def test_a_database_that_has_the_archive_elsewhere_is_refused(radio):
    radio.configure(("Show", 0, 20))
    radio.record(0, 20)
    radio.offair("run")
    (radio.root / "archive").rename(radio.root / "new")
    radio.configure(("Show", 0, 20), archive="new")
    assert "adopt into an empty one" in radio.offair("adopt", exits=2).stderr


def test_a_bucket_is_rebuilt_into_postgres_after_its_sources_are_deleted(radio, s3, postgres_url):
    radio.configure(("Show", 0, 20), archive=f"{s3.url}/archive", keep_imported="0s")
    radio.dropped.pop(radio.record(0, 20))
    radio.offair("run")
    before = radio.run()
    assert (only(statuses(before)), radio.files("main")) == ("complete", [])
    s3.client.put_object(
        Bucket=s3.name, Key="archive/rabe/1999/01/02/1999-01-02T100000+0100_060_old.96k_1.mp3"
    )
    radio.environment["OFFAIR_DATABASE"] = postgres_url
    assert "1 broadcast(s) recognised" in radio.offair("adopt").stdout
    assert radio.run() == before
    assert "2 file(s) checked, 0 fault(s)" in radio.offair("verify").stdout


EARLY, LATE = {"name": "Early", "end": "17:31"}, {"name": "Late", "start": "17:31", "end": "17:32"}
BY_SHOW = {"master": "YYYYMMDD_SHOW"}


def archive_neighbours(tv):
    """The late show's recording reaches into the early show, whose manifest therefore lists it."""
    tv.configure(EARLY, LATE, paths=BY_SHOW)
    tv.record("early", 0, 60)
    late = tv.record("late", 55, 120)
    tv.offair("run")
    return late


def test_an_episode_whose_manifest_is_damaged_is_no_duplicate_of_its_neighbour(tv):
    archive_neighbours(tv)
    manifests(tv)[1].write_text("{")
    files = untouched(tv)
    lose_database(tv)
    tv.configure(EARLY, paths=BY_SHOW)  # the late show has left the schedule since

    assert "1 broadcast(s) recognised" in tv.offair("adopt").stdout
    tv.offair("run")

    assert untouched(tv) == files


def test_a_neighbours_outdated_manifest_does_not_say_what_an_episode_holds(tv):
    replaced = archive_neighbours(tv)
    tv.record("closer", 60, 120)
    tv.offair("run")
    for path in tv.files("recycle"):
        path.unlink()
    tv.dropped = {
        path: checksum for path, checksum in tv.dropped.items() if checksum not in replaced.values()
    }
    rebuild(tv)

    tv.offair("override", "clip", "ABC", f"{tv.day}T17:31", "--start", "17:31:20", "--end", "17:31:40")
    tv.offair("run")

    pictures = video.read_video(only(list(tv.root.glob("archive/*_late.ts"))), tv.start_time)
    assert (
        set(range(80 * video.FPS, 100 * video.FPS))
        <= set(pictures)
        <= set(range(78 * video.FPS, 102 * video.FPS))
    )


@pytest.mark.parametrize(
    ("part", "change", "fault"),
    [
        ("sources", {"id": 99}, "it is damaged"),
        ("outputs", {"stem": "/elsewhere"}, "it is damaged"),
        ("files", {"path": "long" * 99}, "it cannot be read"),
    ],
)
def test_a_manifest_that_is_good_json_but_of_no_use_is_left_as_it_is(radio, part, change, fault):
    radio.configure(("A", 0, 10), ("B", 10, 20))
    radio.record(0, 20)
    radio.offair("run")
    content = json.loads((damaged := manifests(radio)[0]).read_text())
    content[part][0] |= change
    damaged.write_text(json.dumps(content))
    lose_database(radio)

    assert f"{damaged}: {fault}" in radio.offair("adopt").stdout
    assert statuses(radio.run()) == ["complete"] * 2
    assert json.loads(damaged.read_text()) == content


def test_recycling_must_be_there_and_may_have_moved_out_of_the_archive(tv):
    tv.configure({"end": "17:31"}, recycle="archive/.bin")
    first = tv.record("first", 0, 60)
    tv.offair("run")
    tv.record("chosen", 0, 20, inbox="elsewhere")
    tv.offair("override", "replace", "ABC", tv.day, "elsewhere/chosen.ts")
    tv.offair("run")
    lose_database(tv)
    (tv.root / "archive/.bin").rename(tv.root / "unmounted")
    tv.configure({"end": "17:31"})

    assert "may be unmounted" in tv.offair("adopt", exits=1).stderr
    (tv.root / "unmounted").rename(tv.root / "recycle")
    assert "found in recycling" not in tv.offair("adopt").stdout, "the manifest tells of it"
    tv.offair("override", "undo", "ABC", tv.day)
    tv.offair("run")

    assert tv.checksums("archive") == set(first.values())


def test_verify_names_lost_manifests_and_has_them_written_again(radio):
    radio.configure(("A", 0, 10), ("B", 10, 20), ("C", 20, 30))
    radio.record(0, 30)
    radio.offair("run")
    gone, damaged, _ = manifests(radio)
    gone.unlink()
    damaged.write_text("{")

    *faults, _, repairs = radio.offair("verify", "--repair", exits=1).stdout.splitlines()
    radio.offair("run")

    assert sorted(line.partition(": ")[0] for line in faults) == [str(gone), str(damaged)]
    assert repairs.startswith("2 will be made again")
    radio.offair("verify")
    assert statuses(rebuild(radio)) == ["complete"] * 3


def test_vanished_files_that_are_put_back_return_to_their_broadcasts(radio):
    shows, formats = [("All", 0, 10), ("One", 10, 20)], ["mp3:64k:1", "mp3:32k:1"]
    radio.configure(*shows, formats=formats)
    radio.dropped.pop(radio.record(0, 20))
    before = radio.run()
    only(radio.files("main")).unlink()
    away = {path: path.rename(radio.root / path.name) for path in radio.files("archive")[:3]}
    radio.configure(*shows, formats=formats, tolerance="4s")  # so that the run looks at them again
    assert len(radio.run()["problems"]) == 3

    for path, kept in away.items():
        kept.rename(path)
    radio.offair("adopt")
    after = radio.run()

    assert (statuses(after), after["problems"]) == (["complete"] * 2, [])
    assert checksums(after) == checksums(before)
    radio.offair("verify")


def checksums(report):
    return [{file["path"]: file["sha256"] for file in each["files"]} for each in report["broadcasts"]]
