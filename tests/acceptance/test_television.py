"""Television through the command."""

import os
import random
import shutil

import pytest

from tests.support.station import LATE, Television, after, only, set_of, sha256, statuses


def test_a_whole_recording_is_renamed_not_copied_and_its_mp4_has_its_own_path(tv):
    tv.configure(formats=["mp4:480p"], paths={"mp4": "stream/YYYY/NET/YYYYMMDDNET.mp4"})
    parts = tv.record("news", -5, 125)
    for extra in ("news.ts.chapters.xml", "news.mp4"):
        (tv.root / "inbox" / extra).write_text(extra)
    inode = (tv.root / "inbox/news.ts").stat().st_ino

    assert statuses(tv.run()) == ["complete"]

    assert {ending: sha256(tv.archived(ending)) for ending in parts} == parts
    assert tv.archived(".ts").stat().st_ino == inode
    assert tv.archived(".ts.chapters.xml").exists() and tv.archived(".source.mp4").exists()
    assert tv.names(f"archive/stream/{tv.start_time:%Y}/ABC") == [f"{tv.episode}.mp4"]
    assert tv.files("inbox") == []


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_arrival_ends_in_the_same_archive_and_loses_nothing(tv, tmp_path_factory, seed):
    choice = random.Random(seed)
    pieces = [(0, 50), (40, 120), (20, 70)]
    times = [*pieces, *[[(-60, 150)], [(-3, 121), (-60, 150)], [(55, 100)]][seed]]
    for number, (start, end) in enumerate(times):
        tv.record(f"r{number}", start, end, "library")
    archives = []
    for _ in range(2):
        station = Television(tmp_path_factory.mktemp("order"))
        station.configure()
        for number in choice.sample(range(len(times)), len(times)):
            for part in tv.root.glob(f"library/r{number}.*"):
                station.remember(
                    shutil.copy(part, station.root / "inbox") and station.root / "inbox" / part.name
                )
            station.offair("run")
        assert statuses(station.report()) == ["complete"]
        assert station.lost() == station.files("inbox") == []
        archives.append({path.name: sha256(path) for path in station.files("archive")})

    assert archives[0] == archives[1]


def test_a_long_recording_serves_two_shows_and_stays_while_one_needs_it(tv):
    tv.configure({}, LATE)
    long = tv.record("long", 0, 240)
    assert statuses(tv.run()) == ["complete", "complete"]
    tv.assert_holds(".ts", 0, 120)
    tv.assert_holds("_late.ts", 120, 240)
    exact = tv.record("exact", 0, 120)

    tv.run()

    assert sha256(tv.archived(".ts")) == exact[".ts"]
    assert sha256(tv.archived("_late_1730-1734.ts")) == long[".ts"]
    tv.offair("verify")


def test_a_refused_set_is_filed_once_its_call_sign_is_known(tv):
    tv.configure()
    tv.record("stranger", 0, 120, callsign="KQED")
    tv.offair("run")
    tv.configure(callsigns=["WKRN", "KQED"])

    report = tv.run()

    assert (statuses(report), report["problems"]) == (["complete"], [])


def test_a_name_clash_in_recycling_overwrites_nothing(tv):
    tv.configure()
    for start in (0, 10, 20):
        tv.record("news", start, 120)
        tv.run()

    assert tv.names("recycle") == sorted(set_of("news") + set_of("news_2"))


def test_a_late_extra_part_joins_its_episode(tv):
    tv.configure()
    tv.record("news", 0, 120)
    tv.run()
    (tv.root / "inbox/news.ts.timeindex.dat").write_bytes(b"index")

    show = only(tv.run()["broadcasts"])

    assert (tv.archived(".ts.timeindex.dat").read_bytes(), len(show["files"])) == (b"index", 5)
    assert (show["status"], tv.files("inbox"), tv.files("recycle")) == ("complete", [], [])


def test_a_set_without_a_broadcast_stays_until_the_schedule_has_one(tv):
    tv.configure()
    tv.record("later", 600, 720)
    assert "no broadcast" in only(tv.run()["problems"])["reason"]
    assert tv.names("inbox") == set_of("later")
    tv.configure({"start": "17:40", "end": "17:42"})

    report = tv.run()

    assert (statuses(report), report["problems"], tv.names("archive")) == (
        ["complete"],
        [],
        set_of(tv.episode),
    )


