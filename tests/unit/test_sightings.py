"""A half-hour show in a three-hour window, usually at minute 60. Times are minutes into the window."""

import pytest

from shared.domain.cues import Mention, Wording
from shared.domain.sightings import MOST_SIGHTINGS, decide
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.spots import Evidence, Extent, Playing, after_captions
from shared.domain.time import MINUTE, SECOND

WINDOW = Span(0, 180 * MINUTE)
USUAL = Span(60 * MINUTE, 90 * MINUTE)
CUE = Search(WINDOW, ("the news",))
THEME = Search(WINDOW, theme="theme.flac")
BOTH = Search(WINDOW, ("the news",), "theme.flac")


def at(minutes):
    return round(minutes * MINUTE)


def result(
    search, cues=(), whole=(), unsure=(), part=(), faint=(), wording=Wording.EXACT, padding=2, **facts
):
    """A `faint` theme is one of which a voice leaves little, though it plays to its end."""
    kinds = [(whole, Extent.WHOLE, True), (unsure, Extent.UNSURE, False), (part, Extent.PART, False)]
    playings = [
        Playing(Span(0, 15 * SECOND).shifted(at(minutes)), extent, 5 * (extent + 1) * SECOND, unabridged)
        for starts, extent, unabridged in [*kinds, (faint, Extent.PART, True)]
        for minutes in starts
    ]
    facts = {"recorded": (WINDOW,), "captioned": (WINDOW,) if search.cues else ()} | facts
    evidence = Evidence(
        mentions=[Mention(at(minutes), "the news", wording) for minutes in cues], playings=playings, **facts
    )
    return decide(search, evidence, USUAL, at(padding))


def start(search, **evidence):
    found = result(search, **evidence).start
    return None if found is None else found / MINUTE


def without(first, last):
    return Span(WINDOW.start, at(first)), Span(at(last), WINDOW.end)


def test_one_sign_is_enough_when_it_is_the_only_one_configured():
    assert start(CUE, cues=[90]) == start(THEME, whole=[90]) == 90


def test_nothing_found_is_a_review_that_says_what_was_looked_for():
    found = result(BOTH)
    assert (found.start, found.sightings, found.reason) == (
        None,
        (),
        "no cue or theme was found in the window",
    )


@pytest.mark.parametrize("other", [20, 87.9, 100, 119.8, 170])
def test_the_same_sign_twice_is_a_review_that_lists_both(other):
    for found in (result(CUE, cues=[90, other]), result(THEME, whole=[90, other])):
        assert found.start is None
        assert [sighting.at for sighting in found.sightings] == sorted([at(90), at(other)])


def test_sightings_within_the_padding_are_one_place_that_starts_at_the_first():
    assert start(CUE, cues=[90, 91, 92]) == 90


def test_a_chain_of_sightings_longer_than_the_padding_is_not_one_place():
    assert start(CUE, cues=[90, 91.5, 93]) is None


@pytest.mark.parametrize(("cue", "theme"), [(90, 90.5), (90.5, 90)])
def test_a_show_starts_at_the_earlier_of_its_cue_and_theme(cue, theme):
    assert start(BOTH, cues=[cue], whole=[theme]) == 90


def test_a_cue_during_the_theme_belongs_to_it_without_any_padding():
    assert start(BOTH, cues=[90.1], whole=[90], padding=0) == 90


def test_cue_and_theme_together_outweigh_promos_and_reprises():
    assert start(BOTH, cues=[10, 50, 90.1], whole=[30, 90, 119.75], part=[50, 100]) == 90


def test_a_promo_just_before_the_show_does_not_move_its_start():
    assert start(BOTH, cues=[90.1], whole=[89, 90]) == start(BOTH, cues=[89, 90.1], whole=[90]) == 90
    assert start(THEME, part=[89], whole=[90]) == 90


@pytest.mark.parametrize("promo", [{"cues": [40]}, {"whole": [40]}, {"cues": [40], "part": [40]}])
def test_a_promo_that_lacks_a_sign_is_not_taken_for_a_preempted_show(promo):
    found = result(BOTH, **promo)
    assert (found.start, [sighting.at for sighting in found.sightings]) == (None, [at(40)])


def test_part_of_the_theme_is_neither_a_start_nor_a_rival():
    assert start(THEME, part=[40]) is None
    assert start(THEME, part=[40, 100], whole=[90]) == 90


