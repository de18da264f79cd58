"""Manifests and files that are damaged, out of date or gone."""

import json

import pytest

from tests.support import video
from tests.support.rebuilding import lose_database, manifests, rebuild, untouched
from tests.support.station import file_of, only, statuses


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
        ("outputs", {"stem": "/elsewhere"}, "it names files outside the archive"),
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