def test_a_show_that_moves_a_little_keeps_its_episode_and_a_cancelled_one_loses_it(tv):
    tv.configure(padding="2m")
    parts = tv.record("news", 0, 180)
    tv.run()
    tv.configure({"start": "17:31", "end": "17:33"}, padding="2m")
    assert statuses(tv.run()) == ["complete"]
    assert (sha256(tv.archived(".ts")), tv.files("recycle")) == (parts[".ts"], [])
    tv.configure({"until": "2020-01-01"})

    assert statuses(tv.run()) == []
    assert (tv.files("archive"), tv.checksums("recycle")) == ([], set(parts.values()))


def test_a_short_video_stays_where_it_is_while_the_rest_may_come(tv):
    tv.configure(patience="1h")
    tv.record("news", 0, 120, held=60)
    tv.run()
    assert tv.names("inbox") == set_of("news")
    tv.configure()

    assert statuses(tv.run()) == ["partial"]
    assert tv.names("archive") == set_of(f"{tv.episode}_1730-1731")


def test_channels_share_an_inbox_and_the_longest_call_sign_wins(tv):
    shows = [{"name": "News", "days": [f"{tv.start_time:%a}"], "start": "17:30", "end": "17:31"}]
    channel = {"recordings": "sidecar", "inboxes": ["inbox"], "formats": [], "shows": shows}
    tv.write_settings({"CNN": channel, "CNNI": channel}, timezone="America/Chicago")
    sets = {
        name: tv.record(name, 0, 60, callsign=sign) for name, sign in (("CNN", "cnnhd"), ("CNNI", "CNNI-HD"))
    }

    shows = tv.run()["broadcasts"]

    assert {show["channel"]: {file["sha256"] for file in show["files"]} for show in shows} == {
        name: set(parts.values()) for name, parts in sets.items()
    }


def test_two_scheduled_shows_never_take_each_others_name(tv):
    rows = [
        f"{name},{after(tv.start_time, at):%F %R},{after(tv.start_time, at + 60):%F %R}"
        for name, at in (("A", 0), ("B", 600))
    ]
    (tv.root / "grid.csv").write_text("\n".join(["show,start,end", *rows]))
    tv.configure(shows=None, schedule={"csv": "grid.csv"})
    first = tv.record("a", 0, 60)
    tv.run()
    tv.record("b", 600, 660)

    assert "put SHOW or HHMM" in tv.offair("run", exits=1).stderr
    assert (statuses(tv.report()), sha256(tv.archived(".ts"))) == (["complete", "failed"], first[".ts"])

    tv.configure(shows=None, schedule={"csv": "grid.csv"}, paths={"master": "YYYY/MM/NET/YYYYMMDDNET_SHOW"})
    assert statuses(tv.run()) == ["complete", "complete"]
    assert tv.names("archive") == set_of(tv.episode) + set_of(f"{tv.episode}_b")


def test_a_recording_is_no_duplicate_of_an_episode_that_has_vanished(tv):
    tv.configure(keep_recycled="0s")
    tv.record("news", 0, 120)
    tv.run()
    for path in tv.files("archive"):
        path.unlink()
    tv.dropped.clear()
    again = tv.record("again", -5, 125)

    report = tv.run()

    assert (statuses(report), report["problems"], sha256(tv.archived(".ts"))) == (
        ["complete"],
        [],
        again[".ts"],
    )


def test_a_duplicate_is_not_deleted_while_its_episode_is_damaged(tv):
    tv.configure()
    tv.record("news", 0, 120)
    tv.record("spare", -5, 125)
    tv.run()
    tv.archived(".ts").write_bytes(b"rot")
    del tv.dropped[tv.root / "inbox/news.ts"]
    tv.configure(keep_recycled="0s")

    assert "damaged" in only(tv.run()["problems"])["reason"]
    assert tv.names("recycle") == set_of("spare")


def test_an_episode_put_in_by_hand_is_noticed_and_survives_a_new_title(tv):
    tv.configure(since=tv.day)
    assert statuses(tv.run()) == ["missing"]
    tv.archived(".ts").parent.mkdir(parents=True)
    tv.archived(".ts").write_bytes(b"from tape")
    assert statuses(tv.run()) == ["complete"]
    tv.configure({"name": "Evening News"}, since=tv.day)

    show = only(tv.run()["broadcasts"])

    assert (show["show"], show["status"], len(show["files"])) == ("Evening News", "complete", 1)


def test_oversized_sidecars_are_listed_and_captions_never_cost_the_video(tv):
    tv.configure()
    for name, ending in (("news", ".srt"), ("other", ".xml")):
        tv.record(name, 0, 120)
        os.truncate(oversized := tv.root / f"inbox/{name}{ending}", 17 * 2**20)
        tv.remember(oversized)

    report = tv.run()

    assert (statuses(report), tv.names("inbox")) == (["complete"], set_of("other"))
    assert ["MiB" in problem["reason"] for problem in report["problems"]] == [True, True]
