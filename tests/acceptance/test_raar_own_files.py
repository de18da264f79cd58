"""What RAAR imported or downgraded stays as it is, and no recording is deleted on a doubt."""

from tests.support.raar import flac
from tests.support.station import statuses


def test_what_raar_imported_is_left_alone_whatever_became_of_its_files(raar, radio):
    raar.schedule(("Kept", 0, 10), ("Emptied", 10, 20))
    kept = raar.add_file(raar.add_broadcast("Kept", 0, 10), "kept", 0, 64)
    raar.add_broadcast("Emptied", 10, 20)
    del radio.dropped[radio.record(0, 10)]
    only_copy = radio.record(10, 20)
    before = raar.dump()
    raar.write_settings(keep_imported="0s")

    raar.run()
    report = radio.run()

    assert (raar.dump(), raar.paths()) == (before, [kept])
    assert (statuses(report), report["problems"]) == (["complete", "complete"], [])
    assert [len(broadcast["files"]) for broadcast in report["broadcasts"]] == [1, 0]
    assert radio.names("main") == [f"{only_copy.stem}_imported.flac"]


def test_a_recording_that_raar_marked_without_making_a_file_is_kept(raar, radio):
    raar.schedule(("Imported", 0, 10), ("Emptied", 10, 20))
    raar.add_file(raar.add_broadcast("Imported", 0, 10), "imported", 0, 64)
    raar.add_broadcast("Emptied", 10, 20)
    served, only_copy = radio.record(0, 10), radio.record(10, 20)
    del radio.dropped[served]
    for path in (served, only_copy):
        path.rename(path.with_stem(f"{path.stem}_imported"))
    radio.environment["DAYS_TO_KEEP_IMPORTED"] = "0"

    raar.run()

    assert radio.names("main") == [f"{only_copy.stem}_imported.flac"]


def test_replacing_what_raar_imported_and_undoing_that_are_both_entered(raar, radio):
    raar.schedule(("Info", 0, 10))
    raars_own = raar.add_file(raar.add_broadcast("Info", 0, 10), "info", 0, 64)
    radio.record(0, 10)
    raar.run()
    raar.write_settings()
    radio.offair("override", "replace", "radio", radio.start_time.date(), radio.record(0, 10, "better"))

    raar.run()
    assert raar.paths() == [flac(raar, "info", 0)]

    radio.offair("override", "undo", "radio", radio.start_time.date())
    raar.run()
    assert raars_own in raar.paths()
    assert raar.execute("SELECT id FROM broadcasts") == [(1,)]


def test_downgraded_files_are_neither_faults_nor_made_again_but_lost_ones_are_faults(raar, radio):
    raar.schedule(("Shrunk", 0, 10), ("Erased", 10, 20), ("Lost", 20, 30))
    *served, needed = (radio.record(start, start + 10) for start in (0, 10, 20))
    raar.run()
    shrunk, erased, lost = raar.paths()
    ((shrunk_id,),) = raar.execute("SELECT id FROM broadcasts WHERE label = 'Shrunk'")
    smaller = raar.add_file(shrunk_id, "shrunk", 0, 64)
    raar.remove_file(shrunk)
    raar.remove_file(erased)
    (raar.archive / lost).rename(radio.root / "lost")
    before = raar.dump()
    raar.write_settings(keep_imported="0s")

    audit = radio.offair("verify", exits=1).stdout
    report = radio.run()  # the changed settings have every broadcast planned again

    assert audit.splitlines()[:-1] == [f"{raar.archive / lost}: it is missing"]
    assert (raar.dump(), radio.files("archive")) == (before, [raar.archive / smaller])
    assert statuses(report) == ["complete"] * 3
    assert [file["path"] for file in report["broadcasts"][0]["files"]] == [str(raar.archive / smaller)]
    assert [problem["path"] for problem in report["problems"]] == [str(raar.archive / lost)]
    assert radio.names("main") == [f"{needed.stem}_imported.flac"]
    for path in served:
        del radio.dropped[path]


def test_nothing_is_deleted_while_raars_database_is_out_of_reach(raar, radio):
    raar.schedule(("Info", 0, 10))
    radio.record(0, 10)
    raar.run()
    (radio.root / "raar.db").rename(radio.root / "away.db")
    radio.environment["DAYS_TO_KEEP_IMPORTED"] = "0"

    assert "RAAR's database" in raar.run(exits=1).stderr
    assert len(radio.names("main")) == 1 and not (radio.root / "raar.db").exists()


def test_adopted_files_may_be_downgraded_whatever_the_schedule_says_of_them(raar, radio):
    unscheduled = raar.add_broadcast("Mix", 0, 20)
    downgraded, lost = (raar.add_file(unscheduled, "mix", 0, bitrate) for bitrate in (128, 64))
    raar.run()
    radio.offair("adopt")
    raar.remove_file(downgraded)
    (raar.archive / lost).unlink()

    audit = radio.offair("verify", exits=1).stdout

    assert audit.splitlines()[:-1] == [f"{raar.archive / lost}: it is missing"]