def test_most_of_the_theme_is_a_rival_but_no_start():
    assert start(THEME, unsure=[90]) is None
    assert start(THEME, unsure=[90], whole=[40]) is None
    assert start(BOTH, cues=[40, 90], unsure=[90], whole=[40]) is None


def test_a_place_too_late_for_the_show_to_fit_is_a_review():
    assert start(CUE, cues=[152]) == 152
    assert "too late" in result(CUE, cues=[153]).reason


def test_a_closing_theme_too_late_to_be_a_start_is_passed_over():
    assert start(THEME, whole=[140, 169.75]) == 140


def test_the_theme_decides_where_the_show_has_no_captions():
    assert start(BOTH, whole=[90], captioned=()) == start(BOTH, whole=[90], captioned=without(90, 120)) == 90


def test_an_uncaptioned_promo_is_not_an_uncaptioned_show():
    assert start(BOTH, whole=[40], captioned=without(39, 43)) is None


def test_a_promo_with_every_sign_does_not_beat_an_uncaptioned_show():
    assert start(BOTH, cues=[40], whole=[40, 90], captioned=without(90, 120)) is None


def test_unreadable_captions_are_a_review_that_lists_what_was_found():
    found = result(CUE, cues=[90], caption_fault="b.srt is\nnot text")
    assert (found.start, found.reason.endswith("b.srt is not text")) == (None, True)
    found = result(BOTH, whole=[90], captioned=(), caption_fault="not text")
    assert (found.start, [sighting.at for sighting in found.sightings]) == (None, [at(90)])


def test_an_unreadable_theme_is_a_review_unless_the_cue_is_clear():
    assert result(THEME, theme_fault="it is missing").reason.endswith("it is missing")
    assert start(BOTH, cues=[90], theme_fault="it is missing") == 90


def test_a_theme_heard_in_one_piece_is_a_review_if_another_could_not_be_heard():
    assert start(THEME, whole=[90], theme_fault="b.ts has no sound") is None


def test_a_theme_soon_after_a_gap_may_be_a_reprise():
    assert start(THEME, whole=[90], recorded=without(65, 70)) is None
    assert start(THEME, whole=[90], recorded=without(20, 25)) == 90


def test_a_cue_whose_theme_fell_in_a_gap_is_a_rival():
    assert start(BOTH, cues=[40, 90], whole=[40], recorded=without(89, 90)) is None


def test_the_likeliest_sightings_are_kept_when_there_are_too_many():
    found = result(THEME, part=range(100), whole=[140])
    assert (len(found.sightings), found.sightings[-1].at) == (MOST_SIGHTINGS, at(140))
    assert [sighting.evidence for sighting in found.sightings[-2:]] == [
        "5s of the 15s theme (too little of the theme)",
        "the theme",
    ]


def test_a_broken_cue_confirms_the_theme_and_alone_is_only_a_rival():
    broken = Mention(at(90), "the news", Wording.FLAWED)
    opening = Playing(Span(at(90), at(90.25)), Extent.WHOLE, at(0.25))

    def found(search, mentions, playings=()):
        return decide(search, Evidence((WINDOW,), mentions, (WINDOW,), playings), USUAL, at(2)).start

    assert found(BOTH, [broken], [opening]) == at(90)
    assert found(CUE, [broken]) is None
    assert found(CUE, [Mention(at(40), "the news"), broken]) is None


def test_an_exact_cue_confirms_a_theme_that_a_voice_drowns_but_not_an_excerpt():
    assert start(BOTH, cues=[90.1], faint=[90]) == start(BOTH, cues=[90.1], faint=[90], whole=[89]) == 90
    assert start(BOTH, cues=[90.1], unsure=[90]) is None
    assert start(BOTH, cues=[91], faint=[90]) is None
    assert start(BOTH, cues=[90.1], faint=[90], wording=Wording.FLAWED) is None
    assert start(THEME, faint=[90]) is None


