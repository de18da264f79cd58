import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.domain import radio
from shared.domain.media import Shape
from shared.domain.plans import CompareClocks, Listen, Mandate, Plan
from shared.domain.spans import total
from shared.domain.time import SECOND
from tests.support.planning import case, cuts, points, recording, seconds, span, times


def planned(start, end, *recordings, difference=None, **more):
    """Answers every comparison of clocks with `difference`, or with its entry for the other recording."""
    answers = {}
    while not isinstance(outcome := radio.plan(case(start, end, *recordings, answers=answers, **more)), Plan):
        for question in outcome:
            answers[question] = (
                difference[question.other.recording] if isinstance(difference, dict) else difference
            )
    return outcome


@st.composite
def recordings(draw):
    drawn = []
    for number in range(draw(st.integers(0, 6))):
        start, end = draw(times(200, step=10))
        holes, silent = (draw(st.lists(times(200, step=10), max_size=1)) for _ in range(2))
        if not any(first <= start and end <= last for first, last in holes):
            drawn.append(recording(number, start, end, draw(st.integers(0, 2)), holes, silent))
    return drawn


def silent_points(each):
    return points(part.shifted(each.declared.start) for part in each.measurement.silences)


@given(recordings())
def test_every_recorded_instant_is_used_once_and_the_rest_is_a_gap(offered):
    plan = planned(30, 170, *offered)

    show, recorded = set(range(30, 170)), points(part for each in offered for part in each.coverage)
    assert points(cut.span for cut in plan.cuts) == show & recorded
    assert points(plan.gaps) == show - recorded
    assert total(cut.span for cut in plan.cuts) + total(plan.gaps) == 140 * SECOND
    held = {each.id: points(each.coverage) for each in offered}
    assert all(points([cut.span]) <= held[cut.recording] for cut in plan.cuts)


@given(recordings())
def test_each_instant_comes_from_the_best_recorder_that_has_sound(offered):
    plan = planned(30, 170, *offered)

    alive = [(each.rank, points(each.coverage) - silent_points(each)) for each in offered]
    for cut in plan.cuts:
        for second in points([cut.span]):
            ranks = [rank for rank, sound in alive if second in sound]
            assert cut.rank == min(ranks, default=cut.rank)
            assert (second in points(plan.dead_air)) == (not ranks)


@given(recordings(), st.randoms())
def test_the_plan_does_not_depend_on_the_order_of_the_recordings(offered, random):
    assert planned(30, 170, *random.sample(offered, len(offered))) == planned(30, 170, *offered)


@given(recordings())
def test_one_more_recording_never_makes_the_plan_worse(offered):
    assert planned(30, 170, *offered).shortfall <= planned(30, 170, *offered[1:]).shortfall


@given(recordings(), st.integers(-2 * SECOND, 2 * SECOND))
def test_corrected_cuts_stay_inside_their_recordings_and_never_overlap(offered, difference):
    plan = planned(30, 170, *offered, difference=difference)

    held = {each.id: each.coverage for each in offered}
    for cut in plan.cuts:
        assert any(part.contains(cut.span.shifted(-cut.shift)) for part in held[cut.recording])
    assert total(cut.span for cut in plan.cuts) + total(plan.gaps) == 140 * SECOND


def test_of_two_files_a_second_apart_one_is_enough():
    assert cuts(planned(1, 60, recording(1, 0, 60), recording(2, 1, 61))) == [(1, 1, 60)]


def test_lossless_beats_lossy_in_one_inbox():
    assert cuts(planned(0, 60, recording(1, 0, 60, lossless=False), recording(2, 0, 60))) == [(2, 0, 60)]


def test_dead_air_runs_on_from_one_file_into_the_next():
    main = [recording(1, 0, 60, silent=[(54, 60)]), recording(2, 60, 120, silent=[(60, 66)])]

    assert cuts(planned(0, 120, *main, recording(3, 0, 120, rank=1))) == [
        (1, 0, 54),
        (3, 54, 66),
        (2, 66, 120),
    ]


def test_a_short_silence_at_the_end_of_a_file_is_no_dead_air():
    plan = planned(0, 60, recording(1, 0, 60, silent=[(54, 60)]), recording(2, 0, 60, rank=1))

    assert (cuts(plan), plan.dead_air) == ([(1, 0, 60)], ())


def test_a_scrap_between_two_holes_is_not_worth_changing_recorder_for():
    main = recording(1, 0, 60, holes=[(10, 20), (20.5, 30)])

    assert cuts(planned(0, 60, main, recording(2, 0, 60, rank=1))) == [(1, 0, 10), (2, 10, 30), (1, 30, 60)]


