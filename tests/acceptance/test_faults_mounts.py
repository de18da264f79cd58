"""An archive that is away for a moment, which must not make a file count as gone."""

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


def faulty(station, fault, *arguments):
    """The exit code and the output."""
    persistent = partial(faults.constants, BRISK | {"workers.runtime.once.TRIES": 30})
    child = faults.Child(station, arguments, station.root / ".log", [persistent, fault])
    return child.wait(), child.log.read_text()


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
    (usual,) = radio_day().outcomes
    assert contents(radio) == {path: usual[path] for path in usual if path.startswith("archive/")}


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
