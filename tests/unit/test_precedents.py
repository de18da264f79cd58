"""A show's windows, one a day. Times are days."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.domain.media import SearchResult
from shared.domain.precedents import Precedent, entangled_with, judged, overturned
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.time import DAY, HOUR

CUE, THEME = {"cues": ("the news",)}, {"theme": "theme.flac"}
BOTH = CUE | THEME


def window(day, signs=BOTH, sole_sign=None, strays=()):
    search = Search(Span(0, 3 * HOUR).shifted(day * DAY), **signs)
    return Precedent(search, SearchResult(day * DAY, (), "found", sole_sign, strays))


def is_cut(own, *others):
    return judged(own, [own, *others]).start is not None


def test_the_theme_decides_alone_until_it_is_heard_outside_the_show():
    uncaptioned = window(0, sole_sign="theme")

    assert is_cut(uncaptioned)
    assert is_cut(uncaptioned, window(-7), window(-14, strays=("cue",)))
    assert not is_cut(uncaptioned, window(-7), window(-14, strays=("theme",)))


def test_two_signs_that_confirm_each_other_are_never_doubted():
    assert is_cut(window(0), *(window(day, strays=("cue", "theme")) for day in range(1, 9)))


@pytest.mark.parametrize(("day", "counts"), [(-91, False), (-90, True), (30, True), (31, False)])
def test_a_stray_counts_for_three_months_after_it_and_one_before(day, counts):
    assert is_cut(window(0, sole_sign="theme"), window(day, strays=("theme",))) != counts


@pytest.mark.parametrize(
    ("strays", "clean", "cut"), [(1, 0, True), (2, 0, False), (2, 25, True), (3, 25, False)]
)
def test_a_shows_only_sign_is_given_up_for_a_habit_and_not_for_a_mishap(strays, clean, cut):
    others = [window(-day, CUE, strays=("cue",) * (day <= strays)) for day in range(1, strays + clean + 1)]

    assert is_cut(window(0, CUE, "cue"), *others) == cut


def test_a_stray_counts_against_the_same_sign_whatever_is_set_beside_it():
    own = window(0, sole_sign="theme")

    assert not is_cut(own, window(-7, THEME, strays=("theme",)))
    assert is_cut(own, window(-7, CUE | {"theme": "longer.flac"}, strays=("theme",)))


def test_the_reason_gives_the_doubt_and_what_to_set():
    promos = [window(day, THEME, strays=("theme",)) for day in (1, 2)]

    reason = judged(window(0, THEME, "theme"), promos).reason

    assert "the theme occurred outside the show in 2 window(s)" in reason and "set both" in reason


@given(st.dictionaries(st.integers(0, 300), st.booleans(), max_size=40), st.sampled_from([BOTH, THEME]))
def test_replanning_what_each_search_overturns_ends_alike_in_any_order(days, signs):
    known, results = {}, {}
    for day, strayed in days.items():
        new = window(day, signs, "theme", ("theme",) * strayed)
        near = entangled_with(new.search.window)
        before = {other: each for other, each in known.items() if each.search.window.overlaps(near)}
        known[day] = new
        for other in (day, *overturned(new.search.window, before, before | {day: new})):
            results[other] = judged(known[other], known.values())

    assert results == {day: judged(each, known.values()) for day, each in known.items()}
