"""A show's windows, one a day. Times are days."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.domain.media import SearchResult
from shared.domain.precedents import Precedent, entangled_with, judged, overruled, overturned
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.time import DAY, HOUR

CUE, THEME = {"cues": ("the news",)}, {"theme": "theme.flac"}
BOTH = CUE | THEME


def window(day, signs=BOTH, rests_on=(), strays=()):
    search = Search(Span(0, 3 * HOUR).shifted(day * DAY), **signs)
    return Precedent(day, search, SearchResult(day * DAY, (), "found", rests_on, strays))


def is_cut(own, *others):
    return judged(own.search, own.result, [own, *others]).start is not None


def test_the_theme_decides_alone_until_it_is_heard_outside_the_show():
    uncaptioned = window(0, rests_on=("theme",))

    assert is_cut(uncaptioned)
    assert is_cut(uncaptioned, window(-7), window(-14, strays=("cue",)))
    assert not is_cut(uncaptioned, window(-7), window(-14, strays=("theme",)))


def test_two_signs_that_confirm_each_other_are_never_doubted():
    assert is_cut(window(0), *(window(day, strays=("cue", "theme")) for day in range(1, 9)))


@pytest.mark.parametrize(("day", "counts"), [(-91, False), (-90, True), (30, True), (31, False)])
def test_a_stray_counts_for_three_months_after_it_and_one_before(day, counts):
    assert is_cut(window(0, rests_on=("theme",)), window(day, strays=("theme",))) != counts


@pytest.mark.parametrize(("days", "cut"), [([1], True), ([1, 1], True), ([1, 2], False)])
def test_a_shows_only_cue_is_given_up_for_a_habit_and_not_for_a_mishap(days, cut):
    assert is_cut(window(0, CUE, ("cue",)), *(window(day, CUE, strays=("cue",)) for day in days)) == cut


def test_a_shows_only_theme_is_given_up_at_once():
    assert not is_cut(window(0, THEME, ("theme",)), window(1, THEME, strays=("theme",)))


def test_two_signs_that_lie_apart_stand_while_one_of_them_is_trusted():
    own = window(0, rests_on=("cue", "theme"))

    assert is_cut(own, window(1, strays=("theme",)))
    assert not is_cut(own, window(1, strays=("theme",)), window(2, strays=("cue",)))


@pytest.mark.parametrize(
    ("clip", "dismissed", "strays"),
    [
        (None, False, ()),
        (None, True, ("theme",)),
        (Span(5, HOUR), False, ()),
        (Span(HOUR, DAY), False, ("theme",)),
    ],
)
def test_an_override_that_overrules_a_find_exposes_its_sign(clip, dismissed, strays):
    found = window(0, rests_on=("theme",)).result

    assert overruled(found, clip, dismissed=dismissed, padding=10).strays == strays


def test_a_stray_counts_against_the_same_sign_whatever_is_set_beside_it():
    own = window(0, rests_on=("theme",))

    assert not is_cut(own, window(-7, THEME, strays=("theme",)))
    assert is_cut(own, window(-7, CUE | {"theme": "longer.flac"}, strays=("theme",)))


def test_the_reason_gives_the_doubt_and_what_to_set():
    own, promos = window(0, THEME, ("theme",)), [window(day, THEME, strays=("theme",)) for day in (1, 2)]

    reason = judged(own.search, own.result, promos).reason

    assert "the theme occurred outside the show" in reason and "set both" in reason


@given(st.dictionaries(st.integers(0, 300), st.booleans(), max_size=40), st.sampled_from([BOTH, THEME]))
def test_replanning_what_each_search_overturns_ends_alike_in_any_order(days, signs):
    known, cut = {}, {}
    for day, strayed in days.items():
        new = window(day, signs, ("theme",), ("theme",) * strayed)
        near = entangled_with(new.search.window)
        before = [each for each in known.values() if each.search.window.overlaps(near)]
        known[day] = new
        for other in (day, *overturned(new.search.window, before, [*before, new])):
            cut[other] = is_cut(known[other], *known.values())

    assert cut == {day: is_cut(each, *known.values()) for day, each in known.items()}
