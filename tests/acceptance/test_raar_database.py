"""RAAR's rows follow the archived files."""

import os
import shutil
import signal
import subprocess
from functools import partial

import pytest

from shared.raar import database
from tests.support import sound
from tests.support.faults import Child
from tests.support.raar import Raar, flac
from tests.support.rebuilding import lose_database
from tests.support.station import RATE, only
from workers.archiving import registering


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.servers)])
def any_raar(request, radio):
    return Raar(radio, request.getfixturevalue("postgres_url") if request.param == "postgresql" else None)


def test_profiles_give_the_formats_and_rival_runs_enter_everything_once(any_raar, radio):
    raar = any_raar
    speech = raar.add_profile("Speech", ("mp3", 128, 2))
    known, night = (
        raar.insert("shows", name=name, profile_id=p) for name, p in [("Cafe\u0301", speech), ("Mix", 1)]
    )
    low, _ = (raar.insert("playback_formats", codec="mp3", bitrate=rate, channels=1) for rate in (64, 192))
    for second in (-1, 0, 10, 30):
        raar.insert("tracks", started_at=raar.stamp(second))
    raar.schedule(("CAFÉ", 0, 10), ("Rob's 100%?", 10, 20), description="About it", hosts=["Ana B"])
    radio.record(0, 30)
    radio.environment["IMPORT_DEFAULT_SHOW_ID"] = str(night)

    rivals = [radio.start("raar-import", stderr=subprocess.DEVNULL) for _ in range(2)]

    assert [rival.wait(120) for rival in rivals] == [0, 0]
    assert raar.broadcasts() == [("CAFÉ", 0, 10), ("Rob's 100%?", 10, 20), ("Mix", 20, 30)]
    cafe, robs, mix = raar.execute("SELECT id, show_id, people, details FROM broadcasts ORDER BY started_at")
    new = only(raar.execute("SELECT id, name, details, profile_id FROM shows WHERE id > ?", night))
    assert (cafe[1:], robs[1], mix[1]) == ((known, "Ana B", "About it"), new[0], night)
    assert new[1:] == ("Rob's 100%?", "About it", 1)
    columns = "broadcast_id, codec, bitrate, channels, playback_format_id"
    assert raar.execute(f"SELECT {columns} FROM audio_files ORDER BY path") == [
        (cafe[0], "mp3", 128, 2, None),
        (cafe[0], "mp3", 64, 1, low),
        (robs[0], "flac", 1, 2, None),
        (mix[0], "flac", 1, 2, None),
    ]
    assert len(raar.paths()) == 4
    tracks = raar.execute("SELECT broadcast_id FROM tracks ORDER BY started_at")
    assert tracks == [(None,), (cafe[0],), (robs[0],), (None,)]


def test_rows_follow_a_moved_or_cancelled_show_and_edited_text_stays(any_raar, radio):
    raar = any_raar
    raar.schedule(("Edited", 0, 10), ("Plain", 10, 20), ("Gone", 20, 30), ("Old", 30, 40))
    track = raar.insert("tracks", started_at=raar.stamp(25))
    radio.record(0, 40)
    raar.run()
    raar.execute("UPDATE broadcasts SET label = 'By hand' WHERE label = 'Edited'")

    raar.schedule(("Edited", 2, 12), ("Plain", 12, 20), ("New", 30, 40))
    raar.run()

    assert raar.broadcasts() == [("By hand", 2, 12), ("Plain", 12, 20), ("New", 30, 40)]
    assert raar.paths() == [flac(raar, "edited", 2), flac(raar, "plain", 12), flac(raar, "new", 30)]
    assert raar.execute("SELECT broadcast_id FROM tracks WHERE id = ?", track) == [(None,)]


def test_a_repair_keeps_the_rows_and_a_clip_moves_them(raar, radio):
    raar.schedule(("Info", 0, 30))
    radio.record(0, 10)
    raar.run()
    raar.execute("UPDATE broadcasts SET details = 'By hand'")
    before = raar.dump()

    radio.record(10, 30)
    raar.run()

    assert raar.dump() == before
    assert (sound.read(raar.archive / flac(raar, "info", 0), RATE) == radio.aired(0, 30)).all()

    raar.write_settings()
    times = ("--start", f"{radio.at(5):%T}", "--end", f"{radio.at(25):%T}")
    radio.offair("override", "clip", "radio", radio.start_time.date(), *times)
    radio.offair("run")

    assert raar.broadcasts() == [("Info", 5, 25)]
    assert raar.execute("SELECT id, details FROM broadcasts") == [(1, "By hand")]
    assert raar.paths() == [flac(raar, "info", 5)]


def killed_after(method):
    owner = registering if method == "register" else database.Raar
    original = getattr(owner, method)

    def fatal(*arguments):
        original(*arguments)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(owner, method, fatal)


