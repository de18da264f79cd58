"""Shows that move, through the command."""

from datetime import timedelta

import numpy as np
import pytest

from tests.support import sound, video
from tests.support.music import talk, tune, with_inserts
from tests.support.rebuilding import lose_database
from tests.support.station import after, only, statuses

THEME = tune(1, 6, video.RATE)
CUE = "this is the news"
WEEKEND = {
    "days": ["sat", "sun"],
    "until": "2026-06-07",
    "end": "17:30:30",
    "window": ["17:30", "17:31:30"],
    "cues": [CUE],
    "theme": "theme.flac",
}


def record_window(tv, day, themes, cue=None):
    """With no `cue`, the window has no captions at all."""
    start = day * timedelta(days=1).total_seconds()
    samples = with_inserts(talk(day + 9, 90, video.RATE), dict.fromkeys(themes, THEME), video.RATE)
    tv.record(f"day {day}", start, start + 90, samples=samples, lines={cue: CUE} if cue else None)
    if not cue:
        (captions := tv.root / f"inbox/day {day}.srt").write_text("")
        tv.remember(captions)


@pytest.fixture
def weekend(tv):
    tv.start_time = tv.start_time.replace(year=2026, month=6, day=6)
    sound.write(tv.root / "theme.flac", (THEME[:, None] * 2**15).astype(np.int16))
    tv.configure(WEEKEND)
    return tv


def run_weekend(tv):
    return tv.run(last=tv.start_time + timedelta(days=1))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["promo first", "promo later"])
def test_a_theme_that_promos_play_does_not_decide_alone_whichever_day_shows_that(weekend, order):
    days = {0: {"themes": [5, 50], "cue": 52}, 1: {"themes": [40]}}
    record_window(weekend, order[0], **days[order[0]])
    assert statuses(run_weekend(weekend)).count("complete") == 1
    record_window(weekend, order[1], **days[order[1]])

    confirmed, uncaptioned = run_weekend(weekend)["broadcasts"]

    assert (confirmed["status"], confirmed["start"][11:19]) == ("complete", "17:30:50")
    assert (uncaptioned["status"], uncaptioned["files"]) == ("review", [])
    assert "20260607ABC.ts" not in weekend.names("archive")
    assert "may be a promo" in weekend.offair("explain", "ABC", "2026-06-07").stdout


def test_a_mistyped_setting_erases_no_doubt(weekend):
    record_window(weekend, 0, themes=[5, 50], cue=52)
    record_window(weekend, 1, themes=[40])
    for theme in ("theme.flac", "thme.flac", "theme.flac"):
        weekend.configure(WEEKEND | {"theme": theme}, horizon="36500d")

        assert statuses(run_weekend(weekend)) == ["complete", "review"]


def test_a_rebuilt_catalogue_still_knows_what_old_windows_exposed(weekend):
    record_window(weekend, 0, themes=[5, 50], cue=52)
    weekend.run()
    lose_database(weekend)
    weekend.offair("adopt")
    record_window(weekend, 1, themes=[40])

    assert statuses(run_weekend(weekend)) == ["complete", "review"]


def test_dismissing_a_promo_takes_it_out_of_the_archive_and_exposes_its_like(weekend):
    for day in (0, 1):
        record_window(weekend, day, themes=[40])
    assert statuses(run_weekend(weekend)) == ["complete", "complete"]

    weekend.offair("override", "dismiss", "ABC", "2026-06-06")
    assert statuses(run_weekend(weekend)) == ["dismissed", "review"]
    assert all("_1730-" in name for name in weekend.names("archive"))

    weekend.offair("override", "undo", "ABC", "2026-06-06")
    assert statuses(run_weekend(weekend)) == ["complete", "complete"]


def test_retry_checks_a_cut_that_was_made_without_the_theme_file(weekend):
    record_window(weekend, 0, themes=[], cue=42)
    away = (weekend.root / "theme.flac").rename(weekend.root / "away.flac")
    assert statuses(weekend.run()) == ["complete"]
    away.rename(weekend.root / "theme.flac")

    weekend.offair("retry")

    assert statuses(weekend.run()) == ["review"]


def test_a_weekend_show_is_found_across_pieces_and_doubt_takes_it_back_to_review(tv):
    tv.configure({"window": ["17:25", "17:40"], "cues": ["this is the news"]})
    tv.record("golf", 0, 200, lines={151: "THIS IS THE NEWS"})
    tv.record("golf-1", 200, 300)
    show = only(tv.run()["broadcasts"])
    assert (show["status"], show["start"]) == ("complete", after(tv.start_time, 151).isoformat())
    tv.assert_holds(".ts", 141, 281)
    tv.record("golf-2", 300, 480, lines={21: "this is the news"})

    assert statuses(tv.run()) == ["review"]
    assert not tv.archived(".ts").exists() and len(tv.files("archive")) == 12

    tv.offair("override", "clip", "ABC", tv.day, "--start", "17:35:21", "--end", "17:37:21")
    assert statuses(tv.run()) == ["complete"]
    tv.assert_holds(".ts", 321, 441)


def test_guide_data_moves_the_slot(tv):
    start, stop = (f"{after(tv.start_time, at):%Y%m%d%H%M%S %z}" for at in (300, 420))
    programme = f'<programme channel="WKRN" start="{start}" stop="{stop}"><title>NEWS</title></programme>'
    (tv.root / "guide.xml").write_text(f"<tv>{programme}</tv>")
    tv.configure(schedule={"xmltv": "guide.xml"})
    tv.record("long", 240, 480)

    assert statuses(tv.run()) == ["complete"]
    tv.assert_holds(".ts", 300, 420)
