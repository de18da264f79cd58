"""A lost database is rebuilt from the manifests."""

from tests.support.rebuilding import lose_database, manifests, rebuild
from tests.support.station import only, statuses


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


def test_a_database_that_has_the_archive_elsewhere_is_refused(radio):
    radio.configure(("Show", 0, 20))
    radio.record(0, 20)
    radio.offair("run")
    (radio.root / "archive").rename(radio.root / "new")
    radio.configure(("Show", 0, 20), archive="new")
    assert "put that database aside" in radio.offair("adopt", exits=2).stderr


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
