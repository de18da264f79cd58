"""Overrides through the command."""

from tests.support import sound
from tests.support.station import LATE, RATE, only, sha256, statuses


def test_a_file_that_offair_did_not_write_stays_until_it_is_replaced(radio):
    radio.configure(("Show", 0, 30), formats=["flac", "mp3:32k:1"])
    theirs = radio.root / f"archive/rabe/{radio.at(0):%Y/%m/%d/%Y-%m-%dT%H%M%S%z}_000_show.1k_2.flac"
    theirs.parent.mkdir(parents=True)
    theirs.write_bytes(b"edited by hand")
    recording = radio.remember(radio.record(0, 30)).name.replace(".flac", "_imported.flac")
    radio.remember(theirs)

    show = only(radio.run()["broadcasts"])
    assert (show["status"], len(show["files"]), theirs.read_bytes()) == ("complete", 2, b"edited by hand")
    radio.offair("verify")

    radio.offair("override", "replace", "rabe", radio.when(0), f"main/{recording}")
    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 30)

    radio.offair("override", "undo", "rabe", radio.when(0))
    assert statuses(radio.run()) == ["complete"]
    assert theirs.read_bytes() == b"edited by hand"


def test_any_file_can_replace_a_show_and_undo_restores_it_without_its_sources(radio):
    radio.configure(("Show", 0, 30), keep_imported="0s")
    del radio.dropped[radio.record(0, 30)]
    radio.run()
    radio.run()
    assert radio.files("main") == []
    sound.write(studio := radio.root / "studio copy.wav", radio.aired(500, 530), rate=RATE)

    radio.offair("override", "replace", "rabe", radio.start_time.date(), radio.remember(studio).name)
    radio.assert_aired(only(radio.run()["broadcasts"]), 500, 530)
    assert studio.exists()

    radio.offair("override", "undo", "rabe", radio.start_time.date())
    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 30)


def test_a_clip_renames_and_recuts_a_show(radio):
    radio.configure(("Show", 0, 30))
    radio.record(0, 120)
    radio.run()

    radio.offair("override", "clip", "rabe", radio.when(0), "--start", "10:00:20", "--end", "10:01:25")

    show = only(radio.run()["broadcasts"])
    radio.assert_aired(show, 20, 85)
    assert radio.names("archive") == [f"{radio.at(20):%Y-%m-%dT%H%M%S%z}_001_show.1k_2.flac"]


def test_accepting_archives_a_long_gap_and_undoing_takes_it_back(radio):
    radio.configure(("Show", 0, 60), max_gap="10s")
    radio.record(0, 30)
    assert only(radio.run()["broadcasts"])["files"] == []

    radio.offair("override", "accept", "rabe", radio.when(0))
    radio.assert_aired(only(radio.run()["broadcasts"]), 0, 60, silent=[(30, 60)])
    assert 'offair_shows_partial{channel="rabe"} 0.0' in radio.offair("report", "--prometheus").stdout

    radio.offair("override", "undo", "rabe", radio.when(0))
    assert only(radio.run()["broadcasts"])["files"] == []
    assert 'offair_shows_partial{channel="rabe"} 1.0' in radio.offair("report", "--prometheus").stdout


def test_a_dismissed_show_does_not_keep_out_the_one_that_aired(radio):
    radio.configure(("Planned", 0, 30), since=f"{radio.at(0):%F}")
    radio.offair("override", "dismiss", "rabe", radio.when(0))
    radio.run()
    radio.configure(("Special", 0, 40))
    radio.record(0, 40)

    assert statuses(radio.run()) == ["dismissed", "complete"]


def test_a_replacement_that_serves_another_broadcast_is_copied(tv):
    tv.configure({}, LATE)
    news = tv.record("news", 0, 120)
    tv.run()

    tv.offair("override", "replace", "ABC", f"{tv.day}T17:32", tv.archived(".srt"))

    assert statuses(tv.run()) == ["complete", "complete"]
    assert sha256(tv.archived(".ts")) == sha256(tv.archived("_late.ts")) == news[".ts"]


