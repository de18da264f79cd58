"""An archive that is away for a moment, or has moved. Neither makes a file count as gone."""

import shutil
from functools import partial

import pytest

from tests.support import faults
from tests.support.cluster import (
    BRISK,
    configure_radio,
    configure_television,
    contents,
    on_other_file_system,
    radio_day,
    television_day,
)
from tests.support.rebuilding import lose_database
from tests.support.station import statuses


def faulty(station, fault, *arguments):
    """The exit code and the output."""
    persistent = partial(faults.constants, BRISK | {"workers.runtime.once.TRIES": 30})
    child = faults.Child(station, arguments, station.root / ".log", [persistent, fault])
    return child.wait(), child.log.read_text()


def archived_radio():
    return {
        path: checksum for path, checksum in radio_day().outcomes[0].items() if path.startswith("archive/")
    }


def run_with_blinks(station):
    blinks = partial(faults.disk_blinks, station.root / "archive", station.root / "recycle")
    code, output = faulty(station, blinks, "run")
    assert (code, "not by offair" in output) == (0, False), output


@pytest.mark.parametrize("elsewhere", [(), ("recycle",)], ids=["one disk", "two disks"])
def test_episodes_are_replaced_as_usual_on_a_disk_that_blinks(tv, elsewhere):
    day = television_day()
    configure_television(tv)
    with on_other_file_system(tv, *elsewhere):
        day.drop(tv, 0)
        tv.offair("run")

        for batch in (1, 2):
            day.drop(tv, batch)
            run_with_blinks(tv)

            assert contents(tv) == day.outcomes[batch]
            assert tv.report()["problems"] == []


def test_a_format_is_added_and_sources_expire_on_a_disk_that_blinks(radio):
    configure_radio(radio, formats=["flac"])
    radio_day().drop(radio)
    radio.offair("run")
    configure_radio(radio, keep_imported="0s", horizon="30d")
    radio.dropped.clear()  # they are meant to go

    run_with_blinks(radio)
    run_with_blinks(radio)

    assert radio.report()["problems"] == []
    assert contents(radio) == archived_radio()


def test_raar_gets_its_rows_on_a_disk_that_blinks(raar, radio):
    raar.schedule(("Info", 0, 10))
    radio.record(0, 10)

    code, output = faulty(radio, partial(faults.disk_blinks, raar.archive), "raar-import")

    assert code == 0, output
    archived = [str(path.relative_to(raar.archive)) for path in raar.archive.glob("[!.]*/**/*.*")]
    assert archived
    assert sorted(raar.paths()) == sorted(archived)


@pytest.mark.parametrize(("comes_back", "exits", "says"), [(True, 0, "0 fault(s)"), (False, 1, "unmounted")])
def test_an_audit_blames_no_file_for_a_disk_that_goes_away_during_it(radio, comes_back, exits, says):
    configure_radio(radio)
    radio_day().drop(radio)
    before = radio.run()
    fault = partial(faults.unmount_at_first_checksum, radio.root / "archive", comes_back=comes_back)

    code, output = faulty(radio, fault, "verify", "--repair")

    assert (code, says in output) == (exits, True), output
    if not comes_back:
        (radio.root / "away").rename(radio.root / "archive")
    assert radio.report() == before


def move_station(tv):
    parts, tv.root = list(tv.root.iterdir()), tv.root / "moved"
    tv.root.mkdir()
    for path in parts:
        shutil.move(path, tv.root)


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

    assert "offair adopt" in tv.offair("run", exits=2).stderr
    assert "offair adopt" in tv.offair("run", "--dry-run", exits=2).stderr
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
    (radio.root / "archive").rename(radio.root / "new")
    configure_radio(radio, archive="new", formats=["flac", "mp3:32k:1", "opus:32k:1"])

    cluster.start()
    cluster.wait_until(lambda: cluster.query("SELECT 1 FROM job WHERE faults > 4"))

    assert any("offair adopt" in problem["reason"] for problem in cluster.report()["problems"])
    assert cluster.query("SELECT 1 FROM event WHERE action = 'vanished'") == []
    assert list(contents(radio, ["new"]).values()) == list(archived_radio().values())


def test_a_new_and_empty_archive_takes_the_later_shows(radio):
    radio.configure(("Morning", 0, 10), formats=["flac"])
    radio.record(0, 10)
    radio.run()
    radio.configure(("Morning", 0, 10), ("Talk", 20, 30), formats=["flac"], archive="new")
    radio.record(20, 30)

    report = radio.run()

    assert (statuses(report), report["problems"]) == (["complete", "complete"], [])
    assert (len(radio.files("archive")), len(radio.files("new"))) == (1, 1)