@pytest.mark.parametrize(
    ("search", "evidence", "rests_on"),
    [
        (BOTH, {"cues": [90], "whole": [90]}, ()),
        (BOTH, {"cues": [90], "whole": [90], "wording": Wording.FLAWED}, ()),
        (BOTH, {"cues": [90], "whole": [90], "wording": Wording.ONE_END}, ("theme",)),
        (BOTH, {"whole": [90], "captioned": ()}, ("theme",)),
        (BOTH, {"cues": [90], "faint": [90]}, ("cue",)),
        (BOTH, {"cues": [90], "theme_fault": "it is missing"}, ("cue",)),
        (BOTH, {"cues": [91.5], "whole": [90]}, ("cue", "theme")),
        (CUE, {"cues": [90]}, ("cue",)),
        (THEME, {"whole": [90]}, ("theme",)),
    ],
)
def test_a_start_names_its_signs_unless_they_confirm_each_other(search, evidence, rests_on):
    found = result(search, **evidence)
    assert (found.start, found.rests_on) == (at(90), rests_on)


@pytest.mark.parametrize(
    ("search", "evidence", "strays"),
    [
        (BOTH, {"cues": [90, 105], "whole": [90, 119.75], "part": [40, 100]}, ()),
        (BOTH, {"cues": [90], "whole": [80, 90]}, ("theme",)),
        (BOTH, {"cues": [40, 90], "whole": [90]}, ("cue",)),
        (BOTH, {"cues": [40, 90], "whole": [40, 90]}, ("cue", "theme")),
        (BOTH, {"whole": [40]}, ()),
        (BOTH, {"whole": [40, 90]}, ("theme",)),
        (BOTH, {"whole": [40], "captioned": ()}, ()),
        (THEME, {"whole": [90, 119.75]}, ()),
        (THEME, {"whole": [80, 90]}, ("theme",)),
        (CUE, {"cues": [90, 105]}, ()),
        (CUE, {"cues": [40, 90]}, ("cue",)),
        (CUE, {"cues": [40, 90], "wording": Wording.ONE_END}, ()),
    ],
)
def test_a_sign_strays_if_no_one_airing_accounts_for_it(search, evidence, strays):
    assert result(search, **evidence).strays == strays


def test_two_promos_just_before_the_show_do_not_add_up_to_an_earlier_start():
    assert start(BOTH, cues=[88.5, 90.1], whole=[89, 90]) == 90


def since(minutes):
    return (Span(at(minutes), WINDOW.end),)


@pytest.mark.parametrize(("search", "sign"), [(CUE, "cues"), (THEME, "whole")])
@pytest.mark.parametrize(
    ("minutes", "recorded", "found"),
    [
        (85, since(65), False),
        (85, since(59), True),
        (100, since(65), True),
        (85, since(84), True),
        (85, without(70, 71), False),
        (20, (Span(0, at(55)),), False),
        (20, (Span(0, at(95)),), True),
    ],
    ids=["late recorder", "in time", "long after", "by the guide", "hole", "died early", "died later"],
)
def test_a_lone_sign_is_no_start_if_the_opening_may_be_unrecorded(search, sign, minutes, recorded, found):
    evidence = {sign: [minutes], "recorded": recorded, "captioned": recorded if search.cues else ()}
    assert start(search, **evidence) == (minutes if found else None)


@pytest.mark.parametrize(("first", "last", "found"), [(130, 180, None), (80, 85, None), (95, 125, 90)])
def test_a_lone_cue_is_no_start_if_the_show_may_open_in_a_recording_without_captions(first, last, found):
    uncaptioned = (Span(at(first), at(last)),)
    assert start(CUE, cues=[90], captioned=without(first, last), uncaptioned=uncaptioned) == found


@pytest.mark.parametrize(
    ("captioned", "lost"),
    [
        ([(0, 50), (54, 100)], [(100, 180)]),
        ([(0, 3)], [(3, 180)]),
        ([(0, 170)], []),
        ([(0, 30), (60, 100)], []),
        ([(90, 90.5)], []),
    ],
    ids=["cut off", "cut off soon", "to the last break", "some programmes have none", "only the opening"],
)
def test_captions_count_as_lost_only_after_they_ran_steadily(captioned, lost):
    def spans(minutes):
        return tuple(Span(at(first), at(last)) for first, last in minutes)

    assert after_captions(spans([(0, 180)]), spans(captioned), at(30) - at(0)) == spans(lost)


def test_two_signs_are_a_start_whatever_was_not_recorded():
    assert start(BOTH, cues=[85], whole=[85], recorded=since(65)) == 85
