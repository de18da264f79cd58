from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.domain import lineup, names
from shared.domain.formats import FLAC, parse_format
from shared.domain.lineup import Known
from shared.domain.media import Measurement, Shape
from shared.domain.outputs import no_better_than
from shared.domain.slots import Listing, Slot
from shared.domain.spans import total
from shared.domain.time import DAY, HOUR, SECOND
from tests.support.planning import points, seconds, span, times

NEWS, LATE = Slot("News", span(3600, 5400)), Slot("Late", span(7200, 9000))
MOVED = replace(NEWS, span=span(5400, 7200))
spans = st.lists(times(10_800, step=600).map(lambda pair: span(*pair)), max_size=4)


def changes(known, *slots, fixed=False, known_from=None):
    found = lineup.reconcile([Known(1, known, fixed)], Listing(slots, known_from), UTC)
    return found.added, found.cancelled


def test_a_moved_show_is_cancelled_and_added_even_as_a_feeds_first_entry():
    assert changes(NEWS, MOVED, known_from=MOVED.span.start) == ([MOVED], [1])


def test_an_entry_that_ages_out_of_a_feed_is_not_cancelled():
    assert changes(NEWS, LATE, known_from=LATE.span.start) == ([LATE], [])
    assert changes(NEWS, LATE, known_from=0) == ([LATE], [1])


def test_an_entry_that_has_aged_out_stays_when_an_older_one_is_added():
    ((_, aged),) = lineup.reconcile([Known(1, NEWS)], Listing((LATE,), LATE.span.start), UTC).updated

    assert changes(aged, LATE, known_from=0) == ([LATE], [])


def test_a_repeat_later_that_day_is_not_the_entry_that_aged_out():
    repeat = replace(NEWS, span=span(10_000, 11_000))

    assert changes(NEWS, LATE, repeat, known_from=LATE.span.start) == ([LATE, repeat], [])


def test_an_overridden_broadcast_stays_and_keeps_out_only_its_own_show():
    longer, special = replace(NEWS, span=span(3600, 6000)), Slot("Special", span(3600, 5000))

    found = lineup.reconcile([Known(1, NEWS, overridden=True)], Listing((longer, special)), UTC)

    assert (found.added, found.cancelled) == ([special], [])


def test_a_guides_slot_does_not_fall_back_to_the_weekly_one_when_the_guide_ages():
    assert changes(replace(MOVED, origin="guide"), NEWS, known_from=DAY) == ([], [])


def test_no_change_reaches_a_fixed_broadcast():
    assert changes(NEWS, Slot("Other", span(4000, 6000)), LATE, fixed=True) == ([LATE], [])


def test_a_fixed_broadcast_that_overran_does_not_keep_out_the_next_show():
    following = Slot("Other", span(5000, 7200))

    assert changes(NEWS, following, fixed=True) == ([following], [])


def test_fixed_broadcasts_keep_out_a_show_whose_time_they_hold_together():
    known = [Known(1, NEWS, fixed=True), Known(2, MOVED, fixed=True)]

    assert lineup.reconcile(known, Listing((Slot("Other", span(3600, 7200)),)), UTC).added == []


def test_a_mistyped_entry_cancels_nothing():
    mistyped = replace(NEWS, span=span(3600, 7200), fault="line 2")

    assert changes(NEWS, mistyped) == ([mistyped], [])


def test_a_moved_show_whose_entry_was_faulty_before_it_aged_out_does_not_return_to_its_usual_time():
    moved = replace(MOVED, origin="guide")
    faulty = replace(moved, span=span(3600, 7200), fault="line 2")

    found = lineup.reconcile([Known(1, moved), Known(2, faulty)], Listing((NEWS,), DAY), UTC)

    assert (found.added, found.cancelled) == ([], [2])


def test_new_people_change_a_broadcast_in_place():
    hosted = replace(NEWS, people="The night shift")

    assert lineup.reconcile([Known(1, NEWS, False)], Listing((hosted,)), UTC) == lineup.Changes(
        [], [(1, hosted)], []
    )


@pytest.mark.parametrize(
    ("days", "first"),
    [([], None), ([5], 5), ([0, 0, 100, 101], 100), ([0, 2, 100, 101], 0), ([0, 40, 80], 80)],
)
def test_a_stray_recording_long_before_the_rest_does_not_set_since(days, first):
    assert lineup.first_expected((day * DAY for day in days), 30 * DAY) == (first and first * DAY)


@given(spans, spans)
def test_the_default_show_takes_all_unclaimed_recorded_time_by_the_hour(recorded, claimed):
    slots = [slot.span for slot in lineup.default_slots("Mix", recorded, claimed, UTC, 5 * SECOND)]

    assert points(recorded) - points(claimed) <= points(slots)
    assert not points(slots) & points(claimed)
    assert total(slots) == len(points(slots)) * SECOND
    assert all(each.start // HOUR == (each.end - 1) // HOUR for each in slots)


def test_the_default_show_follows_local_hours_and_skips_scraps():
    slots = lineup.default_slots("Mix", [span(897, 5000)], [], ZoneInfo("Asia/Kolkata"), 5 * SECOND)
    scrap = lineup.default_slots("Mix", [span(0, 65)], [span(0, 60)], UTC, 5 * SECOND)

    assert ([seconds([slot.span])[0] for slot in slots], scrap) == ([(897, 1800), (1800, 5000)], [])
    assert [slot.open_ended for slot in slots] == [False, True]


def test_consecutive_recordings_of_one_show_are_one_broadcast():
    recorded = [(span(0, 60), "A"), (span(60, 130), "A"), (span(120, 180), "B"), (span(180, 240), "A")]

    slots = lineup.named_slots(recorded, 5 * SECOND)

    assert [(slot.show, *seconds([slot.span])[0], slot.open_ended) for slot in slots] == [
        ("A", 0, 120, False),
        ("B", 120, 180, False),
        ("A", 180, 240, True),
    ]


@pytest.mark.parametrize(
    ("show", "slug"),
    [
        ("Grüezi Bern!", "gruezi_bern"),
        ("../Straße & Œuvre", "strasse_oeuvre"),
        ("?!", "show"),
        ("Jazz 🎷 20° Cafe\u0301", "jazz_20_cafe"),
        ("Новости", "novosti"),
        ("a" * 60 + " b", "a" * 60),
    ],
)
def test_a_show_becomes_a_harmless_part_of_a_name(show, slug):
    assert names.slug(show) == slug


def test_only_whole_runs_of_tokens_are_filled_in():
    start = datetime(2026, 6, 1, 17, 30, tzinfo=UTC)

    assert names.stem("COMMON/NETWORK/YYYYMMDDNET_HHMM_SHOW", "MM", "News", start, 30) == (
        "COMMON/NETWORK/20260601MM_1730_news"
    )


def test_formats_are_lowered_to_a_lossy_source_and_made_once():
    source = Measurement((), "mp3", shape=Shape(44_100, 1, 16), bitrate=128)
    wanted = [FLAC, *map(parse_format, ["mp3:256k:2", "mp3:192k:2", "mp3:96k:1"])]

    assert [str(each) for each in no_better_than([source], wanted)] == ["mp3:128k:1", "mp3:96k:1"]
