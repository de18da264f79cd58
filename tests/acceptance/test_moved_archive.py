"""Folders that a person moves while the database stays."""

import os
import shutil
from functools import partial

import pytest

from tests.support.cluster import configure_radio, configure_television, contents, radio_day, television_day
from tests.support.rebuilding import lose_database, move_station
from tests.support.station import ZURICH, statuses


def move_folder(name, relocate, tv):
    relocate(tv.root / name, tv.root / "new")
    configure_television(tv, **{name: "new"})


def copy_what_is_visible(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"))


MOVES = {
    "station": move_station,
    "archive": partial(move_folder, "archive", shutil.move),
    "copy": partial(move_folder, "archive", shutil.copytree),
    "copy without marker": partial(move_folder, "archive", copy_what_is_visible),
    "recycling": partial(move_folder, "recycle", shutil.move),
}


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_a_move_is_refused_until_it_is_adopted(tv, move):
    day = television_day()
    configure_television(tv)
    for batch in (0, 1):
        day.drop(tv, batch)
        tv.offair("run")
    move(tv)
    day.drop(tv, 2)
    folders = ("archive", "recycle", "new", "inbox")
    before = contents(tv, folders)

    for command in (["run"], ["run", "--dry-run"], ["verify"], ["adopt"]):
        assert "offair adopt" in tv.offair(*command, exits=2).stderr
    assert "offair adopt" in tv.offair("check", exits=1).stdout

    assert contents(tv, folders) == before
    lose_database(tv)
    tv.offair("adopt")
    report = tv.run()
    assert (statuses(report), report["problems"]) == (["complete"], [])
    tv.offair("verify")


def test_workers_take_no_file_of_a_moved_archive_for_gone(radio, cluster):
    radio_day().drop(radio)
    cluster.output("run")
    before = radio.checksums("archive")
    (radio.root / "archive").rename(radio.root / "new")
    configure_radio(radio, archive="new", formats=["flac", "mp3:32k:1", "opus:32k:1"])

    cluster.start()
    cluster.wait_until(lambda: cluster.query("SELECT 1 FROM job WHERE faults > 4"))

    assert any("offair adopt" in problem["reason"] for problem in cluster.report()["problems"])
    assert cluster.query("SELECT 1 FROM event WHERE action = 'vanished'") == []
    assert radio.checksums("new") == before


def configure_two(radio, early, late):
    """Two channels with the same schedule, each with these settings."""
    usual = {"recordings": "iso8601", "schedule": {"csv": "schedule.csv"}, "formats": ["mp3:32k:1"]}
    given = {"early": early, "late": late}
    channels = {name: usual | {"inboxes": [name]} | own for name, own in given.items() if own is not None}
    radio.write_settings(channels, timezone=ZURICH.key)


def test_one_channel_that_leaves_a_shared_archive_is_refused(radio):
    radio.configure(*((f"Show {number}", number * 3, number * 3 + 3) for number in range(6)))
    configure_two(radio, {}, {})
    for inbox, end in (("early", 3), ("late", 18)):
        radio.record(0, end, inbox)
        radio.offair("run")
    shutil.move(radio.root / "archive/early", radio.root / "new/early")
    configure_two(radio, {"archive": "new"}, {})

    assert "offair adopt" in radio.offair("run", exits=2).stderr


def test_an_added_channel_whose_files_have_the_same_names_and_sizes_is_no_move(radio):
    nameless = {"paths": {"master": "YYYY/MM/DD/HHMM_SHOW"}}
    radio.configure(("Morning", 0, 10))
    configure_two(radio, nameless, None)
    radio.record(0, 10, "early")
    radio.offair("run")
    shutil.copytree(radio.root / "archive", radio.root / "other", ignore=shutil.ignore_patterns(".*"))
    configure_two(radio, nameless, nameless | {"archive": "other"})

    radio.offair("adopt")

    assert statuses(radio.run()) == ["complete", "complete"]


def test_a_move_that_was_interrupted_is_refused_where_a_file_is_missed(radio):
    shows = [(f"Show {number}", number * 3, number * 3 + 3) for number in range(7)]
    radio.configure(*shows, formats=["flac"])
    for start, end in ((0, 3), (3, 21)):
        radio.record(start, end)
        radio.offair("run")
    oldest = radio.files("archive")[0]
    os.renames(oldest, radio.root / "new" / oldest.relative_to(radio.root / "archive"))
    radio.configure(*shows, formats=["flac"], archive="new")
    radio.record(0, 3, "backup")

    assert "offair adopt" in radio.offair("run", exits=1).stderr


def test_a_move_up_into_the_parent_folder_is_refused(radio):
    radio.configure(("Morning", 0, 10), formats=["flac"], archive="archive/radio")
    radio.record(0, 10)
    radio.offair("run")
    (radio.root / "archive/radio/rabe").rename(radio.root / "archive/rabe")
    radio.configure(("Morning", 0, 10), formats=["flac"])

    for command in ("run", "verify"):
        assert "offair adopt" in radio.offair(command, exits=2).stderr