@pytest.mark.parametrize("step", ["add", "register"])
def test_a_kill_before_or_after_raars_commit_enters_the_broadcast_once(raar, radio, step):
    raar.schedule(("Info", 0, 10))
    radio.record(0, 10)
    child = Child(radio, ["raar-import"], radio.root / "log", [partial(killed_after, step)])
    assert child.wait() == -signal.SIGKILL
    assert len(raar.broadcasts()) == (step == "register")

    raar.run()

    assert raar.broadcasts() == [("Info", 0, 10)]
    assert raar.paths() == [flac(raar, "info", 0)]


def test_an_overlap_is_listed_and_keeps_its_sources_until_it_is_gone(raar, radio):
    raar.schedule(("Info", 0, 10), ("Next", 20, 30))
    raar.add_broadcast("Other", 5, 15)
    radio.record(0, 10)
    del radio.dropped[radio.record(20, 30)]
    raar.run()
    raar.write_settings(keep_imported="0s")

    problem = only(radio.run()["problems"])

    assert problem["path"] == str(raar.archive / raar.stem("info", 0))
    assert "'Other'" in problem["reason"] and "overlap" in problem["reason"]
    assert raar.broadcasts() == [("Other", 5, 15), ("Next", 20, 30)]
    assert len(radio.names("main")) == 1

    raar.execute("DELETE FROM broadcasts WHERE label = 'Other'")

    assert "0 open problem(s)" in raar.run().stderr
    assert raar.paths() == [flac(raar, "info", 0), flac(raar, "next", 20)]


@pytest.mark.parametrize("relocate", [shutil.copytree, shutil.move])
def test_a_moved_archive_is_refused_until_it_is_adopted(raar, radio, relocate):
    raar.schedule(("Info", 0, 10))
    radio.record(0, 10)
    raar.run()
    before = raar.dump()
    relocate(raar.archive, radio.root / "new")
    radio.environment["ARCHIVE_HOME"] = "new"

    for command in ("raar-import", "verify", "run"):
        assert "offair adopt" in radio.offair(command, exits=2).stderr
    lose_database(radio, "new/.offair")
    radio.offair("adopt")
    raar.run()

    assert raar.dump() == before
    assert "1 file(s) checked, 0 fault(s)" in radio.offair("verify").stdout


def listing(raar):
    """Each row's show, label and details, and the show in its file's name."""
    rows = raar.execute(
        "SELECT name, label, broadcasts.details, path FROM broadcasts JOIN shows ON shows.id = show_id"
        " LEFT JOIN audio_files ON broadcast_id = broadcasts.id ORDER BY started_at"
    )
    return [(*texts, path and path.partition("_000_")[2].partition(".")[0]) for *texts, path in rows]


def test_edited_text_goes_with_its_show_and_all_else_follows_the_schedule(any_raar, radio):
    raar = any_raar
    raar.schedule(("Edited", 0, 10), ("Plain", 10, 20), ("Old", 20, 30))
    radio.record(0, 30)
    raar.run()
    raar.execute("UPDATE broadcasts SET details = 'On ' || label WHERE label != 'Plain'")

    raar.schedule(("Plain", 0, 10), ("Edited", 10, 20), ("New", 20, 30))
    raar.run()
    raar.run()  # Plain may have had to wait for Edited to make way

    assert listing(raar) == [
        ("Plain", "Plain", None, "plain"),
        ("Edited", "Edited", "On Edited", "edited"),
        ("New", "New", "On Old", "new"),
    ]


def test_two_edited_shows_that_swap_places_never_get_each_others_sound(raar, radio):
    raar.schedule(("A", 0, 10), ("B", 10, 20))
    radio.record(0, 20)
    raar.run()
    raar.execute("UPDATE broadcasts SET details = 'On ' || label")

    raar.schedule(("B", 0, 10), ("A", 10, 20))

    assert "2 open problem(s)" in raar.run().stderr
    assert listing(raar) == [("A", "A", "On A", None), ("B", "B", "On B", None)]

    raar.execute("DELETE FROM broadcasts WHERE label = 'B'")
    raar.run()
    raar.run()

    assert listing(raar) == [("B", "B", None, "b"), ("A", "A", "On A", "a")]


def test_rows_still_follow_their_files_after_the_catalogue_is_rebuilt(raar, radio):
    raar.schedule(("Clipped", 0, 10), ("Moved", 60, 70), ("Gone", 80, 90))
    radio.record(0, 90)
    raar.run()
    lose_database(radio, raar.archive / ".offair")
    raar.run()  # cron does not wait for the adoption
    radio.offair("adopt")
    raar.run()

    raar.schedule(("Clipped", 0, 10), ("Moved", 62, 72))
    times = ("--start", f"{radio.at(2):%T}", "--end", f"{radio.at(8):%T}")
    radio.offair("override", "clip", "radio", radio.when(0), *times)

    assert "0 open problem(s)" in raar.run().stderr
    assert raar.broadcasts() == [("Clipped", 2, 8), ("Moved", 62, 72)]
    assert raar.paths() == [flac(raar, "clipped", 2), flac(raar, "moved", 62)]
