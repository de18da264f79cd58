from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.domain import television, verdicts
from shared.domain.media import SearchResult
from shared.domain.plans import Mandate
from shared.domain.precedents import Precedent
from shared.domain.slots import Search
from shared.domain.time import HOUR, SECOND
from tests.support.planning import case, cuts, points, recording, seconds, span, times

START, END = 1800, 3600
WINDOW = span(0, 7200)
arrivals = st.lists(times(5400, step=300), min_size=1, max_size=6).map(
    lambda pairs: [recording(number, *pair) for number, pair in enumerate(pairs)]
)


def planned(*recordings, **more):
    return television.plan(case(START, END, *recordings, **more))


def after_arriving_in_turn(offered):
    standing = None
    for count in range(1, len(offered) + 1):
        serving = standing.recordings if standing else ()
        fresh = planned(*(replace(each, incumbent=each.id in serving) for each in offered[:count]))
        terms = {"archivable": fresh.complete, "intact": True, "accepted": False, "tolerance": 5 * SECOND}
        if not (standing and standing.complete) or verdicts.supersedes(fresh, standing, **terms):
            standing = fresh
    return standing


@given(arrivals, st.randoms())
def test_any_order_of_arrival_ends_in_the_same_plan_up_to_ties(offered, random):
    one, other = (after_arriving_in_turn(random.sample(offered, len(offered))) for _ in range(2))

    assert (one.shortfall, one.gaps, one.complete) == (other.shortfall, other.gaps, other.complete)
    assert one.shortfall == planned(*offered).shortfall


@given(arrivals)
def test_every_piece_that_is_kept_adds_time_and_no_time_is_dropped(offered):
    plan = planned(*offered)

    show, held = set(range(START, END)), {each.id: points(each.coverage) for each in offered}
    assert points(plan.covered) == show & set().union(*held.values())
    for kept in plan.recordings:
        assert (held[kept] & show) - set().union(*(held[other] for other in plan.recordings - {kept}))


def test_the_closest_recording_wins_and_what_is_archived_wins_a_tie():
    long, early, late = recording(1, 0, END), recording(2, START - 60, END), recording(3, START, END + 60)

    assert planned(long, late, early).recordings == {2}
    assert planned(long, early, replace(late, incumbent=True)).recordings == {3}


@pytest.mark.parametrize(("spare", "whole"), [(120, True), (125, False)])
def test_a_recording_is_cut_when_it_has_more_than_the_padding_to_spare(spare, whole):
    assert planned(recording(1, START - spare, END)).whole == whole


def test_less_missing_time_counts_before_a_closer_fit():
    holed = recording(1, START, END, holes=[(2000, 2004)])

    assert planned(holed, recording(2, START - 60, END + 60)).recordings == {2}
    assert planned(holed, recording(2, 1900, 2100)).recordings == {1, 2}


def test_a_hole_is_filled_from_another_recording():
    plan = planned(recording(1, START, END, holes=[(2000, 2100)]), recording(2, 1950, 2200))

    assert (plan.complete, cuts(plan)) == (True, [(1, START, 2000), (2, 2000, 2200), (1, 2200, END)])


def test_a_neighbours_last_pictures_do_not_make_a_missing_show_partial():
    assert planned(recording(1, 0, START + 0.4)).cuts == ()


def searched(start, *recordings):
    search = Search(WINDOW, cues=("this is the news",))
    (question,) = planned(*recordings, search=search)
    return planned(*recordings, search=search, answers={question: SearchResult(start, (), "why")})


def test_a_found_show_is_reported_where_it_aired_and_cut_with_padding_across_pieces():
    plan = searched(3000 * SECOND, recording(1, 0, 4000), recording(2, 4000, 4850))

    assert (seconds([plan.span]), cuts(plan)) == ([(3000, 4800)], [(1, 2880, 4000), (2, 4000, 4850)])


def test_a_search_waits_for_the_rest_of_its_window():
    assert searched(3000 * SECOND, recording(1, 0, 5000)).waits_until == WINDOW.end + HOUR
    assert searched(3000 * SECOND, recording(1, 0, 7200)).waits_until is None


def test_a_show_that_is_not_found_is_for_review_and_keeps_its_recording():
    plan = searched(None, recording(1, 0, 7200))

    assert (plan.review, plan.recordings) == (True, {1})


def test_without_cues_only_one_place_with_the_shows_length_will_do():
    late, later = recording(1, 3000, 4830), recording(2, 5000, 6800)

    assert seconds([planned(late, search=Search(WINDOW)).span]) == [(3000, 4830)]
    assert planned(late, later, search=Search(WINDOW)).review
    assert planned(recording(3, 0, 7200), search=Search(WINDOW)).review


def test_a_clip_has_no_padding():
    plan = planned(recording(1, START - 60, END + 60), mandate=Mandate(clip=span(START, END)))

    assert (plan.whole, cuts(plan)) == (False, [(1, START, END)])


def answered(results, *recordings, **more):
    """The plan, once each search has been answered with the result for its recordings."""
    answers = {}
    while isinstance(outcome := planned(*recordings, search=CUED, answers=answers, **more), list):
        answers |= {question: results[question.cuts[0].recording] for question in outcome}
    return outcome


CUED = Search(WINDOW, cues=("this is the news",))
FOUND = SearchResult(3000 * SECOND, (), "found")
UNCAPTIONED = SearchResult(None, (), "nothing", uncaptioned=(WINDOW,))


@pytest.mark.parametrize(("second", "used"), [(FOUND, 2), (UNCAPTIONED, 1)])
def test_a_duplicate_takes_over_from_a_recording_without_captions_if_it_has_some(second, used):
    plan = answered({1: UNCAPTIONED, 2: second}, recording(1, 0, 7200, incumbent=True), recording(2, 0, 7200))

    assert (plan.recordings, plan.review) == ({used}, second is UNCAPTIONED)


def test_the_search_begins_a_padding_before_the_window():
    (question,) = planned(recording(1, 0, 7200), search=replace(CUED, window=span(1800, 7000)))

    assert cuts(question) == [(1, 1680, 7000)]


def test_nothing_is_cut_from_the_window_of_a_dismissed_show():
    plan = answered({1: FOUND}, recording(1, 0, 7200), mandate=Mandate(dismissed=True))

    assert (plan.review, cuts(plan)) == (True, [(1, 0, 7200)])


@pytest.mark.parametrize("accepted", [False, True])
def test_other_windows_take_a_cut_back_unless_it_was_accepted(accepted):
    lone = replace(FOUND, rests_on=("cue",))
    promos = tuple(Precedent(day, CUED, replace(FOUND, strays=("cue",))) for day in (1, 2))
    asked = case(START, END, recording(1, 0, 7200), search=CUED, mandate=Mandate(accepted=accepted))
    (question,) = television.plan(asked)

    assert television.plan(replace(asked, answers={question: lone}, precedents=promos)).review != accepted