def test_a_backup_is_decoded_only_when_it_is_needed():
    backup = recording(2, 0, 60, rank=1, thorough=False)

    assert cuts(radio.plan(case(0, 60, recording(1, 0, 60), backup))) == [(1, 0, 60)]
    assert radio.plan(case(0, 60, recording(1, 0, 30), backup)) == [Listen(2)]


def test_a_backups_clock_is_compared_on_the_file_before_when_a_whole_file_is_missing():
    offered = [recording(1, 0, 60), recording(2, 0, 60, rank=1), recording(3, 60, 120, rank=1)]

    (question,) = radio.plan(case(30, 100, *offered))

    assert isinstance(question, CompareClocks)
    assert (question.reference.recording, question.other.recording, question.other.span) == (
        1,
        2,
        span(48, 60),
    )
    assert cuts(planned(30, 100, *offered, difference=SECOND)) == [(1, 30, 60), (2, 60, 61), (3, 61, 100)]


def shifts(plan):
    return [(cut.recording, cut.shift / SECOND) for cut in plan.cuts]


@pytest.mark.parametrize(("second", "used"), [(-0.75, -0.75), (0.501, 0.5)], ids=["restarted", "running on"])
def test_each_backup_file_at_a_change_of_recorder_has_its_own_correction(second, used):
    offered = [recording(1, 0, 20), recording(2, 0, 40, 1), recording(3, 40, 80, 1), recording(4, 60, 80)]

    plan = planned(0, 80, *offered, difference={2: SECOND // 2, 3: round(second * SECOND)})

    assert (shifts(plan), plan.gaps) == ([(1, 0), (2, 0.5), (3, used), (4, 0)], ())


def test_a_third_recorder_is_set_by_the_corrected_second():
    offered = [recording(1, 0, 20), recording(2, 0, 200, rank=1), recording(3, 180, 400, rank=2)]

    plan = planned(0, 300, *offered, difference={2: SECOND, 3: -SECOND})

    assert shifts(plan) == [(1, 0), (2, 1), (3, -1)]


@pytest.mark.parametrize(("backup_ends", "shift"), [(120, -1), (90, 0)])
def test_a_show_that_is_all_from_the_backup_is_corrected_unless_that_leaves_a_gap(backup_ends, shift):
    plan = planned(60, 90, recording(1, 0, 50), recording(2, 0, backup_ends, rank=1), difference=-SECOND)

    assert (shifts(plan), plan.gaps) == ([(2, shift)], ())


def test_the_edge_of_a_shared_silence_is_not_taken_from_the_backup():
    offered = [recording(1, 0, 60, silent=[(10, 30)]), recording(2, 0, 60, rank=1, silent=[(10.02, 29.99)])]

    plan = planned(0, 60, *offered)

    assert (cuts(plan), seconds(plan.dead_air)) == ([(1, 0, 60)], [(10, 30)])


def test_a_moment_of_dead_air_before_the_backups_next_file_is_still_replaced():
    backup = [recording(2, 0, 30, rank=1), recording(3, 30, 60, rank=1)]

    assert planned(0, 60, recording(1, 0, 60, silent=[(29.95, 50)]), *backup).dead_air == ()


def test_dead_air_that_ends_with_the_show_before_is_not_this_ones():
    assert planned(30, 60, recording(1, 0, 60, silent=[(10, 30.01)])).dead_air == ()


@pytest.mark.parametrize(("backup", "dead_air"), [([recording(3, 0, 60, rank=1)], []), ([], [(53, 60)])])
def test_a_plan_gives_way_when_the_next_file_shows_its_last_silence_to_be_dead_air(backup, dead_air):
    first, second = recording(1, 0, 60, silent=[(53, 60)]), recording(2, 60, 120, silent=[(60, 67)])

    early, late = planned(0, 60, first, *backup), planned(0, 60, first, second, *backup)

    assert late.shortfall < early.shortfall
    assert (early.dead_air, seconds(late.dead_air)) == ((), dead_air)


def test_without_a_clear_match_nothing_is_shifted():
    plan = planned(0, 80, recording(1, 0, 50), recording(2, 20, 90, rank=1), difference=None)

    assert [cut.shift for cut in plan.cuts] == [0, 0]


def test_a_gap_up_to_the_tolerance_is_reported_and_still_complete():
    within, beyond = (planned(0, 60, recording(1, start, 60)) for start in (5, 6))

    assert (within.complete, seconds(within.gaps), beyond.complete) == (True, [(0, 5)], False)


def test_the_master_has_the_best_rate_and_room_for_every_source():
    mono = recording(1, 0, 30, shape=Shape(44_100, 1, 24))
    lossy = recording(2, 30, 60, lossless=False)

    assert planned(0, 60, mono, lossy).shape == Shape(44_100, 2, 24)


def test_a_clip_sets_the_span():
    assert cuts(planned(0, 60, recording(1, 0, 120), mandate=Mandate(clip=span(70, 90)))) == [(1, 70, 90)]