def test_a_set_that_could_not_be_placed_can_be_chosen_by_hand(tv):
    tv.configure(since=tv.day)
    parts = tv.record("stranger", 0, 120, callsign="KQED")
    assert "KQED" in only(tv.run()["problems"])["reason"]

    tv.offair("override", "replace", "ABC", tv.day, "inbox/stranger.xml")

    report = tv.run()
    assert (statuses(report), report["problems"], tv.files("inbox")) == (["complete"], [], [])
    assert sha256(tv.archived(".ts")) == parts[".ts"]


def test_a_replacement_that_is_no_video_leaves_the_episode_alone(tv):
    tv.configure()
    parts = tv.record("news", 0, 120)
    tv.run()
    (tv.root / "wrong.ts").write_text("a TypeScript file")

    tv.offair("override", "replace", "ABC", tv.day, "wrong.ts")

    report = tv.run()
    assert (statuses(report), sha256(tv.archived(".ts"))) == (["complete"], parts[".ts"])
    assert only(report["problems"])["path"].endswith("wrong.ts")


def test_an_episode_that_was_there_before_gives_way_only_to_replace(tv):
    tv.configure()
    tv.archived(".ts").parent.mkdir(parents=True)
    tv.archived(".ts").write_bytes(b"from 1968")
    tv.remember(tv.archived(".ts"))
    parts = tv.record("news", 0, 120)
    assert statuses(tv.run()) == ["complete"]
    assert (tv.names("archive"), tv.checksums("recycle")) == ([f"{tv.episode}.ts"], set(parts.values()))

    tv.offair("override", "replace", "ABC", tv.day, only(list(tv.root.glob("recycle/**/news.ts"))))
    tv.run()
    assert sha256(tv.archived(".ts")) == parts[".ts"]

    tv.offair("override", "undo", "ABC", tv.day)
    tv.run()
    assert (tv.names("archive"), tv.archived(".ts").read_bytes()) == ([f"{tv.episode}.ts"], b"from 1968")


def test_overrides_may_come_before_the_first_run_and_are_carried_out_in_order(tv):
    tv.configure()
    news, other = tv.record("news", 0, 120), tv.record("other", 600, 720)
    tv.offair("override", "replace", "ABC", tv.day, "inbox/other.ts")

    report = tv.run()

    assert (statuses(report), report["problems"], tv.files("inbox")) == (["complete"], [], [])
    assert (sha256(tv.archived(".ts")), tv.checksums("recycle")) == (other[".ts"], set(news.values()))
    mistyped = ("--start", "5:42", "--end", "6:12")
    assert "no recording has" in tv.offair("override", "clip", "ABC", tv.day, *mistyped, exits=2).stderr


def test_a_path_that_no_file_can_have_is_refused(radio):
    radio.configure(("Show", 0, 10))
    (radio.root / "main/loop").symlink_to("loop")

    for name in ("x" * 400, "loop"):
        assert (
            "is not a file"
            in radio.offair("override", "replace", "rabe", radio.when(0), f"main/{name}", exits=2).stderr
        )


def test_an_undo_is_refused_along_with_the_override_that_it_was_meant_for(radio):
    radio.configure(("Show", 0, 10))
    radio.offair("override", "dismiss", "rabe", radio.when(0))
    assert statuses(radio.run()) == ["dismissed"]
    replacement = sound.write(radio.root / "main/new.flac", radio.aired(0, 10), rate=RATE)
    radio.offair("override", "replace", "rabe", radio.when(0), replacement)
    radio.offair("override", "undo", "rabe", radio.when(0))
    replacement.unlink()

    report = radio.run()

    assert statuses(report) == ["dismissed"]
    assert any("was to withdraw was refused" in problem["reason"] for problem in report["problems"])
